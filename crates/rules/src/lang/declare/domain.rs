//! What the domains of state variables mean.

use super::Declarer;
use crate::lang::bounds;
use crate::lang::budget::sort;
use crate::lang::check::refuse_unknown;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::domain::{Coding, Domain};
use crate::lang::interpret::as_length;
use crate::lang::syntax::ast::{self, Form};
use crate::lang::syntax::{USE_AN_ENUM, is_names, not_a_domain};
use crate::lang::types::Type;
use crate::lang::value::View;

impl<'s> Declarer<'s> {
    pub(super) fn domain(&mut self, domain: &'s ast::Domain<'s>) -> Result<Domain> {
        Ok(match domain {
            ast::Domain::Bool => Domain::Scalar { ty: Type::Bool, coding: Coding::Range(0, 1) },
            ast::Domain::Range { start, end, inclusive } => {
                let (low, end) = (self.constant(start, &Type::Int)?.int(), self.constant(end, &Type::Int)?.int());
                let high = end.checked_sub((!inclusive).into()).filter(|&high| low <= high);
                let coding = high.map_or(Coding::Listed(Vec::new()), |high| Coding::Range(low, high));
                Domain::Scalar { ty: Type::Int, coding }
            }
            ast::Domain::OneOf(values) => {
                let (ty, mut values) = self.sorted_values(values)?;
                values.dedup();
                Domain::Scalar { ty, coding: Coding::of(values) }
            }
            ast::Domain::Arrangement(values) => {
                let (ty, mut values) = self.sorted_values(values)?;
                let (length, counts) = (values.len(), values.chunk_by(i64::eq).map(|run| run.len() as u64).collect());
                values.dedup();
                Domain::Arrangement { ty, coding: Coding::of(values), counts, length }
            }
            ast::Domain::Array(element, length) => {
                self.elements(element, length).map(|(element, length)| Domain::Array { element, length })?
            }
            ast::Domain::List(element, capacity) => {
                let (element, capacity) = self.elements(element, capacity)?;
                let has_no_values = element.leaves() > 0 && *element.coding() == Coding::Listed(Vec::new());
                Domain::List { element, capacity: if has_no_values { 0 } else { capacity } }
            }
            ast::Domain::Named(ast::Expr { form: Form::Name(name), span, .. }) if !self.checker.is_declared(name) => {
                return Err(not_a_domain(*span).note(format!("no `enum` above is called `{}`", brief(name))));
            }
            ast::Domain::Named(name) => match (self.checker.typed(name, &Type::Unknown)?.ty.element(), &name.form) {
                (ty @ Type::Enum(of), &Form::Name(written)) if of.name == written => {
                    Domain::Scalar { ty: ty.clone(), coding: Coding::Range(0, of.names.len() as i64 - 1) }
                }
                _ => return Err(not_a_domain(name.span)),
            },
        })
    }

    /// The domain of each element, and how many there are.
    fn elements(&mut self, element: &'s ast::Domain<'s>, count: &'s ast::Expr<'s>) -> Result<(Box<Domain>, usize)> {
        let element = Box::new(self.domain(element)?);
        let length = as_length(self.constant(count, &Type::Int)?.int(), count.span)?;
        if element.ty().dimensions() == bounds::DIMENSIONS {
            return Err(Error::limit(count.span, "arrays are nested too deeply", bounds::DIMENSIONS));
        }
        Ok((element, length.try_into().unwrap_or(usize::MAX)))
    }

    /// The type of a flat sequence's elements, and those in order.
    fn sorted_values(&mut self, sequence: &'s ast::Expr<'s>) -> Result<(Type, Vec<i64>)> {
        let is_unknown = |name: &ast::Expr| matches!(name.form, Form::Name(name) if !self.checker.is_declared(name));
        let is_new_names = is_names(sequence) && !sequence.parts.is_empty() && sequence.parts.iter().all(is_unknown);
        let array = self.checker.elements(sequence);
        let array = array.map_err(|error| if is_new_names { error.help(USE_AN_ENUM) } else { error })?;
        refuse_unknown(&array)?;
        if array.ty.element().is_array() {
            let error = Error::at(sequence.span, format!("expected a flat array, found {}", array.ty));
            return Err(if array.ty.element().is_text() { error.help(USE_AN_ENUM) } else { error });
        }
        let items = self.folder.constant(&array)?;
        self.lease.grow(2 * size_of::<i64>() * items.len())?;
        let mut values: Vec<i64> = items.items().map(View::int).collect();
        sort(&mut values, self.limits)?;
        Ok((array.ty.element().clone(), values))
    }
}
