//! A puzzle of pieces whose moves can always be made, for those who see it as a group.

use fewest_search::Reason;
use fewest_search::memory::{Budget, List};
use fewest_search::parts::ThreadPool;

use super::puzzle::Pieces;
use crate::task::{Set, Task};

pub(crate) struct Permutations<'t>(Pieces<'t>);

impl<'t> Permutations<'t> {
    /// `None` unless the operators only permute, and have no preconditions. Only the first start and the first
    /// condition of the goal count.
    pub(crate) fn new(task: &'t Task, starts: &[u64], budget: &Budget) -> Option<Self> {
        let pieces = Pieces::new(task, starts, budget)?;
        let is_group = pieces.moves.iter().all(|shuffle| shuffle.demands.0.is_empty());
        (is_group && !pieces.moves.is_empty() && !pieces.goals.is_empty()).then_some(Self(pieces))
    }

    /// For each move, the spot that each spot gets its sticker from.
    pub(crate) fn moves(&self) -> Vec<Vec<u8>> {
        self.0.moves.iter().map(|shuffle| shuffle.order.clone()).collect()
    }

    /// For each spot, its sticker at the start, and those that it may have in the goal.
    pub(crate) fn stickers(&self) -> (&[u8], Vec<Set>) {
        let (Pieces { width, goals, counts, starts, .. }, mut placed) = (&self.0, [0; Set::MOST]);
        goals[0].0.iter().filter_map(|demand| demand.1.only()).for_each(|sticker| placed[usize::from(sticker)] += 1);
        let spare =
            Set::below(Set::MOST).filter(|sticker| placed[usize::from(sticker)] < counts[usize::from(sticker)].max(1));
        let mut wanted = vec![spare; *width];
        for &(spot, stickers) in &goals[0].0 {
            wanted[usize::from(spot)] =
                if stickers.only().is_some() { stickers } else { stickers & wanted[usize::from(spot)] };
        }
        (&starts[..*width], wanted)
    }

    /// The cost of some moves, and the packed states from the start on. One that changes nothing is left out.
    pub(crate) fn play(&self, word: &[u16], pool: &ThreadPool) -> Result<(u64, List<u64>), Reason> {
        let (pieces, mut cost, mut states) = (&self.0, 0u64, List::new(&pool.budget));
        let mut state = pieces.starts[..pieces.width].to_vec();
        states.extend(&pieces.pack(&state))?;
        for (round, &by) in word.iter().enumerate() {
            pool.check_at(round)?;
            let paid = pieces.cost(by.into(), &state).unwrap_or(0);
            state = pieces.shuffled(&state, &pieces.moves[usize::from(by)].order);
            let packed = pieces.pack(&state);
            if !states.ends_with(&packed) {
                cost = cost.saturating_add(paid);
                states.extend(&packed)?;
            }
        }
        Ok((cost, states))
    }
}
