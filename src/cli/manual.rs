//! The manual page: one page with every command, since there is only one standard output to print it to.

use std::io::{self, Write};

use clap::{Arg, Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, italic, roman};

use crate::cli::args::Cli;

pub(crate) fn write(out: &mut dyn Write) -> io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        let (page, mut text) = (Man::new(subcommand.clone()), Vec::new());
        synopsis(subcommand).to_writer(&mut text)?;
        page.render_description_section(&mut text)?;
        page.render_options_section(&mut text)?;
        page.render_extra_section(&mut text)?;
        writeln!(out, ".SH \"FEWEST {}\"", subcommand.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&text).replace(".SH EXTRA", ".PP").replace(".SH ", ".SS ").as_bytes())?;
    }
    let mut extra = Vec::new();
    page.render_extra_section(&mut extra)?;
    out.write_all(String::from_utf8_lossy(&extra).replace(".SH EXTRA", ".SH NOTES").as_bytes())?;
    page.render_version_section(out)
}

/// The generator's own synopsis leaves out the values of options, and the `--` before a command.
fn synopsis(command: &Command) -> Roff {
    let (mut line, mut section) = (vec![bold(format!("fewest {}", command.get_name()))], Roff::new());
    let options = command.get_arguments().filter(|arg| !arg.is_positional() && arg.get_id() != "help");
    for arg in options.chain(command.get_positionals()) {
        let (open, close) = if arg.is_required_set() { (" ", "") } else { (" [", "]") };
        let flag = arg.get_long().or(arg.is_last_set().then_some("")).map(|name| format!("--{name}"));
        let value = arg.get_action().takes_values().then(|| value_name(arg));
        let (space, repeats) = (flag.is_some() && value.is_some(), matches!(arg.get_action(), clap::ArgAction::Append));
        line.push(roman(open));
        line.extend(flag.map(bold).into_iter().chain(space.then(|| roman(" "))).chain(value.map(italic)));
        line.push(roman(format!("{close}{}", if repeats { "..." } else { "" })));
    }
    section.control("SH", ["SYNOPSIS"]).text(line);
    section
}

fn value_name(arg: &Arg) -> String {
    arg.get_value_names()
        .and_then(<[_]>::first)
        .map_or_else(|| arg.get_id().as_str().to_uppercase(), ToString::to_string)
}
