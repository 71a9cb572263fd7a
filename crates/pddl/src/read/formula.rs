//! Atoms and conditions, among the variables that are in scope.

use fewest_diagnostics::diagnostic::{Error, Result, brief};

use super::declarations::Declarations;
use super::refused;
use crate::bounds;
use crate::lifted::{Atom, Formula, Term, check_arity};
use crate::tree::{Form, Forms};

pub(super) struct Scope<'a, 'l, 't> {
    pub(super) declared: &'a mut Declarations<'l>,
    /// The name and the kind of each variable, the innermost last.
    pub(super) variables: Vec<(&'t str, u32)>,
}

/// Parts that must all hold, or of which one must, with those that are the same again taken apart.
fn joined(is_all: bool, parts: Vec<Formula>) -> Formula {
    let mut flat = Vec::new();
    for part in parts {
        match (is_all, part) {
            (true, Formula::All(inner)) | (false, Formula::Any(inner)) => flat.extend(inner),
            (_, part) => flat.push(part),
        }
    }
    match <[_; 1]>::try_from(flat) {
        Ok([only]) => only,
        Err(flat) if is_all => Formula::All(flat),
        Err(flat) => Formula::Any(flat),
    }
}

impl<'a, 'l, 't> Scope<'a, 'l, 't> {
    pub(super) fn new(declared: &'a mut Declarations<'l>) -> Self {
        Self { declared, variables: Vec::new() }
    }

    /// Brings a list of variables into scope, and returns their kinds.
    pub(super) fn enter(&mut self, list: Form<'t>) -> Result<Vec<u32>> {
        let (forms, first) = (list.as_list("a list of variables, such as `(?x - block)`")?, self.variables.len());
        for (form, kind) in self.declared.variables(forms)? {
            let name = form.word().expect("a variable is a word");
            if self.variables[first..].iter().any(|other| other.0 == name) {
                return Err(Error::at(form.span(), format!("`{}` is in this list twice", brief(name))));
            } else if self.variables.len() == bounds::VARIABLES {
                return Err(Error::limit(form.span(), "there are too many variables", bounds::VARIABLES));
            }
            self.variables.push((name, kind));
        }
        Ok(self.variables[first..].iter().map(|variable| variable.1).collect())
    }

    fn term(&self, form: Form) -> Result<Term> {
        let word = form.word().ok_or_else(|| match form.call() {
            Some((name, _)) if self.declared.functions.names.get(name).is_some() => {
                refused::refuse(form.head(), refused::NUMERIC, name)
            }
            _ => form.unexpected("an object or a variable"),
        })?;
        if !word.starts_with('?') {
            let is_variable = self.variables.iter().any(|variable| variable.0[1..] == *word);
            let found = self.declared.objects.find(word, Some(form.span())).map(Term::Object);
            return found.map_err(|error| {
                if is_variable { error.help(format!("did you mean `?{}`?", brief(word))) } else { error }
            });
        }
        let place = self.variables.iter().rposition(|variable| variable.0 == word);
        place.map(|place| Term::Variable(place as u32)).ok_or_else(|| {
            let error = Error::at(form.span(), format!("there is no variable `{}` here", brief(word)));
            error.suggest(word, self.variables.iter().map(|variable| variable.0))
        })
    }

    /// Refuses a term that can never be of a kind.
    fn check(&self, term: Term, kind: u32, form: Form, name: &str) -> Result<()> {
        let fits = match term {
            Term::Variable(place) => self.declared.overlap(self.variables[place as usize].1, kind),
            Term::Object(object) => self.declared.members[kind].binary_search(&object).is_ok(),
        };
        let (word, wanted) = (form.word().unwrap_or_default(), &self.declared.kind_names[kind as usize]);
        fits.then_some(()).ok_or_else(|| {
            Error::at(
                form.span(),
                format!("`{}` is no `{}`, which `{}` takes here", brief(word), brief(wanted), brief(name)),
            )
        })
    }

    /// A predicate, or else a function, with its arguments.
    pub(super) fn atom(&mut self, form: Form, is_predicate: bool) -> Result<Atom> {
        let (name, forms) =
            form.as_call(if is_predicate { "an atom, such as `(on a b)`" } else { "a function in brackets" })?;
        let signatures = if is_predicate { &self.declared.predicates } else { &self.declared.functions };
        let head = signatures.names.find(name, Some(form.head())).map_err(|error| match name {
            "and" | "or" | "not" | "imply" | "forall" | "exists" | "when" | "increase" | "=" => {
                Error::at(form.head(), format!("`{name}` cannot stand here"))
            }
            _ => refused::or_refusal(name, form.head(), error),
        })?;
        let (kinds, count) = (&signatures.kinds[head as usize], forms.clone().count());
        check_arity(name, kinds.len(), count, Some(form.span()))?;
        let term = |(form, &kind)| self.term(form).and_then(|term| self.check(term, kind, form, name).map(|()| term));
        let terms = forms.zip(kinds).map(term).collect::<Result<_>>()?;
        self.declared.meter.spend(1 + count)?;
        Ok(Atom { head, terms })
    }

    /// A condition, or with `holds` false its negation.
    pub(super) fn formula(&mut self, form: Form<'t>, holds: bool) -> Result<Formula> {
        if form.list().is_some_and(|mut forms| forms.next().is_none()) {
            return Ok(joined(holds, Vec::new()));
        }
        let (word, mut forms) = form.as_call("a condition, such as `(on ?x ?y)`")?;
        Ok(match word {
            "and" | "or" => {
                joined((word == "and") == holds, forms.map(|part| self.formula(part, holds)).collect::<Result<_>>()?)
            }
            "not" => self.formula(forms.only("a condition")?, !holds)?,
            "imply" => {
                let premise = self.formula(forms.expect("a condition")?, !holds)?;
                joined(!holds, vec![premise, self.formula(forms.only("what it implies")?, holds)?])
            }
            "forall" | "exists" => self.quantified((word == "forall") == holds, forms, holds)?,
            "=" => Formula::Equal(
                holds,
                [self.term(forms.expect("two objects")?)?, self.term(forms.only("a second object")?)?],
            ),
            _ => Formula::Atom(holds, self.atom(form, true)?),
        })
    }

    fn quantified(&mut self, is_all: bool, mut forms: Forms<'t>, holds: bool) -> Result<Formula> {
        let (outer, kinds) = (self.variables.len(), self.enter(forms.expect("a list of variables")?)?);
        let body = self.formula(forms.only("a condition")?, holds)?;
        self.variables.truncate(outer);
        let bind = if is_all { Formula::ForAll } else { Formula::Exists };
        Ok(kinds.into_iter().rfold(body, |body, kind| bind(kind, body.into())))
    }
}
