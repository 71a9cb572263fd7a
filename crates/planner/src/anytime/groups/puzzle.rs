//! A task as the generators of a group, and a member of it to be undone.

use fewest_search::Reason;
use fewest_search::parts::{Cpu, ThreadPool};

use crate::anytime::method::Path;
use crate::groups::permutation::{inverse, product};
use crate::groups::schreier_sims::Group;
use crate::heuristics::{Permutations, Work};

pub(in crate::anytime) struct GroupPuzzle<'t> {
    permutations: Permutations<'t>,
    pub(super) cpu: Cpu,
    pub(super) moves: Vec<Vec<u8>>,
    pub(super) start: Vec<u8>,
    /// The logarithm of the group's order.
    pub(super) bits: f64,
}

impl<'t> GroupPuzzle<'t> {
    /// Adds its work to `spent`, and gives `None` if it has found no member that solves them within `most`.
    pub(in crate::anytime) fn new(
        permutations: Permutations<'t>,
        (most, seed): (Work, u64),
        spent: &mut Work,
        pool: &ThreadPool,
    ) -> Result<Option<Self>, Reason> {
        let (cpu, moves) = (Cpu::best(), permutations.moves());
        let mut group = Group::sampled(cpu, &moves, most, &mut fastrand::Rng::with_seed(seed), pool)?;
        let (stickers, wanted) = permutations.stickers();
        let solving = group.find(|point, from| wanted[point].has(stickers[usize::from(from)]), most);
        *spent += group.work();
        Ok(solving.map(|solving| Self { permutations, cpu, moves, start: inverse(&solving), bits: group.bits() }))
    }

    pub(super) fn points(&self) -> usize {
        self.start.len()
    }

    /// What a product takes.
    pub(super) fn product_work(&self) -> Work {
        crate::groups::permutation::product_work(self.points())
    }

    /// A permutation after some moves.
    pub(super) fn after(&self, state: &[u8], word: &[u16]) -> Vec<u8> {
        word.iter().fold(state.to_vec(), |state, &by| product(self.cpu, &state, &self.moves[usize::from(by)]))
    }

    pub(super) fn path(&self, word: &[u16], pool: &ThreadPool) -> Result<Path, Reason> {
        self.permutations.play(word, pool).map(|(cost, states)| Path { cost, states })
    }
}
