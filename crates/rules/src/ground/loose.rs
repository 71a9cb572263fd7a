//! What an outline does where it cannot follow a part of the program, or that part has split too often: it passes over
//! it. A condition may then hold, a value may be anything, and so may whatever a statement writes. That leaves no fewer
//! moves than there are, and makes none dearer.

use super::path::Site;
use super::symbol::Symbol;
use super::{Flow, Halt, Result, Splitter, UNSUPPORTED};
use crate::lang::ir::{Expr, Op, Stmt, Variable};

/// What some statements may do.
#[derive(Default)]
struct Reach {
    written: Vec<Variable>,
    breaks: bool,
    continues: bool,
    returns: bool,
    leaves: bool,
}

impl Reach {
    fn add(&mut self, block: &[Stmt]) {
        for statement in block {
            match statement {
                Stmt::Assign { place, .. }
                | Stmt::Rearrange { place, .. }
                | Stmt::Push { place, .. }
                | Stmt::Pop(place) => {
                    self.written.push(place.variable);
                }
                Stmt::Swap { first, second } => self.written.extend([first.variable, second.variable]),
                Stmt::Call { proc, .. } => {
                    let mut inner = Self::default();
                    inner.add(&proc.body);
                    self.written
                        .extend(inner.written.into_iter().filter(|variable| matches!(variable, Variable::State(_))));
                }
                Stmt::If { then, otherwise, .. } => [then, otherwise].into_iter().for_each(|block| self.add(block)),
                Stmt::For { body, .. } | Stmt::While { body, .. } => {
                    let outer = (self.breaks, self.continues);
                    self.add(body);
                    (self.breaks, self.continues) = outer;
                }
                Stmt::Break => self.breaks = true,
                Stmt::Continue => self.continues = true,
                Stmt::Return(_) => self.returns = true,
                Stmt::Leave => self.leaves = true,
                Stmt::Let { .. }
                | Stmt::List { .. }
                | Stmt::Require(_)
                | Stmt::Cost(_)
                | Stmt::Assert { .. }
                | Stmt::Spell(_)
                | Stmt::Heading(_) => {}
            }
        }
    }
}

impl Splitter<'_> {
    /// Runs a part of the program. In an outline, `None` if that is blurred or not supported.
    #[inline]
    pub(super) fn at_site<T>(&mut self, site: Site, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        match self.blurred {
            None => run(self).map(Some),
            Some(blurred) if blurred.contains(&site) => Ok(None),
            Some(_) => {
                let outer = self.path.site.replace(site);
                let result = run(self);
                self.path.site = outer;
                if matches!(result, Err(UNSUPPORTED)) { Ok(None) } else { result.map(Some) }
            }
        }
    }

    #[inline]
    pub(super) fn unless_blurred<P, T>(
        &mut self,
        part: &P,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.at_site(Site::Part(std::ptr::from_ref(part).addr(), size_of::<P>()), run)
    }

    /// The truth of a condition that only rules moves out, unless it is blurred.
    pub(super) fn guard(&mut self, condition: &Expr) -> Result<Option<bool>> {
        self.at_site(Site::Guard(std::ptr::from_ref(condition).addr()), |splitter| splitter.truth(condition))
    }

    pub(super) fn or_unknown<P>(&mut self, part: &P, run: impl FnOnce(&mut Self) -> Result<Symbol>) -> Result<Symbol> {
        self.unless_blurred(part, run).map(|symbol| symbol.unwrap_or(Symbol::Unknown))
    }

    /// An expression that is to be kept.
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Symbol> {
        self.or_unknown(expr, |splitter| splitter.eval(expr))
    }

    /// Halts unless a condition holds. Each part of an `and` is passed over by itself.
    pub(super) fn require(&mut self, condition: &Expr) -> Result<()> {
        if let Op::And { left, right } = &condition.op {
            return self.path.spend(1).and_then(|()| self.require(left)).and_then(|()| self.require(right));
        }
        if self.guard(condition)? == Some(false) { Err(Halt::Nothing) } else { Ok(()) }
    }

    /// Forgets whatever a statement may write, and follows one of the ways in which it may end.
    pub(super) fn pass_over(&mut self, statement: &Stmt) -> Result<Flow> {
        let mut reach = Reach::default();
        reach.add(std::slice::from_ref(statement));
        self.path.spend(4 + reach.written.len())?;
        for variable in reach.written {
            if !matches!(variable, Variable::Local(slot) if self.base + slot >= self.locals.len()) {
                *self.field(variable) = Symbol::Unknown;
            }
        }
        if let Stmt::Let { pattern, .. } | Stmt::List { pattern, .. } = statement {
            self.bind(*pattern, Symbol::Unknown)?;
        }
        let Reach { breaks, continues, returns, leaves, .. } = reach;
        let ends = [
            (true, Flow::Next),
            (breaks, Flow::Break),
            (continues, Flow::Continue),
            (returns, Flow::Return(Symbol::Unknown)),
            (leaves, Flow::Leave),
        ];
        let mut ends = Vec::from_iter(ends.into_iter().filter(|end| end.0));
        self.path.choose(ends.len()).map(|place| ends.swap_remove(place).1)
    }
}
