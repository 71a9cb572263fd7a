//! The linear system of some counters, solved.
//!
//! Moves that are multiples of one vector, such as a turn of a dial either way, are one *unknown*. All numbers are
//! scaled to one modulus, so an unknown that goes round sooner takes only multiples of its *unit*.

use fewest_search::Reason;
use fewest_search::memory::{Lease, List};
use fewest_search::parts::{Cpu, ThreadPool};
use num_integer::Integer;

use super::counters::{Counters, Vector};
use super::lattice::{Lattice, Modulo};
use crate::groups::log2;

/// Where the kernel is sure to have more bits than this, a search of the states is likely to do better.
const MOST_BITS: f64 = 32.0;

/// An answer names no more fields.
const MOST_NAMES: usize = 4;

pub(super) struct Unknown {
    /// For the variables that the goal cares for, by their places.
    vector: Vector,
    /// Its moves, each with what it adds to the unknown.
    pub(super) shifts: Vec<(usize, usize)>,
    /// For each of its values, the least cost and the last shift of that.
    pub(super) cheapest: Vec<(u64, usize)>,
}

pub(crate) struct System<'t> {
    pub(super) counters: Counters<'t>,
    pub(super) modulo: Modulo,
    pub(super) unknowns: Vec<Unknown>,
    /// The ends that have a solution, and one of each, end to end.
    pub(super) ends: Vec<usize>,
    pub(super) solutions: List<u8>,
    /// The rows of the kernel, end to end. For each, how many multiples it has.
    pub(super) kernel: List<u8>,
    pub(super) multiples: Vec<usize>,
    _lease: Lease,
}

impl Counters<'_> {
    /// About how many nanoseconds solving their system takes, and its bytes.
    pub(crate) fn price(&self) -> (u64, u64) {
        let (moves, width) = (self.shifts.len() as u64, (self.shifts.len() + self.cared_for.len()) as u64);
        ((moves + self.ends.len() as u64) * width * (4 + moves.min(self.cared_for.len() as u64) / 256), width * width)
    }

    /// A count of a variable that the goal cares for, in the units of the modulus.
    fn scale(&self, variable: usize, count: u8) -> u8 {
        (usize::from(count) * (self.modulus / self.task.variables.all[variable].values)) as u8
    }

    /// What a shift adds to those variables, in those units.
    fn scaled(&self, shift: usize) -> Vector {
        let scale = |&(variable, by): &(usize, u8)| {
            Some((self.cared_for.binary_search(&variable).ok()?, self.scale(variable, by)))
        };
        self.shifts[shift].vector.iter().filter_map(scale).collect()
    }

    /// The least that an unknown with a vector can change by.
    fn unit(&self, vector: &Vector) -> usize {
        vector.iter().fold(self.modulus, |unit, entry| unit.gcd(&entry.1.into()))
    }

    fn unknowns(&self, lease: &mut Lease, pool: &ThreadPool) -> Result<Vec<Unknown>, Reason> {
        let mut vectors = Vec::from_iter((0..self.shifts.len()).map(|shift| (self.scaled(shift), shift)));
        vectors.retain(|entry| !entry.0.is_empty());
        vectors.sort_by_key(|entry| self.unit(&entry.0));
        let (mut unknowns, mut multiples) = (Vec::<Unknown>::new(), foldhash::HashMap::default());
        for (vector, shift) in vectors {
            pool.check()?;
            if !multiples.contains_key(&vector) {
                let unit = self.unit(&vector);
                lease.grow(self.modulus * (80 + 16 * vector.len()))?;
                for times in 1..self.modulus / unit {
                    let multiple =
                        vector.iter().map(|&(place, by)| (place, (usize::from(by) * times % self.modulus) as u8));
                    multiples
                        .entry(Vec::from_iter(multiple.filter(|entry| entry.1 > 0)))
                        .or_insert((unknowns.len(), times * unit));
                }
                unknowns.push(Unknown {
                    vector: vector.clone(),
                    shifts: Vec::new(),
                    cheapest: vec![(u64::MAX, 0); self.modulus],
                });
            }
            let (unknown, added) = multiples[&vector];
            unknowns[unknown].shifts.push((shift, added));
        }
        for Unknown { shifts, cheapest, .. } in &mut unknowns {
            let mut open = Vec::from_iter(0..self.modulus);
            cheapest[0].0 = 0;
            while let Some(place) = (0..open.len()).min_by_key(|&place| cheapest[open[place]].0) {
                let value = open.swap_remove(place);
                for (index, &(shift, added)) in shifts.iter().enumerate() {
                    let (to, cost) =
                        ((value + added) % self.modulus, cheapest[value].0.saturating_add(self.shifts[shift].cost));
                    cheapest[to] = cheapest[to].min((cost, index));
                }
            }
            pool.check()?;
        }
        Ok(unknowns)
    }

    /// Whether the kernel may be small enough to search, by the numbers of unknowns and equations.
    pub(crate) fn may_be_searched(&self, pool: &ThreadPool) -> Result<bool, Reason> {
        let unknowns = self.unknowns(&mut pool.budget.lease(), pool)?;
        let all = unknowns.iter().map(|unknown| log2((self.modulus / self.unit(&unknown.vector)) as f64)).sum::<f64>();
        let values = self.cared_for.iter().map(|&variable| self.task.variables.all[variable].values);
        Ok(all - values.map(|values| log2(values as f64)).sum::<f64>() <= MOST_BITS)
    }
}

