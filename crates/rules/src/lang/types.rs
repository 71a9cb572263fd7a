//! The types of values, and what is known of the lengths of arrays.

use std::fmt;
use std::sync::Arc;

/// Lengths are not part of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Int,
    Bool,
    Char,
    Enum(Arc<Enumeration>),
    Array(Arc<Type>),
    /// Fits any type: the element of `[]`, or an argument of a function that is checked before it is called.
    Unknown,
}

/// An `enum`. Its values are the places of its names.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Enumeration {
    pub(crate) name: String,
    pub(crate) names: Vec<String>,
}

impl Type {
    pub(crate) fn text() -> Self {
        Self::Char.array()
    }

    pub(crate) fn any_array() -> Self {
        Self::Unknown.array()
    }

    pub(crate) fn array(&self) -> Self {
        Self::Array(Arc::new(self.clone()))
    }

    /// Nothing is known of the elements of anything but an array.
    pub(crate) fn element(&self) -> &Self {
        if let Self::Array(element) = self { element } else { &Self::Unknown }
    }

    pub(crate) fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Int | Self::Bool | Self::Char | Self::Enum(_))
    }

    pub(crate) fn is_text(&self) -> bool {
        *self.element() == Self::Char
    }

    /// Whether no part of it is unknown.
    pub(crate) fn is_known(&self) -> bool {
        if let Self::Array(element) = self { element.is_known() } else { *self != Self::Unknown }
    }

    /// What lies within all its arrays.
    pub(crate) fn leaf(&self) -> &Self {
        if let Self::Array(element) = self { element.leaf() } else { self }
    }

    /// How many arrays lie within one another.
    pub(crate) fn dimensions(&self) -> usize {
        if let Self::Array(element) = self { 1 + element.dimensions() } else { 0 }
    }

    /// The type that both can have.
    pub(crate) fn unify(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known.clone()),
            (Self::Array(ours), Self::Array(theirs)) if ours != theirs => Some(ours.unify(theirs)?.array()),
            _ => (self == other).then(|| self.clone()),
        }
    }

    /// The words for one value of it, and for several.
    fn nouns(&self) -> (String, String) {
        let (one, many) = match self {
            Self::Int => ("an integer", "integers"),
            Self::Bool => ("a boolean", "booleans"),
            Self::Char => ("a character", "characters"),
            Self::Enum(of) => return (format!("a value of `{}`", of.name), format!("values of `{}`", of.name)),
            Self::Unknown => ("a value", "values"),
            Self::Array(element) if **element == Self::Char => ("a text", "texts"),
            Self::Array(element) if **element == Self::Unknown => ("an array", "arrays"),
            Self::Array(element) => {
                let (_, elements) = element.nouns();
                return (format!("an array of {elements}"), format!("arrays of {elements}"));
            }
        };
        (one.into(), many.into())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.nouns().0)
    }
}

/// What folding knows of the lengths at one level of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(usize),
    /// At the outermost level, a view; further in, rows of different lengths.
    Varies,
    /// A `list`, as a place: it takes any length. Read, it is `Varies`.
    List,
    /// There is never such an array: the rows of an empty one, or the result of code that always faults.
    Never,
}

/// The lengths of each level, the outermost first. Missing levels are `Never`.
pub(crate) type Shape = Vec<Length>;
