//! The benchmark: prints how many states lie at each distance, as `bench/baselines.cpp` does.
//! All three modes share each space's move function.

use std::error::Error;
use std::process::ExitCode;

use fewest_search::{End, Lanes, Numbering, Options, Problem, Store};
use pathfinding::directed::bfs::bfs_reach;

const USAGE: &str = "usage: layers hash|dense|pathfinding SPACE [--threads N]
SPACE is: pancake N (2 to 16) | sliding W H (2 to 16 cells) | hanoi N (1 to 24) | lights-out N (1 to 6)";

type Layers = Result<Vec<u64>, Box<dyn Error>>;

/// A permutation is held four bits to an element.
fn identity(length: u32) -> u64 {
    (0..length).map(|place| u64::from(place) << (4 * place)).sum()
}

fn flips(stack: u64, height: u32) -> impl Iterator<Item = u64> {
    let nibbles = stack.swap_bytes();
    let reversed = nibbles >> 4 & 0x0f0f_0f0f_0f0f_0f0f | (nibbles & 0x0f0f_0f0f_0f0f_0f0f) << 4;
    (2..height + 1).map(move |count| stack & !(u64::MAX >> (64 - 4 * count)) | reversed >> (64 - 4 * count))
}

/// `neighbours` lists, for each cell, the cells beside it.
fn slides(board: u64, neighbours: &[Vec<u32>]) -> impl Iterator<Item = u64> {
    let blank = (board.wrapping_sub(0x1111_1111_1111_1111) & !board & 0x8888_8888_8888_8888).trailing_zeros() / 4;
    neighbours[blank as usize].iter().map(move |&from| {
        let tile = board >> (4 * from) & 15;
        board ^ tile << (4 * from) ^ tile << (4 * blank)
    })
}

/// Four pegs; two bits say where each disc is. Between any two pegs the smaller top disc can move, and between two
/// empty ones the state stays as it is.
fn lifts(pegs: u64, discs: u32) -> impl Iterator<Item = u64> {
    let every_disc = 0x5555_5555_5555_5555 >> (64 - 2 * discs);
    let (low, high) = (pegs & every_disc, pegs >> 1 & every_disc);
    let on = [every_disc & !low & !high, low & !high, high & !low, low & high];
    let smallest = |discs: u64| discs & discs.wrapping_neg();
    let lift = |a: usize, b: usize| pegs ^ (smallest(on[a] | on[b]) * (a ^ b) as u64);
    [lift(0, 1), lift(0, 2), lift(0, 3), lift(1, 2), lift(1, 3), lift(2, 3)].into_iter()
}

/// For each cell of a grid, the cells at most one step away.
fn surroundings(width: u32, height: u32) -> impl Iterator<Item = Vec<u32>> {
    let apart = move |a: u32, b: u32| (a / width).abs_diff(b / width) + (a % width).abs_diff(b % width);
    (0..width * height).map(move |cell| (0..width * height).filter(|&other| apart(cell, other) <= 1).collect())
}

struct Race<'a> {
    mode: &'a str,
    threads: usize,
}

impl Race<'_> {
    fn run<I: Iterator<Item = u64>>(
        &self,
        start: u64,
        numbering: Option<Numbering>,
        moves: impl Fn(u64) -> I + Sync,
    ) -> Layers {
        let store = match self.mode {
            "hash" => Store::Hash,
            "dense" => Store::Dense,
            "pathfinding" => return Ok(by_pathfinding(start, moves)),
            _ => return Err(USAGE.into()),
        };
        let problem = Problem::new([start], |&state: &u64| moves(state).map(|next| ((), next)));
        let options = Options::default().store(store).threads(self.threads);
        let explored = problem.numbered(numbering.ok_or(USAGE)?).explore(None, &options)?.answer;
        if explored.end == End::Complete { Ok(explored.layers) } else { Err(format!("{:?}", explored.end).into()) }
    }
}

/// A state that carries its depth, which takes no part in telling states apart.
#[derive(Clone, Copy, Eq)]
struct Reached(u64, usize);

impl PartialEq for Reached {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl std::hash::Hash for Reached {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

fn by_pathfinding<I: Iterator<Item = u64>>(start: u64, moves: impl Fn(u64) -> I) -> Vec<u64> {
    let mut layers = Vec::new();
    let successors = |&Reached(state, depth): &Reached| moves(state).map(move |next| Reached(next, depth + 1));
    for Reached(_, depth) in bfs_reach(Reached(start, 0), successors) {
        layers.resize(depth + 1, 0);
        layers[depth] += 1;
    }
    layers
}

fn layers(words: &[&str]) -> Layers {
    let (words, threads) = match words {
        [words @ .., "--threads", threads] => (words, threads.parse()?),
        _ => (words, 0),
    };
    let [mode, space, sizes @ ..] = words else { return Err(USAGE.into()) };
    let sizes: Vec<u32> = sizes.iter().map(|size| size.parse().map_err(|_| USAGE)).collect::<Result<_, _>>()?;
    let race = Race { mode, threads };
    let permutations = |length: u32| Numbering::default().permutation(Lanes::new(0, 4, length as usize));
    let bits = |count: u32| Numbering::default().digits(Lanes::new(0, 1, count as usize), 2);
    match (*space, &sizes[..]) {
        ("pancake", &[height @ 2..=16]) => {
            race.run(identity(height), permutations(height), |stack| flips(stack, height))
        }
        ("sliding", &[width @ 1..=16, height @ 1..=16]) if (2..=16).contains(&(width * height)) => {
            let mut neighbours: Vec<_> = surroundings(width, height).collect();
            neighbours.iter_mut().zip(0..).for_each(|(near, cell)| near.retain(|&other| other != cell));
            race.run(identity(width * height), permutations(width * height), |board| slides(board, &neighbours))
        }
        ("hanoi", &[discs @ 1..=24]) => race.run(0, bits(2 * discs), |pegs| lifts(pegs, discs)),
        ("lights-out", &[side @ 1..=6]) => {
            let presses: Vec<u64> =
                surroundings(side, side).map(|near| near.iter().map(|cell| 1 << cell).sum()).collect();
            race.run(0, bits(side * side), |lights| presses.iter().map(move |press| lights ^ press))
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match layers(&Vec::from_iter(words.iter().map(String::as_str))) {
        Ok(layers) => layers.iter().for_each(|size| println!("{size}")),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
