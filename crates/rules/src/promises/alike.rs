//! Proves `symmetry alike` from the text, for models that have no task.
//!
//! The indexes of the array must be a *scalarset* (Ip and Dill 1996). Each is drawn from all of them at once, by a
//! move's argument or by a reducer that is blind to order. It is only compared with another for equality, handed to a
//! function, or used to pick a row. Nothing else picks a row, or reads the array whole but for such a reducer. A
//! program that keeps these rules cannot tell one order of the rows from another.

use crate::lang::budget::with_stack;
use crate::lang::ir::{
    Builtin, Expr, Function, Generator, Op, Pattern, Place, Program, Rearrangement, Rule, Sequence, Stmt, Variable,
};
use crate::lang::operator::Comparison;

/// The proof is given up after so many expressions, since a function is read again for each call.
const MOST_READ: usize = 1 << 18;

/// Whether the rows of each of `alike` are interchangeable.
pub(super) fn is_proved(program: &Program) -> bool {
    let holds = |&field: &usize| {
        let rows = program.layout.fields[field].domain.lengths()[0] as i64;
        let mut reader = Reader { field, rows, indexes: Vec::new(), read: 0 };
        program.moves.iter().all(|rule| reader.rule(rule))
            && program.goal.iter().chain(&program.avoids).all(|condition| {
                reader.indexes.clear();
                reader.plain(condition)
            })
    };
    with_stack(program.depth, || program.alike.iter().all(holds))
}

/// Reads a program for one array. Each method says whether a part keeps the rules.
struct Reader {
    field: usize,
    rows: i64,
    /// For each slot of the function being read, whether it holds an index of the array.
    indexes: Vec<bool>,
    read: usize,
}

