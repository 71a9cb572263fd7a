//! Finds the ways to rename the points of some permutations that take each of them to one of them.

use super::permutation::identity;

/// A permutation whose image must be alike.
pub(crate) struct Generator<'a> {
    order: &'a [u8],
    /// The points that it changes.
    moved: Vec<u8>,
    cost: u64,
    /// The points that its precondition looks at.
    marks: Vec<u8>,
}

impl<'a> Generator<'a> {
    pub(crate) fn new(order: &'a [u8], cost: u64, marks: Vec<u8>) -> Self {
        let moved = (0..=u8::MAX).zip(order).filter(|(to, from)| to != *from).map(|pair| pair.0).collect();
        Self { order, moved, cost, marks }
    }
}

/// What each point and each generator becomes.
#[derive(Clone)]
pub(crate) struct Automorphism {
    pub(crate) points: Vec<u8>,
    pub(crate) generators: Vec<usize>,
}

/// When the search ends.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) found: usize,
    /// Pairs of a point and a generator that it has looked at.
    pub(crate) steps: usize,
}

/// Some automorphisms that keep the fixed points, and that the caller `accepts`. The identity is the first, and no two
/// rename the generators alike.
pub(crate) fn automorphisms(
    generators: &[Generator],
    is_fixed: impl Iterator<Item = bool>,
    most: Bounds,
    accepts: &dyn Fn(&Automorphism) -> bool,
) -> Vec<Automorphism> {
    let points = Vec::from_iter(is_fixed.zip(0..=u8::MAX).map(|(is_fixed, point)| is_fixed.then_some(point)));
    let same = Automorphism { points: identity(points.len()), generators: (0..generators.len()).collect() };
    let mut search = Search { generators, accepts, most, found: vec![same], steps: 0 };
    search.extend(&Partial { points, pairs: Vec::new() });
    search.found
}

#[derive(Clone)]
struct Partial {
    points: Vec<Option<u8>>,
    /// Each generator that has been renamed, and its image.
    pairs: Vec<(usize, usize)>,
}

struct Search<'a> {
    generators: &'a [Generator<'a>],
    accepts: &'a dyn Fn(&Automorphism) -> bool,
    most: Bounds,
    found: Vec<Automorphism>,
    steps: usize,
}

impl Search<'_> {
    /// Says whether the generators have been renamed, and no other way to rename the remaining points is needed.
    fn extend(&mut self, partial: &Partial) -> bool {
        let (all, is_known) = (self.generators, |point: &u8| partial.points[usize::from(*point)].is_some());
        self.steps += all.len() + partial.points.len();
        if self.steps > self.most.steps || self.found.len() == self.most.found {
            return false;
        }
        let (mut is_renamed, mut is_taken) = (vec![false; all.len()], vec![false; all.len()]);
        partial.pairs.iter().for_each(|&(from, to)| (is_renamed[from], is_taken[to]) = (true, true));
        let open = (0..all.len()).filter(|&index| !is_renamed[index]);
        // The generator with the fewest points left to rename shows a wrong choice soonest.
        let begun = open.clone().filter(|&index| all[index].moved.iter().any(is_known));
        if let Some(from) = begun.min_by_key(|&index| all[index].moved.iter().filter(|point| !is_known(point)).count())
        {
            for to in (0..all.len()).filter(|&to| !is_taken[to] && may_become(partial, &all[from], &all[to])) {
                self.try_with(partial, Some((from, to)), None);
            }
            return false;
        }
        let points = || (0..=u8::MAX).take(partial.points.len());
        let unknown = open.flat_map(|index| all[index].moved.first().copied()).next();
        let Some(point) = unknown.or_else(|| points().find(|point| !is_known(point))) else {
            return self.finish(partial);
        };
        let mut free = points().filter(|&to| !partial.points.contains(&Some(to)));
        free.any(|to| self.try_with(partial, None, Some((point, to))))
    }

    fn try_with(&mut self, partial: &Partial, pair: Option<(usize, usize)>, seed: Option<(u8, u8)>) -> bool {
        let mut partial = partial.clone();
        partial.pairs.extend(pair);
        seed.into_iter().for_each(|(from, to)| partial.points[usize::from(from)] = Some(to));
        self.follow(&mut partial, pair.is_some(), seed.map(|seed| seed.0)) && self.extend(&partial)
    }

    /// Renames the points that follow from a new pair or a new point, and says whether all agree.
    fn follow(&mut self, partial: &mut Partial, has_new_pair: bool, seed: Option<u8>) -> bool {
        let known = (0..=u8::MAX).zip(&partial.points).filter(|(_, to)| has_new_pair && to.is_some());
        let mut left = Vec::from_iter(
            known.map(|(point, _)| (point, partial.pairs.len() - 1)).chain(seed.map(|point| (point, 0))),
        );
        while let Some((point, first)) = left.pop() {
            let renamed = partial.points[usize::from(point)].expect("it is known");
            for &(ours, theirs) in &partial.pairs[first..] {
                let from = self.generators[ours].order[usize::from(point)];
                let to = self.generators[theirs].order[usize::from(renamed)];
                self.steps += 1;
                match partial.points[usize::from(from)] {
                    Some(known) if known == to => {}
                    None if !partial.points.contains(&Some(to)) => {
                        partial.points[usize::from(from)] = Some(to);
                        left.push((from, 0));
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    fn finish(&mut self, partial: &Partial) -> bool {
        // A generator that changes no point is left as it is.
        let mut generators = Vec::from_iter(0..self.generators.len());
        partial.pairs.iter().for_each(|&(from, to)| generators[from] = to);
        let found = Automorphism { points: partial.points.iter().flatten().copied().collect(), generators };
        let is_accepted = (self.accepts)(&found);
        if is_accepted && self.found.iter().all(|known| known.generators != found.generators) {
            self.found.push(found);
        }
        is_accepted
    }
}

/// A quick test, by the points that are known.
fn may_become(partial: &Partial, ours: &Generator, theirs: &Generator) -> bool {
    let (kind, known) =
        (|it: &Generator| (it.cost, it.moved.len(), it.marks.len()), |point: &u8| partial.points[usize::from(*point)]);
    kind(ours) == kind(theirs)
        && ours.moved.iter().filter_map(known).all(|point| theirs.order[usize::from(point)] != point)
        && ours.marks.iter().filter_map(known).all(|point| theirs.marks.contains(&point))
}
