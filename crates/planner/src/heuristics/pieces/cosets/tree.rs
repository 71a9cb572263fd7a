//! The tree of a depth-first search in a group, which adds moves at both ends of a solution.
//!
//! An entry is *tight* if it equals the moves that are left. No move that keeps its colouring can then be the last, or
//! for the inverse state the first. A node branches at the end that has fewer moves left, and is cut off if either has
//! none.
//!
//! The children of a batch make one look-up at a time, each the one that is likeliest to cut it off. Only those that
//! pass all get a state.

use std::hint::select_unpredictable;
use std::ops::Range;

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};
use fewest_search::parts::{Cpu, Cut, Level, Node, PerThread, ThreadPool, Trail, Tree};
use prefetch_index::prefetch_index;

use super::keys::Arena;
use super::layout::{Layout, Row};
use super::scheme::MOST_VIEWS;
use super::twisty::{MOST_MOVES, Twisty};
use super::views::{View, Views};
use crate::groups::permutation::inverse;
use crate::heuristics::pieces::automaton::{Automaton, BARRED};
use crate::heuristics::refinable::Halt;
use crate::sas::bits::ones;

/// A batch has at most so many children, and so many parents, whose states must fit in an arena.
const CHILDREN: usize = 1024;
const PARENTS: usize = 60;

const LOOKUPS: usize = 2 * MOST_VIEWS;

/// The ends of a solution.
const FRONT: usize = 0;
const BACK: usize = 1;

/// A node has its node of each end's automaton, its move and end or else its start, its entries as bytes, and then its
/// state and the inverse of that.
const MOVE: usize = 2;
const ENTRIES: usize = 3;
const STATE: usize = ENTRIES + LOOKUPS / 4;

/// Move pruning at one end.
pub(super) struct End {
    automaton: Automaton,
    /// For each node, a bit for each move that may follow.
    allowed: List<u64>,
}

impl End {
    pub(super) fn new(automaton: Automaton, budget: &Budget) -> Result<Self, Reason> {
        let allowed = |node| automaton.next(node).iter().rfold(0, |all, &next| all << 1 | u64::from(next != BARRED));
        Ok(Self { allowed: List::adopt((0..automaton.nodes()).map(allowed).collect(), budget)?, automaton })
    }
}

#[derive(Clone, Copy, Default)]
struct Lookup {
    view: View,
    /// The end at which a tight entry bars its keepers. A move at the other changes the entry by at most 1.
    bars: u8,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Child {
    /// The moves that are left at each end.
    allowed: [u64; 2],
    entries: [u8; LOOKUPS],
    /// The look-ups that it has yet to make, in three fields of falling promise.
    due: u64,
    /// For its inverse and for its state, where the two factors lie in the batch.
    factors: [[u16; 2]; 2],
    parent: u32,
    by: u8,
    end: u8,
}

/// A look-up under way.
#[derive(Clone, Copy, Default)]
struct Probe {
    child: u16,
    lookup: u8,
    factors: [u16; 2],
    /// The slot of its row, and then the class.
    row: u32,
    /// The key of its column, and then the index of its entry.
    column: u64,
}

struct Batch {
    /// The moves, their inverses, and the states of the parents with theirs.
    factors: Arena,
    children: Box<[Child; CHILDREN]>,
    probes: Box<[Probe; CHILDREN]>,
    /// How many children there are.
    count: usize,
}

pub(super) struct CosetTree<'a> {
    twisty: &'a Twisty,
    starts: &'a [u8],
    views: Option<(&'a Views, Layout<'a>)>,
    lookups: [Lookup; LOOKUPS],
    /// For each end, a bit for each look-up that bars moves there.
    barring: [u64; 2],
    /// For each end and move, the look-ups that it leaves as they are.
    unchanged: [[u64; MOST_MOVES]; 2],
    ends: &'a [End; 2],
    /// That of the length of every solution, if it is known.
    parity: Option<u64>,
    pool: &'a ThreadPool<'a>,
    tick: &'a (dyn Fn() + Sync),
    batches: PerThread<Batch>,
}

