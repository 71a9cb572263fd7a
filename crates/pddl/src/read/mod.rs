//! From the texts of a domain and a problem to their lifted form. After a mistake it goes on with the next action or
//! atom, so that one run reports several.

mod refused;
mod sections;
mod typed;

mod declarations;

mod formula;

mod action;
mod problem;

mod whole;

pub(crate) use whole::read;
