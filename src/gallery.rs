//! The built-in models.

macro_rules! gallery {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../models/", $name, ".few")))),*] };
}

/// Each name, with its text.
pub(crate) const MODELS: &[(&str, &str)] = &gallery![
    "add-or-double" "amphipods" "blizzards" "bridge-and-torch" "burnt-pancake" "combination-lock" "crucible"
    "generators-and-chips" "hanoi" "hill-climb" "keys-and-doors" "klotski" "knight" "lattice-paths" "lights-out"
    "missionaries" "number-transformation" "pancake" "pocket-cube" "prime-path" "relabel-by-map" "relabel"
    "rush-hour" "sliding" "sokoban" "switches" "top-spin" "triangle-solitaire" "turning-maze" "two-way-graph"
    "water-jugs" "weighted-graph" "weighted-grid" "word-ladder"
];

pub(crate) fn text(name: &str) -> Option<&'static str> {
    MODELS.iter().find(|model| model.0 == name).map(|model| model.1)
}

/// The first line of a model says what it is for.
pub(crate) fn summary(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_start_matches("# ")
}

/// Advice for someone who asked for a model that is not here.
pub(crate) fn hint(name: &str) -> String {
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(name, known);
    let names = MODELS.iter().map(|model| model.0).filter(|known| name.len() < 100 && likeness(known) >= 0.6);
    match names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(known) => format!("did you mean the built-in model `{known}`?"),
        None => "`fewest models` lists the built-in ones".into(),
    }
}
