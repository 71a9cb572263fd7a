//! An instance as the searches that promise nothing see it.

use fewest_search::{Direction, Features, Reason, Space, Successors};

use super::prepared::Instance;
use super::space::Posed;
use crate::anytime::{Classical, Field, Guide, Terrain, Weight};
use crate::heuristics::Work;
use crate::question::Question;
use crate::task::{NoTask, Task};

/// What each symmetry takes for a state.
const SYMMETRY_WORK: Work = 10;

impl Terrain for Posed<'_> {
    fn features(&self) -> Features<u64> {
        Space::features(self)
    }

    fn starts(&self) -> Result<Vec<u64>, Reason> {
        Ok(self.instance.start.clone())
    }

    fn expand(&self, states: &[u64], out: &mut Successors<u64>) -> Result<(), Reason> {
        Space::expand(self, states, Direction::Forward, out)
    }

    fn goals(&self, states: &[u64], found: &mut Vec<usize>) -> Result<(), Reason> {
        Space::goals(self, states, found)
    }

    fn is_symmetric(&self) -> bool {
        self.instance.orbits.is_some()
    }

    fn reduce(&self, states: &mut [u64]) -> Result<(), Reason> {
        let (Instance { orbits, start, .. }, mut scratch) = (self.instance, Vec::new());
        for orbits in orbits.iter() {
            states.chunks_mut(start.len()).for_each(|state| orbits.reduce(state, &mut scratch, |_| {}));
        }
        Ok(())
    }

    /// Each variable is a field, since its values mean what no other's do.
    fn fields(&self) -> Result<Vec<Field>, Reason> {
        let sas = &self.instance.sas;
        let field = |variable| {
            let tests = sas.goals.iter().map(|goal| sas.test_on(goal, variable)).collect::<Option<Vec<_>>>();
            let homes = tests.into_iter().flatten().flat_map(|id| sas.test(id).values()).map(u64::from).collect();
            Field {
                scalars: vec![sas.bits(variable)],
                largest: u64::from(sas.values(variable)) - 1,
                homes: vec![homes],
            }
        };
        Ok((0..sas.variables.all.len()).map(field).collect())
    }

    fn weight(&self) -> Weight {
        let Instance { expanding, orbits, .. } = self.instance;
        let reducing = orbits.as_ref().map_or(0, |orbits| SYMMETRY_WORK * orbits.len() as Work);
        Weight { expanding: *expanding, reducing, judging: 10 * expanding }
    }

    fn hints(&self, _: &[u64]) -> Result<Vec<Box<dyn Guide + '_>>, Reason> {
        Ok(Vec::new())
    }

    fn distances(&self, _: &[u64]) -> Result<Vec<Box<dyn Guide + '_>>, Reason> {
        Ok(Vec::new())
    }

    fn ground(&self, starts: &[u64], steps: u64) -> Result<Task, NoTask> {
        Question::ground(self, starts, steps)
    }

    fn classical(&self) -> Option<Classical<'_>> {
        let Instance { sas, generator, permuting, .. } = self.instance;
        // Where all moves only permute, the relaxation says nothing.
        permuting.is_none().then_some(Classical { sas, generator })
    }
}
