//! `draw(LETTERS, LOOK)`, which adds to the legend.

use super::Declarer;
use crate::lang::bounds;
use crate::lang::diagnostic::{Error, Result, brief};
use crate::lang::legend::{self, Wish};
use crate::lang::literal::Literal;
use crate::lang::source::Span;
use crate::lang::syntax::ast;
use crate::lang::types::Type;

impl<'s> Declarer<'s> {
    pub(super) fn draw(&mut self, arguments: &'s [ast::Expr<'s>], span: Span) -> Result<()> {
        let [cells, looks] = arguments else {
            return Err(Error::at(span, "`draw` takes some letters, and their look").help(r##"draw("#", "grey")"##));
        };
        if self.program.show.is_none() {
            return Err(Error::at(span, "`draw` says how the letters of `show` look, and must come after that"));
        }
        let (cells, are_words) = match self.texts(cells)? {
            (texts, false) => (texts.concat().chars().map(String::from).collect(), false),
            words => words,
        };
        let (texts, is_each) = self.texts(looks)?;
        if is_each && texts.len() != cells.len() {
            return Err(Error::at(
                looks.span,
                format!("{} looks are needed, or one as a text, but this has {}", cells.len(), texts.len()),
            ));
        }
        let wishes = texts.iter().map(|text| Wish::read(text).map_err(|word| no_look(&word, looks.span)));
        let (wishes, legend) = (wishes.collect::<Result<Vec<_>>>()?, &mut self.program.legend);
        legend.has_words |= are_words && !cells.is_empty();
        cells.into_iter().zip(wishes.into_iter().cycle()).for_each(|(cell, wish)| legend.add(cell, wish));
        if legend.len() > bounds::LOOKS { Err(too_many(span)) } else { Ok(()) }
    }

    /// A constant character or text, or several texts, and whether it is the last.
    fn texts(&mut self, expr: &'s ast::Expr<'s>) -> Result<(Vec<String>, bool)> {
        let checked = self.checker.typed(expr, &Type::Unknown)?;
        let ty = [Type::Char, Type::text(), Type::text().array()].into_iter().find_map(|ty| ty.unify(&checked.ty));
        let ty = ty.ok_or_else(|| Error::at(expr.span, format!("expected a text or texts, found {}", checked.ty)))?;
        let value = self.folder.constant(&checked)?;
        if value.weight() > 100 * bounds::LOOKS as u64 {
            return Err(too_many(expr.span));
        }
        self.lease.grow(4 * Literal::bytes(&value, &ty))?;
        Ok(match Literal::new(&value, &ty) {
            Literal::Array(texts) => (texts.into_iter().map(Literal::plain).collect(), true),
            text => (vec![text.plain()], false),
        })
    }
}

fn too_many(span: Span) -> Error {
    Error::limit(span, "too many letters or words are drawn", bounds::LOOKS)
}

fn no_look(word: &str, span: Span) -> Error {
    let error = Error::at(span, format!("`{}` has no place in this look", brief(word)))
        .note("a look is a colour, a shape, `on` and a second colour, and `labelled`, each at most once");
    if legend::words().any(|known| known == word) {
        return error;
    }
    let known = Vec::from_iter(legend::words()).join(", ");
    error.suggest(word, legend::words()).note(format!("a colour may be #rrggbb, and the words are: {known}"))
}
