//! A model that has been loaded.

use std::fmt;
use std::sync::Arc;

use fewest_search::Limits;

use crate::Error;
use crate::compile::Cache;
#[cfg(feature = "spill")]
use crate::digest::Digest;
use crate::lang::ir::Program;
use crate::lang::literal::Literal;
use crate::lang::load::{Amendments, Given, Head, Task};
use crate::lang::source::Sources;
use crate::lang::types::Type;
use crate::lang::{self, load};
use crate::origin::Origin;
use crate::state::State;

/// A checked model, with its parameters set and its constants worked out. A [`Solver`](crate::Solver) asks it
/// questions. Clones are cheap, and share the native code that any of them has compiled.
///
/// ```
/// use fewest_rules::Model;
///
/// let text = "param top = 9\nstate n: 0..=top = 0\nmove up { n += stpe }";
/// let error = Model::load("count.few", text, &[("top", "2 ** 4")], &Default::default()).unwrap_err();
/// assert!(error.to_string().contains("count.few:3:16"));
/// ```
#[derive(Clone)]
pub struct Model {
    pub(crate) program: Arc<Program>,
    pub(crate) origin: Arc<Origin>,
    pub(crate) native: Cache,
    /// What its text, its rules and its constants take.
    pub(crate) bytes: u64,
    /// If it ends before a parameter, what it has worked out.
    pub(crate) head: Arc<Head>,
    #[cfg(feature = "spill")]
    pub(crate) digest: Digest,
}

pub(crate) fn written<'s>(settings: &[(&'s str, &'s str)]) -> Vec<(&'s str, Given<'s>)> {
    settings.iter().map(|&(name, text)| (name, Given::Written(text))).collect()
}

impl Model {
    /// Loads `text`, which errors call `name`. Each setting is a parameter's name, and its value: the text
    /// itself if the parameter's default is a text, and otherwise an expression.
    pub fn load(name: &str, text: &str, settings: &[(&str, &str)], limits: &Limits) -> Result<Self, Error> {
        Self::load_amended(name, text, settings, &Amendments::default(), limits)
    }

    /// The same with another goal, or more to avoid.
    ///
    /// ```
    /// let mut amendments = fewest_rules::Amendments::default();
    /// amendments.goal = Some("n == 5".into());
    /// let model = fewest_rules::Model::load_amended("n.few", "state n: 0..9 = 0", &[], &amendments, &Default::default())?;
    /// assert!(model.has_goal());
    /// # Ok::<(), fewest_rules::Error>(())
    /// ```
    pub fn load_amended(
        name: &str,
        text: &str,
        settings: &[(&str, &str)],
        amendments: &Amendments,
        limits: &Limits,
    ) -> Result<Self, Error> {
        Self::load_given(name, text, &written(settings), amendments, limits)
    }

    /// The same, with settings that may also be values.
    #[doc(hidden)]
    pub fn load_given(
        name: &str,
        text: &str,
        settings: &[(&str, Given)],
        amendments: &Amendments,
        limits: &Limits,
    ) -> Result<Self, Error> {
        Self::load_with(name, text, (settings, amendments), Task::Load, limits)
    }

    pub(crate) fn load_with(
        name: &str,
        text: &str,
        changes: (&[(&str, Given)], &Amendments),
        task: Task,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let loaded = load::load(name, text, changes, task, &mut sources, limits);
        let (program, head, bytes) = loaded.map_err(|error| Error::new(error, &sources))?;
        let origin = Arc::new(Origin { program: Arc::new(program), sources });
        Ok(Self {
            program: Arc::clone(&origin.program),
            origin,
            native: Cache::default(),
            bytes,
            head: head.into(),
            #[cfg(feature = "spill")]
            digest: Digest::new(text, changes),
        })
    }

    /// For a model that has taken its first constants from `head`, which with its like takes so many `bytes`.
    #[cfg_attr(not(feature = "spill"), expect(unused_variables))]
    pub(crate) fn on_top_of(self, head: &Self, bytes: u64) -> Self {
        Self {
            bytes: self.bytes + bytes,
            #[cfg(feature = "spill")]
            digest: self.digest.after(&head.digest),
            ..self
        }
    }

    /// The text that it was loaded from, with LF at the end of each line.
    #[doc(hidden)]
    pub fn text(&self) -> &str {
        self.origin.sources.first()
    }

    /// What the texts that its parameters were given have been read as, such as `5 nodes and 7 two-way edges, as Matrix
    /// Market`.
    pub fn read(&self) -> &[String] {
        &self.program.read
    }

    /// Whether any move has a `cost`.
    pub fn is_weighted(&self) -> bool {
        self.program.is_weighted
    }

    /// Whether it has a goal.
    pub fn has_goal(&self) -> bool {
        self.program.goal.is_some()
    }

    /// Whether it has a move of this name.
    pub fn has_move(&self, name: &str) -> bool {
        self.program.moves.iter().any(|rule| rule.name == name)
    }

    /// Whether any move has a `spell`.
    #[doc(hidden)]
    pub fn spells_moves(&self) -> bool {
        self.program.moves.iter().any(|rule| rule.effects.has_spelling)
    }

    /// Whether any move has the value of an `enum` among its arguments.
    pub fn moves_take_names(&self) -> bool {
        self.program.moves.iter().flat_map(|rule| &rule.types).any(|ty| matches!(ty.leaf(), Type::Enum(_)))
    }

    /// The same as [`State::values`]. Of another model's state, it gives the variables that both have.
    pub fn values(&self, state: &State) -> Vec<(&str, Literal)> {
        let mut values: foldhash::HashMap<_, _> = state.values().into_iter().collect();
        let names = self.program.layout.fields.iter().map(|field| field.name.as_str());
        names.filter_map(|name| Some((name, values.remove(name)?))).collect()
    }

    pub(crate) fn error(&self, error: lang::Error) -> Error {
        self.origin.error(error)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variables = Vec::from_iter(self.program.layout.fields.iter().map(|field| &field.name));
        let moves = Vec::from_iter(self.program.moves.iter().map(|rule| &rule.name));
        out.debug_struct("Model").field("variables", &variables).field("moves", &moves).finish_non_exhaustive()
    }
}
