//! The native module of the Python package `pyewah`.
//!
//! It only converts arguments and results, and runs the library's calls as Python expects them to
//! run. The package's own classes, in `pyewah/`, are what users see.

mod arrow;
mod audience;
mod bitmap;
mod building;
mod distributed;
mod error;
mod facet;
mod facts;
mod filter;
mod index;
mod keys;
mod keywords;
mod listing;
mod location;
mod many;
mod matcher;
mod options;
mod query;
mod rows;
mod sources;
mod table;
mod value;
mod work;

use pyo3::prelude::*;

// The pool of threads relies on the GIL to be safe across `fork`.
#[pymodule(name = "_core", gil_used = true)]
mod native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        audience::Audience,
        bitmap::Bitmap,
        building::{Layout, build, merge},
        distributed::{DistributedLoad, DistributedRead},
        facet::Facet,
        filter::Filter,
        index::Index,
        listing::Listing,
        location::{Follower, Location},
        matcher::Matcher,
        options::InputOptions,
        query::Query,
        rows::Rows,
        table::Table,
        work::{panic, set_threads},
    };

    /// Runs the `ewah` command, which takes over the process.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        /// That of a Rust program that panics.
        const PANICKED: u8 = 101;
        py.detach(|| std::panic::catch_unwind(|| ewah::cli::run(arguments)).unwrap_or(PANICKED))
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::work::keep_panics_quiet();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
