//! Forward jumps, and the merging of what is known where paths meet.
//!
//! Every `if`, `and`, `require`, `break` and `return` is a conditional jump to a label further on. A label is *open*
//! while the code before it is specialised. Each jump to it leaves an [`Edge`]: a copy of the variables and facts at
//! that moment. A path that cannot go on, since it has jumped or bailed for certain, ends in [`Exit::Dead`]. When the
//! label is placed, [`Specialiser::join`] merges its edges into the one environment that holds after it.
//!
//! Whether a move is legal is seldom predictable, and a mispredicted branch is dear. So a join has two forms:
//!
//! ```text
//! if c { x = a + 1 }      with a branch:   jump L(x) unless c       without:   x' = select(c, a + 1, x)
//!                                          jump L(a + 1)
//!                                          L(x'):
//! ```
//!
//! The second is taken if the skipped stretch is short, and has no load, call or store that could do harm. It then runs
//! whether or not its condition holds, which is sound only under three rules:
//!
//! 1. Every pure operation is total, so running it for nothing cannot trap.
//! 2. A range that was derived inside the stretch may be false when the stretch runs for nothing. Its values are used
//!    only under their condition, and truths are combined by `Graph::either`, which trusts no such range.
//! 3. A bail or an outward jump inside the stretch is guarded by the condition that the stretch was really entered.

use foldhash::HashSet;

use super::array::{Array, Store};
use super::constant::ColumnId;
use super::{Env, Exit, Result, Specialiser, Sym};
use crate::compile::code::{Inst, LabelId};
use crate::compile::graph::{Binary, Id, Val, hull};

/// The most operations that are run on the chance of being needed: about what a mispredicted branch costs.
const SPECULATED: usize = 48;

/// A place in the stack of open labels.
#[derive(Clone, Copy, Default)]
pub(super) struct Label(usize);

/// A label that is still ahead, with the jumps to it so far.
pub(super) struct OpenLabel {
    id: LabelId,
    /// The variables that are merged; those above them come back as `restored`.
    merged: usize,
    restored: Vec<Sym>,
    pub(super) edges: Vec<Edge>,
}

/// One jump, and what is known on the path that takes it.
pub(super) struct Edge {
    /// The place of its jump.
    pub(super) inst: usize,
    /// The nodes from here on were made after it.
    later_nodes: Id,
    env: Env,
}

/// How values are taken apart to be merged.
#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Scalar,
    /// The words of arrays that are packed like this one.
    Packed(Array),
    /// The leaves of arrays with these lengths.
    Cells(Vec<usize>),
    /// The start and the length of windows on this column, or on those that it is made of.
    Window(ColumnId),
}

