//! The manual page: one page with every command, since there is only one standard output to print it to.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;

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
        page.render_synopsis_section(&mut text)?;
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
