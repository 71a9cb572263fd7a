//! Types, objects, predicates and functions.

use fewest_diagnostics::diagnostic::{Error, Errors, Result, brief};
use fewest_planner::Rows;
use fewest_search::Limits;
use fewest_search::memory::List;
use foldhash::HashMap;

use super::refused;
use super::sections::Definition;
use super::typed::{self, Written};
use crate::bounds::{self, Meter};
use crate::lifted::Names;
use crate::tree::{Form, Forms};

const OBJECT: u32 = 0;
pub(super) const TOTAL_COST: &str = "total-cost";

/// Predicates or functions.
pub(super) struct Signatures {
    pub(super) names: Names,
    /// The kind of each argument of each.
    pub(super) kinds: Vec<Vec<u32>>,
}

pub(super) struct Declarations<'l> {
    types: Names,
    /// Of each type: those just below it, and the objects that are declared with it.
    subtypes: Vec<Vec<u32>>,
    declared: Vec<Vec<u32>>,
    pub(super) objects: Names,
    pub(super) predicates: Signatures,
    pub(super) functions: Signatures,
    /// The kinds that have been asked for, by their types; and of each its objects, all its types, and its name.
    kinds: HashMap<Vec<u32>, u32>,
    pub(super) members: Rows<u32>,
    below: Rows<u32>,
    pub(super) kind_names: Vec<String>,
    pub(super) meter: Meter<'l>,
}

impl<'l> Declarations<'l> {
    /// The objects of the problem count as constants, since published domains name them.
    pub(super) fn new(
        domain: &Definition,
        problem: &Definition,
        errors: &mut Errors,
        limits: &'l Limits,
    ) -> Result<Self> {
        let signatures = |sort| Signatures { names: Names::new(sort), kinds: Vec::new() };
        let (subtypes, declared, kinds, kind_names) = Default::default();
        let mut all = Self {
            types: Names::new("type"),
            subtypes,
            declared,
            objects: Names::new("object"),
            predicates: signatures("predicate"),
            functions: signatures("function"),
            kinds,
            members: Rows::new(&limits.budget())?,
            below: Rows::new(&limits.budget())?,
            kind_names,
            meter: Meter::new(limits),
        };
        all.add_type("object");
        for forms in domain.all(":types") {
            errors.keep(all.add_types(forms))?;
        }
        for forms in domain.all(":constants").chain(problem.all(":objects")) {
            errors.keep(all.add_objects(forms))?;
        }
        for form in domain.all(":predicates").flatten() {
            errors.keep(all.add_signature(form, true))?;
        }
        for forms in domain.all(":functions") {
            errors.keep(all.add_functions(forms))?;
        }
        Ok(all)
    }

    fn add_type(&mut self, name: &str) -> u32 {
        let id = self.types.add(name).0;
        [&mut self.subtypes, &mut self.declared]
            .into_iter()
            .for_each(|lists| lists.resize(self.types.len(), Vec::new()));
        id
    }

    /// A type is also declared by standing above another.
    fn add_types(&mut self, forms: Forms) -> Result<()> {
        typed::each(forms, |items, above| {
            let above = Vec::from_iter(above.iter().map(|(name, _)| self.add_type(name)));
            for &item in items {
                let id = self.add_type(typed::name(item, "a type")?);
                self.meter.spend(1 + above.len())?;
                above.iter().for_each(|&parent| self.subtypes[parent as usize].push(id));
            }
            Ok(())
        })
    }

    fn find_types(&self, written: &Written) -> Result<Vec<u32>> {
        let find = |&(name, span): &(&str, _)| match self.types.find(name, Some(span)) {
            Err(_) if name == "number" => Err(refused::refuse(span, refused::NUMERIC, name)),
            found => found,
        };
        if written.is_empty() { Ok(vec![OBJECT]) } else { written.iter().map(find).collect() }
    }

