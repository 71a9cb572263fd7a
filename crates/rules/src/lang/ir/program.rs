//! A whole model.

use std::sync::Arc;

use super::tree::{Block, Effects, Expr, Pattern, Sequence, block_extent};
use crate::lang::budget;
use crate::lang::layout::Layout;
use crate::lang::legend::Legend;
use crate::lang::literal::{Literal, Move};
use crate::lang::source::Span;
use crate::lang::types::Type;
use crate::lang::value::Value;

/// A family of moves, or `start`. The names of its arguments are its first slots.
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) arguments: Vec<(Pattern, Sequence)>,
    /// The type of each name in its arguments.
    pub(crate) types: Vec<Type>,
    pub(crate) body: Block,
    pub(crate) effects: Effects,
}

impl Rule {
    pub(crate) fn label(&self, arguments: &[Value]) -> Move {
        let arguments = arguments.iter().zip(&self.types).map(|(value, ty)| Literal::new(value, ty)).collect();
        Move { name: self.name.clone(), arguments }
    }

    /// The arguments of a label, if they are of its types.
    pub(crate) fn values_of(&self, label: &Move) -> Option<Vec<Value>> {
        let values = label.arguments.iter().zip(&self.types).map(|(given, ty)| given.to_value(ty));
        (label.arguments.len() == self.types.len()).then(|| values.collect())?
    }

    /// What [`Self::label`] takes on the heap.
    pub(crate) fn label_bytes(&self, arguments: &[Value]) -> usize {
        self.name.len() + arguments.iter().zip(&self.types).map(|(value, ty)| Literal::bytes(value, ty)).sum::<usize>()
    }
}

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) layout: Arc<Layout>,
    pub(crate) initial: Vec<Value>,
    pub(crate) start: Option<Rule>,
    pub(crate) moves: Vec<Rule>,
    pub(crate) goal: Option<Expr>,
    pub(crate) avoids: Vec<Expr>,
    pub(crate) estimate: Option<Expr>,
    pub(crate) hint: Option<Expr>,
    /// Never folded, so its lengths are free.
    pub(crate) show: Option<Expr>,
    pub(crate) legend: Legend,
    /// What was asked along with the model, worked out as far as it is constant.
    pub(crate) query: Option<Sequence>,
    pub(crate) is_reversible: bool,
    /// A program whose moves make the images of a state. Its last ones are two for each of `alike`.
    pub(crate) symmetries: Option<Arc<Self>>,
    /// The variables whose rows may be in any order.
    pub(crate) alike: Vec<usize>,
    /// Whether any move has a `cost`.
    pub(crate) is_weighted: bool,
    /// What the texts that its parameters were given have been read as, in words.
    pub(crate) read: Vec<String>,
    /// How deeply running it can recurse.
    pub(crate) depth: u32,
}

impl Program {
    /// One that has the same variables, and nothing else but a goal or an estimate.
    pub(crate) fn only(&self, goal: Option<Expr>, estimate: Option<Expr>) -> Self {
        let mut program = Self::default();
        (program.layout, program.goal, program.estimate) = (Arc::clone(&self.layout), goal, estimate);
        program.measure_depth();
        program
    }

    /// The values that the variables are declared with, packed.
    pub(crate) fn declared_state(&self) -> Vec<u64> {
        let mut words = vec![0; self.layout.words()];
        for (field, value) in self.layout.fields.iter().zip(&self.initial) {
            field.pack(value, &mut words).expect("loading has packed the start values");
        }
        words
    }

    /// Sets `depth`, once all its parts are there.
    pub(crate) fn measure_depth(&mut self) {
        let conditions = self.avoids.iter().chain(&self.goal).chain(&self.estimate).chain(&self.hint).chain(&self.show);
        let deepest_condition = conditions.map(|condition| condition.extent.depth).max().unwrap_or(0);
        // Each argument is a loop round the later ones, the body and `avoid`.
        let of_rule = |rule: &Rule| {
            let sequences = rule.arguments.iter().map(|(_, sequence)| sequence.extent().depth);
            rule.arguments.len() as u32
                + sequences.fold(block_extent(&rule.body).depth.max(deepest_condition), u32::max)
        };
        let query = self.query.iter().map(|query| query.extent().depth);
        self.depth = self.moves.iter().chain(&self.start).map(of_rule).chain(query).fold(deepest_condition, u32::max);
    }
}

impl Drop for Program {
    /// Dropping a tree recurses too.
    fn drop(&mut self) {
        let Self { start, moves, goal, avoids, estimate, hint, show, query, .. } = self;
        budget::with_stack(self.depth, || {
            (*start, *moves, *goal, *avoids, *estimate, *hint, *show, *query) = Default::default()
        });
    }
}
