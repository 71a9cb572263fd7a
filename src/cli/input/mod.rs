//! The one reader of users' files. Whatever way a file was saved, it comes out as UTF-8 with LF line ends.

mod decode;
mod source;

use std::io::{self, BufRead, Read};
use std::path::Path;

use fewest_search::{Limits, Reason};

use crate::cli::exit::Failure;
use decode::Decoder;
use source::Source;

/// The largest file that is read whole, in bytes of UTF-8.
const LARGEST_FILE: u64 = 256 << 20;

/// Carries a limit through [`io::Error`].
#[derive(Debug, thiserror::Error)]
#[error("stopped by a limit")]
struct Stopped(Reason);

pub(crate) struct Reader<'a> {
    source: Source,
    decoder: Decoder,
    text: Vec<u8>,
    at: usize,
    ended: bool,
    /// Comes out after the text before it.
    fault: Option<io::Error>,
    before_waiting: Box<dyn FnMut() + 'a>,
}

impl<'a> Reader<'a> {
    /// Reads a file, or standard input if the path is `-`.
    pub(crate) fn open(path: &Path, limits: &Limits) -> Self {
        let (source, decoder) = (Source::open(path, limits), Decoder::default());
        Self { source, decoder, text: Vec::new(), at: 0, ended: false, fault: None, before_waiting: Box::new(|| ()) }
    }

    /// Sets what to do before asking for more input, which may take a while to come.
    pub(crate) fn before_waiting(self, action: impl FnMut() + 'a) -> Self {
        Self { before_waiting: Box::new(action), ..self }
    }
}

impl BufRead for Reader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.at == self.text.len() && !self.ended {
            if let Some(fault) = self.fault.take() {
                return Err(fault);
            }
            (self.before_waiting)();
            let bytes = self.source.next_chunk()?;
            self.text.clear();
            self.at = 0;
            self.fault = self.decoder.decode(&bytes, &mut self.text).err();
            self.ended = bytes.is_empty() && self.fault.is_none();
        }
        Ok(&self.text[self.at..])
    }

    fn consume(&mut self, amount: usize) {
        self.at += amount;
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

/// How a message names the file.
pub(crate) fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// What an error in reading `path` means for the program.
pub(crate) fn failure(path: &Path, error: io::Error) -> Failure {
    match error.downcast::<Stopped>() {
        Ok(Stopped(reason)) => Failure::Stopped(reason),
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Failure::Stopped(Reason::Memory),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Failure::Bad(format!("{}, {error}", name(path))),
        Err(error) => Failure::Bad(format!("cannot read {}: {error}", name(path))),
    }
}

pub(crate) fn read_whole(path: &Path, limits: &Limits) -> Result<String, Failure> {
    let most = LARGEST_FILE.min(limits.memory().max(1 << 20));
    let mut text = String::new();
    let read = Reader::open(path, limits).take(most + 1).read_to_string(&mut text);
    match read.map_err(|error| failure(path, error))? as u64 {
        size if size > LARGEST_FILE => {
            Err(Failure::Bad(format!("{} is larger than the limit of {} MiB", name(path), LARGEST_FILE >> 20)))
        }
        size if size > most => Err(Failure::Stopped(Reason::Memory)),
        _ => Ok(text),
    }
}

/// An argument as typed, or for `@FILE` the file less its final line breaks. `@@` is a leading `@`.
pub(crate) fn value(argument: &str, limits: &Limits) -> Result<String, Failure> {
    match argument.strip_prefix('@') {
        None => Ok(argument.into()),
        Some(escaped) if escaped.starts_with('@') => Ok(escaped.into()),
        Some(path) => {
            let mut text = read_whole(path.as_ref(), limits).map_err(|failure| match failure {
                Failure::Bad(message) if !Path::new(path).exists() => {
                    Failure::Bad(format!("{message}; a value that begins with @ is written @@"))
                }
                other => other,
            })?;
            text.truncate(text.trim_end_matches('\n').len());
            Ok(text)
        }
    }
}