    /// An object that is declared twice has both types.
    fn add_objects(&mut self, forms: Forms) -> Result<()> {
        typed::each(forms, |items, written| {
            let types = self.find_types(&written)?;
            for &item in items {
                let id = self.objects.add(typed::name(item, "an object")?).0;
                self.meter.spend(1 + types.len())?;
                types.iter().for_each(|&own| self.declared[own as usize].push(id));
            }
            Ok(())
        })
    }

    /// The kind of a type as it is written. All objects have been declared by now.
    pub(super) fn kind(&mut self, written: &Written) -> Result<u32> {
        let types = self.find_types(written)?;
        if let Some(&kind) = self.kinds.get(&types) {
            return Ok(kind);
        }
        let (mut is_below, mut left) = (vec![false; self.types.len()], types.clone());
        while let Some(own) = left.pop() {
            if !std::mem::replace(&mut is_below[own as usize], true) {
                left.extend(&self.subtypes[own as usize]);
            }
        }
        let below = Vec::from_iter(
            (0..self.types.len() as u32).filter(|&own| is_below[OBJECT as usize] | is_below[own as usize]),
        );
        let mut is_member = List::filled(&self.meter.limits.budget(), false, self.objects.len(), || Ok(()))?;
        below
            .iter()
            .flat_map(|&own| &self.declared[own as usize])
            .for_each(|&object| is_member[object as usize] = true);
        self.meter.spend(is_below.len() + is_member.len())?;
        self.members.push(&Vec::from_iter((0..is_member.len() as u32).filter(|&object| is_member[object as usize])))?;
        let names = Vec::from_iter(types.iter().map(|&own| self.types.name(own))).join(" ");
        self.kind_names.push(if types.len() > 1 { format!("(either {names})") } else { names });
        Ok(*self.kinds.entry(types).or_insert(self.below.push(&below)?))
    }

    /// Whether anything could be of both kinds.
    pub(super) fn overlap(&self, a: u32, b: u32) -> bool {
        let meet = |rows: &Rows<u32>| rows[a].iter().any(|item| rows[b].binary_search(item).is_ok());
        a == b || meet(&self.below) || meet(&self.members)
    }

    /// The variables of a list, each with its kind.
    pub(super) fn variables<'t>(&mut self, forms: Forms<'t>) -> Result<Vec<(Form<'t>, u32)>> {
        let mut variables = Vec::new();
        typed::each(forms, |items, written| {
            let kind = self.kind(&written)?;
            items.iter().try_for_each(|&item| typed::variable(item).map(|_| variables.push((item, kind))))
        })?;
        match variables.get(bounds::VARIABLES) {
            Some((surplus, _)) => Err(Error::limit(surplus.span(), "there are too many variables", bounds::VARIABLES)),
            None => Ok(variables),
        }
    }

    fn add_signature(&mut self, form: Form, is_predicate: bool) -> Result<()> {
        let wanted =
            if is_predicate { "a predicate, such as `(on ?x ?y)`" } else { "a function, such as `(total-cost)`" };
        let mut forms = form.as_list(wanted)?;
        let name = typed::name(forms.expect("a name")?, "a name")?;
        let kinds = Vec::from_iter(self.variables(forms)?.into_iter().map(|variable| variable.1));
        let signatures = if is_predicate { &mut self.predicates } else { &mut self.functions };
        match signatures.names.add(name) {
            (_, true) => signatures.kinds.push(kinds),
            (id, false) if signatures.kinds[id as usize] == kinds => {}
            (_, false) => {
                return Err(Error::at(form.head(), format!("`{}` is declared twice, differently", brief(name))));
            }
        }
        Ok(())
    }

    fn add_functions(&mut self, forms: Forms) -> Result<()> {
        typed::each(forms, |items, written| match written.iter().find(|(name, _)| *name != "number") {
            Some(&(name, span)) => Err(refused::refuse(span, "functions whose values are no numbers", name)),
            None => items.iter().try_for_each(|&item| self.add_signature(item, false)),
        })
    }
}
