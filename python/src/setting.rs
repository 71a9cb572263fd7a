//! Python's values as those of parameters.

use std::path::{Path, PathBuf};

use fewest::cli::parts::read_value;
use fewest::parts::Given;
use fewest::{Limits, Literal};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyList, PyRange, PyString, PyTuple};

use crate::error::Error;
use crate::watched::Watched;

/// More than any type has, so a list that holds itself ends here.
const DEEPEST: usize = 32;

/// A text that may still have to be read.
pub(crate) enum Text {
    Given(String),
    File(PathBuf),
}

pub(crate) enum Setting {
    Value(Literal),
    /// What a file holds, as for `--set NAME=@FILE`.
    Written(String),
}

impl Text {
    pub(crate) fn new(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            value.extract().map(Self::Given)
        } else {
            value.extract().map(Self::File)
        }
    }

    /// What messages call it, which is `otherwise` if it is no file, and all of its text.
    pub(crate) fn named(self, otherwise: &str, limits: &Limits) -> Result<(String, String), fewest::Error> {
        let name = if let Self::File(path) = &self { path.display().to_string() } else { otherwise.into() };
        Ok((name, self.read(fewest::cli::parts::read_text, limits)?))
    }

    /// The same as moves to improve.
    pub(crate) fn into_moves(self, otherwise: &str, limits: &Limits) -> Result<fewest::MovesFile, fewest::Error> {
        self.named(otherwise, limits).map(|(name, text)| fewest::MovesFile::new(&name, &text))
    }

    /// A file is read by one of the functions of [`fewest::cli::parts`].
    pub(crate) fn read(
        self,
        by: fn(&Path, &Limits) -> Result<String, fewest::Error>,
        limits: &Limits,
    ) -> Result<String, fewest::Error> {
        match self {
            Self::Given(text) => Ok(text),
            Self::File(path) => by(&path, limits),
        }
    }
}

impl Setting {
    pub(crate) fn new(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        if !value.hasattr("__fspath__")? {
            return literal(name, value, 0).map(Self::Value);
        }
        let file = Text::new(value)?;
        Watched::default().run(value.py(), |limits| file.read(read_value, limits)).map(Self::Written)
    }

    pub(crate) fn given(&self) -> Given<'_> {
        match self {
            Self::Value(value) => Given::Value(value),
            Self::Written(text) => Given::Written(text),
        }
    }
}

fn literal(name: &str, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Literal> {
    let mistake = |what: &str| Error::new_err(format!("the value of {name} {what}"));
    if value.is_instance_of::<PyString>() {
        Ok(Literal::Text(value.extract()?))
    } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyRange>()
    {
        if depth == DEEPEST {
            return Err(mistake(&format!("is nested too deeply: the limit is {DEEPEST}")));
        }
        let mut items = Vec::new();
        let length = value.len()?;
        items.try_reserve_exact(length).map_err(|_| mistake("has too many elements"))?;
        for item in value.try_iter()? {
            value.py().check_signals()?;
            items.push(literal(name, &item?, depth + 1)?);
        }
        Ok(Literal::Array(items))
    } else if value.is_instance_of::<PyBool>() {
        value.extract().map(Literal::Bool)
    } else if value.is_instance_of::<PyInt>() {
        value.extract().map(Literal::Int).map_err(|_| mistake("has an integer that does not fit in 64 bits"))
    } else if let Some(plain) = value.call_method0("tolist").ok().filter(|plain| !plain.get_type().is(value.get_type()))
    {
        // NumPy's arrays and scalars, and pandas' columns.
        literal(name, &plain, depth)
    } else {
        let kind = value.get_type().name()?;
        Err(PyTypeError::new_err(format!(
            "{name} must be a Path, or made of ints, bools, strs, lists and tuples; found {kind}"
        )))
    }
}
