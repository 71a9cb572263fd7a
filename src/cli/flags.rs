//! The library's choices, as flags of the command.

use std::ffi::OsString;
use std::ops::Deref;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::parts::{Choice, Choices, Raw, forms};

/// The flags of one question, given as `Asking::Solve as u8`, since a type cannot take an enum.
pub(crate) struct Flags<const ASKING: u8>(Choices);

fn choices_of(asking: u8) -> impl Iterator<Item = &'static Choice> {
    Choice::ALL.iter().filter(move |choice| choice.askings.iter().any(|&own| own as u8 == asking))
}

fn long(name: &str) -> String {
    name.replace('_', "-")
}

fn flag(choice: &'static Choice) -> Arg {
    let arg = Arg::new(choice.name).long(long(choice.name)).help(choice.help.trim()).help_heading(choice.heading);
    let (Some(placeholder), names) = (choice.form.placeholder, (choice.form.names)()) else {
        return arg.action(ArgAction::SetTrue);
    };
    let checked = move |text: OsString| {
        let raw = Raw::Text(text);
        choice.make(&mut Choices::default(), &raw).map(|()| raw).map_err(|expected| format!("expected {expected}"))
    };
    let arg = match names[..] {
        [] => arg.value_parser(OsStringValueParser::new().try_map(checked)),
        _ => arg.value_parser(PossibleValuesParser::new(&names).map(|name| Raw::Text(name.into()))),
    };
    let arg = arg.value_name(placeholder).default_values(names.into_iter().filter(|&name| name == "auto"));
    let arg = arg.allow_hyphen_values(placeholder == forms::AN_EXPRESSION);
    let arg = arg.action(if choice.form.repeats { ArgAction::Append } else { ArgAction::Set });
    if choice.has_optional_value() { arg.num_args(0..=1).require_equals(true) } else { arg }
}

fn read(asking: u8, matches: &ArgMatches) -> Result<Choices, clap::Error> {
    let mut choices = Choices::default();
    for choice in choices_of(asking).filter(|choice| matches.contains_id(choice.name)) {
        let raw = match choice.form.placeholder {
            None => Raw::Flag(matches.get_flag(choice.name)),
            Some(_) if choice.form.repeats => {
                let all = matches.get_many(choice.name).into_iter().flatten();
                Raw::Texts(all.filter_map(Raw::text).map(String::from).collect())
            }
            Some(_) => matches.get_one(choice.name).cloned().unwrap_or(Raw::Flag(true)),
        };
        choice.make(&mut choices, &raw).expect("its parser has checked it");
    }
    match choices.conflict(|name| format!("--{}", long(name))) {
        Some(conflict) => Err(clap::Error::raw(ErrorKind::ArgumentConflict, conflict)),
        None => Ok(choices),
    }
}

impl<const ASKING: u8> Args for Flags<ASKING> {
    fn augment_args(command: Command) -> Command {
        command.args(choices_of(ASKING).map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const ASKING: u8> FromArgMatches for Flags<ASKING> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        read(ASKING, matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl<const ASKING: u8> Deref for Flags<ASKING> {
    type Target = Choices;

    fn deref(&self) -> &Choices {
        &self.0
    }
}
