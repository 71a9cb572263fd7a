//! The fewest moves from here to there, and which they are: everything that the `fewest` command answers.
//!
//! A question ([`Solver`], [`Planner`], [`Factors`] or [`Relabel`]) owns what it is about, and is given its limits each
//! time that it is asked. It returns a [`report`], which is plain data, but for long lists that are made as they are
//! read; text and JSON are its [`View`]s, and a [`Picture`] can be made of it.
//!
//! ```
//! use fewest::{Backend, Limits, Options, Solver, Style, View, gallery};
//!
//! let limits = Limits::default().timeout(std::time::Duration::from_secs(10));
//! let model = gallery::find("pancake")?.load(&[("stack", "[3, 1, 4, 2]")], &limits)?;
//! let answer = Solver::new(model, Backend::Auto).solve(&Options::default(), &limits)?;
//! assert_eq!(answer.solution().unwrap().cost, 4);
//!
//! let mut text = Vec::new();
//! answer.write_text(&mut text, Style::PLAIN)?;
//! assert!(text.starts_with(b"4 moves\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `cli` adds the command, and brings `spill`, which searches on disk and on several machines.
//! Without them, the library also builds for a browser, where models are compiled to WebAssembly.

#![deny(unsafe_code)]

mod decode;
mod words;

mod error;

pub mod gallery;
pub mod report;

mod options;

mod text;

mod draw;
mod moves_file;

mod question;

#[doc(hidden)]
pub mod parts;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use draw::Picture;
pub use error::Error;
#[cfg(feature = "spill")]
pub use fewest_cluster::{FileError, HostError, Hosts, Receipt, Spill, SpillError, Unsuited};
pub use fewest_puzzles::judge;
pub use fewest_rules::{Aim, Amendments, Backend, Derive, Literal, Mistake, Model, Place, Tables};
pub use fewest_search::{Cancel, Engine, Limits, Paths, Progress, Reason, Store};
pub use options::{MovesFile, Options};
pub use question::{Factors, Planner, Relabel, Solver};
pub use text::{Style, View};