impl Reader {
    fn is_array(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Read(Variable::State(field)) if field == self.field)
    }

    fn holds_index(&self, slot: usize) -> bool {
        self.indexes.get(slot).is_some_and(|&is_index| is_index)
    }

    fn is_index(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Read(Variable::Local(slot)) if self.holds_index(slot))
    }

    fn is_all_indexes(&self, sequence: &Sequence) -> bool {
        let Sequence::Range(range) = sequence else { return false };
        let number = |expr: &Expr| expr.value().map(|value| value.int());
        number(&range.start) == Some(0) && number(&range.end) == Some(self.rows - i64::from(range.inclusive))
    }

    /// Slots are taken like a stack, so a pattern ends the life of all later ones.
    fn bind(&mut self, pattern: Pattern, is_index: bool) {
        self.indexes.resize(pattern.first, false);
        self.indexes.push(is_index);
    }

    /// Each argument that runs through as many numbers as there are rows may be an index, or a plain number.
    fn rule(&mut self, rule: &Rule) -> bool {
        let candidates = rule.arguments.iter().filter(|argument| self.is_all_indexes(&argument.1)).count().min(8);
        (0..1u32 << candidates).rev().any(|mut choices| {
            self.indexes.clear();
            rule.arguments.iter().all(|(pattern, sequence)| {
                let (is_plain, is_candidate) = (self.sequence(sequence), self.is_all_indexes(sequence));
                self.bind(*pattern, is_candidate && choices & 1 == 1);
                choices >>= u32::from(is_candidate);
                is_plain
            }) && self.block(&rule.body)
        })
    }

    fn sequence(&mut self, sequence: &Sequence) -> bool {
        match sequence {
            Sequence::Range(range) => self.plain(&range.start) && self.plain(&range.end),
            Sequence::Array(array) => self.plain(array),
        }
    }

    /// An expression whose value is no index, and is the same in every order of the rows.
    fn plain(&mut self, expr: &Expr) -> bool {
        self.read += 1;
        match &expr.op {
            _ if self.read > MOST_READ || self.is_array(expr) || self.is_index(expr) => false,
            Op::Index { array, index } if self.is_array(array) => self.is_index(index),
            Op::Compare { first, rest } if self.is_index(first) => rest.iter().all(|(comparison, next)| {
                matches!(comparison, Comparison::Equal | Comparison::Unequal) && self.is_index(next)
            }),
            Op::In { element, sequence } if matches!(&**sequence, Sequence::Array(array) if self.is_array(array)) => {
                self.plain(element)
            }
            Op::Builtin(builtin) if matches!(&**builtin, Builtin::Len { array } | Builtin::Sorted { array } if self.is_array(array)) => {
                true
            }
            Op::Reduce { generator, .. } => self.generator(generator, true),
            Op::Collect(generator) => self.generator(generator, false),
            Op::Call { function, arguments } => self.call(function, arguments),
            op => op.operands().into_iter().all(|operand| self.plain(operand)),
        }
    }

    /// It may go through the rows, or their indexes, only if its order `is_lost`.
    fn generator(&mut self, generator: &Generator, is_lost: bool) -> bool {
        let is_sound = |reader: &mut Self, sequence: &Sequence| {
            is_lost && matches!(sequence, Sequence::Array(array) if reader.is_array(array)) || reader.sequence(sequence)
        };
        match generator {
            Generator::Each(sequence) => is_sound(self, sequence),
            Generator::For { pattern, sequence, rest } => {
                let may_be_index = is_lost && self.is_all_indexes(sequence);
                is_sound(self, sequence)
                    && [true, false].into_iter().filter(|&is_index| may_be_index || !is_index).any(|is_index| {
                        self.bind(*pattern, is_index);
                        self.generator(rest, is_lost)
                    })
            }
            Generator::If { condition, rest } => self.plain(condition) && self.generator(rest, is_lost),
            Generator::Yield(element) => self.plain(element),
        }
    }

    fn call(&mut self, function: &Function, arguments: &[Expr]) -> bool {
        let indexes = Vec::from_iter(arguments.iter().map(|argument| self.is_index(argument)));
        if !arguments.iter().zip(&indexes).all(|(argument, &is_index)| is_index || self.plain(argument)) {
            return false;
        }
        let callers = std::mem::replace(&mut self.indexes, indexes);
        let is_sound = self.block(&function.body);
        self.indexes = callers;
        is_sound
    }

    fn place(&mut self, place: &Place) -> bool {
        let (mut indexes, mut slice) = (place.indexes.iter().map(|index| &index.0), place.slice.iter());
        let is_sound = match place.variable {
            Variable::State(field) if field == self.field => indexes.next().is_some_and(|row| self.is_index(row)),
            Variable::State(_) => true,
            Variable::Local(slot) => !self.holds_index(slot),
        };
        is_sound
            && indexes.all(|index| self.plain(index))
            && slice.all(|range| self.plain(&range.start) && self.plain(&range.end))
    }

    fn block(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Stmt) -> bool {
        match statement {
            Stmt::Let { pattern, value } => {
                let is_index = self.is_index(value);
                let is_sound = is_index || self.plain(value);
                self.bind(*pattern, is_index);
                is_sound
            }
            Stmt::List { pattern, .. } => {
                self.bind(*pattern, false);
                true
            }
            Stmt::Assign { place, value, .. }
            | Stmt::Push { place, value, .. }
            | Stmt::Rearrange { place, how: Rearrangement::RotateLeft { by: value } } => {
                self.place(place) && self.plain(value)
            }
            Stmt::Swap { first, second } => self.place(first) && self.place(second),
            Stmt::Rearrange { place, .. } | Stmt::Pop(place) => self.place(place),
            Stmt::Require(value) | Stmt::Cost(value) | Stmt::Return(value) | Stmt::Assert { condition: value, .. } => {
                self.plain(value)
            }
            Stmt::Call { proc, arguments } => self.call(proc, arguments),
            Stmt::If { condition, then, otherwise } => {
                self.plain(condition) && self.block(then) && self.block(otherwise)
            }
            Stmt::For { pattern, sequence, body } => {
                let is_sound = self.sequence(sequence);
                self.bind(*pattern, false);
                is_sound && self.block(body)
            }
            Stmt::While { condition, body } => self.plain(condition) && self.block(body),
            // How a move is written has no bearing on where it leads.
            Stmt::Spell(_) | Stmt::Heading(_) | Stmt::Leave | Stmt::Break | Stmt::Continue => true,
        }
    }
}
