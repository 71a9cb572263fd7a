//! Pictures of a search: states in columns by distance, moves as labelled arrows, the solution marked.

mod dot;
mod gather;
mod layout;
pub(crate) mod subjects;
mod svg;

use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) use gather::{of_layers, of_outcome};

use crate::cli::exit::Failure;

/// One part of what a state shows.
#[derive(Clone)]
pub(crate) enum Block {
    Line(String),
    Grid(Vec<Vec<String>>),
}

struct Node {
    caption: Vec<Block>,
    column: usize,
    is_start: bool,
    is_goal: bool,
    is_on_solution: bool,
}

impl Node {
    fn roles(&self) -> Vec<&'static str> {
        [("start", self.is_start), ("goal", self.is_goal)]
            .into_iter()
            .filter_map(|(role, has)| has.then_some(role))
            .collect()
    }
}

struct Arrow {
    from: usize,
    to: usize,
    label: String,
    is_on_solution: bool,
}

pub(crate) struct Picture {
    title: String,
    nodes: Vec<Node>,
    /// Each leads to the next column, or stays in its own.
    arrows: Vec<Arrow>,
    /// What was left out.
    notes: Vec<String>,
}

/// Where a picture goes, and in which format.
#[derive(Clone)]
pub(crate) struct Target {
    path: PathBuf,
    render: fn(&Picture) -> String,
}

impl Target {
    pub(crate) fn new(path: PathBuf) -> Result<Self, &'static str> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "svg" => Ok(Self { path, render: svg::render }),
            Some(extension) if extension == "dot" => Ok(Self { path, render: dot::render }),
            _ => Err("expected a name that ends in .svg or .dot"),
        }
    }

    /// Writes beside the file and then renames, so that a failure leaves an earlier picture whole.
    pub(crate) fn save(&self, picture: &Picture) -> Result<(), Failure> {
        let text = (self.render)(picture);
        let write = || {
            // A link is followed rather than replaced, and what is not a plain file cannot be replaced at all.
            let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
            let earlier = path.metadata().ok();
            if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
                return std::fs::write(&path, &text);
            }
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            earlier.into_iter().try_for_each(|earlier| draft.as_file().set_permissions(earlier.permissions()))?;
            draft.as_file_mut().write_all(text.as_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist(path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|error| Failure::Bad(format!("cannot write {}: {error}", self.path.display())))
    }
}

/// Users' text, made safe inside an XML element or attribute.
fn escape(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;"), ('\\', "&#92;")];
    entities.into_iter().fold(text.to_string(), |text, (letter, entity)| text.replace(letter, entity))
}
