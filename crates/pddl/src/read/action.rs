//! Actions, with their effects taken apart.

use std::sync::Arc;

use fewest_diagnostics::diagnostic::{Error, Result};

use super::declarations::{Declarations, TOTAL_COST};
use super::formula::Scope;
use super::refused::{self, NUMERIC};
use crate::lifted::{Action, Cost, DEAREST, Effect, Formula, no_cost};
use crate::tree::{Form, Forms};

const PARTS: [&str; 3] = [":parameters", ":precondition", ":effect"];

/// What an effect takes for each variable and condition round it.
const NESTED_BYTES: usize = 24;

/// A number; `Some(None)` if it cannot be a cost.
pub(super) fn number(form: Form) -> Option<Option<u32>> {
    let word = form.word().filter(|word| word.ends_with(|last: char| last.is_ascii_digit() || last == '.'))?;
    let number = word.parse::<f64>().ok()?;
    Some((number.fract() == 0.0 && (0.0..=DEAREST.into()).contains(&number)).then_some(number as u32))
}

/// Whether a form is the function `total-cost`, which need not have been declared.
pub(super) fn is_total_cost(form: Form) -> bool {
    form.word() == Some(TOTAL_COST)
        || form.call().is_some_and(|(name, mut rest)| name == TOTAL_COST && rest.next().is_none())
}

/// The refusal of a function or an expression, where only `total-cost` or a cost may stand.
pub(super) fn not_a_cost(form: Form) -> Error {
    let word = form.call().map(|call| call.0).or(form.word()).unwrap_or("(");
    refused::or_refusal(
        word,
        form.head(),
        refused::refuse(form.head(), NUMERIC, word).suggest(word, [TOTAL_COST].into_iter()),
    )
}

struct Effects<'a, 'l, 't> {
    scope: Scope<'a, 'l, 't>,
    all: Vec<Effect>,
    costs: Vec<Cost>,
    bytes: usize,
}

impl<'t> Effects<'_, '_, 't> {
    /// Adds what a form does to the effect at a place, or to new ones within that.
    fn add(&mut self, form: Form<'t>, place: usize) -> Result<()> {
        if form.list().is_some_and(|mut forms| forms.next().is_none()) {
            return Ok(());
        }
        let (word, mut forms) = form.as_call("an effect, such as `(not (on ?x ?y))`")?;
        let (is_added, atom) = match word {
            "and" => return forms.try_for_each(|part| self.add(part, place)),
            "forall" | "when" => return self.nest(word == "forall", forms, place),
            "increase" if place > 0 => {
                return Err(refused::refuse(form.head(), "costs under `when` or `forall`", word));
            }
            "increase" => return self.cost(forms),
            "not" => (false, forms.only("an atom")?),
            _ => (true, form),
        };
        self.scope.atom(atom, true).map(|atom| self.all[place].literals.push((is_added, atom)))
    }

    fn nest(&mut self, is_forall: bool, mut forms: Forms<'t>, place: usize) -> Result<()> {
        let (outer, Effect { kinds, conditions, .. }) = (self.scope.variables.len(), &self.all[place]);
        let mut inner = Effect { kinds: kinds.clone(), conditions: conditions.clone(), literals: Vec::new() };
        if is_forall {
            inner.kinds.extend(self.scope.enter(forms.expect("a list of variables")?)?);
        } else {
            inner.conditions.push((outer, Arc::new(self.scope.formula(forms.expect("a condition")?, true)?)));
        }
        self.bytes += NESTED_BYTES * (inner.kinds.len() + inner.conditions.len());
        self.scope.declared.meter.limits.budget().lease().grow(self.bytes)?;
        self.all.push(inner);
        self.add(forms.only("an effect")?, self.all.len() - 1).map(|()| self.scope.variables.truncate(outer))
    }

    fn cost(&mut self, mut forms: Forms<'t>) -> Result<()> {
        let (function, amount) = (forms.expect("`(total-cost)`")?, forms.only("a cost")?);
        let cost = match number(amount) {
            _ if !is_total_cost(function) => return Err(not_a_cost(function)),
            _ if is_total_cost(amount) => return Err(not_a_cost(amount)),
            Some(number) => Cost::Number(number.ok_or_else(|| no_cost(amount.span()))?),
            None if amount.word().is_some() => return Err(amount.unexpected("a number, or a function in brackets")),
            None => Cost::Function(self.scope.atom(amount, false)?),
        };
        self.costs.push(cost);
        Ok(())
    }
}

/// An action, from after its name. Returns also the bytes that it takes beyond what its text accounts for.
pub(super) fn action<'t>(name: Form, mut forms: Forms<'t>, declared: &mut Declarations) -> Result<(Action, usize)> {
    let mut parts = [None; PARTS.len()];
    while let Some(key) = forms.next() {
        let word = key.word().filter(|word| word.starts_with(':'));
        let word = word.ok_or_else(|| key.unexpected("`:parameters`, `:precondition` or `:effect`"))?;
        let place = PARTS.iter().position(|&part| part == word);
        let place =
            place.ok_or_else(|| refused::unknown("part of an action called", word, key.span(), PARTS.into_iter()))?;
        if parts[place].replace(forms.expect("a list")?).is_some() {
            return Err(Error::at(key.span(), format!("this is a second `{word}`")));
        }
    }
    let mut scope = Scope::new(declared);
    let kinds = parts[0].map_or(Ok(Vec::new()), |list| scope.enter(list))?;
    let precondition = parts[1].map_or(Ok(Formula::All(Vec::new())), |form| scope.formula(form, true))?;
    let plain = Effect { kinds: Vec::new(), conditions: Vec::new(), literals: Vec::new() };
    let mut effects = Effects { scope, all: vec![plain], costs: Vec::new(), bytes: 0 };
    parts[2].map_or(Ok(()), |form| effects.add(form, 0))?;
    effects.all.retain(|effect| !effect.literals.is_empty());
    Ok((Action { span: name.span(), kinds, precondition, effects: effects.all, costs: effects.costs }, effects.bytes))
}
