//! The models that differ only in the value of one parameter.

use fewest_search::Limits;

use crate::Error;
use crate::lang::ir::{Expr, Sequence};
use crate::lang::literal::Literal;
use crate::lang::load::{Given, Query, Task};
use crate::model::{Model, written};

/// A model with one parameter left open. What stands above that is worked out once, however many values it gets, so a
/// collection of levels is not read again for each.
pub struct Family<'f> {
    name: &'f str,
    text: &'f str,
    /// Of the parameters below the open one.
    settings: Vec<(&'f str, Given<'f>)>,
    parameter: &'f str,
    /// The model as far as that parameter, with the sequence of its values.
    head: Model,
}

impl<'f> Family<'f> {
    /// `sequence` may use the names that stand before `parameter`. The rest is as for [`Model::load`].
    pub fn new(
        name: &'f str,
        text: &'f str,
        settings: &[(&'f str, &'f str)],
        parameter: &'f str,
        sequence: &str,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let (mut settings, query) = (written(settings), Query { text: sequence, parameter: Some(parameter) });
        let head = Model::load_with(name, text, (&settings, &Default::default()), Task::Ask(query), limits)?;
        settings.retain(|&(name, _)| name != parameter && !head.head.has_parameter(name));
        Ok(Self { name, text, settings, parameter, head })
    }

    /// A setting for the parameter from each element of the sequence.
    pub fn values(&self, limits: &Limits) -> Result<impl Iterator<Item = String> + use<>, Error> {
        let value = |expr: &Expr| expr.value().cloned().expect("loading has worked it out");
        let mut lease = limits.budget().lease();
        let values: Box<dyn Iterator<Item = String> + Send> = match &self.head.program.query {
            Some(Sequence::Range(range)) => {
                let [start, end] = [&range.start, &range.end].map(|bound| i128::from(value(bound).int()));
                Box::new((start..end + i128::from(range.inclusive)).map(|number| number.to_string()))
            }
            Some(Sequence::Array(array)) => {
                let (items, ty) = (value(array), array.ty.element().clone());
                lease.resize(8 * items.weight()).map_err(|reason| self.head.error(reason.into()))?;
                Box::new((0..items.len()).map(move |place| {
                    let (case, _held) = (Literal::new(&items.get(place), &ty), &lease);
                    if let Literal::Text(text) = case { text } else { case.to_string() }
                }))
            }
            None => unreachable!("loading has checked it"),
        };
        Ok(values)
    }

    /// The model in which the parameter has this value.
    pub fn load(&self, value: &str, limits: &Limits) -> Result<Model, Error> {
        let settings = Vec::from_iter(self.settings.iter().copied().chain([(self.parameter, Given::Written(value))]));
        let limits = limits.clone().max_memory(limits.memory().saturating_sub(self.head.bytes));
        let model = Model::load_with(
            self.name,
            self.text,
            (&settings, &Default::default()),
            Task::GoOn(&self.head.head),
            &limits,
        )?;
        Ok(model.on_top_of(&self.head))
    }
}
