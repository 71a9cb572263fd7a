//! The values of one `--each`.

use std::io::{BufRead, Read};
use std::path::Path;

use fewest_rules::parts::Family;

use crate::cli::exit::{Error, Result};
use crate::cli::input::{self, LARGEST_FILE, Whole};
use crate::cli::output;
use crate::{Limits, options};

pub(super) enum Axis<'a> {
    Sequence(&'a str),
    /// The file of the first, which is gone through once, and so may be a pipe without an end.
    Stream(&'a Path),
    /// That of a later one.
    Lines(Whole),
}

type Values<'v> = Box<dyn Iterator<Item = Result<String>> + 'v>;

impl<'a> Axis<'a> {
    pub(super) fn new(values: &'a str, is_first: bool, limits: &Limits) -> Result<Self> {
        Ok(match values.strip_prefix('@').map(Path::new) {
            None => Self::Sequence(values),
            Some(path) if is_first => Self::Stream(path),
            Some(path) => match input::read_whole(path, limits)? {
                whole if whole.text.trim().is_empty() => return Err(input::empty(path)),
                whole => Self::Lines(whole),
            },
        })
    }

    /// Its values where the slower ones have those that are `earlier`. Only reading a stream is not `timed`.
    pub(super) fn values<'v>(
        &'v self,
        family: &mut Family,
        earlier: &[String],
        [timed, untimed]: [&'v Limits; 2],
    ) -> Result<Values<'v>> {
        // For a file this only checks the name, and the model as far as that.
        let sequence = family.values(earlier, if let Self::Sequence(text) = self { text } else { "[]" }, timed)?;
        Ok(match self {
            Self::Sequence(_) => Box::new(sequence.map(Ok)),
            Self::Stream(path) => Box::new(lines(path, untimed)),
            Self::Lines(whole) => {
                Box::new(whole.text.lines().filter(|line| !line.trim().is_empty()).map(|line| Ok(line.into())))
            }
        })
    }
}

/// The lines that are not blank, each read only when its turn comes.
fn lines(path: &Path, limits: &Limits) -> impl Iterator<Item = Result<String>> {
    let mut reader = input::open(path, limits, || ());
    let lines = std::iter::from_fn(move || {
        let (mut line, most) = (String::new(), LARGEST_FILE.min(options::for_reading(limits).budget().free() / 2));
        match reader.by_ref().take(most).read_line(&mut line) {
            Ok(0) => None,
            Ok(read) if read as u64 == most => {
                Some(Err(Error::Input(format!("{} has a line of {} or more", input::name(path), output::size(most)))))
            }
            Ok(_) => Some(Ok(line.trim_end_matches('\n').to_string())),
            Err(cause) => Some(Err(input::error(path, cause))),
        }
    });
    lines.filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()))
}
