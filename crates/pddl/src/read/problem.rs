//! The initial state and the metric.

use fewest_diagnostics::diagnostic::{Error, Errors, Result};
use fewest_diagnostics::source::Span;

use super::action::{is_total_cost, not_a_cost, number};
use super::declarations::Declarations;
use super::formula::Scope;
use super::refused;
use crate::atoms::Atoms;
use crate::tree::{Form, Forms};

pub(super) struct Init {
    pub(super) atoms: Atoms,
    pub(super) valued: Atoms,
    pub(super) values: Vec<Result<u32, Span>>,
    /// The atoms that are said not to hold, which goes without saying.
    denied: Vec<(Vec<u32>, Span)>,
    row: Vec<u32>,
}

impl Init {
    pub(super) fn new(forms: Forms, declared: &mut Declarations, errors: &mut Errors) -> Result<Self> {
        let (budget, (values, denied, row)) = (declared.meter.limits.budget(), Default::default());
        let mut init = Self { atoms: Atoms::new(&budget)?, valued: Atoms::new(&budget)?, values, denied, row };
        for form in forms {
            errors.keep(init.add(form, &mut Scope::new(declared)))?;
        }
        match init.denied.iter().find(|denied| init.atoms.find(&denied.0).is_some()) {
            Some((_, span)) => Err(Error::at(*span, "this atom is also said to hold")),
            None => Ok(init),
        }
    }

    fn add(&mut self, form: Form, scope: &mut Scope) -> Result<()> {
        match form.call() {
            Some(("=", forms)) => self.assign(forms, scope),
            Some(("not", forms)) => {
                let atom = scope.atom(forms.only("an atom")?, true)?;
                self.denied.push((atom.ground(&[], &mut self.row).into(), form.span()));
                Ok(())
            }
            Some(("at", forms))
                if forms.clone().next().and_then(number).is_some() && forms.clone().any(|it| it.list().is_some()) =>
            {
                Err(refused::refuse(form.head(), "timed initial literals", "at"))
            }
            _ => Ok(self.atoms.add(scope.atom(form, true)?.ground(&[], &mut self.row)).map(drop)?),
        }
    }

    fn assign(&mut self, mut forms: Forms, scope: &mut Scope) -> Result<()> {
        let (function, amount) = (forms.expect("a function")?, forms.only("a number")?);
        let value = number(amount).ok_or_else(|| amount.unexpected("a number"))?;
        if is_total_cost(function) {
            return (value == Some(0))
                .then_some(())
                .ok_or_else(|| Error::at(amount.span(), "`total-cost` must begin at 0"));
        }
        match self.valued.add(scope.atom(function, false)?.ground(&[], &mut self.row))? {
            (_, true) => self.values.push(value.ok_or(amount.span())),
            (id, false) if self.values[id as usize].ok() == value => {}
            (_, false) => return Err(Error::at(amount.span(), "this function has been given another value")),
        }
        Ok(())
    }
}

/// Refuses any metric but the least total cost.
pub(super) fn check_metric(mut forms: Forms) -> Result<()> {
    let sense = forms.expect("`minimize`")?;
    match (sense.word(), forms.only("`(total-cost)`")?) {
        (Some("minimize"), function) if is_total_cost(function) => Ok(()),
        (Some("minimize"), other) => {
            Err(not_a_cost(other).help("without a `:metric`, the plan has the fewest actions"))
        }
        (Some("maximize"), _) => Err(refused::refuse(sense.span(), "metrics to maximize", "maximize")),
        (word, _) => Err(sense.unexpected("`minimize`").suggest(word.unwrap_or_default(), ["minimize"].into_iter())),
    }
}
