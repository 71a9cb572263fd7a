//! Forward jumps, and the merging of what is known where paths meet.
//!
//! Whether a move is legal is seldom predictable, so a short stretch without loads or calls is run whether or not its
//! condition holds, and a selection takes the place of the branch.

use foldhash::HashSet;

use super::array::{Array, Store};
use super::{Env, Exit, Flow, SMALL, Specialiser, Sym};
use crate::compile::code::{Inst, LabelId};
use crate::compile::graph::{Binary, Id, Val, hull};

/// The most operations that are run on the chance of being needed: about what a mispredicted branch costs.
const SPECULATED: usize = 48;

/// A place in the stack of open labels.
#[derive(Clone, Copy, Default)]
pub(super) struct Label(usize);

pub(super) struct OpenLabel {
    id: LabelId,
    /// The variables that are merged; those above them come back as `restored`.
    merged: usize,
    restored: Vec<Sym>,
    pub(super) edges: Vec<Edge>,
}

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
}

impl Form {
    /// The form that all of `syms` can take.
    pub(super) fn of<'a>(mut syms: impl Iterator<Item = &'a Sym> + Clone) -> Flow<Self> {
        let Some(Sym::Array(first)) = syms.clone().next() else { return Ok(Self::Scalar) };
        let mut like = Some(first.clone());
        syms.try_for_each(|sym| {
            let array = sym.array()?;
            like = like.take().and_then(|like| like.packed_like(array));
            (array.leaves() == first.leaves()).then_some(()).ok_or(Exit::GiveUp)
        })?;
        let cells = || first.lengths().filter(|_| first.leaves() <= Some(SMALL)).map(Self::Cells);
        like.map(Self::Packed).or_else(cells).ok_or(Exit::GiveUp)
    }
}

