//! `fewest models`.

use std::io::Write;

use serde_json::json;

use crate::cli::args::Models;
use crate::cli::exit::{Failure, Ran, Status};
use crate::cli::output::{Out, json::Object};
use crate::gallery::{self, MODELS, summary};

pub(super) fn run(args: &Models, out: &mut Out) -> Ran {
    let unknown = |name| Failure::Bad(format!("there is no built-in model `{name}`; {}", gallery::hint(name)));
    let chosen =
        args.name.as_deref().map(|name| gallery::text(name).map(|text| (name, text)).ok_or_else(|| unknown(name)));
    match (chosen.transpose()?, args.json) {
        (Some((_, text)), false) => out.write_all(text.as_bytes())?,
        (Some((name, text)), true) => {
            Object::begin(out, "model")?
                .field("name", name)?
                .field("summary", summary(text))?
                .field("text", text)?
                .end()?;
        }
        (None, false) => {
            let width = MODELS.iter().map(|model| model.0.len()).max().unwrap_or(0);
            MODELS.iter().try_for_each(|(name, text)| writeln!(out, "{name:width$}  {}", summary(text)))?;
        }
        (None, true) => {
            let models = MODELS.iter().map(|(name, text)| json!({ "name": name, "summary": summary(text) }));
            Object::begin(out, "listed")?.list("models", models)?.end()?;
        }
    }
    Ok(Status::Answered)
}
