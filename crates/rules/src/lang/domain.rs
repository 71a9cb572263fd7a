//! The values that a variable of the state may hold.

use std::iter::repeat_n;

use super::diagnostic::brief;
use super::literal::Literal;
use super::types::{Length, Shape, Type};
use super::value::{Value, View};

/// The values that a lane can hold. Codes count them from 0, in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    /// Both bounds belong.
    Range(i64, i64),
    Listed(Vec<i64>),
}

impl Coding {
    /// From distinct, ascending values.
    pub(crate) fn of(values: Vec<i64>) -> Self {
        match values[..] {
            [first, .., last] | [first @ last] if last.abs_diff(first) == values.len() as u64 - 1 => {
                Self::Range(first, last)
            }
            _ => Self::Listed(values),
        }
    }

    pub(crate) fn largest_code(&self) -> u64 {
        match self {
            Self::Range(low, high) => high.abs_diff(*low),
            Self::Listed(values) => values.len().saturating_sub(1) as u64,
        }
    }

    pub(crate) fn bits(&self) -> u32 {
        u64::BITS - self.largest_code().leading_zeros()
    }

    pub(crate) fn encode(&self, value: i64) -> Option<u64> {
        match self {
            Self::Range(low, high) => (low..=high).contains(&&value).then(|| value.abs_diff(*low)),
            Self::Listed(values) => values.binary_search(&value).ok().map(|code| code as u64),
        }
    }

