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
pub(crate) fn open<'a>(path: &Path, limits: &Limits, before_waiting: impl FnMut() + 'a) -> Text<Source<'a>> {
    Text::new(Source::open(path, limits, before_waiting))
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
    let (mut reader, mut bytes) = (open(path, limits, || ()), List::new(&budget));
    // If there is no room for all of a file, its reading says so.
    let _ = bytes.reserve(path.metadata().map_or(0, |found| found.len().min(LARGEST_FILE) as usize));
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

/// An empty file is most often a step that has failed, and would pass for a default or for no data.
pub(crate) fn empty(path: &Path) -> Error {
    Error::Input(format!("{} is empty", name(path)))
}

/// A file less its final line breaks. It may not be empty.
pub(crate) fn read_value(path: &Path, limits: &Limits) -> Result<Whole> {
    let mut file = read_whole(path, limits)?;
    if file.text.trim_start().is_empty() {
        return Err(empty(path));
    }
    file.text.truncate(file.text.trim_end_matches('\n').len());
    Ok(file)
}

/// The same, if its every letter is data.
pub(crate) fn read_letters(path: &Path, limits: &Limits) -> Result<Whole> {
    let file = read_value(path, limits)?;
    let Some(place) = file.text.find(char::REPLACEMENT_CHARACTER) else { return Ok(file) };
    let line = 1 + file.text[..place].matches('\n').count();
    Err(Error::Input(format!("{}, line {line}: it has bytes that are not UTF-8; save it as UTF-8", name(path))))
}

/// An argument as typed, or for `@FILE` what `read` makes of that file. `@@` is a leading `@`.
pub(crate) fn value(argument: &str, read: fn(&Path, &Limits) -> Result<Whole>, limits: &Limits) -> Result<Whole> {
    let typed = |text: &str| Ok(Whole { text: text.into(), _lease: limits.budget().lease() });
    match argument.strip_prefix('@') {
        None => typed(argument),
        Some(escaped) if escaped.starts_with('@') => typed(escaped),
        Some(path) => read(path.as_ref(), limits).map_err(|error| match error {
            Error::Input(message) if path != "-" && !Path::new(path).exists() => {
                Error::Input(format!("{message}; a value that begins with @ is written @@"))
            }
            other => other,
        }),
    }
}
