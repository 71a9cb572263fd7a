//! The forms that the value of a choice may have, and how each is read from what a user has given.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use crate::report::Only;
use crate::{Aim, Derive, Engine, Store};

/// How many sequences `all` lists unless it is told.
pub(super) const LISTED: u64 = 100;

/// A value as it comes from a command line, from Python or from JSON.
#[derive(Clone, Debug, PartialEq)]
pub enum Raw {
    /// True or false.
    Flag(bool),
    /// A whole number.
    Number(u64),
    /// Any other number. A span of time comes as its seconds.
    Real(f64),
    /// A text or a path.
    Text(OsString),
    /// Several texts.
    Texts(Vec<String>),
}

/// What a user is told of a choice's value.
#[derive(Clone, Copy)]
pub struct Form {
    /// What stands for it in a usage line; `None` for a flag.
    pub placeholder: Option<&'static str>,
    /// What it must be, in words, unless it has `names`.
    pub expected: &'static str,
    /// The words that it may be, if they are few.
    pub names: fn() -> Vec<&'static str>,
    /// Whether its flag may be repeated, which gives [`Raw::Texts`].
    pub repeats: bool,
}

/// A form, and its reader.
pub(super) struct Reader<T>(pub(super) Form, pub(super) fn(&Raw) -> Option<T>);

const fn form(placeholder: &'static str, expected: &'static str) -> Form {
    Form { placeholder: Some(placeholder), expected, names: Vec::new, repeats: false }
}

impl Raw {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { text.to_str() } else { None }
    }

    fn number(&self) -> Option<u64> {
        if let &Self::Number(number) = self { Some(number) } else { self.text()?.trim().replace('_', "").parse().ok() }
    }
}

pub(super) const FLAG: Reader<bool> = Reader(Form { placeholder: None, ..form("", "true or false") }, |raw| {
    if let &Raw::Flag(is_set) = raw { Some(is_set) } else { None }
});

pub(super) const NUMBER: Reader<u64> = Reader(form("N", "a whole number from 0 to 18446744073709551615"), Raw::number);

pub(super) const THREADS: Reader<u16> = Reader(form("N", "a whole number from 1 to 1024"), |raw| {
    raw.number()?.try_into().ok().filter(|count| (1..=1024).contains(count))
});

/// A flag that may have a number.
pub(super) const HOW_MANY: Reader<Option<u64>> =
    Reader(form("N", "a whole number, if it has a value"), |raw| match raw {
        Raw::Flag(is_set) => Some(is_set.then_some(LISTED)),
        _ => raw.number().map(Some),
    });

pub(super) const FOLDER: Reader<PathBuf> = Reader(form("DIR", "a path"), |raw| match raw {
    Raw::Text(path) if !path.is_empty() => Some(path.into()),
    _ => None,
});

pub(super) const FILE: Reader<PathBuf> = Reader(form("FILE", "a path"), FOLDER.1);

pub(super) const HOSTS: Reader<Vec<String>> = Reader(form("HOST:PORT,...", "a list of HOST:PORT"), |raw| match raw {
    Raw::Texts(hosts) => Some(hosts.clone()),
    _ => Some(raw.text()?.split(',').map(String::from).collect()),
});

/// It may begin with a minus sign.
pub(crate) const AN_EXPRESSION: &str = "EXPR";

pub(super) const CONDITION: Reader<String> =
    Reader(form(AN_EXPRESSION, "a condition, as a text"), |raw| raw.text().map(String::from));

pub(super) const CONDITIONS: Reader<Vec<String>> =
    Reader(Form { repeats: true, ..form(AN_EXPRESSION, "one or more conditions, as texts") }, |raw| match raw {
        Raw::Texts(texts) => Some(texts.clone()),
        _ => Some(vec![raw.text()?.into()]),
    });

/// A bare number is in seconds.
pub(crate) fn time(raw: &Raw) -> Option<Duration> {
    let seconds =
        |seconds: f64| (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    match raw {
        &Raw::Number(whole) => Some(Duration::from_secs(whole)),
        &Raw::Real(real) => seconds(real),
        #[cfg(feature = "cli")]
        Raw::Text(_) => raw.text()?.parse().map_or_else(|_| humantime::parse_duration(raw.text()?).ok(), seconds),
        _ => None,
    }
}

pub(crate) const A_TIME: &str = "a time such as 500ms, 10s or 2m";
pub(super) const TIME: Reader<Duration> = Reader(form("TIME", A_TIME), time);

/// A bare number is in bytes.
pub(super) const SIZE: Reader<u64> = Reader(form("SIZE", "a size such as 512M or 2G"), |raw| match raw {
    #[cfg(feature = "cli")]
    Raw::Text(_) => parse_size::Config::new().with_binary().parse_size(raw.text()?).ok(),
    _ => raw.number(),
});

/// One of the library's choices, by the name that the library gives it.
macro_rules! one_of {
    ($constant:ident, $ty:ty, $placeholder:literal) => {
        pub(super) const $constant: Reader<$ty> = Reader(
            Form { names: || <$ty>::ALL.iter().map(|choice| choice.name()).collect(), ..form($placeholder, "") },
            |raw| <$ty>::ALL.iter().copied().find(|choice| Some(choice.name()) == raw.text()),
        );
    };
}

one_of!(AIM, Aim, "AIM");
one_of!(ENGINE, Engine, "ENGINE");
one_of!(STORE, Store, "STORE");
one_of!(DERIVE, Derive, "WHEN");
one_of!(ONLY, Only, "WHICH");
