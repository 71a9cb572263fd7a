//! `fewest._native`: the library `fewest` for the Python package, which wraps it. `python/fewest/_native.pyi` has its
//! types.

mod error;

mod choices;

mod watched;

mod report;
mod setting;

mod contest;
mod model;
mod planning;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::process::Command;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        contest::{factors, judge, relabel},
        model::{Model, find},
        planning::{plan, validate},
        report::Report,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn models() -> Vec<(&'static str, &'static str)> {
        fewest::gallery::all().map(|entry| (entry.name, entry.summary)).collect()
    }

    /// `python` is the interpreter, for a command that has to start itself anew.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>, python: OsString) -> u8 {
        let program = || {
            let mut program = Command::new(&python);
            // Without `-P`, a folder named `fewest` where the command is run would be taken for the package.
            program.args(["-P", "-m", "fewest"]);
            Ok(program)
        };
        py.detach(|| fewest::cli::main_on(&arguments, program))
    }
}
