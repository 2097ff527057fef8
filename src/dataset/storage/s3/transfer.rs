//! Moves a part to and from a bucket in pieces, each of which is tried again on its own.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3;
use object_store::path::Path as Key;
use object_store::{ObjectStoreExt, Result};

use crate::TagIndex;

const PIECE_BYTES: u64 = 8 << 20;
const PIECES_AT_ONCE: usize = 4;

/// The most pieces that S3 takes for one object.
const MOST_PIECES: u64 = 10_000;

fn pieces(length: u64, piece: u64) -> impl Iterator<Item = Range<u64>> {
    (0..length.div_ceil(piece)).map(move |number| number * piece..length.min((number + 1) * piece))
}

/// Sends the index from where it lies.
pub(super) async fn upload(client: &AmazonS3, key: &Key, index: &TagIndex) -> Result<()> {
    struct Owner(TagIndex);
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            self.0.as_bytes()
        }
    }
    let bytes = Bytes::from_owner(Owner(index.clone()));
    let length = bytes.len() as u64;
    if length <= PIECE_BYTES {
        return client.put(key, bytes.into()).await.map(drop);
    }
    let mut upload = client.put_multipart(key).await?;
    let sends = pieces(length, PIECE_BYTES.max(length.div_ceil(MOST_PIECES)))
        .map(|piece| upload.put_part(bytes.slice(piece.start as usize..piece.end as usize).into()));
    let mut result = stream::iter(sends).buffer_unordered(PIECES_AT_ONCE).try_collect().await;
    if result.is_ok() {
        result = upload.complete().await.map(drop);
    }
    if result.is_err() {
        // Otherwise the bucket keeps the pieces, where no listing shows them.
        let _ = upload.abort().await;
    }
    result
}

/// Writes the `length` bytes of an object to `file`. The inner error is the file's.
pub(super) async fn download(
    client: &AmazonS3,
    key: &Key,
    length: u64,
    mut file: &File,
) -> Result<io::Result<()>> {
    let gets = pieces(length, PIECE_BYTES).map(|piece| client.get_range(key, piece));
    let mut pieces = stream::iter(gets).buffered(PIECES_AT_ONCE);
    while let Some(piece) = pieces.try_next().await? {
        if let Err(error) = file.write_all(&piece) {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}
