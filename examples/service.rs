//! An HTTP service, on loopback, that follows an index file as writers replace it.
//!
//! ```text
//! cargo run --example filter profiles.ewi
//! cargo run --example service profiles.ewi 8080
//! curl -G 127.0.0.1:8080/count --data-urlencode 'q=programmer AND age < 40'
//! curl 127.0.0.1:8080/tags/glasses/1001
//! ```
//!
//! Without a port, it takes a free one.

use std::collections::HashMap;
use std::error::Error;
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::get;
use ewah::index::{Cancellation, QueryProblem, SelectOptions, SharedIndex};
use ewah::{IndexError, TagIndex, tag};
use tokio::net::TcpListener;

type Response = (StatusCode, String);

/// How long a count may take.
const TIMEOUT: Duration = Duration::from_secs(5);

fn main() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "usage: service INDEX [PORT]";
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().ok_or(USAGE)?;
    let port = arguments.next().map_or(Some(0), |port| port.to_str()?.parse().ok()).ok_or(USAGE)?;

    #[allow(unsafe_code)]
    // SAFETY: ewah replaces an index by a rename, which leaves the mapped file as it was.
    // Where another program might write into the file, use `SharedIndex::open`.
    let index = unsafe { SharedIndex::map(path) }?;
    index.watch(Duration::from_secs(1), |error| eprintln!("keeping the old index: {error}"))?;

    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        println!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener, routes(index)).await?)
    })
}

fn routes(index: SharedIndex) -> Router {
    Router::new()
        .route("/count", get(count))
        .route("/tags/{tag}/{id}", get(has_tag))
        .with_state(index)
}

/// The number of profiles that match the query `q`, or of all.
async fn count(
    State(index): State<SharedIndex>,
    Query(mut parameters): Query<HashMap<String, String>>,
) -> Response {
    let query = parameters.remove("q").unwrap_or_else(|| "*".to_owned());
    if let Some(name) = parameters.keys().next() {
        return (StatusCode::BAD_REQUEST, format!("the query goes in q, not in {name:?}\n"));
    }
    let request = CancelOnDrop(Cancellation::after(TIMEOUT));
    let options = SelectOptions::default().cancellation(&request.0);
    answer(&index, move |index| Ok(index.select_with(query, &options)?.count().to_string())).await
}

/// Stops a query when its handler is dropped, since nobody waits for the answer then.
struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Whether one profile has a tag. The query is built, so the name is never read as syntax.
async fn has_tag(
    State(index): State<SharedIndex>,
    Path((name, id)): Path<(String, String)>,
) -> Response {
    answer(&index, move |index| Ok(index.select(tag(name))?.contains(id)?.to_string())).await
}

/// Asks one snapshot, off the runtime's thread, since a query may compute for milliseconds.
async fn answer(
    index: &SharedIndex,
    ask: impl FnOnce(&TagIndex) -> Result<String, IndexError> + Send + 'static,
) -> Response {
    let snapshot = index.snapshot();
    let failure: Box<dyn Error> = match tokio::task::spawn_blocking(move || ask(&snapshot)).await {
        Ok(Ok(answer)) => return (StatusCode::OK, format!("{answer}\n")),
        Ok(Err(IndexError::Query(error)))
            if matches!(error.problem(), QueryProblem::Cancelled(_)) =>
        {
            return (StatusCode::SERVICE_UNAVAILABLE, format!("{error}\n"));
        }
        Ok(Err(error @ (IndexError::Syntax(_) | IndexError::Query(_)))) => {
            return (StatusCode::BAD_REQUEST, format!("{error}\n"));
        }
        Ok(Err(error)) => error.into(),
        Err(error) => error.into(),
    };
    eprintln!("error: {failure}");
    (StatusCode::INTERNAL_SERVER_ERROR, "the index could not be read\n".to_owned())
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::{SocketAddr, TcpStream};

    use super::*;

    /// Serves `index` on a free port of loopback, until the tests end.
    fn start(index: SharedIndex) -> SocketAddr {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
        let address = listener.local_addr().unwrap();
        std::thread::spawn(move || {
            runtime.block_on(async { axum::serve(listener, routes(index)).await })
        });
        address
    }

    /// The status and the body.
    fn ask(address: SocketAddr, target: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), String::new());
        write!(stream, "GET {target} HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        format!("{} {}", head.split(' ').nth(1).unwrap(), body.trim_end())
    }

    #[test]
    fn it_answers_follows_the_file_and_outlives_a_bad_one() {
        let folder = tempfile::tempdir().unwrap();
        let [path, draft] = ["profiles.ewi", "draft"].map(|name| folder.path().join(name));
        let mut builder = TagIndex::builder();
        builder.add(1, ["a", "b OR a"]).unwrap();
        builder.add(2, ["a"]).unwrap();
        builder.build().unwrap().save(&path).unwrap();
        let index = SharedIndex::open(&path).unwrap();
        let address = start(index.clone());

        assert_eq!(ask(address, "/count"), "200 2");
        assert_eq!(ask(address, "/count?q=a+AND+@id+%3D+2"), "200 1");
        assert_eq!(ask(address, "/tags/b%20OR%20a/1"), "200 true");
        assert_eq!(ask(address, "/tags/b%20OR%20a/2"), "200 false");
        for target in ["/count?q=a+AND", "/count?q=", "/count?q=c", "/count?query=a", "/tags/c/1"] {
            assert!(ask(address, target).starts_with("400 "), "{target}");
        }

        let mut edit = index.snapshot().edit();
        edit.delete(2);
        edit.apply().unwrap().save(&path).unwrap();
        index.refresh().unwrap();
        assert_eq!(ask(address, "/count?q=a"), "200 1");

        std::fs::write(&draft, "not an index").unwrap();
        std::fs::rename(&draft, &path).unwrap();
        index.refresh().unwrap_err();
        assert_eq!(ask(address, "/count?q=a"), "200 1");
    }
}
