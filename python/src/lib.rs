//! `fewest._native`: the library `fewest` for the Python package, which wraps it. `python/fewest/_native.pyi` has its
//! types.

mod error;

mod choices;

mod watched;

mod report;
mod setting;

mod contest;
mod model;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        contest::{factors, judge, relabel},
        model::{Model, find},
        report::Report,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn models() -> Vec<(&'static str, &'static str)> {
        fewest::gallery::all().map(|entry| (entry.name, entry.summary)).collect()
    }

    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| fewest::cli::main_on(arguments))
    }
}
