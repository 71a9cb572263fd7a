//! `fewest models`.

use std::io::Write;

use serde_json::json;

use crate::cli::args::Models;
use crate::cli::exit::{Error, Result, Status};
use crate::cli::output::Out;
use crate::cli::source::advice;
use crate::gallery::{self, Entry};
use crate::text::json_line;

pub(super) fn run(args: &Models, out: &mut Out) -> Result<Status> {
    let unknown = |name| Error::Input(format!("there is no built-in model `{name}`; {}", advice(name)));
    let chosen = args.name.as_deref().map(|name| gallery::find(name).map_err(|_| unknown(name)));
    match (chosen.transpose()?, args.json) {
        (Some(entry), false) => out.write_all(entry.text.as_bytes())?,
        (Some(Entry { name, summary, text }), true) => {
            json_line(&json!({ "status": "model", "name": name, "summary": summary, "text": text }), out)?;
        }
        (None, false) => {
            let width = gallery::all().map(|entry| entry.name.len()).max().unwrap_or(0);
            gallery::all().try_for_each(|entry| writeln!(out, "{:width$}  {}", entry.name, entry.summary))?;
        }
        (None, true) => {
            let models = gallery::all().map(|entry| json!({ "name": entry.name, "summary": entry.summary }));
            json_line(&json!({ "status": "listed", "models": Vec::from_iter(models) }), out)?;
        }
    }
    Ok(Status::Answered)
}
