//! A coordinate of a phase: where some colours lie on one orbit. Each point has the colour of its orbit under the
//! subgroup that the phase leads into, so a state of that subgroup has every colour at home.

use fewest_search::Reason;
use fewest_search::memory::List;
use fewest_search::parts::ThreadPool;

use super::puzzle::GroupPuzzle;
use super::subgroups::Subgroup;
use crate::groups::permutation::identity;
use crate::heuristics::{Factor, Work};
use crate::interned::Interned;

/// What finding a pattern takes.
const PATTERN_WORK: Work = 30;

pub(super) struct Colouring {
    /// The orbit.
    points: Vec<u8>,
    /// For each home; 0 for one that is not followed.
    labels: Vec<u8>,
    /// The first is that of the identity.
    patterns: Interned,
    /// For each pattern, the one after each move of the phase.
    pub(super) next: List<u32>,
}

/// What making colourings needs.
pub(super) struct Painter<'p> {
    pub(super) puzzle: &'p GroupPuzzle<'p>,
    pub(super) upper: &'p Subgroup,
    /// The most patterns of one.
    pub(super) most: usize,
    pub(super) work: Work,
    pub(super) pool: &'p ThreadPool<'p>,
}

impl Painter<'_> {
    /// Colourings that follow all the colours of `lower` between them, as far as they fit.
    pub(super) fn colourings(&mut self, lower: &Subgroup) -> Result<Vec<Colouring>, Reason> {
        let (all, mut found) = (identity(self.puzzle.points()), Vec::<Colouring>::new());
        for &orbit in all.iter().filter(|&&point| self.upper.orbits[usize::from(point)] == point) {
            let points =
                Vec::from_iter(all.iter().copied().filter(|&point| self.upper.orbits[usize::from(point)] == orbit));
            let colours =
                Vec::from_iter(points.iter().copied().filter(|&point| lower.orbits[usize::from(point)] == point));
            let labelled = |labels: &[u8], colours: &[u8]| {
                let label = 1 + labels.iter().max().unwrap_or(&0).min(&254);
                Vec::from_iter(
                    labels.iter().zip(&lower.orbits).map(|(&old, own)| if colours.contains(own) { label } else { old }),
                )
            };
            let (blank, mut growing, mut own) = (vec![0; all.len()], None::<Colouring>, Vec::new());
            for &colour in colours.iter().filter(|_| colours.len() > 1) {
                let more = growing.as_ref().map(|known| self.paint(&points, labelled(&known.labels, &[colour])));
                if let Some(more) = more.transpose()?.flatten() {
                    growing = Some(more);
                } else if let Some(alone) = self.paint(&points, labelled(&blank, &[colour]))? {
                    own.extend(growing.replace(alone));
                } else {
                    // Two colours as one may have fewer patterns than either, as the flips of a cube's edges do.
                    for &other in colours.iter().filter(|&&other| other != colour).take(4) {
                        own.extend(self.paint(&points, labelled(&blank, &[colour, other]))?);
                    }
                }
            }
            for colouring in own.into_iter().chain(growing) {
                let is_known = colouring.size() == 1 || found.iter().any(|known| *known.next == *colouring.next);
                found.extend((!is_known).then_some(colouring));
            }
        }
        Ok(found)
    }

    /// `None` if there are too many patterns.
    fn paint(&mut self, points: &[u8], labels: Vec<u8>) -> Result<Option<Colouring>, Reason> {
        let (width, budget) = (points.len().next_multiple_of(16), &self.pool.budget);
        let on_orbit = |&by: &u16| {
            let mut order = identity(width);
            for (from, &point) in order.iter_mut().zip(points) {
                *from = points.partition_point(|&other| other < self.puzzle.moves[usize::from(by)][usize::from(point)])
                    as u8;
            }
            order
        };
        let orders = Vec::from_iter(self.upper.moves.iter().map(on_orbit));
        let (patterns, next) = (Interned::new(width / 8, budget), List::new(budget));
        let mut colouring = Colouring { points: points.to_vec(), labels, patterns, next };
        let mut after = colouring.pattern(&identity(self.puzzle.points()));
        let (mut done, after) = (colouring.patterns.add(&after[..width / 8])?, &mut after[..width / 8]);
        while (done as usize) < colouring.size() && colouring.size() <= self.most {
            self.pool.check_at(done as usize)?;
            for order in &orders {
                self.puzzle.cpu.shuffle(
                    bytemuck::cast_slice(colouring.patterns.row(done)),
                    order,
                    bytemuck::cast_slice_mut(after),
                );
                colouring.next.push(colouring.patterns.add(after)?)?;
            }
            done += 1;
        }
        self.work += PATTERN_WORK * colouring.next.len() as Work;
        Ok(Some(colouring).filter(|colouring| colouring.size() <= self.most))
    }
}

impl Colouring {
    pub(super) fn size(&self) -> usize {
        self.patterns.len()
    }

    fn moves(&self) -> usize {
        self.next.len() / self.size()
    }

    fn pattern(&self, state: &[u8]) -> [u64; 32] {
        let mut pattern = [0; 32];
        let labels = self.points.iter().map(|&point| self.labels[usize::from(state[usize::from(point)])]);
        bytemuck::cast_slice_mut::<_, u8>(&mut pattern).iter_mut().zip(labels).for_each(|(byte, label)| *byte = label);
        pattern
    }

    /// The number of a state's pattern, if the moves of the phase lead there.
    pub(super) fn id(&self, state: &[u8]) -> Option<u32> {
        self.patterns.find(&self.pattern(state)[..2 * self.points.len().div_ceil(16)])
    }

    /// Whether its pattern tells that of another.
    pub(super) fn decides(&self, other: &Self) -> bool {
        let mut images = vec![u32::MAX; self.size()];
        images[0] = 0;
        // A pattern is numbered when it is first reached, so it has its image by the time that it is left.
        self.next.chunks(self.moves()).enumerate().all(|(id, next)| {
            let theirs = &other.next[images[id] as usize * next.len()..];
            next.iter()
                .zip(theirs)
                .all(|(&to, &image)| [u32::MAX, image].contains(&std::mem::replace(&mut images[to as usize], image)))
        })
    }

    /// As a factor of a PDB, in which each move has this weight.
    pub(super) fn factor(&self, weight: u64, pool: &ThreadPool) -> Result<Factor, Reason> {
        let (moves, mut factor) = (self.moves(), Factor::new(&pool.budget)?);
        let mut before = List::filled(&pool.budget, 0, self.next.len(), || pool.check())?;
        for (place, &to) in self.next.iter().enumerate() {
            before[to as usize * moves + place % moves] = (place / moves) as u32;
        }
        for origins in before.chunks(moves) {
            origins.iter().enumerate().try_for_each(|(by, &from)| factor.add(by, from as usize, weight))?;
            factor.close()?;
        }
        Ok(factor)
    }
}