impl Specialiser<'_> {
    pub(super) fn parts(&mut self, form: &Form, sym: &Sym) -> Flow<Vec<Val>> {
        match (form, sym) {
            (Form::Packed(_), Sym::Array(Array { store: Store::Packed(packed), .. })) => Ok(packed.words.to_vec()),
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
        }
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        self.labels_made += 1;
        LabelId(self.labels_made)
    }

    /// Runs `body`, which may jump to the label that follows it.
    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, Label) -> Flow) -> Flow {
        self.labelled_keeping(self.env.vars.len(), body)
    }

    /// The same, but only the first `merged` variables keep what the body does to them.
    pub(super) fn labelled_keeping(&mut self, merged: usize, body: impl FnOnce(&mut Self, Label) -> Flow) -> Flow {
        let label = self.open(merged);
        let ending = body(self, label).and_then(|()| self.jump(label));
        let open = self.labels.pop().ok_or(Exit::GiveUp)?;
        if ending == Err(Exit::Dead) { self.join(open) } else { ending }
    }

    fn open(&mut self, merged: usize) -> Label {
        let (id, restored) = (self.new_label(), self.env.vars[merged..].to_vec());
        self.labels.push(OpenLabel { id, merged, restored, edges: Vec::new() });
        Label(self.labels.len() - 1)
    }

    pub(super) fn jump<T>(&mut self, label: Label) -> Flow<T> {
        let always = self.int(1);
        self.jump_if(label, always).and(Err(Exit::Dead))
    }

    pub(super) fn jump_if(&mut self, Label(label): Label, condition: Val) -> Flow {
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

    pub(super) fn jump_unless(&mut self, label: Label, condition: Val) -> Flow {
        let opposite = self.graph.not(condition);
        self.jump_if(label, opposite)?;
        self.assume(condition, true);
        Ok(())
    }

    /// Runs `body`, which finds a scalar: either by returning it, or early through [`Self::settle_if`].
    pub(super) fn seek(&mut self, body: impl FnOnce(&mut Self, (Label, usize)) -> Flow<Val>) -> Flow<Val> {
        self.scoped(|this| {
            let result = this.push_int(0);
            this.labelled(|this, label| body(this, (label, result)).map(|value| this.set(result, value)))?;
            this.get(result)
        })
    }

    pub(super) fn settle_if(&mut self, (label, result): (Label, usize), condition: Val, value: Val) -> Flow {
        let unsettled = std::mem::replace(&mut self.env.vars[result], Sym::Scalar(value));
        self.jump_if(label, condition).map(|()| self.env.vars[result] = unsettled)
    }

    /// Runs `arm` once for true and once for false, each where the condition is so.
    pub(super) fn branch(&mut self, condition: Val, mut arm: impl FnMut(&mut Self, bool) -> Flow) -> Flow {
        if let Some(truth) = self.narrow(condition).known() {
            return arm(self, truth != 0);
        }
        self.labelled(|this, end| {
            let otherwise = this.open(this.env.vars.len());
            let ending: Flow =
                this.jump_unless(otherwise, condition).and_then(|()| arm(this, true)).and_then(|()| this.jump(end));
            let mut open = this.labels.pop().ok_or(Exit::GiveUp)?;
            if ending != Err(Exit::Dead) {
                return ending;
            }
            // If the first arm is short, its jumps take the condition upon themselves.
            let carried = this.labels[end.0].edges.iter().flat_map(|edge| &edge.env.vars);
            let mut needed = Vec::new();
            carried.for_each(|sym| sym.nodes(&mut needed));
            match open.edges.pop_if(|edge| this.is_short(edge, needed)) {
                Some(edge) => {
                    this.straighten(open.id, edge.inst);
                    this.env = edge.env;
                }
                None => this.join(open)?,
            }
            arm(this, false)
        })
    }

    /// Whether all that follows a jump, and the `needed` nodes, can be run cheaply and safely without it.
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
    fn straighten(&mut self, target: LabelId, first: usize) -> Vec<Val> {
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
    fn join(&mut self, OpenLabel { id, merged, restored, edges }: OpenLabel) -> Flow {
        let (first, last) = edges.first().zip(edges.last()).ok_or(Exit::Dead)?;
        self.spend(edges.len() * merged / 4)?;
        // For each variable that differs: its form, and its parts on each edge.
        let mut differing = Vec::new();
        for var in (0..merged).filter(|&var| edges.iter().any(|edge| edge.env.vars[var] != first.env.vars[var])) {
            let form = Form::of(edges.iter().map(|edge| &edge.env.vars[var]))?;
            let parts = edges.iter().map(|edge| self.parts(&form, &edge.env.vars[var])).collect::<Flow<Vec<_>>>()?;
            differing.push((var, form, parts));
        }
        let ends_here = self.insts[last.inst + 1..].iter().all(|inst| matches!(inst, Inst::Nothing));
        let needed = differing.iter().flat_map(|(_, _, parts)| parts.iter().flatten()).map(|part| part.id).collect();
        let conditions =
            (ends_here && (edges.len() == 1 || self.is_short(first, needed))).then(|| self.straighten(id, first.inst));

        let shared = |place: &usize| edges.iter().all(|edge| edge.env.facts.get(*place) == first.env.facts.get(*place));
        let facts = first.env.facts[..(0..first.env.facts.len()).take_while(shared).count()].to_vec();
        self.env = Env { vars: [&first.env.vars[..], &restored].concat(), facts };
        let mut parameters = Vec::new();
        for (var, form, parts) in differing {
            let mut merge = |part: usize| {
                let values: Vec<Val> = parts.iter().map(|parts| parts[part]).collect();
                match &conditions {
                    Some(conditions) => self.select_among(conditions, &values),
                    None => self.pass_along(&edges, &values, &mut parameters),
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
    fn pass_along(&mut self, edges: &[Edge], values: &[Val], parameters: &mut Vec<Id>) -> Val {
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
            Self::Array(_) => &[],
        };
        nodes.extend(values.iter().map(|value| value.id));
    }
}
