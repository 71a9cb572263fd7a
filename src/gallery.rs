//! The built-in models.

use fewest_rules::Model;
use fewest_search::Limits;
use serde::Serialize;

use crate::Error;

macro_rules! gallery {
    ($folder:literal: $($name:literal)*) => { [$(($name, include_str!(concat!($folder, $name, ".few")))),*] };
}

/// Each name, with its text.
const MODELS: &[(&str, &str)] = &gallery!["../models/":
    "add-or-double" "amphipods" "blizzards" "bridge-and-torch" "burnt-pancake" "combination-lock" "crucible" "cube"
    "generators-and-chips" "hanoi" "hill-climb" "keys-and-doors" "klotski" "knight" "lattice-paths" "lights-out"
    "maze" "megaminx" "missionaries" "number-transformation" "pancake" "peg-solitaire" "pocket-cube" "prime-path"
    "relabel-by-map" "relabel" "rush-hour" "sliding" "sokoban" "switches" "top-spin" "triangle-solitaire" "turning-maze"
    "two-way-graph" "water-jugs" "water-sort" "weighted-graph" "weighted-grid" "word-ladder"
];

/// The texts that journals know some of those by: each model's as it was first released. A model may be reworded for as
/// long as its states and moves stay, and `tests/gallery.rs` holds it to that.
#[cfg(feature = "spill")]
const IN_JOURNALS: &[(&str, &str)] = &gallery!["../models/in-journals/":
    "add-or-double" "amphipods" "blizzards" "bridge-and-torch" "burnt-pancake" "combination-lock" "crucible" "cube"
    "generators-and-chips" "hanoi" "hill-climb" "keys-and-doors" "klotski" "knight" "lattice-paths" "lights-out"
    "missionaries" "number-transformation" "pancake" "peg-solitaire" "pocket-cube" "prime-path" "relabel"
    "relabel-by-map" "rush-hour" "sliding" "sokoban" "switches" "top-spin" "triangle-solitaire" "turning-maze"
    "two-way-graph" "water-jugs" "water-sort" "weighted-graph" "weighted-grid" "word-ladder"
];

/// A built-in model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// What it is asked for by.
    pub name: &'static str,
    /// What it is for, in one line.
    pub summary: &'static str,
    /// Its `.few` text.
    pub text: &'static str,
}

impl Entry {
    /// Loads it, with settings as for [`Model::load`].
    pub fn load(&self, settings: &[(&str, &str)], limits: &Limits) -> Result<Model, Error> {
        Ok(Model::load(&self.file_name(), self.text, settings, limits)?)
    }

    /// What its messages call it.
    pub(crate) fn file_name(&self) -> String {
        format!("{}.few", self.name)
    }
}

/// Every built-in model.
pub fn all() -> impl Iterator<Item = Entry> {
    let summary = |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
    MODELS.iter().map(move |&(name, text)| Entry { name, summary: summary(text), text })
}

/// The built-in model of this name.
pub fn find(name: &str) -> Result<Entry, Error> {
    all().find(|entry| entry.name == name).ok_or_else(|| {
        let hint = suggestion(name).map(|hint| format!("; {hint}")).unwrap_or_default();
        Error::input(format!("there is no built-in model `{name}`{hint}"))
    })
}

/// Lets a built-in model resume the journals that an earlier wording of it has left.
#[cfg(feature = "spill")]
pub(crate) fn as_journals_know_it(model: Model) -> Model {
    let name = MODELS.iter().find(|(_, text)| *text == model.text()).map(|&(name, _)| name);
    match IN_JOURNALS.iter().find(|(known, _)| Some(*known) == name) {
        Some((_, text)) => model.known_by(text),
        None => model,
    }
}

/// Advice for someone who may have misspelt a name.
pub(crate) fn suggestion(name: &str) -> Option<String> {
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(name, known);
    let names = MODELS.iter().map(|model| model.0).filter(|known| name.len() < 100 && likeness(known) >= 0.6);
    let closest = names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(format!("did you mean the built-in model `{closest}`?"))
}
