//! The engines against slow searches. These are one program, so that they share one copy of the engines.

mod common;
mod costs;
mod deepening;
mod graphs;
mod informed;
mod scale;
