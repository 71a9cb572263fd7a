//! The one reader of users' files. Whatever way a file was saved, it comes out as UTF-8 with LF line ends.

mod source;

use std::io::{self, BufRead};
use std::path::Path;

use fewest_search::memory::{Lease, List};

use crate::cli::exit::{Error, Result};
use crate::decode::Text;
use crate::{Limits, Reason, options};
use source::Source;

/// The largest file that is read whole, in bytes of UTF-8.
pub(crate) const LARGEST_FILE: u64 = 256 << 20;

/// A text, which counts against the memory limit while it is held.
pub(crate) struct Whole {
    pub(crate) text: String,
    _lease: Lease,
}

/// Reads a file, or standard input if the path is `-`. `before_waiting` is called before asking for more input, which
/// may take a while to come.
pub(crate) fn open<'a>(path: &Path, limits: &Limits, before_waiting: impl FnMut() + 'a) -> Result<Text<Source<'a>>> {
    Text::new(Source::open(path, limits, before_waiting)).map_err(|cause| error(path, cause))
}

/// How a message names the file.
pub(crate) fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// What an error in reading `path` means for the program.
pub(crate) fn error(path: &Path, error: io::Error) -> Error {
    match error.downcast::<Reason>() {
        Ok(reason) => Error::Stopped(reason),
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Error::Stopped(Reason::Memory),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Error::Input(format!("{}, {error}", name(path))),
        Err(error) => Error::Input(format!("cannot read {}: {error}", name(path))),
    }
}

pub(crate) fn read_whole(path: &Path, limits: &Limits) -> Result<Whole> {
    let budget = options::for_reading(limits).budget();
    let (mut reader, mut bytes) = (open(path, limits, || ())?, List::new(&budget));
    while let chunk @ [_, ..] = reader.fill_buf().map_err(|cause| error(path, cause))? {
        let length = bytes.extend(chunk).map(|()| chunk.len())?;
        reader.consume(length);
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(Error::Input(format!("{} is larger than the limit of {} MiB", name(path), LARGEST_FILE >> 20)));
        }
    }
    let (mut text, mut lease) = (String::from_utf8(bytes.take()).expect("the decoder gives UTF-8"), budget.lease());
    text.shrink_to_fit();
    lease.grow(text.len())?;
    Ok(Whole { text, _lease: lease })
}

/// A file less its final line breaks.
pub(crate) fn read_value(path: &Path, limits: &Limits) -> Result<Whole> {
    let mut file = read_whole(path, limits)?;
    file.text.truncate(file.text.trim_end_matches('\n').len());
    Ok(file)
}

/// An argument as typed, or for `@FILE` the value in that file. `@@` is a leading `@`.
pub(crate) fn value(argument: &str, limits: &Limits) -> Result<Whole> {
    let typed = |text: &str| Ok(Whole { text: text.into(), _lease: limits.budget().lease() });
    match argument.strip_prefix('@') {
        None => typed(argument),
        Some(escaped) if escaped.starts_with('@') => typed(escaped),
        Some(path) => read_value(path.as_ref(), limits).map_err(|error| match error {
            Error::Input(message) if !Path::new(path).exists() => {
                Error::Input(format!("{message}; a value that begins with @ is written @@"))
            }
            other => other,
        }),
    }
}
