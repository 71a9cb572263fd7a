//! Answers for people.

pub(crate) mod answer;
pub(crate) mod state;
