//! A model that has been loaded, and its states.

use std::sync::Arc;

use fewest_search::Limits;

use crate::lang::diagnostic::{Error, Sources, Span, Trouble};
use crate::lang::ir::Program;
use crate::lang::literal::Literal;
use crate::lang::value::live_bytes;
use crate::lang::{bounds, load};

/// A checked model, with its parameters set and its constants worked out. A [`Solver`](crate::Solver) asks it questions.
///
/// ```
/// use fewest_rules::Model;
///
/// let text = "param top = 9\nstate n: 0..=top = 0\nmove up { n += stpe }";
/// let error = Model::load("count.few", text, &[("top", "2 ** 4")], &Default::default()).unwrap_err();
/// assert!(error.to_string().contains("count.few:3:16"));
/// ```
#[derive(Debug)]
pub struct Model {
    pub(crate) program: Arc<Program>,
    sources: Sources,
    /// What its constants take.
    pub(crate) bytes: u64,
}

/// A state of a model, packed. Only that model can read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State(pub(crate) Vec<u64>);

impl Model {
    /// Loads `text`, which errors call `name`. Each setting is a parameter's name, and its value as typed after
    /// `--set NAME=`.
    pub fn load(name: &str, text: &str, settings: &[(&str, &str)], limits: &Limits) -> Result<Self, Error> {
        let (mut sources, before) = (Sources::default(), live_bytes());
        match bounds::with_deep_stack(|| load::load(name, text, settings, &mut sources, limits)) {
            Ok(program) => {
                Ok(Self { program: Arc::new(program), sources, bytes: (live_bytes() - before).max(0) as u64 })
            }
            Err(trouble) => Err(Error::new(trouble, &sources)),
        }
    }

    /// Whether any move has a `cost`.
    pub fn is_weighted(&self) -> bool {
        self.program.is_weighted
    }

    /// Whether it has a goal.
    pub fn has_goal(&self) -> bool {
        self.program.goal.is_some()
    }

    /// The name and value of each variable, in the order of the text.
    ///
    /// # Panics
    /// It may, if the state is another model's.
    pub fn values(&self, state: &State) -> Vec<(&str, Literal)> {
        self.program.layout.literals(self.program.layout.unpack(&state.0)).collect()
    }

    /// The line of a span, and its text.
    pub(crate) fn quote(&self, span: Span) -> (usize, &str) {
        self.sources.quote(span)
    }

    pub(crate) fn error(&self, trouble: Trouble) -> Error {
        Error::new(trouble, &self.sources)
    }
}