impl<'a> CosetTree<'a> {
    pub(super) fn new(
        (twisty, starts): (&'a Twisty, &'a [u8]),
        views: Option<&'a Views>,
        ends: &'a [End; 2],
        tick: &'a (dyn Fn() + Sync),
        pool: &'a ThreadPool,
    ) -> Self {
        let (mut lookups, mut barring, mut unchanged) = ([Lookup::default(); LOOKUPS], [0; 2], [[0; MOST_MOVES]; 2]);
        let own = views.map_or(&[][..], |views| &views.views);
        let all = [BACK, FRONT].into_iter().flat_map(|bars| own.iter().map(move |&view| (view, bars)));
        for (index, (view, bars)) in all.take(views.map_or(0, Views::lookups)).enumerate() {
            (lookups[index], barring[bars]) = (Lookup { view, bars: bars as u8 }, barring[bars] | 1 << index);
            ones(view.keepers).for_each(|by| unchanged[bars][by] |= 1 << index);
        }
        let mut parities = starts.chunks(twisty.width).map(|start| twisty.parity(start));
        let parity = parities.next().flatten().filter(|&first| parities.all(|parity| parity == Some(first)));
        let (views, batches) = (views.map(|views| (views, Layout::of(views.table()))), PerThread::default());
        Self { twisty, starts, views, lookups, barring, unchanged, ends, parity, pool, tick, batches }
    }

    /// The start of a solution, and its moves.
    pub(super) fn solution(path: &[&[u32]]) -> (usize, Vec<usize>) {
        let at =
            |end| path[1..].iter().map(|cells| cells[MOVE] as usize).filter(move |by| by % 2 == end).map(|by| by / 2);
        (path[0][MOVE] as usize, at(FRONT).chain(at(BACK).rev()).collect())
    }

    /// The least cost of a solution that has at least so many moves.
    fn cost(&self, moves: u64) -> u64 {
        (moves + self.parity.map_or(0, |parity| (moves + parity) % 2)) * self.twisty.cost
    }

    fn new_batch(&self) -> Batch {
        let (moves, mut factors) = (&self.twisty.moves, Arena::new());
        factors
            .put(0, &Vec::from_iter(moves.iter().cloned().chain(moves.iter().map(|order| inverse(order))).flatten()));
        Batch { factors, children: Box::new([Child::default(); _]), probes: Box::new([Probe::default(); _]), count: 0 }
    }

