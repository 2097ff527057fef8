//! As much of S3 as a dataset needs, on loopback, with faults to order.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use percent_encoding::percent_decode_str;

use crate::minio::Prefix;

pub struct Mock {
    pub prefix: Prefix,
    state: Arc<Mutex<State>>,
}

type Hook = dyn Fn(&Request) -> Fault + Send + Sync;

#[derive(Default)]
pub struct State {
    pub objects: BTreeMap<String, Vec<u8>>,
    /// The method and the key of each request.
    pub log: Vec<String>,
    hook: Option<Arc<Hook>>,
}

pub struct Request {
    pub method: String,
    pub key: String,
    query: HashMap<String, String>,
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl Request {
    /// The key that it names, or the prefix that it lists.
    pub fn subject(&self) -> &str {
        self.query.get("prefix").unwrap_or(&self.key)
    }

    pub fn is_commit(&self) -> bool {
        self.key.contains("manifests/") && self.headers.contains_key("if-none-match")
    }
}

pub enum Fault {
    None,
    IgnoreCondition,
    /// Closes the connection in the middle of the answer, and does nothing.
    HangUp,
    /// Answers with this status and body, and does nothing.
    Refuse(u16, String),
    /// Does the work, runs the function, and then answers with this status.
    LoseReply(u16, Box<dyn FnOnce()>),
}

struct Reply {
    status: u16,
    headers: String,
    body: Vec<u8>,
}

fn reply(status: u16, body: impl Into<Vec<u8>>) -> Reply {
    Reply { status, headers: String::new(), body: body.into() }
}

impl Mock {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let prefix = Prefix {
            url: "s3://bucket/shop".into(),
            endpoint: format!("http://{}", listener.local_addr().unwrap()),
            key: "TESTKEYID".into(),
            secret: "test/secret".into(),
            cache: tempfile::tempdir().unwrap(),
        };
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                let state = Arc::clone(&shared);
                thread::spawn(move || serve(&stream, &state));
            }
        });
        Self { prefix, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Lets `hook` see each request first.
    pub fn set_hook(&self, hook: impl Fn(&Request) -> Fault + Send + Sync + 'static) {
        self.state().hook = Some(Arc::new(hook));
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    while let Some(mut request) = read_request(&mut reader)? {
        let hook = state.lock().unwrap().hook.clone();
        let answer = |request: &Request| state.lock().unwrap().answer(request);
        let Reply { status, headers, body } = match hook.map_or(Fault::None, |it| it(&request)) {
            Fault::None => answer(&request),
            Fault::IgnoreCondition => {
                request.headers.remove("if-none-match");
                answer(&request)
            }
            Fault::HangUp => return stream.write_all(b"HTTP/1.1 2"),
            Fault::Refuse(status, body) => reply(status, body),
            Fault::LoseReply(status, meanwhile) => {
                answer(&request);
                meanwhile();
                reply(status, "")
            }
        };
        let head = format!(
            "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nETag: \"1\"\r\n{headers}\
             Last-Modified: Thu, 01 Jan 2026 00:00:00 GMT\r\n\r\n",
            body.len()
        );
        stream.write_all(
            &[head.as_bytes(), if request.method == "HEAD" { &[] } else { &body }].concat(),
        )?;
    }
    Ok(())
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Option<Request>> {
    let lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let lines: Vec<_> = lines.collect();
    let Some((first, headers)) = lines.split_first() else { return Ok(None) };
    let headers = headers.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> =
        headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let (method, target) = first.rsplit_once(' ').unwrap().0.split_once(' ').unwrap();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let decode = |text| percent_decode_str(text).decode_utf8().unwrap().into_owned();
    let query = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let query = query.map(|(name, value)| (name.to_owned(), decode(value))).collect();
    let (length, mut body) = (headers.get("content-length"), Vec::new());
    reader.take(length.map_or(0, |length| length.parse().unwrap())).read_to_end(&mut body)?;
    let key = decode(path.trim_start_matches("/bucket").trim_start_matches('/'));
    Ok(Some(Request { method: method.to_owned(), key, query, headers, body }))
}

impl State {
    fn answer(&mut self, request: &Request) -> Reply {
        let Request { method, key, query, headers, body } = request;
        self.log.push(format!("{method} {key}"));
        match (method.as_str(), self.objects.get(key)) {
            ("GET", _) if query.contains_key("list-type") => self.list(query),
            ("POST", _) if query.contains_key("delete") => {
                let mut deleted = String::new();
                for rest in str::from_utf8(body).unwrap().split("<Key>").skip(1) {
                    let key = rest.split_once('<').unwrap().0;
                    self.objects.remove(key);
                    deleted += &format!("<Deleted><Key>{key}</Key></Deleted>");
                }
                reply(200, format!("<DeleteResult>{deleted}</DeleteResult>"))
            }
            ("PUT", Some(_)) if headers.contains_key("if-none-match") => reply(412, ""),
            ("PUT", _) => {
                self.objects.insert(key.clone(), body.clone());
                reply(200, "")
            }
            ("GET", Some(object)) if let Some(range) = headers.get("range") => {
                let (first, last) = range["bytes=".len()..].split_once('-').unwrap();
                let headers = format!("Content-Range: bytes {first}-{last}/{}\r\n", object.len());
                let range = first.parse().unwrap()..=last.parse().unwrap();
                Reply { headers, ..reply(206, &object[range]) }
            }
            ("GET" | "HEAD", Some(object)) => reply(200, object.clone()),
            _ => reply(404, ""),
        }
    }

    fn list(&self, query: &HashMap<String, String>) -> Reply {
        let field = |name| query.get(name).map_or("", String::as_str);
        let (prefix, after) =
            (field("prefix"), field("start-after").max(field("continuation-token")));
        let (mut xml, mut entries, mut last) = (String::new(), 0, "");
        let keys =
            self.objects.iter().filter(|(key, _)| key.starts_with(prefix) && ***key > *after);
        for (key, object) in keys {
            let slash = key[prefix.len()..].find('/').filter(|_| field("delimiter") == "/");
            let folder = slash.map(|slash| &key[..=prefix.len() + slash]);
            if folder == Some(last) {
                continue;
            } else if entries == 1000 {
                xml += &format!("<NextContinuationToken>{last}</NextContinuationToken>");
                break;
            }
            xml += &match folder {
                Some(folder) => {
                    format!("<CommonPrefixes><Prefix>{folder}</Prefix></CommonPrefixes>")
                }
                None => format!(
                    "<Contents><Key>{key}</Key><Size>{}</Size>\
                     <LastModified>2026-01-01T00:00:00Z</LastModified></Contents>",
                    object.len()
                ),
            };
            (entries, last) = (entries + 1, folder.unwrap_or(key));
        }
        reply(200, format!("<ListBucketResult>{xml}</ListBucketResult>"))
    }
}
