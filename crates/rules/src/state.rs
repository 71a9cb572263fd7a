//! States as callers hold them.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use fewest_search::Limits;
use serde::{Serialize, Serializer};

use crate::lang::interpret::Machine;
use crate::lang::ir::{Program, Rule};
use crate::lang::layout::Layout;
use crate::lang::legend::Legend;
use crate::lang::literal::{Literal, Move};
use crate::lang::value::Value;
use crate::lang::{Error, Result};
use crate::origin::Origin;

/// A state of a model, packed.
///
/// Another model takes it only if it has the same variables, and these values lie in its domains; otherwise that is an
/// error. As JSON it is an object of its variables.
#[derive(Clone)]
pub struct State {
    origin: Arc<Origin>,
    words: Box<[u64]>,
}

impl State {
    pub(crate) fn new(origin: &Arc<Origin>, words: impl Into<Box<[u64]>>) -> Self {
        Self { origin: Arc::clone(origin), words: words.into() }
    }

    fn layout(&self) -> &Arc<Layout> {
        &self.origin.program.layout
    }

    /// The name and value of each variable, in the order of the text.
    pub fn values(&self) -> Vec<(&str, Literal)> {
        self.layout().literals(self.layout().unpack(&self.words)).collect()
    }

    /// The rows of text that its model's `show` makes of it, if there is one.
    pub fn show(&self, limits: &Limits) -> Result<Option<Vec<String>>, crate::Error> {
        let Some(show) = &self.origin.program.show else { return Ok(None) };
        let texts = match self.hear(limits, |machine, program| machine.value_in(program, show, &self.words))? {
            Literal::Array(rows) => rows,
            text => vec![text],
        };
        let rows = |text: Literal| Vec::from_iter(text.plain().split('\n').map(String::from));
        Ok(Some(texts.into_iter().flat_map(rows).collect()))
    }

    /// How the letters of those rows are drawn, if its model says.
    #[doc(hidden)]
    pub fn legend(&self) -> Option<&Legend> {
        Some(&self.origin.program.legend).filter(|legend| !legend.is_empty())
    }

    /// What a move that can be made in it says with `spell`; `None` if that move has no `spell`.
    pub fn spell(&self, step: &Move, limits: &Limits) -> Result<Option<String>, crate::Error> {
        let Some((rule, arguments)) = self.rule_of(step).filter(|(rule, _)| rule.effects.has_spelling) else {
            return Ok(None);
        };
        self.hear(limits, |machine, program| machine.spelt(program, &self.words, rule, &arguments)).map(Some)
    }

    /// The rows down and the columns to the right that such a move gives as its `heading`, unless it goes nowhere.
    #[doc(hidden)]
    pub fn heading(&self, step: &Move, limits: &Limits) -> Result<Option<[i64; 2]>, crate::Error> {
        let Some((rule, arguments)) = self.rule_of(step) else { return Ok(None) };
        let heading = self.hear(limits, |machine, program| machine.headed(program, &self.words, rule, &arguments))?;
        Ok(Some(heading).filter(|&heading| heading != [0; 2]))
    }

    fn rule_of(&self, step: &Move) -> Option<(&Rule, Vec<Value>)> {
        let rule = self.origin.program.moves.iter().find(|rule| rule.name == step.name)?;
        Some((rule, rule.values_of(step)?))
    }

    /// Works out one of its model's messages.
    fn hear<T>(
        &self,
        limits: &Limits,
        message: impl FnOnce(&mut Machine, &Program) -> Result<T>,
    ) -> Result<T, crate::Error> {
        let heard =
            limits.check().map_err(Error::from).and_then(|()| message(&mut Machine::new(limits), &self.origin.program));
        heard.map_err(|error| self.origin.error(error))
    }

    /// Its words as `layout` packs them. Both back ends trust the words that they get, and this is the only way in.
    pub(crate) fn words_in(&self, layout: &Arc<Layout>) -> Result<Cow<'_, [u64]>> {
        if Arc::ptr_eq(self.layout(), layout) {
            return Ok(Cow::Borrowed(&self.words));
        }
        let mut words = vec![0; layout.words()];
        let mut fields = layout.fields.iter().zip(&self.layout().fields).zip(self.layout().unpack(&self.words));
        let fits = layout.fields.len() == self.layout().fields.len()
            && fields.all(|((ours, theirs), value)| {
                (&ours.name, ours.domain.ty()) == (&theirs.name, theirs.domain.ty())
                    && ours.domain.has_lengths_of(value.view())
                    && ours.pack(&value, &mut words).is_ok()
            });
        let foreign = || {
            Error::plain("this state is another model's, and does not fit this one's variables")
                .note(format!("the state is {}", self.layout().describe(self.layout().unpack(&self.words))))
        };
        fits.then_some(words.into()).ok_or_else(foreign)
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words && (Arc::ptr_eq(self.layout(), other.layout()) || self.layout() == other.layout())
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.words.hash(hasher);
    }
}

impl fmt::Debug for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_map().entries(self.values()).finish()
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.values())
    }
}