    /// Lists the children of a node, each of which has so many moves `left`. It has this place among the parents.
    #[inline(always)]
    fn list(&self, (parent, place): (usize, usize), cells: &[u32], left: u32, batch: &mut Batch) {
        let (width, moves) = (self.twisty.width, self.twisty.moves.len());
        let (entries, own): ([u8; LOOKUPS], _) = (
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&cells[ENTRIES..STATE])),
            (2 * moves + 2 * place) * width,
        );
        batch.factors.put(own, bytemuck::cast_slice(&cells[STATE..]));
        // The look-ups that are tight for the node, and those that would be for a child.
        let (mut tight, mut near, all) = (0u64, 0u64, self.barring[FRONT] | self.barring[BACK]);
        for index in ones(all) {
            tight |= u64::from(u32::from(entries[index % LOOKUPS]) > left) << index;
            near |= u64::from(u32::from(entries[index % LOOKUPS]) == left) << index;
        }
        let pruned = [self.ends[FRONT].allowed[cells[FRONT] as usize], self.ends[BACK].allowed[cells[BACK] as usize]];
        let mut allowed = pruned;
        for (index, Lookup { view, bars }) in self.lookups.iter().enumerate().take(all.count_ones() as usize) {
            allowed[usize::from(bars % 2)] &= !select_unpredictable(tight >> index & 1 == 1, view.keepers, 0);
        }
        let end = usize::from(self.twisty.is_distinct & (allowed[BACK].count_ones() < allowed[FRONT].count_ones()));
        let (steady, wild, End { automaton, allowed: following }) =
            (self.barring[1 - end], self.barring[end], &self.ends[end]);
        let due = steady & tight | (wild | steady & near) << LOOKUPS | (steady & !tight & !near) << (2 * LOOKUPS);
        let (next, mut count) = (automaton.next(cells[end]), batch.count);
        let first = Child {
            allowed: pruned,
            entries,
            due,
            factors: [[own as u16 + width as u16; 2], [own as u16; 2]],
            parent: parent as u32,
            by: 0,
            end: end as u8,
        };
        for by in ones(allowed[end]) {
            let (child, unchanged) = (&mut batch.children[count % CHILDREN], self.unchanged[end][by % MOST_MOVES]);
            // Of several entries that a child inherits tight, one is enough to use.
            let inherited = self.lookups[(unchanged & near).trailing_zeros() as usize % LOOKUPS].view.keepers;
            *child = Child { due: due & !(unchanged << LOOKUPS), by: by as u8, ..first };
            child.allowed[end] =
                following[next[by] as usize] & !select_unpredictable(unchanged & near == 0, 0, inherited);
            (child.factors[0][end], child.factors[1][1 - end]) = (((moves + by) * width) as u16, (by * width) as u16);
            count += 1;
        }
        batch.count = count;
    }

    /// Makes the look-ups of the children, and leaves those that are cut off no move.
    #[inline(always)]
    fn sift<const BLOCKS: usize>(&self, cpu: Cpu, (views, layout): (&Views, Layout), left: u32, batch: &mut Batch) {
        let (Batch { factors, children, probes, count }, lenses, lookups) = (batch, views.lenses(), &self.lookups);
        let (factors, children, probes, mut due) = (&*factors, &mut **children, &mut **probes, 0);
        for (index, child) in children[..*count].iter().enumerate() {
            probes[due % CHILDREN].child = index as u16;
            due += usize::from(child.due != 0);
        }
        while due > 0 {
            let probes = &mut probes[..due];
            for probe in probes.iter_mut() {
                let child = &children[usize::from(probe.child) % CHILDREN];
                let lookup = child.due.trailing_zeros() as usize % LOOKUPS;
                let (view, [from, order]) =
                    (lookups[lookup].view, child.factors[usize::from(lookups[lookup].bars % 2)]);
                let row = layout.hashes[0].slot(lenses[0].key::<BLOCKS>(
                    cpu,
                    view.lens,
                    [factors.at(from), factors.at(order)],
                ));
                (probe.lookup, probe.factors, probe.row) = (lookup as u8, [from, order], row as u32);
                prefetch_index(layout.rows, row);
            }
            for probe in probes.iter_mut() {
                let (view, row) =
                    (lookups[usize::from(probe.lookup) % LOOKUPS].view, Row(layout.rows[probe.row as usize]));
                let (lens, [from, order]) = (Views::column_lens(lenses, view.lens, row), probe.factors);
                let column = lenses[1].key::<BLOCKS>(cpu, lens, [factors.at(from), factors.at(order)]);
                (probe.row, probe.column) = (row.class() as u32, column);
                prefetch_index(layout.hashes[1].pilots, layout.hashes[1].bucket(column));
            }
            for probe in probes.iter_mut() {
                probe.column = layout.index(probe.row as usize, probe.column);
                prefetch_index(layout.blocks, (probe.column / 64) as usize);
            }
            // Only where an entry up to the base can matter is it told from the others.
            due = if left <= layout.base {
                self.judge(&layout, (left, true), probes, children)
            } else {
                self.judge(&layout, (left, false), probes, children)
            };
        }
    }

    /// Reads the entries of some probes, keeps those whose children have more to make, and returns how many they are.
    #[inline(always)]
    fn judge(
        &self,
        layout: &Layout,
        (left, is_fine): (u32, bool),
        probes: &mut [Probe],
        children: &mut [Child; CHILDREN],
    ) -> usize {
        let mut kept = 0;
        for place in 0..probes.len() {
            let Probe { child: index, lookup, column, .. } = probes[place];
            let (child, lookup) = (&mut children[usize::from(index) % CHILDREN], usize::from(lookup) % LOOKUPS);
            let (distance, Lookup { view, bars }) = (layout.distance(column, is_fine), self.lookups[lookup]);
            let barred = select_unpredictable(
                distance > left,
                u64::MAX,
                select_unpredictable(distance == left, view.keepers, 0),
            );
            let (allowed, due) = (child.allowed[usize::from(bars % 2)] & !barred, child.due & (child.due - 1));
            (child.entries[lookup], child.allowed[usize::from(bars % 2)], child.due) = (distance as u8, allowed, due);
            probes[kept].child = index;
            kept += usize::from((allowed != 0) & (due != 0));
        }
        kept
    }

    /// Gives a state to each child that has moves left, or is a goal.
    #[inline(always)]
    fn make<const BLOCKS: usize>(
        &self,
        cpu: Cpu,
        level: &Level<u32>,
        left: u32,
        batch: &mut Batch,
        out: &mut Level<u32>,
    ) -> Result<(), Reason> {
        let is_open = |child: &Child| (child.allowed[FRONT] != 0) & (child.allowed[BACK] != 0) & (left > 0);
        // A goal may have no move left, and so have ended its look-ups early. Its parent's entries are at most 1.
        let may_be_goal = |child: &Child| u128::from_ne_bytes(child.entries) & !(u128::MAX / 255) == 0;
        let (width, mut kept) = (self.twisty.width, 0);
        for (index, child) in batch.children[..batch.count].iter().enumerate() {
            batch.probes[kept % CHILDREN].child = index as u16;
            kept += usize::from(is_open(child) | may_be_goal(child));
        }
        for child in batch.probes[..kept].iter().map(|probe| &batch.children[usize::from(probe.child) % CHILDREN]) {
            let (first, parent, end) = (out.cells.len(), child.parent as usize, usize::from(child.end));
            out.cells.extend(&level.cells[parent * self.width()..][..self.width()])?;
            let (cells, states) = out.cells[first..].split_at_mut(STATE);
            cells[end] = self.ends[end].automaton.next(cells[end])[usize::from(child.by)];
            cells[MOVE] = 2 * u32::from(child.by) + end as u32;
            bytemuck::cast_slice_mut(&mut cells[ENTRIES..]).copy_from_slice(&child.entries);
            let (state, undone) = bytemuck::cast_slice_mut::<_, u8>(states).split_at_mut(width);
            for (made, [from, order]) in [(undone, child.factors[0]), (&mut *state, child.factors[1])] {
                for (block, &order) in made.as_chunks_mut().0.iter_mut().zip(batch.factors.at(order).as_chunks().0) {
                    *block = cpu.pick::<BLOCKS>(batch.factors.at(from), order);
                }
            }
            let is_goal = may_be_goal(child) && *state == *self.twisty.goal;
            if is_open(child) || is_goal {
                out.nodes.push(Node {
                    parent: child.parent,
                    is_goal,
                    cost: level.nodes[parent].cost + self.twisty.cost,
                })?;
            } else {
                out.cells.truncate(first);
            }
        }
        Ok(())
    }

    /// Branches some nodes whose states have at most so many blocks of 16 bytes.
    #[inline(never)]
    fn expand<const BLOCKS: usize>(
        &self,
        (level, parents): (&Level<u32>, Range<usize>),
        left: u32,
        batch: &mut Batch,
        out: &mut Level<u32>,
    ) -> Result<(), Reason> {
        self.twisty.cpu.run_picking(
            #[inline(always)]
            |cpu| {
                batch.count = 0;
                for (place, parent) in parents.enumerate() {
                    self.list((parent, place), &level.cells[parent * self.width()..][..self.width()], left, batch);
                }
                if let Some(views) = self.views {
                    self.sift::<BLOCKS>(cpu, views, left, batch);
                }
                self.make::<BLOCKS>(cpu, level, left, batch, out)
            },
        )
    }
}

