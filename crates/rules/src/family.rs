//! The models that differ only in the values of some parameters.

use std::collections::VecDeque;

use fewest_search::Limits;

use crate::Error;
use crate::lang::ir::{Expr, Sequence};
use crate::lang::literal::Literal;
use crate::lang::load::{Amendments, Given, Query, Task};
use crate::model::{Model, written};

/// So many heads are kept, if they take at most a quarter of the memory.
const MOST_HEADS: usize = 16;

/// A model with some parameters left open. What stands above the last of them in the text, its *head*, is worked out
/// once however many values that gets, so a collection of levels is not read again for each.
pub struct Family<'f> {
    name: &'f str,
    text: &'f str,
    settings: Vec<(&'f str, Given<'f>)>,
    amendments: &'f Amendments,
    /// The open parameters, from the slowest to vary to the fastest.
    parameters: &'f [&'f str],
    /// Of those that have been given values, the last in the text: how many parameters stand above it, and its place.
    last: (usize, usize),
    /// Each with the values of the other open parameters.
    heads: VecDeque<(Vec<String>, Model)>,
}

impl<'f> Family<'f> {
    /// All but `parameters` are as for [`Model::load_amended`].
    pub fn new(
        name: &'f str,
        text: &'f str,
        settings: &[(&'f str, &'f str)],
        amendments: &'f Amendments,
        parameters: &'f [&'f str],
    ) -> Self {
        let mut settings = written(settings);
        settings.retain(|(name, _)| !parameters.contains(name));
        Self { name, text, settings, amendments, parameters, last: (0, 0), heads: VecDeque::new() }
    }

    /// A setting from each element of `sequence`, for the parameter after those that have the values `earlier`. The
    /// sequence may use the names that stand above that parameter in the text.
    pub fn values(
        &mut self,
        earlier: &[String],
        sequence: &str,
        limits: &Limits,
    ) -> Result<impl Iterator<Item = String> + use<>, Error> {
        let (place, open) = (earlier.len(), &self.parameters[earlier.len() + 1..]);
        let query = Query { text: sequence, parameter: Some(self.parameters[place]), open };
        let head =
            self.load_with(self.settings.iter().copied().chain(self.given(earlier)), Task::Ask(query), limits)?;
        self.last = self.last.max((head.head.parameters.len(), place));
        let value = |expr: &Expr| expr.value().cloned().expect("loading has worked it out");
        let mut lease = limits.budget().lease();
        let values: Box<dyn Iterator<Item = String> + Send> = match &head.program.query {
            Some(Sequence::Range(range)) => {
                let [start, end] = [&range.start, &range.end].map(|bound| i128::from(value(bound).int()));
                Box::new((start..end + i128::from(range.inclusive)).map(|number| number.to_string()))
            }
            Some(Sequence::Array(array)) => {
                let (items, ty) = (value(array), array.ty.element().clone());
                lease.resize(8 * items.weight()).map_err(|reason| head.error(reason.into()))?;
                Box::new((0..items.len()).map(move |place| {
                    let (case, _held) = (Literal::new(&items.get(place), &ty), &lease);
                    if let Literal::Text(text) = case { text } else { case.to_string() }
                }))
            }
            None => unreachable!("loading has checked it"),
        };
        if self.last.1 == place && open.is_empty() {
            self.keep(earlier.to_vec(), head, limits);
        }
        Ok(values)
    }

    /// The model in which each open parameter has its value.
    pub fn load(&mut self, values: &[String], limits: &Limits) -> Result<Model, Error> {
        let (mut others, place) = (values.to_vec(), self.last.1);
        others.remove(place);
        if self.heads.iter().all(|(known, _)| *known != others) {
            let query = Query { text: "[]", parameter: Some(self.parameters[place]), open: &[] };
            let settings = self.settings.iter().copied().chain(self.given(values));
            let head = self.load_with(settings, Task::Ask(query), limits)?;
            self.keep(others.clone(), head, limits);
        }
        let (_, head) = self.heads.iter().find(|(known, _)| *known == others).expect("it has been kept");
        let settings = self.settings.iter().copied().chain(self.given(values));
        let below = settings.filter(|(name, _)| !head.head.parameters.iter().any(|known| known == name));
        Ok(self.load_with(below, Task::GoOn(&head.head), limits)?.on_top_of(head, self.bytes()))
    }

    fn given<'v>(&self, values: &'v [String]) -> impl Iterator<Item = (&'v str, Given<'v>)> + use<'v, 'f>
    where
        'f: 'v,
    {
        self.parameters.iter().zip(values).map(|(&name, value)| (name, Given::Written(value)))
    }

    fn load_with<'s>(
        &self,
        settings: impl Iterator<Item = (&'s str, Given<'s>)>,
        task: Task,
        limits: &Limits,
    ) -> Result<Model, Error> {
        let limits = limits.clone().max_memory(limits.memory().saturating_sub(self.bytes()));
        Model::load_with(self.name, self.text, (&Vec::from_iter(settings), self.amendments), task, &limits)
    }

    fn bytes(&self) -> u64 {
        self.heads.iter().map(|(_, head)| head.bytes).sum()
    }

    fn keep(&mut self, others: Vec<String>, head: Model, limits: &Limits) {
        self.heads.retain(|(known, _)| *known != others);
        self.heads.push_back((others, head));
        while self.heads.len() > 1 && (self.heads.len() > MOST_HEADS || self.bytes() > limits.memory() / 4) {
            self.heads.pop_front();
        }
    }
}