impl<'t> System<'t> {
    pub(crate) fn new(counters: Counters<'t>, pool: &ThreadPool) -> Result<Self, Reason> {
        let (modulo, mut lease) = (Modulo { modulus: counters.modulus, cpu: Cpu::best() }, pool.budget.lease());
        let (unknowns, equations) = (counters.unknowns(&mut lease, pool)?, counters.cared_for.len());
        // Each row is what some moves do to the counters, and then those moves.
        let width = equations + unknowns.len();
        let mut lattice = Lattice::new(modulo, width, &pool.budget)?;
        for (index, Unknown { vector, .. }) in unknowns.iter().enumerate() {
            pool.check()?;
            let mut row = vec![0; width];
            vector.iter().for_each(|&(place, by)| row[place] = by);
            row[equations + index] = counters.unit(vector) as u8;
            lattice.insert(row);
        }
        let (mut ends, mut solutions, mut kernel) = (Vec::new(), List::new(&pool.budget), List::new(&pool.budget));
        for (end, (_, surplus)) in counters.ends.iter().enumerate() {
            pool.check()?;
            let surplus = surplus.iter().zip(&counters.cared_for).map(|(&by, &variable)| counters.scale(variable, by));
            let mut row = Vec::from_iter(surplus.chain(unknowns.iter().map(|_| 0)));
            if (0..equations).all(|column| lattice.clear(&mut row, column)) {
                solutions.extend(&row[equations..])?;
                ends.push(end);
            }
        }
        let mut multiples = Vec::new();
        for column in (equations..width).filter(|&column| lattice.pivot(column) < modulo.modulus) {
            kernel.extend(&lattice.row(column)[equations..])?;
            multiples.push(modulo.modulus / lattice.pivot(column));
        }
        Ok(Self { counters, modulo, unknowns, ends, solutions, kernel, multiples, _lease: lease })
    }

    /// A solution of the end that has this place among those that have one.
    pub(super) fn solution(&self, place: usize) -> &[u8] {
        &self.solutions[place * self.unknowns.len()..][..self.unknowns.len()]
    }

    pub(super) fn kernel_row(&self, index: usize) -> &[u8] {
        &self.kernel[index * self.unknowns.len()..][..self.unknowns.len()]
    }

    pub(super) fn cost(&self, solution: &[u8]) -> u64 {
        self.unknowns.iter().zip(solution).map(|(unknown, &value)| unknown.cheapest[usize::from(value)].0).sum()
    }

    /// The cost of a solution of the end in that place, and its packed states from the start on, end to end.
    pub(crate) fn play(&self, place: usize, solution: &[u8], pool: &ThreadPool) -> Result<(u64, List<u64>), Reason> {
        let modulus = self.modulo.modulus;
        let shifts = self.unknowns.iter().zip(solution).flat_map(|(Unknown { shifts, cheapest, .. }, &value)| {
            let last = |value: usize| (value > 0).then(|| (value, shifts[cheapest[value].1]));
            std::iter::successors(last(value.into()), move |(value, (_, added))| {
                last((value + modulus - added) % modulus)
            })
        });
        self.counters.play(self.ends[place], shifts.map(|(_, (shift, _))| shift), pool)
    }

    /// The words of a packed state.
    pub(crate) fn words(&self) -> usize {
        self.counters.task.variables.words
    }

    pub(crate) fn is_solvable(&self) -> bool {
        !self.ends.is_empty()
    }

    /// How many solutions there are.
    pub(crate) fn size(&self) -> f64 {
        self.multiples.iter().map(|&count| count as f64).product::<f64>() * self.ends.len() as f64
    }

    pub(crate) fn describe(&self) -> String {
        let mut fields =
            Vec::from_iter(self.counters.cared_for.iter().map(|&it| &*self.counters.task.variables.field(it).name));
        fields.dedup();
        let many = format!("{} counters", self.counters.cared_for.len());
        let names = if fields.len() <= MOST_NAMES { fields.join(" and ") } else { many };
        format!("linear algebra on {names}, modulo {}", self.modulo.modulus)
    }
}
