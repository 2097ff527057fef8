//! Maps an index file and answers queries from standard input, one a line, on every core.
//!
//! ```text
//! cargo run --example filter profiles.ewi
//! echo 'programmer AND age < 40' | cargo run --example service profiles.ewi
//! ```
//!
//! Answers come as they are ready, so each starts with the number of its query's line.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use ewah::TagIndex;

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
    let path = std::env::args_os().nth(1).ok_or("give the path of an index file")?;
    #[allow(unsafe_code)]
    // SAFETY: ewah replaces an index by a rename, which leaves the mapped file as it was.
    // Where another program might write into the file, use `TagIndex::open`.
    let index = unsafe { TagIndex::map(path) }?;

    let requests = Mutex::new((1_u64..).zip(BufReader::new(io::stdin()).lines()));
    let next_request = || requests.lock().expect("no worker panics").next();
    // The threads share the index by reference, with no lock of ours around it.
    let work = || -> io::Result<()> {
        while let Some((line, query)) = next_request() {
            match index.select(query?).map(|audience| audience.count()) {
                Ok(count) => writeln!(io::stdout(), "{line}\t{count}")?,
                Err(error) => writeln!(io::stderr(), "{line}\t{error}")?,
            }
        }
        Ok(())
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
    })?;
    Ok(())
}
