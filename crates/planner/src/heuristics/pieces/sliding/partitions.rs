//! Parts the tiles into groups. Tiles hinder one another most where their homes are close, so groups are to be compact.

use fastrand::Rng;

use super::board::{Board, cells, image};

/// The homes of each group's tiles, in rising order of those sets.
pub(super) type Partition = Vec<u64>;

/// What is left of a pair's affinity, in eighths, once a partition has it in one group.
const FADING: u64 = 5;

/// What the neighbours of the blank's home gain besides. Two tiles side by side have about 1,500.
const LAST_MOVERS: u64 = 1024;

/// Makes partitions, each unlike those before it.
pub(super) struct Partitions {
    /// No group has more tiles.
    pub(super) size: usize,
    affinity: Vec<Vec<u64>>,
    pub(super) made: Vec<Partition>,
}

/// For each two cells, how much their tiles gain from being in one group.
fn affinity(board: &Board) -> Vec<Vec<u64>> {
    let row = |from: usize| {
        // Two tiles that have only one shortest way between their homes are often in one another's.
        let (mut ways, mut affinity, mut level, mut seen) =
            (vec![0u64; board.len()], vec![0; board.len()], 1u64 << from, 0);
        ways[from] = 1;
        for distance in 1..board.len() as u64 {
            seen |= level;
            let next = cells(level).fold(0, |all, cell| all | board.adjacent[usize::from(cell)]) & !seen;
            for cell in cells(next).map(usize::from) {
                ways[cell] = cells(board.adjacent[cell] & level).map(|it| ways[usize::from(it)]).sum::<u64>().min(2);
                let narrowness =
                    (2 * board.degree - board.neighbours[from].len() - board.neighbours[cell].len()) as u64;
                affinity[cell] = 64 * if ways[cell] == 1 { 3 } else { 2 } * (8 + narrowness) / (distance * distance);
            }
            level = next;
        }
        // The last move is made by a neighbour of the blank's home.
        let last_movers = board.adjacent[usize::from(board.blank)];
        cells(last_movers & !(1 << from))
            .filter(|_| last_movers >> from & 1 == 1)
            .for_each(|cell| affinity[usize::from(cell)] += LAST_MOVERS);
        affinity
    };
    (0..board.len()).map(row).collect()
}

/// A partition, and its images under the symmetries that keep the goal.
pub(super) fn images(board: &Board, partition: &[u64]) -> Vec<Partition> {
    let mut images = Vec::new();
    for symmetry in board.symmetries.iter().filter(|symmetry| symmetry[usize::from(board.blank)] == board.blank) {
        let mut own = Vec::from_iter(partition.iter().map(|&group| image(group, symmetry)));
        own.sort_unstable();
        images.extend((!images.contains(&own)).then_some(own));
    }
    images
}

impl Partitions {
    pub(super) fn new(board: &Board, size: usize) -> Self {
        Self { size, affinity: affinity(board), made: Vec::new() }
    }

    /// The best new one of so many local searches, if any is new.
    pub(super) fn next(&mut self, board: &Board, tries: usize) -> Option<Partition> {
        let (mut random, known) =
            (Rng::with_seed(self.made.len() as u64), Vec::from_iter(self.made.iter().flat_map(|it| images(board, it))));
        let found = (0..tries).map(|_| self.climb(board, &mut random));
        let (_, best) = found.filter(|found| !known.contains(&found.1)).max()?;
        for group in images(board, &best).concat() {
            for (a, b) in cells(group).flat_map(|a| cells(group).map(move |b| (usize::from(a), usize::from(b)))) {
                self.affinity[a][b] = self.affinity[a][b] * FADING / 8;
            }
        }
        self.made.push(best.clone());
        Some(best)
    }

    /// Improves a random partition by swapping and moving tiles, and returns it with its affinity.
    fn climb(&self, board: &Board, random: &mut Rng) -> (u64, Partition) {
        // The seats of all groups, some of them empty. The blank stands for no tile.
        let mut seats = Vec::from_iter(cells(board.all() & !(1 << board.blank)).map(usize::from));
        let (groups, nobody) = (seats.len().div_ceil(self.size), usize::from(board.blank));
        seats.resize(groups * self.size, nobody);
        (1..seats.len()).for_each(|seat| seats.swap(seat, random.u32(..=seat as u32) as usize));
        let between = |a: usize, b: usize| if a == nobody || b == nobody { 0 } else { self.affinity[a][b] };
        // For each group, the affinity of each tile to it.
        let to_group =
            |own: &[usize]| Vec::from_iter((0..board.len()).map(|a| own.iter().map(|&b| between(a, b)).sum::<u64>()));
        let (mut pulls, mut has_gained) = (Vec::from_iter(seats.chunks(self.size).map(to_group)), true);
        while std::mem::take(&mut has_gained) {
            for ours in 0..groups {
                for theirs in 0..ours {
                    for (x, y) in (0..self.size).flat_map(|x| (0..self.size).map(move |y| (x, y))) {
                        let (x, y) = (ours * self.size + x, theirs * self.size + y);
                        let (a, b) = (seats[x], seats[y]);
                        if pulls[ours][b] + pulls[theirs][a] > pulls[ours][a] + pulls[theirs][b] + 2 * between(a, b) {
                            seats.swap(x, y);
                            [ours, theirs]
                                .into_iter()
                                .for_each(|it| pulls[it] = to_group(&seats[it * self.size..][..self.size]));
                            has_gained = true;
                        }
                    }
                }
            }
        }
        let total = seats.iter().enumerate().map(|(seat, &tile)| pulls[seat / self.size][tile]).sum();
        let set = |own: &[usize]| own.iter().fold(0, |set, tile| set | 1 << tile) & !(1 << nobody);
        let mut partition = Vec::from_iter(seats.chunks(self.size).map(set));
        partition.sort_unstable();
        (total, partition)
    }
}
