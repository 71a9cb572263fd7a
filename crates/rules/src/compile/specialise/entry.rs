//! The functions themselves: a loop over a batch of states, round either every move or one condition.

use fewest_search::Successors;

use super::format::low_bits;
use super::state::{Unpacked, key_of};
use super::{Result, Specialiser, Sym, Targets};
use crate::compile::code::{Inst, SURE_ROOM};
use crate::compile::graph::{ANY, Binary, Node, Val};
use crate::compile::header;
use crate::lang::bounds;
use crate::lang::ir::{Expr, Rule, Variable, has_statement};

/// More states than any batch has, which keeps addresses from seeming to overflow.
const MANY: (i64, i64) = (0, 1 << 40);

/// What every move of one state needs.
struct Expansion<'a> {
    words: &'a [Val],
    fields: &'a [Unpacked],
    /// The addresses of this state's first successor and its cost.
    cells: Val,
    costs: Val,
    room: Val,
    dropped: &'a [Val],
    /// The variables that count its successors, and the choices tried.
    made: usize,
    choices: usize,
}

impl Specialiser<'_> {
    pub(super) fn function(&mut self, condition: Option<&Expr>) -> Result {
        let layout = &self.program.layout;
        let width = layout.words() as i64;
        let [states, out, costs, ends] =
            [header::STATES, header::OUT, header::COSTS, header::ENDS].map(|place| self.load_scratch(place, ANY));
        let [count, done, total, room] =
            [header::COUNT, header::DONE, header::TOTAL, header::ROOM].map(|place| self.load_scratch(place, MANY));
        let dropped: Vec<Val> =
            (0..layout.fields.len().div_ceil(64)).map(|word| self.load_scratch(header::DROPPED + word, ANY)).collect();
        let (done, total) = (self.push(Sym::Scalar(done), 0), self.push(Sym::Scalar(total), 0));
        self.labelled(|this, exit| {
            this.repeat(&[(done, MANY), (total, MANY)], false, &mut |this| {
                let (place, written) = (this.get(done)?, this.get(total)?);
                this.store_scratch(header::DONE, place);
                let is_last = this.op(Binary::Le, count, place);
                this.jump_if(exit, is_last)?;
                if condition.is_none() {
                    let has_room =
                        this.with(Binary::Lt, written, Successors::<u64>::BATCH.div_ceil(layout.words()) as i64);
                    this.jump_unless(exit, has_room)?;
                }

                let first = this.with(Binary::Mul, place, width);
                let bounds = |word: usize| {
                    Some((0, low_bits(layout.end.saturating_sub(64 * word).min(64) as i64)))
                        .filter(|bounds| bounds.1 >= 0)
                        .unwrap_or(ANY)
                };
                let words: Vec<Val> =
                    (0..layout.words()).map(|word| this.load(states, word, first, bounds(word))).collect();
                let fields: Vec<Unpacked> =
                    (0..this.parts.len()).map(|field| this.unpack(field, &words)).collect::<Result<_>>()?;
                let (made, choices) = (this.push_int(0), this.push_int(0));
                this.state = this.env.vars.len();
                for (index, field) in fields.iter().enumerate() {
                    this.push(field.value.clone(), key_of(index));
                }

                if let Some(condition) = condition {
                    let result = this.scalar(condition)?;
                    let result = this.with(Binary::Max, result, 0);
                    this.store(out, 0, place, result, false);
                } else {
                    let first = this.with(Binary::Mul, written, width);
                    let (cells, costs) = (this.address(out, 0, first), this.address(costs, 0, written));
                    let expansion = Expansion {
                        words: &words,
                        fields: &fields,
                        cells,
                        costs,
                        room,
                        dropped: &dropped,
                        made,
                        choices,
                    };
                    let before = this.insts.len();
                    this.program.moves.iter().try_for_each(|rule| this.choose(&expansion, rule, 0))?;
                    let made = this.get(made)?;
                    this.toggles = this.toggles_in(&this.insts[before..], &words, made);
                    let written = this.op(Binary::Add, written, made);
                    let (offset, zero) = (this.with(Binary::Mul, place, size_of::<usize>() as i64), this.int(0));
                    let end = this.op(Binary::Add, ends, offset);
                    this.store(end, 0, zero, written, false);
                    let written = this.graph.within(written, MANY.0, MANY.1);
                    this.set(total, written);
                }
                let next = this.with(Binary::Add, place, 1);
                let next = this.graph.within(next, MANY.0, MANY.1);
                this.set(done, next);
                Ok(())
            })
        })
    }

    /// The bits that each move flips, if the code of the moves does nothing but store the state with fixed bits
    /// flipped.
    fn toggles_in(&self, moves: &[Inst], words: &[Val], made: Val) -> Option<Vec<u64>> {
        let toggle = |inst: &Inst| match (inst, words) {
            (&Inst::Store { value, .. }, [word])
                if let Node::Binary(Binary::Xor, state, bits) = self.graph.node(value) =>
            {
                self.graph.constant(bits).filter(|_| state == word.id).map(|bits| bits as u64)
            }
            _ => None,
        };
        let toggles: Vec<u64> =
            moves.iter().filter(|inst| !matches!(inst, Inst::Nothing)).map(toggle).collect::<Option<_>>()?;
        (made.known() == Some(toggles.len() as i64)).then_some(toggles)
    }

    /// Loops over a move's arguments from `level` on.
    fn choose(&mut self, expansion: &Expansion, rule: &Rule, level: usize) -> Result {
        let Some((pattern, sequence)) = rule.arguments.get(level) else {
            let scratch_top = self.scratch_top;
            let ending = self.labelled_keeping(self.state, |this, on_refusal| {
                let cost = this.push_int((!rule.effects.has_cost).into());
                this.targets = Targets { on_refusal, cost, ..this.targets };
                this.attempt(expansion, rule)
            });
            self.scratch_top = scratch_top;
            return ending;
        };
        let items = self.sequence(sequence)?;
        let len = self.guard_between(items.len(), 0, bounds::CHOICES as i64)?;
        let choices = self.count_up(expansion.choices, len)?;
        self.guard_between(choices, 0, bounds::CHOICES as i64).map(|choices| self.set(expansion.choices, choices))?;
        self.each_of(&items, &mut |this, item| {
            this.bind(*pattern, item, false)?;
            this.choose(expansion, rule, level + 1)
        })
    }

    /// One move, in the interpreter's order: the body, the domains, whether anything changed, `avoid`.
    fn attempt(&mut self, expansion: &Expansion, rule: &Rule) -> Result {
        let (program, Targets { on_refusal, cost, .. }) = (self.program, self.targets);
        self.spend(expansion.fields.len() / 4)?;
        let widened = self.add_spares()?;
        let in_memory = self.in_memory;
        let is_written = |&field: &usize| has_statement(&rule.body, &|it| it.writes(Variable::State(field)));
        let written = (0..program.layout.fields.len()).filter(|_| !in_memory.is_empty()).filter(is_written);
        let parts = written.flat_map(|field| self.parts_of(field));
        for part in Vec::from_iter(parts.filter(|&part| in_memory.contains(&key_of(part)))) {
            let value = self.env.vars[self.state + part].array()?.clone();
            self.env.vars[self.state + part] = Sym::Array(self.copied(&value, true)?);
        }
        self.may_overflow = true;
        let ending = self.body(&rule.body);
        self.may_overflow = false;
        ending.and_then(|()| self.remove_spares(widened, expansion.fields))?;

        let (mut words, mut is_changed, mut is_arranged) = (expansion.words.to_vec(), self.int(0), self.int(1));
        let fields = 0..program.layout.fields.len();
        for (index, part) in
            Vec::from_iter(fields.flat_map(|field| self.parts_of(field).map(move |part| (field, part))))
        {
            let Some(repacked) = self.repack(part, &expansion.fields[part])? else { continue };
            // The first move that a domain drops goes to the interpreter, which makes a note of it.
            let bit = self.index(index % 64);
            let is_noted = self.field(expansion.dropped[index / 64], bit, 1);
            self.guard_that(Binary::Or, repacked.is_inside, is_noted)?;
            self.jump_unless(on_refusal, repacked.is_inside)?;
            is_arranged = self.op(Binary::And, is_arranged, repacked.is_arranged);
            for (word, change) in repacked.changes {
                let (differs, shift) = (self.with(Binary::Ne, change, 0), self.parts[part].lanes.place(0).1);
                let change = self.with(Binary::Shl, change, shift as i64);
                (words[word], is_changed) =
                    (self.op(Binary::Xor, words[word], change), self.op(Binary::Or, is_changed, differs));
            }
        }
        self.guard(is_arranged)?;
        self.jump_unless(on_refusal, is_changed)?;
        for avoid in &program.avoids {
            let is_avoided = self.in_call(Vec::new(), |this| this.scalar(avoid))?;
            self.jump_if(on_refusal, is_avoided)?;
        }

        // The stores may run for a move that is refused, so their place must not rest on what this move has learnt.
        let (made, one) = (self.env.vars[expansion.made].scalar()?, self.int(1));
        if made.hi >= (SURE_ROOM / words.len()) as i64 {
            self.guard_that(Binary::Lt, made, expansion.room)?;
        }
        let first = self.with(Binary::Mul, made, words.len() as i64);
        words.into_iter().enumerate().for_each(|(word, value)| self.store(expansion.cells, word, first, value, true));
        if program.is_weighted {
            let cost = self.get(cost)?;
            self.store(expansion.costs, 0, made, cost, true);
        }
        self.count_up(expansion.made, one).map(drop)
    }
}
