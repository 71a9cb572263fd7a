//! Loops: unrolled while the code stays small, else rolled, carrying just the values that change.

use super::flow::Form;
use super::{Env, Exit, MOST_WORK, Result, Specialiser, Sym};
use crate::compile::code::Inst;
use crate::compile::graph::{Binary, Bounds, Id, Val};

/// The operations that one unrolled loop may make,
const UNROLLED_LOOP: usize = 4000;
/// and all of a function together: Cranelift takes a few microseconds for each.
const UNROLLED_FUNCTION: usize = 10_000;

/// The most rounds that are unrolled if their number is known, and if only a bound on it is.
const KNOWN_ROUNDS: i64 = 4096;
const POSSIBLE_ROUNDS: i64 = 4;

/// The body of a counted loop, given the number of its round.
pub(super) type Round<'r, 'p> = dyn FnMut(&mut Specialiser<'p>, Val) -> Result + 'r;

/// A variable that changes from round to round: its form, and the range of each part that changes.
type Carried = (Form, Vec<Option<Bounds>>);

struct Checkpoint {
    insts: usize,
    nodes: Id,
    helpers: usize,
    env: Env,
}

impl<'p> Specialiser<'p> {
    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            insts: self.insts.len(),
            nodes: self.graph.next_id(),
            helpers: self.helpers.len(),
            env: self.env.clone(),
        }
    }

    fn roll_back(&mut self, checkpoint: &Checkpoint) {
        self.insts.truncate(checkpoint.insts);
        self.graph.truncate(checkpoint.nodes);
        self.helpers.truncate(checkpoint.helpers);
        self.env = checkpoint.env.clone();
        self.labels.iter_mut().for_each(|label| label.edges.retain(|edge| edge.inst < checkpoint.insts));
    }

    /// Runs `body` for each number below `count`, which is not negative.
    pub(super) fn count_to(&mut self, count: Val, body: &mut Round<'_, 'p>) -> Result {
        let most = if count.known().is_some() { KNOWN_ROUNDS } else { POSSIBLE_ROUNDS };
        if count.hi <= 1 || count.hi <= most && self.work < MOST_WORK / 4 {
            let (checkpoint, mut is_too_long) = (self.checkpoint(), false);
            let unrolled = self.unroll(count, body, &mut is_too_long);
            if !is_too_long {
                return unrolled;
            }
            self.roll_back(&checkpoint);
        }
        self.count_rolled(count, body)
    }

    pub(super) fn count_rolled(&mut self, count: Val, body: &mut Round<'_, 'p>) -> Result {
        self.scoped(|this| {
            let counter = this.push_int(0);
            this.labelled(|this, exit| {
                this.repeat(&[(counter, (0, count.hi))], true, &mut |this| {
                    let round = this.get(counter)?;
                    let is_last = this.op(Binary::Le, count, round);
                    this.jump_if(exit, is_last)?;
                    let round = this.graph.within(round, 0, count.hi - 1);
                    this.scoped(|this| body(this, round))?;
                    let next = this.with(Binary::Add, round, 1);
                    this.set(counter, next);
                    Ok(())
                })
            })
        })
    }

    fn unroll(&mut self, count: Val, body: &mut Round<'_, 'p>, is_too_long: &mut bool) -> Result {
        let before = self.size();
        let allowance = UNROLLED_LOOP.min(UNROLLED_FUNCTION.saturating_sub(before));
        self.labelled(|this, exit| {
            for round in 0..count.hi {
                // The first round often makes what all share, so it is not yet a fair sample.
                let expected =
                    (this.size() - before) * if round > 1 { count.hi as usize } else { 1 } / round.max(1) as usize;
                if expected > allowance || round > 0 && this.work > MOST_WORK / 2 {
                    *is_too_long = true;
                    return Err(Exit::GiveUp);
                }
                let is_last = this.with(Binary::Le, count, round);
                this.jump_if(exit, is_last)?;
                let round = this.int(round);
                this.scoped(|this| body(this, round))?;
            }
            Ok(())
        })
    }

    /// Runs `body` for ever; it leaves by jumping. `counters` are variables whose ranges are known beforehand. The
    /// others are found by trying: whatever the body changes is carried in a wider form, until that form holds.
    pub(super) fn repeat(
        &mut self,
        counters: &[(usize, Bounds)],
        polls: bool,
        body: &mut dyn FnMut(&mut Self) -> Result,
    ) -> Result {
        let checkpoint = self.checkpoint();
        let entry = &checkpoint.env.vars;
        let mut carried: Vec<Option<Carried>> = vec![None; entry.len()];
        counters.iter().for_each(|&(var, bounds)| carried[var] = Some((Form::Scalar, vec![Some(bounds)])));
        loop {
            self.spend(entry.len())?;
            let (label, when) = (self.new_label(), self.int(1).id);
            let (arguments, mut parameters) = (self.carried_parts(&carried)?, Vec::new());
            for (var, (form, ranges)) in
                carried.iter().enumerate().filter_map(|(var, carried)| Some((var, carried.as_ref()?)))
            {
                let mut parts = self.parts(form, &entry[var])?;
                for (part, bounds) in parts.iter_mut().zip(ranges).filter_map(|(part, bounds)| Some((part, (*bounds)?)))
                {
                    let (parameter, value) = self.graph.pinned(bounds);
                    parameters.push(parameter);
                    *part = value;
                }
                self.env.vars[var] = self.assemble(form, parts);
            }
            self.insts.extend([Inst::Jump { label, when, arguments }, Inst::Label { label, parameters }]);
            let head = self.env.vars.clone();
            self.scoped(&mut *body)?;

            let mut is_stable = true;
            for (var, head) in head.iter().enumerate() {
                is_stable &= !self.widen(&mut carried[var], head, var)?;
            }
            if is_stable {
                let arguments = self.carried_parts(&carried)?;
                self.insts.extend(polls.then_some(Inst::Poll).into_iter().chain([Inst::Jump {
                    label,
                    when,
                    arguments,
                }]));
                return Err(Exit::Dead);
            }
            self.roll_back(&checkpoint);
        }
    }

    fn carried_parts(&mut self, carried: &[Option<Carried>]) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        for (var, (form, ranges)) in
            carried.iter().enumerate().filter_map(|(var, carried)| Some((var, carried.as_ref()?)))
        {
            let parts = self.parts(form, &self.env.vars[var].clone())?;
            ids.extend(parts.iter().zip(ranges).filter(|(_, bounds)| bounds.is_some()).map(|(part, _)| part.id));
        }
        Ok(ids)
    }

    /// Makes `carried` cover a variable both at the head of a round and at its end. Returns whether that changed it.
    fn widen(&mut self, carried: &mut Option<Carried>, head: &Sym, var: usize) -> Result<bool> {
        let end = &self.env.vars[var].clone();
        if head == end {
            return Ok(false);
        }
        let form = self.form_of(var, [head, end].into_iter())?;
        let (heads, ends) = (self.parts(&form, head)?, self.parts(&form, end)?);
        let earlier = carried.take().filter(|(earlier, _)| earlier.is_like(&form)).map(|(_, ranges)| ranges);
        let range = |part: usize| {
            let (head, end, earlier) = (heads[part], ends[part], earlier.as_ref().map(|ranges| ranges[part]));
            let (lo, hi) = (head.lo.min(end.lo), head.hi.max(end.hi));
            match earlier {
                Some(None) if head.id == end.id && end.lies_in(head.lo, head.hi) => None,
                // A bound that has moved twice is taken to move for ever.
                Some(Some(_)) => {
                    Some((if lo < head.lo { i64::MIN } else { lo }, if hi > head.hi { i64::MAX } else { hi }))
                }
                _ => Some((lo, hi)),
            }
        };
        let ranges: Vec<_> = (0..heads.len()).map(range).collect();
        let has_changed = earlier.as_ref() != Some(&ranges);
        *carried = Some((form.without_words(), ranges));
        Ok(has_changed)
    }
}

impl Form {
    /// Nodes do not survive a roll-back, and a form needs none of its model's words.
    fn without_words(self) -> Self {
        if let Self::Packed(like) = self { Self::Packed(like.with_words(Vec::new())) } else { self }
    }

    fn is_like(&self, other: &Self) -> bool {
        *self == other.clone().without_words()
    }
}
