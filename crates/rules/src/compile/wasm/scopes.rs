//! From labels to nested scopes. WebAssembly jumps only to the end of a block or the head of a loop that it is in.
//!
//! A label needs a block from its first jump up to itself, and a loop from itself to its last jump if that lies after
//! it. Where two blocks cross, the one that ends later begins earlier, which changes nothing.

use foldhash::HashMap;

use crate::compile::code::{Inst, LabelId};
use crate::compile::schedule::Step;

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) label: LabelId,
    pub(super) is_loop: bool,
    /// Its first step.
    pub(super) start: usize,
    /// The step after it.
    pub(super) end: usize,
}

/// The scopes in the order that they open. `None` if a jump enters a loop from the side, which no model's code does.
#[inline(never)]
pub(super) fn scopes(steps: &[Step]) -> Option<Vec<Scope>> {
    let (mut jumps, mut places) = (HashMap::<LabelId, (usize, usize)>::default(), Vec::new());
    for (place, step) in steps.iter().enumerate() {
        match *step {
            Step::Run(&Inst::Jump { label, .. }) => jumps.entry(label).or_insert((place, place)).1 = place,
            Step::Run(&Inst::Label { label, .. }) => places.push((label, place)),
            _ => {}
        }
    }
    let mut scopes = Vec::new();
    for (label, place) in places {
        let Some(&(first, last)) = jumps.get(&label) else { continue };
        scopes.extend((first < place).then_some(Scope { label, is_loop: false, start: first, end: place }));
        scopes.extend((last > place).then_some(Scope { label, is_loop: true, start: place, end: last + 1 }));
    }
    // Inner ones first. `outermost` holds those that no scope so far has taken in.
    scopes.sort_by_key(|scope| (scope.end, !scope.is_loop));
    let mut outermost = Vec::<Scope>::new();
    for scope in &mut scopes {
        while let Some(inner) = outermost.pop_if(|inner| inner.end > scope.start) {
            if scope.is_loop && inner.start < scope.start {
                return None;
            }
            scope.start = scope.start.min(inner.start);
        }
        outermost.push(*scope);
    }
    scopes.reverse();
    scopes.sort_by_key(|scope| scope.start);
    Some(scopes)
}
