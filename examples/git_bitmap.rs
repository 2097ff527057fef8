//! Counts the objects of a git pack by type, from its `.bitmap` file alone.
//!
//! ```sh
//! git repack -adb
//! cargo run --example git_bitmap -- .git/objects/pack/pack-*.bitmap
//! ```

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, Read};

use ewah::Bitmap;
use ewah::bitmap::Format;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // The file does not say which hash its repository uses.
    let (path, hash_bytes) = match arguments.as_slice() {
        [path] => (path, 20),
        [path, flag] if flag == "--sha256" => (path, 32),
        _ => return Err("usage: git_bitmap PACK.bitmap [--sha256]".into()),
    };
    for (kind, count) in count_by_type(BufReader::new(File::open(path)?), hash_bytes)? {
        println!("{kind}\t{count}");
    }
    Ok(())
}

/// Reads up to the end of the four type bitmaps, in which bit `i` is the pack's `i`th object.
pub fn count_by_type(
    mut file: impl Read,
    hash_bytes: usize,
) -> Result<Vec<(&'static str, u64)>, Box<dyn Error>> {
    // The signature, the version, flags, the number of entries and the pack's checksum.
    let mut header = vec![0; 12 + hash_bytes];
    file.read_exact(&mut header)?;
    if !header.starts_with(b"BITM\0\x01") {
        return Err("not a pack bitmap of version 1".into());
    }
    let mut counts = Vec::new();
    for kind in ["commits", "trees", "blobs", "tags"] {
        counts.push((kind, Bitmap::read_from(&mut file, Format::JavaEwah)?.len()));
    }
    Ok(counts)
}