impl Specialiser<'_> {
    /// The form that all of `syms` can take, which are values of the variable `var`.
    pub(super) fn form_of<'a>(&mut self, var: usize, syms: impl Iterator<Item = &'a Sym> + Clone) -> Result<Form> {
        let Some(Sym::Array(first)) = syms.clone().next() else { return Ok(Form::Scalar) };
        let arrays = syms.map(Sym::array).collect::<Result<Vec<_>>>()?;
        let are_alike = arrays.iter().all(|array| array.leaves() == first.leaves());
        let packed = arrays.iter().try_fold(first.clone(), |like, array| like.packed_like(array));
        if let Some(like) = packed.filter(|_| are_alike) {
            Ok(Form::Packed(like))
        } else if let Some(lengths) = first.lengths().filter(|_| are_alike && first.is_small()) {
            Ok(Form::Cells(lengths))
        } else if let Some(ids) = arrays.iter().map(|array| self.constants.id_of(array)).collect::<Option<Vec<_>>>() {
            self.union(&ids).map(Form::Window)
        } else {
            Err(Exit::InMemory(self.keys[var]))
        }
    }

    /// The scalars that a value is merged by; [`Self::assemble`] puts it together again.
    pub(super) fn parts(&mut self, form: &Form, sym: &Sym) -> Result<Vec<Val>> {
        match (form, sym) {
            (Form::Packed(_), Sym::Array(Array { store: Store::Packed(packed), .. })) => Ok(packed.words.to_vec()),
            (Form::Window(whole), Sym::Array(array)) => {
                let offset = self.constants.id_of(array).and_then(|id| self.constants.offset(whole, &id));
                Ok(vec![self.with(Binary::Add, array.start, offset.ok_or(Exit::GiveUp)? as i64), array.len])
            }
            // Reading memory takes an instruction, and there is no place for one here.
            (_, Sym::Array(Array { store: Store::Memory { .. }, .. })) => Err(Exit::GiveUp),
            _ => self.cells_of(sym),
        }
    }

    pub(super) fn assemble(&mut self, form: &Form, parts: Vec<Val>) -> Sym {
        match form {
            Form::Scalar => Sym::Scalar(parts[0]),
            Form::Packed(like) => Sym::Array(like.with_words(parts)),
            Form::Cells(lengths) => Sym::Array(self.shaped(Store::Cells(parts.into()), lengths)),
            Form::Window((table, inner)) => {
                Sym::Array(Array { store: Store::Table(*table), start: parts[0], len: parts[1], inner: inner.clone() })
            }
        }
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        self.labels_made += 1;
        LabelId(self.labels_made)
    }

    /// Runs `body`, which may jump to the label that follows it.
    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, Label) -> Result) -> Result {
        self.labelled_keeping(self.env.vars.len(), body)
    }

    /// The same, but only the first `merged` variables keep what the body does to them.
    pub(super) fn labelled_keeping(&mut self, merged: usize, body: impl FnOnce(&mut Self, Label) -> Result) -> Result {
        let label = self.open(merged);
        let ending = body(self, label).and_then(|()| self.jump(label));
        let open = self.labels.pop().ok_or(Exit::GiveUp)?;
        // The body always ends in a jump. Any other exit abandons the whole attempt.
        if ending == Err(Exit::Dead) { self.join(open) } else { ending }
    }

    fn open(&mut self, merged: usize) -> Label {
        let (id, restored) = (self.new_label(), self.env.vars[merged..].to_vec());
        self.labels.push(OpenLabel { id, merged, restored, edges: Vec::new() });
        Label(self.labels.len() - 1)
    }

    pub(super) fn jump<T>(&mut self, label: Label) -> Result<T> {
        let always = self.int(1);
        self.jump_if(label, always).and(Err(Exit::Dead))
    }

    /// The edge learns that the condition holds, and the path that goes on learns that it does not.
    pub(super) fn jump_if(&mut self, Label(label): Label, condition: Val) -> Result {
        let condition = self.narrow(condition);
        if condition.known() == Some(0) {
            return Ok(());
        }
        let (merged, known) = (self.labels[label].merged, self.env.facts.len());
        self.spend(1 + merged / 4)?;
        self.assume(condition, true);
        let env = Env { vars: self.env.vars[..merged].to_vec(), facts: self.env.facts.clone() };
        self.env.facts.truncate(known);
        let open = &mut self.labels[label];
        open.edges.push(Edge { inst: self.insts.len(), later_nodes: self.graph.next_id(), env });
        self.insts.push(Inst::Jump { label: open.id, when: condition.id, arguments: Vec::new() });
        self.assume(condition, false);
        if condition.known().is_some() { Err(Exit::Dead) } else { Ok(()) }
    }

    pub(super) fn jump_unless(&mut self, label: Label, condition: Val) -> Result {
        let opposite = self.graph.not(condition);
        self.jump_if(label, opposite)?;
        self.assume(condition, true);
        Ok(())
    }

    /// Runs `body`, which finds a scalar: either by returning it, or early through [`Self::finish_if`].
    pub(super) fn with_result(&mut self, body: impl FnOnce(&mut Self, (Label, usize)) -> Result<Val>) -> Result<Val> {
        self.scoped(|this| {
            let result = this.push_int(0);
            this.labelled(|this, label| body(this, (label, result)).map(|value| this.set(result, value)))?;
            this.get(result)
        })
    }

    /// Jumps to the end of [`Self::with_result`] with `value`, if the condition holds.
    pub(super) fn finish_if(&mut self, (label, result): (Label, usize), condition: Val, value: Val) -> Result {
        let unfinished = std::mem::replace(&mut self.env.vars[result], Sym::Scalar(value));
        self.jump_if(label, condition).map(|()| self.env.vars[result] = unfinished)
    }

    /// Runs `arm` once for true and once for false, each where the condition is so.
    pub(super) fn branch(&mut self, condition: Val, mut arm: impl FnMut(&mut Self, bool) -> Result) -> Result {
        if let Some(truth) = self.narrow(condition).known() {
            return arm(self, truth != 0);
        }
        self.labelled(|this, end| {
            let otherwise = this.open(this.env.vars.len());
            let ending: Result =
                this.jump_unless(otherwise, condition).and_then(|()| arm(this, true)).and_then(|()| this.jump(end));
            let mut open = this.labels.pop().ok_or(Exit::GiveUp)?;
            if ending != Err(Exit::Dead) {
                return ending;
            }
            // If the first arm is short, the jump over it goes, and its own jump to the end is made only where the
            // condition holds. The second arm then follows in the same straight line, from what was known at the fork.
            let carried = this.labels[end.0].edges.iter().flat_map(|edge| &edge.env.vars);
            let mut needed = Vec::new();
            carried.for_each(|sym| sym.nodes(&mut needed));
            match open.edges.pop_if(|edge| this.is_short(edge, needed)) {
                Some(edge) => {
                    this.remove_jumps(open.id, edge.inst);
                    this.env = edge.env;
                }
                None => this.join(open)?,
            }
            arm(this, false)
        })
    }

    /// Whether all that follows a jump, and the `needed` nodes, can be run cheaply and safely without it.
    /// Nodes from before the jump are not counted, since they are computed either way.
    fn is_short(&self, edge: &Edge, mut needed: Vec<Id>) -> bool {
        for inst in &self.insts[edge.inst..] {
            match *inst {
                Inst::Nothing => {}
                Inst::Jump { when, .. } | Inst::Bail { when } => needed.push(when),
                Inst::Store { value, is_harmless: true, .. } => needed.push(value),
                _ => return false,
            }
        }
        let mut counted = HashSet::default();
        while let Some(id) = needed.pop().filter(|_| counted.len() <= SPECULATED) {
            if id >= edge.later_nodes && self.graph.constant(id).is_none() && counted.insert(id) {
                needed.extend(self.graph.node(id).inputs());
            }
        }
        counted.len() <= SPECULATED
    }

    /// Removes the jumps to `target` from `first` on, and returns their conditions. What they would have skipped
    /// happens only if none of them would have been taken.
    fn remove_jumps(&mut self, target: LabelId, first: usize) -> Vec<Val> {
        let (mut is_alive, mut conditions) = (self.int(1), Vec::new());
        for inst in &mut self.insts[first..] {
            match inst {
                Inst::Jump { label, when, .. } if *label == target => {
                    let condition = self.graph.val(*when, (0, 1));
                    let stays = self.graph.not(condition);
                    is_alive = self.graph.op(Binary::And, is_alive, stays);
                    conditions.push(condition);
                    *inst = Inst::Nothing;
                }
                Inst::Jump { when, .. } | Inst::Bail { when } => {
                    let condition = self.graph.val(*when, (0, 1));
                    *when = self.graph.op(Binary::And, is_alive, condition).id;
                }
                // Its address is right wherever these jumps are reached, but not on a path that skips them too.
                Inst::Store { is_harmless, .. } => *is_harmless = false,
                _ => {}
            }
        }
        conditions
    }

    /// Places a label after code that does not fall through, and merges its edges.
    fn join(&mut self, OpenLabel { id, merged, restored, edges }: OpenLabel) -> Result {
        let (first, last) = edges.first().zip(edges.last()).ok_or(Exit::Dead)?;
        self.spend(edges.len() * merged / 4)?;
        // For each variable that differs: its form, and its parts on each edge.
        let mut differing = Vec::new();
        for var in (0..merged).filter(|&var| edges.iter().any(|edge| edge.env.vars[var] != first.env.vars[var])) {
            let form = self.form_of(var, edges.iter().map(|edge| &edge.env.vars[var]))?;
            let parts = edges.iter().map(|edge| self.parts(&form, &edge.env.vars[var])).collect::<Result<Vec<_>>>()?;
            differing.push((var, form, parts));
        }
        // Selections need one straight line, so nothing may stand between the last jump and the label. The instructions
        // from the first jump on are what would then run unconditionally.
        let ends_here = self.insts[last.inst + 1..].iter().all(|inst| matches!(inst, Inst::Nothing));
        let needed = differing.iter().flat_map(|(_, _, parts)| parts.iter().flatten()).map(|part| part.id).collect();
        let conditions = (ends_here && (edges.len() == 1 || self.is_short(first, needed)))
            .then(|| self.remove_jumps(id, first.inst));

        // Facts are a stack, so those that hold on every edge are a common beginning.
        let shared = |place: &usize| edges.iter().all(|edge| edge.env.facts.get(*place) == first.env.facts.get(*place));
        let facts = first.env.facts[..(0..first.env.facts.len()).take_while(shared).count()].to_vec();
        self.env = Env { vars: [&first.env.vars[..], &restored].concat(), facts };
        let mut parameters = Vec::new();
        for (var, form, parts) in differing {
            let mut merge = |part: usize| {
                let values: Vec<Val> = parts.iter().map(|parts| parts[part]).collect();
                match &conditions {
                    Some(conditions) => self.select_among(conditions, &values),
                    None => self.pass_as_parameter(&edges, &values, &mut parameters),
                }
            };
            let merged = (0..parts[0].len()).map(&mut merge).collect();
            self.env.vars[var] = self.assemble(&form, merged);
        }
        self.insts.extend(conditions.is_none().then_some(Inst::Label { label: id, parameters }));
        Ok(())
    }

    /// The value of the first condition that holds, or else the last value.
    fn select_among(&mut self, conditions: &[Val], values: &[Val]) -> Val {
        let (mut chosen, mut any) = (values[values.len() - 1], self.int(0));
        for place in (0..values.len() - 1).rev() {
            any = self.graph.either(conditions[place], any);
            // Neighbours with the same value share one selection.
            if place == 0 || values[place - 1] != values[place] {
                chosen = self.graph.select(any, values[place], chosen);
                any = self.int(0);
            }
        }
        chosen
    }

    /// Makes a value a parameter of the label, unless it is the same on every edge.
    fn pass_as_parameter(&mut self, edges: &[Edge], values: &[Val], parameters: &mut Vec<Id>) -> Val {
        let bounds = hull(values.iter().map(|value| value.bounds()));
        if values.iter().all(|value| value.id == values[0].id) {
            return self.graph.val(values[0].id, bounds);
        }
        for (edge, value) in edges.iter().zip(values) {
            if let Inst::Jump { arguments, .. } = &mut self.insts[edge.inst] {
                arguments.push(value.id);
            }
        }
        let (parameter, value) = self.graph.pinned(bounds);
        parameters.push(parameter);
        value
    }
}

impl Sym {
    fn nodes(&self, nodes: &mut Vec<Id>) {
        let values = match self {
            Self::Scalar(value) => std::slice::from_ref(value),
            Self::Array(Array { store: Store::Cells(cells), .. }) => cells,
            Self::Array(Array { store: Store::Packed(packed), .. }) => &packed.words,
            Self::Array(array) => std::slice::from_ref(&array.start),
        };
        nodes.extend(values.iter().map(|value| value.id));
    }
}
