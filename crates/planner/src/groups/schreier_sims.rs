//! Membership in a permutation group, by a chain of stabilisers: Schreier-Sims, as Knuth (1991) gives it.

use fewest_search::Reason;
use fewest_search::memory::Lease;
use fewest_search::parts::{Cpu, ThreadPool};

use super::permutation::{identity, inverse, product, product_work};

/// The permutations that fix all points before one.
struct Stabiliser {
    generators: Vec<Vec<u8>>,
    /// For each point that this one can get its contents from, a permutation that does so, and its inverse.
    cosets: Vec<Option<[Vec<u8>; 2]>>,
}

pub(crate) struct Group {
    cpu: Cpu,
    chain: Vec<Stabiliser>,
    /// About how many nanoseconds it has taken, by counts.
    work: u64,
    _lease: Option<Lease>,
}

impl Group {
    /// The most bytes of a group, with so many other permutations of its points.
    pub(crate) fn bytes(points: usize, others: usize) -> usize {
        (points + 48) * (2 * points * points + others)
    }

    /// The group of the identity alone.
    pub(crate) fn new(cpu: Cpu, points: usize) -> Self {
        let stabiliser = |level| Stabiliser {
            generators: Vec::new(),
            cosets: (0..points).map(|from| (from == level).then(|| [(); 2].map(|()| identity(points)))).collect(),
        };
        Self { cpu, chain: (0..points).map(stabiliser).collect(), work: 0, _lease: None }
    }

    pub(crate) fn product(&mut self, a: &[u8], b: &[u8]) -> Vec<u8> {
        self.work += product_work(a.len());
        product(self.cpu, a, b)
    }

    /// Divides a permutation that fixes the points before `first` by the cosets that it has. Returns how many those
    /// were, and unless it is a member, what is left and the level that lacks a coset for that.
    fn sift(&self, mut order: Vec<u8>, first: usize) -> (u64, Option<(usize, Vec<u8>)>) {
        let mut products = 0;
        for level in first..order.len() {
            if usize::from(order[level]) != level {
                let Some([_, back]) = &self.chain[level].cosets[usize::from(order[level])] else {
                    return (products, Some((level, order)));
                };
                (order, products) = (product(self.cpu, back, &order), products + 1);
            }
        }
        (products, None)
    }

    /// Whether a permutation that fixes the points before `first` is a member.
    pub(crate) fn has(&mut self, order: Vec<u8>, first: usize) -> bool {
        let (products, left) = self.sift(order, first);
        self.work += products * product_work(self.chain.len());
        left.is_none()
    }

    /// The same for any permutation, with no account of the work.
    pub(crate) fn contains(&self, order: &[u8]) -> bool {
        self.sift(order.to_vec(), 0).1.is_none()
    }

    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// The logarithm of its order.
    pub(crate) fn bits(&self) -> f64 {
        self.chain.iter().map(|level| super::log2(level.cosets.iter().flatten().count() as f64)).sum()
    }

    /// Most likely the group of some generators, or else a part of it: what is left of a random member becomes a coset,
    /// until many in a row have left nothing, or the work is `most`. That is far quicker than [`Self::add`], and proves
    /// nothing of a permutation that it lacks.
    pub(crate) fn sampled(
        cpu: Cpu,
        generators: &[Vec<u8>],
        most: u64,
        random: &mut fastrand::Rng,
        pool: &ThreadPool,
    ) -> Result<Self, Reason> {
        let (points, mut lease) = (generators[0].len(), pool.budget.lease());
        lease.grow(points * points * (points + size_of::<Option<[Vec<u8>; 2]>>()))?;
        let mut group = Self { _lease: Some(lease), work: (points * points) as u64, ..Self::new(cpu, points) };
        // Product replacement: each member is the last times one of a pool, whose own members keep multiplying.
        let mut mixed = Vec::from_iter(generators.iter().cycle().take(generators.len().max(10)).cloned());
        let (mut member, mut sizes, mut misses) = (identity(points), vec![1; points], 0);
        for round in 0.. {
            let [a, b] = [(); 2].map(|()| random.u32(..mixed.len() as u32) as usize);
            if a != b {
                mixed[a] = group.product(&mixed[a], &mixed[b]);
            }
            member = group.product(&member, &mixed[a]);
            let (products, left) = group.sift(member.clone(), 0);
            (group.work, misses) = (group.work + products * product_work(points), misses + 1);
            if let Some((level, order)) = left {
                let (from, back) = (usize::from(order[level]), inverse(&order));
                (group.chain[level].cosets[from], sizes[level], misses) = (Some([order, back]), sizes[level] + 1, 0);
            } else if misses > 4 * mixed.len() + 8 * sizes.iter().max().unwrap_or(&0) {
                break;
            }
            if group.work > most {
                break;
            }
            pool.check_at(round)?;
        }
        Ok(group)
    }

    /// A member in which each point gets its contents from one that it `allows`, if backtracking finds one before its
    /// work is `most`.
    pub(crate) fn find(&mut self, allows: impl Fn(usize, u8) -> bool, most: u64) -> Option<Vec<u8>> {
        // For each level so far: the product of the cosets above it, and the next of its own to try.
        let mut path = vec![(identity(self.chain.len()), 0)];
        while let Some((above, next)) = path.pop().filter(|_| self.work / 2 <= most) {
            let Some(level) = self.chain.get(path.len()) else { return Some(above) };
            let mut cosets =
                level.cosets.iter().enumerate().skip(next).filter(|&(from, _)| allows(path.len(), above[from]));
            if let Some((from, [coset, _])) = cosets.find_map(|(from, coset)| Some((from, coset.as_ref()?))) {
                let below = product(self.cpu, &above, coset);
                path.extend([(above, from + 1), (below, 0)]);
            }
            self.work += product_work(self.chain.len()) + self.chain.len() as u64;
        }
        None
    }

    /// Adds a generator to a level unless it is a member, and lists its products that must then be placed.
    fn offer(&mut self, order: Vec<u8>, level: usize, left: &mut Vec<(usize, Vec<u8>)>) {
        if !self.has(order.clone(), level) {
            let cosets = Vec::from_iter(self.chain[level].cosets.iter().flatten().map(|coset| coset[0].clone()));
            left.extend(cosets.iter().map(|coset| (level, self.product(&order, coset))));
            self.chain[level].generators.push(order);
        }
    }

    /// Adds a generator, and says whether all its work so far has been within `most`.
    pub(crate) fn add(&mut self, generator: Vec<u8>, most: u64, pool: &ThreadPool) -> Result<bool, Reason> {
        let (mut left, mut rounds) = (Vec::new(), 0..);
        self.offer(generator, 0, &mut left);
        while let Some((level, order)) = left.pop().filter(|_| self.work <= most) {
            pool.check_at(rounds.next().unwrap_or(0))?;
            if let Some([_, back]) = self.chain[level].cosets[usize::from(order[level])].clone() {
                let rest = self.product(&back, &order);
                self.offer(rest, level + 1, &mut left);
            } else {
                left.extend(
                    self.chain[level]
                        .generators
                        .clone()
                        .iter()
                        .map(|generator| (level, self.product(generator, &order))),
                );
                let (from, back) = (usize::from(order[level]), inverse(&order));
                self.chain[level].cosets[from] = Some([order, back]);
            }
        }
        Ok(self.work <= most)
    }
}
