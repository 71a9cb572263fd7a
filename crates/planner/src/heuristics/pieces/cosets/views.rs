//! Reads a table of cosets in several *views*: for symmetric images of a state, and of its inverse.

use std::sync::Arc;

use super::colouring::Colouring;
use super::keys::{Arena, Lens, Lenses};
use super::layout::{Layout, Row};
use super::scheme::MOST_VIEWS;
use super::symmetries::Symmetries;
use super::twisty::Twisty;
use crate::groups::permutation::{identity, inverse, product};
use crate::heuristics::pdb::{Held, Table};

#[derive(Clone, Copy, Default)]
pub(super) struct View {
    /// Where its lens for the row lies. Those for the column follow, one for each symmetry of the table.
    pub(super) lens: u16,
    /// A bit for each move that keeps its colouring.
    pub(super) keepers: u64,
}

pub(super) struct Views {
    table: Arc<Held>,
    pub(super) colouring: Colouring,
    pub(super) views: Vec<View>,
    is_invertible: bool,
    arena: Arena,
    /// The bytes of a state, and the points of a lens for rows and for columns.
    sizes: [u16; 3],
}

impl Views {
    pub(super) fn new(twisty: &Twisty, symmetries: &Symmetries, table: Arc<Held>) -> Self {
        let layout = Layout::of(&table);
        let [row, column] = layout.colourings.map(|colours| Colouring(colours.to_vec()));
        let (colouring, mut seen, mut views, mut bytes) = (row.meet(&column), Vec::new(), Vec::new(), Vec::new());
        for renaming in &symmetries.renamings {
            let own = colouring.through(renaming);
            if seen.contains(&own) || views.len() == MOST_VIEWS {
                continue;
            }
            // A row is the image of its representative, so the column is taken back by the same symmetry.
            let undone = |symmetry| Lens::new(twisty, &column, &product(twisty.cpu, &inverse(symmetry), renaming));
            let lenses = [Lens::new(twisty, &row, renaming)]
                .into_iter()
                .chain(layout.symmetries.chunks(twisty.width).map(undone));
            let lenses = Vec::from_iter(lenses.flat_map(|lens| lens.colours.into_iter().chain(lens.points)));
            if bytes.len() + lenses.len() <= usize::from(u16::MAX) {
                let keepers = twisty.moves.iter().rfold(0, |all, order| all << 1 | u64::from(own.is_kept_by(order)));
                views.push(View { lens: bytes.len() as u16, keepers });
                bytes.extend(lenses);
                seen.push(own);
            }
        }
        let (mut arena, points) = (Arena::new(), |it| Lens::new(twisty, it, &symmetries.renamings[0]).points.len());
        arena.put(0, &bytes);
        let sizes = [twisty.width, points(&row), points(&column)].map(|size| size as u16);
        Self { table, colouring, views, is_invertible: twisty.is_invertible, arena, sizes }
    }

    pub(super) fn table(&self) -> &Table {
        &self.table
    }

    /// Those for rows and those for columns.
    #[inline(always)]
    pub(super) fn lenses(&self) -> [Lenses<'_>; 2] {
        let [width, row, column] = self.sizes;
        [Lenses { arena: &self.arena, width, points: row }, Lenses { arena: &self.arena, width, points: column }]
    }

    /// Where the lens for the column of a row lies.
    #[inline(always)]
    pub(super) fn column_lens([rows, columns]: [Lenses; 2], row_lens: u16, row: Row) -> u16 {
        row_lens + rows.width + rows.points + row.symmetry() as u16 * (columns.width + columns.points)
    }

    /// How many entries a state has.
    pub(super) fn lookups(&self) -> usize {
        self.views.len() << u8::from(self.is_invertible)
    }

    /// The entries of a state in each view, and then those of its inverse.
    pub(super) fn distances(&self, twisty: &Twisty, state: &[u8]) -> Vec<u32> {
        let (layout, lenses) = (Layout::of(&self.table), self.lenses());
        let padded = |state: &[u8]| std::array::from_fn(|point| state.get(point).copied().unwrap_or(0));
        let (states, same) = ([padded(state), padded(&inverse(state))], padded(&identity(twisty.width)));
        let distance = |(state, view): (&[u8; 256], &View)| {
            let row =
                Row(layout.rows[layout.hashes[0].slot(lenses[0].key::<16>(twisty.cpu, view.lens, [state, &same]))]);
            let column = lenses[1].key::<16>(twisty.cpu, Self::column_lens(lenses, view.lens, row), [state, &same]);
            layout.distance(layout.index(row.class(), column), true)
        };
        let all = states.iter().flat_map(|state| self.views.iter().map(move |view| (state, view)));
        all.take(self.lookups()).map(distance).collect()
    }
}