    pub(crate) fn decode(&self, code: u64) -> i64 {
        match self {
            Self::Range(low, _) => low.wrapping_add_unsigned(code),
            Self::Listed(values) => values[code as usize],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Scalar {
        ty: Type,
        coding: Coding,
    },
    /// The orderings of a row in which each code occurs `counts[code]` times.
    Arrangement {
        ty: Type,
        coding: Coding,
        counts: Vec<u64>,
        length: usize,
    },
    Array {
        element: Box<Domain>,
        length: usize,
    },
    /// Stored as an array of its capacity, whose unused elements are blank; the layout keeps its length apart.
    List {
        element: Box<Domain>,
        capacity: usize,
    },
}

impl Domain {
    pub(crate) fn ty(&self) -> Type {
        match self {
            Self::Scalar { ty, .. } => ty.clone(),
            Self::Arrangement { ty, .. } => ty.array(),
            Self::Array { element, .. } | Self::List { element, .. } => element.ty().array(),
        }
    }

    /// How each integer, character or boolean in it is stored.
    pub(crate) fn coding(&self) -> &Coding {
        match self {
            Self::Scalar { coding, .. } | Self::Arrangement { coding, .. } => coding,
            Self::Array { element, .. } | Self::List { element, .. } => element.coding(),
        }
    }

    /// If its innermost rows are arrangements, how often each code occurs in one.
    pub(crate) fn counts(&self) -> Option<&[u64]> {
        match self {
            Self::Scalar { .. } => None,
            Self::Arrangement { counts, .. } => Some(counts),
            Self::Array { element, .. } | Self::List { element, .. } => element.counts(),
        }
    }

    /// Itself, and the domains of its rows.
    fn inward(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |domain| match domain {
            Self::Array { element, .. } | Self::List { element, .. } => Some(element),
            Self::Scalar { .. } | Self::Arrangement { .. } => None,
        })
    }

    fn length(&self) -> Option<usize> {
        match *self {
            Self::Array { length, .. } | Self::Arrangement { length, .. } | Self::List { capacity: length, .. } => {
                Some(length)
            }
            Self::Scalar { .. } => None,
        }
    }

    fn levels(&self) -> impl Iterator<Item = usize> {
        self.inward().filter_map(Self::length)
    }

    pub(crate) fn shape(&self) -> Shape {
        let level = |domain: &Self| match domain {
            Self::List { .. } => Some(Length::List),
            _ => domain.length().map(Length::Fixed),
        };
        self.inward().filter_map(level).collect()
    }

    /// Its elements when its lists are full, with those of its rows.
    pub(crate) fn weight(&self) -> u64 {
        self.lengths().into_iter().rfold(0, |inner, length| (length as u64).saturating_mul(inner.saturating_add(1)))
    }

    /// What a value takes when it is packed.
    pub(super) fn bits(&self) -> u64 {
        let own = |domain: &Self| (domain.leaves() as u64).saturating_mul(domain.coding().bits().into());
        self.list_lengths().iter().map(own).fold(own(self), u64::saturating_add)
    }

    /// The length of each level, the outermost first.
    pub(crate) fn lengths(&self) -> Vec<usize> {
        self.levels().collect()
    }

    /// How many integers, characters or booleans it holds.
    pub(crate) fn leaves(&self) -> usize {
        self.levels().fold(1, usize::saturating_mul)
    }

    /// The length of the innermost level.
    pub(crate) fn row(&self) -> usize {
        self.levels().last().unwrap_or(1)
    }

    /// What unused elements of a list hold, row after row: the least value, or the least ordering.
    pub(crate) fn blank(&self) -> Vec<i64> {
        let codes = (0..).zip(self.counts().unwrap_or(&[1])).flat_map(|(code, &count)| repeat_n(code, count as usize));
        codes.take(self.leaves()).map(|code| self.coding().decode(code)).collect()
    }

    /// For each level that is a list, the outermost first: the domain of the lengths of all such lists.
    pub(super) fn list_lengths(&self) -> Vec<Self> {
        let (&Self::Array { ref element, length } | &Self::List { ref element, capacity: length }) = self else {
            return Vec::new();
        };
        let own = Self::Scalar { ty: Type::Int, coding: Coding::Range(0, length as i64) };
        let inner = element.list_lengths().into_iter().map(|inner| Self::Array { element: Box::new(inner), length });
        matches!(self, Self::List { .. }).then_some(own).into_iter().chain(inner).collect()
    }

    /// A list may be too long: that is leaving the domain, which packing finds.
    pub(crate) fn has_lengths_of(&self, value: View) -> bool {
        match self {
            Self::Scalar { .. } => true,
            Self::Arrangement { length, .. } => value.len() == *length,
            Self::Array { element, length } => {
                value.len() == *length && value.items().all(|item| element.has_lengths_of(item))
            }
            Self::List { element, .. } => value.items().all(|item| element.has_lengths_of(item)),
        }
    }

    /// The value that has these leaves, with its lists full.
    pub(crate) fn assemble(&self, leaves: &mut impl Iterator<Item = i64>) -> Value {
        match self {
            Self::Scalar { .. } => Value::Int(leaves.next().unwrap_or(0)),
            Self::Arrangement { length, .. } => leaves.take(*length).map(Value::Int).collect(),
            Self::Array { element, length } | Self::List { element, capacity: length } => {
                (0..*length).map(|_| element.assemble(leaves)).collect()
            }
        }
    }

    /// As a model would write it, near enough.
    pub(crate) fn describe(&self) -> String {
        let values = |ty: &Type, codes: &mut dyn Iterator<Item = u64>| {
            let values = codes.take(400).map(|code| Value::Int(self.coding().decode(code))).collect();
            brief(Literal::new(&values, &ty.array()))
        };
        match self {
            Self::Scalar { ty: Type::Bool, coding: Coding::Range(0, 1) } => "bool".into(),
            Self::Scalar { ty: Type::Enum(of), coding } if *coding == Coding::Range(0, of.names.len() as i64 - 1) => {
                brief(&of.name)
            }
            Self::Scalar { ty: Type::Int, coding: Coding::Range(low, high) } => format!("{low}..={high}"),
            Self::Scalar { coding: Coding::Listed(values), .. } if values.is_empty() => "no values".into(),
            Self::Scalar { ty, coding } => format!("one_of({})", values(ty, &mut (0..=coding.largest_code()))),
            Self::Arrangement { ty, counts, .. } => {
                let mut codes = (0..).zip(counts).flat_map(|(code, &count)| repeat_n(code, count as usize));
                format!("arrangement({})", values(ty, &mut codes))
            }
            Self::Array { element, length } => format!("[{}; {length}]", element.describe()),
            Self::List { element, capacity } => format!("list({}, {capacity})", element.describe()),
        }
    }
}
