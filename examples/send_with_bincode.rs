//! One service sends another a query and a bitmap of user ids, with bincode over TCP. The other
//! answers with the bitmap of those users who match.

use std::error::Error;
use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;

use bincode::config::{self, Config};
use bincode::serde::{decode_from_std_read, encode_to_vec};
use ewah::{Bitmap, Query, TagIndex, tag};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Without a limit, bincode allocates whatever length a message states for a string.
fn wire() -> impl Config {
    config::standard().with_limit::<{ 64 << 20 }>()
}

fn main() -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut connection = TcpStream::connect(listener.local_addr()?)?;
    let profiles = thread::spawn(move || serve_one(&listener));

    let mut online = Bitmap::new();
    online.insert_range(1002..1_000_000);
    let request = encode_to_vec((tag("programmer") & !tag("glasses"), online), wire())?;
    connection.write_all(&request)?;
    let matching: Bitmap = decode_from_std_read(&mut BufReader::new(connection), wire())?;

    println!("a request of {} bytes found {matching:?}", request.len());
    assert_eq!(matching, Bitmap::from([1003]));
    profiles.join().expect("the service does not panic")
}

fn serve_one(listener: &TcpListener) -> Result<()> {
    let users = Bitmap::from([1001, 1002, 1003]);
    let mut builder = TagIndex::builder();
    builder.add(1001, ["programmer"])?;
    builder.add(1002, ["programmer", "glasses"])?;
    builder.add(1003, ["programmer"])?;
    let index = builder.build()?;

    let (mut connection, _) = listener.accept()?;
    // Both are checked as they are read, so a damaged request is an error here.
    let (query, online): (Query, Bitmap) =
        decode_from_std_read(&mut BufReader::new(&connection), wire())?;
    let audience = index.select(&query)?;
    let mut matching = Bitmap::new();
    for user in &(&users & &online) {
        if audience.contains(user)? {
            matching.insert(user);
        }
    }
    Ok(connection.write_all(&encode_to_vec(matching, wire())?)?)
}