impl Tree<u32> for CosetTree<'_> {
    type Error = Halt;

    #[inline]
    fn width(&self) -> usize {
        STATE + self.twisty.width / 2
    }

    fn batch(&self) -> usize {
        PARENTS.min(CHILDREN / self.twisty.moves.len())
    }

    /// The end at which a node branches depends on the table, and so its order does already.
    fn is_ordered(&self) -> bool {
        false
    }

    fn roots(&self, most: u64, out: &mut Level<u32>) -> Result<Cut, Halt> {
        let mut cut = Cut::default();
        for (index, start) in self.starts.chunks(self.twisty.width).enumerate() {
            self.pool.check_at(index)?;
            let distances = self.views.map_or(Vec::new(), |(views, _)| views.distances(self.twisty, start));
            let least = self.cost(distances.iter().max().map_or(0, |&distance| distance.into()));
            cut.nodes += 1;
            cut.lower(least.max(self.cost(most / self.twisty.cost + 1)));
            if least <= most {
                let entries: [u8; LOOKUPS] = std::array::from_fn(|at| distances.get(at).map_or(0, |&it| it as u8));
                let bytes = [&entries[..], start, &inverse(start)].concat();
                out.cells.extend(&[0, 0, index as u32])?;
                out.cells.extend_from(bytes.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)))?;
                out.nodes.push(Node { parent: 0, is_goal: start == self.twisty.goal, cost: 0 })?;
            }
        }
        Ok(cut)
    }

    fn branch(
        &self,
        thread: usize,
        trail: &Trail<u32>,
        parents: Range<usize>,
        most: u64,
        out: &mut Level<u32>,
    ) -> Result<Cut, Halt> {
        (self.tick)();
        let level = trail.last();
        let Some(left) = (most.saturating_sub(level.nodes[parents.start].cost) / self.twisty.cost).checked_sub(1)
        else {
            return Ok(Cut::default());
        };
        let expand = match self.twisty.width / 16 {
            ..=3 => Self::expand::<3>,
            4..=8 => Self::expand::<8>,
            _ => Self::expand::<16>,
        };
        self.batches.with(
            self.pool,
            thread,
            || self.new_batch(),
            |batch| {
                expand(self, (level, parents), left.min(u32::MAX.into()) as u32, batch, out)?;
                Ok(Cut { nodes: batch.count as u64, least: None })
            },
        )
    }
}
