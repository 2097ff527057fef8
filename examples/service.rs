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
use ewah::index::SharedIndex;
use ewah::{IndexError, TagIndex, tag};
use tokio::net::TcpListener;

type Response = (StatusCode, String);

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

    let routes = Router::new()
        .route("/count", get(count))
        .route("/tags/{tag}/{id}", get(has_tag))
        .with_state(index);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        println!("listening on http://{}", listener.local_addr()?);
        Ok(axum::serve(listener, routes).await?)
    })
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
    answer(&index, move |index| Ok(index.select(query)?.count().to_string())).await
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
        Ok(Err(error @ (IndexError::Syntax(_) | IndexError::Query(_)))) => {
            return (StatusCode::BAD_REQUEST, format!("{error}\n"));
        }
        Ok(Err(error)) => error.into(),
        Err(error) => error.into(),
    };
    eprintln!("error: {failure}");
    (StatusCode::INTERNAL_SERVER_ERROR, "the index could not be read\n".to_owned())
}
