//! The passes of reading, in order.

use fewest_diagnostics::diagnostic::{Error, Errors, Result, brief};
use fewest_diagnostics::source::Source;
use fewest_search::Limits;

use super::action::action;
use super::declarations::Declarations;
use super::formula::Scope;
use super::problem::{Init, check_metric};
use super::sections::Definition;
use super::{refused, typed};
use crate::lifted::{Lifted, Names};
use crate::tree::Tree;

/// What a word or a list takes once it has been read, in a domain and in a problem.
const FORM_BYTES: [usize; 2] = [96, 48];

/// Refuses a problem that names another domain.
fn check_pair(domain: &Definition, problem: &Definition) -> Result<()> {
    let Some(named) = problem.once(":domain")?.map(|forms| forms.only("a name")).transpose()? else { return Ok(()) };
    let [wanted, given] = [named, domain.name].map(|form| typed::name(form, "a name").map(str::to_lowercase));
    match (wanted?, given?) {
        (wanted, given) if wanted == given => Ok(()),
        (wanted, given) => {
            let message =
                format!("this problem is for the domain `{}`, but the domain is `{}`", brief(wanted), brief(given));
            Err(Error::at(named.span(), message).related(domain.name.span(), "the domain is named here"))
        }
    }
}

pub(crate) fn read(domain: &Source, problem: &Source, limits: &Limits) -> Result<Lifted> {
    let (trees, mut lease) = ([Tree::new(domain, limits)?, Tree::new(problem, limits)?], limits.budget().lease());
    lease.grow(
        FORM_BYTES[0] * trees[0].len() + FORM_BYTES[1] * trees[1].len() + 2 * (domain.text.len() + problem.text.len()),
    )?;
    let mut errors = Errors::default();
    let domain = Definition::find(&trees[0], "domain", &mut errors)?;
    let problem = Definition::find(&trees[1], "problem", &mut errors)?;
    errors.keep(check_pair(&domain, &problem))?;
    for forms in domain.all(":requirements").chain(problem.all(":requirements")) {
        errors.keep(refused::check_requirements(forms))?;
    }
    // A mistake so far would have many others follow.
    let mut errors = errors.finish(Errors::default())?;
    let mut declared = Declarations::new(&domain, &problem, &mut errors, limits)?;
    let mut errors = errors.finish(Errors::default())?;

    let (mut action_names, mut actions) = (Names::new("action"), Vec::new());
    for mut forms in domain.all(":action") {
        let read = forms.expect("a name").and_then(|name| match action_names.add(typed::name(name, "a name")?) {
            (_, true) => action(name, forms, &mut declared),
            (_, false) => Err(Error::at(name.span(), "there is another action of this name")),
        });
        if let Some((action, bytes)) = errors.keep(read)? {
            lease.grow(bytes).map(|()| actions.push(action))?;
        }
    }
    let init = problem.needed(":init").and_then(|forms| Init::new(forms, &mut declared, &mut errors));
    let init = errors.keep(init)?;
    let goal =
        problem.needed(":goal").and_then(|forms| Scope::new(&mut declared).formula(forms.only("a condition")?, true));
    let goal = errors.keep(goal)?;
    let metric = errors.keep(problem.once(":metric").and_then(|forms| forms.map(check_metric).transpose()))?;
    let (Init { atoms: init, valued, values, .. }, goal) =
        errors.finish(init.zip(goal))?.ok_or_else(Error::already_reported)?;

    let Declarations { objects, predicates, functions, members, kind_names, .. } = declared;
    let mut is_fluent = vec![false; predicates.names.len()];
    let changed = actions.iter().flat_map(|action| &action.effects).flat_map(|effect| &effect.literals);
    changed.for_each(|(_, atom)| is_fluent[atom.head as usize] = true);
    Ok(Lifted {
        objects,
        predicates: predicates.names,
        functions: functions.names,
        action_names,
        members,
        kind_names,
        is_fluent,
        actions,
        init,
        valued,
        values,
        goal,
        has_metric: metric.flatten().is_some(),
        _lease: lease,
    })
}
