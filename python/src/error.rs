//! The library's errors as `fewest.Error`.

use fewest::Mistake;
use pyo3::PyErr;

pyo3::import_exception!(fewest._error, Error);

pub(crate) fn raised(error: impl Into<fewest::Error>) -> PyErr {
    let error = error.into();
    let (mistakes, line) = match &error {
        fewest::Error::Model(error) => (error.mistakes(), None),
        &fewest::Error::Input { line, .. } => (Vec::new(), line),
        _ => (Vec::new(), None),
    };
    let place = mistakes.iter().find_map(|mistake| mistake.place.as_ref());
    let (line, column) = (place.map(|place| place.line).or(line), place.map(|place| place.column));
    let plain = |Mistake { message, place, .. }| match place {
        Some(place) => (message, Some(place.source), Some(place.line), Some(place.column)),
        None => (message, None, None, None),
    };
    Error::new_err((error.to_string(), line, column, Vec::from_iter(mistakes.into_iter().map(plain))))
}
