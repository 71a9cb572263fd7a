//! A task that has been read, and the questions that need no search.

use std::fmt;
use std::sync::Arc;

use fewest_diagnostics::Error;
use fewest_diagnostics::diagnostic::{self, Result};
use fewest_diagnostics::source::{Source, Sources};
use fewest_search::Limits;
use fewest_search::memory::Lease;

use crate::bounds::{self, with_stack};
use crate::lifted::Lifted;
use crate::plan_file::{self, Listed};
use crate::play::{Game, Replay, Step};
use crate::read::read;

/// A domain and a problem. Clones share them.
#[derive(Clone)]
pub struct Task {
    pub(crate) lifted: Arc<Lifted>,
    sources: Sources,
    _texts: Arc<Lease>,
}

fn add_source(sources: &mut Sources, (name, text): (&str, &str), lease: &mut Lease) -> Result<Arc<Source>> {
    if text.len() > bounds::TEXT_BYTES {
        return Err(diagnostic::Error::plain(format!(
            "{name} is too large: the limit is {} MiB",
            bounds::TEXT_BYTES >> 20
        )));
    }
    // Mending the line ends takes a copy for a while.
    lease.grow(2 * text.len())?;
    Ok(sources.add(name, text))
}

impl Task {
    /// Reads a domain and a problem, each given by the name that messages call it and its text.
    pub fn load(domain: (&str, &str), problem: (&str, &str), limits: &Limits) -> Result<Self, Error> {
        let (mut sources, mut lease) = (Sources::default(), limits.budget().lease());
        let lifted = add_source(&mut sources, domain, &mut lease).and_then(|domain| {
            let problem = add_source(&mut sources, problem, &mut lease)?;
            with_stack(|| read(&domain, &problem, limits))
        });
        match lifted {
            Ok(lifted) => Ok(Self { lifted: Arc::new(lifted), sources, _texts: Arc::new(lease) }),
            Err(error) => Err(Error::new(error, &sources)),
        }
    }

    /// Runs work on it, whose mistakes have their places in its texts.
    pub(crate) fn run<T>(&self, work: impl FnOnce(&Lifted) -> Result<T>) -> Result<T, Error> {
        with_stack(|| work(&self.lifted)).map_err(|error| Error::new(error, &self.sources))
    }

    /// Whether actions have costs of their own. If not, each costs 1.
    pub fn has_costs(&self) -> bool {
        self.lifted.has_metric
    }

    /// The steps of a plan's `text`, which messages call `name`.
    pub fn read_plan(&self, name: &str, text: &str, limits: &Limits) -> Result<Vec<Listed>, Error> {
        let (mut sources, mut lease) = (Sources::default(), limits.budget().lease());
        let source = add_source(&mut sources, (name, text), &mut lease);
        source
            .and_then(|source| plan_file::read(&self.lifted, &source, limits))
            .map_err(|error| Error::new(error, &sources))
    }

    /// The action and the objects of each step.
    pub(crate) fn calls(lifted: &Lifted, steps: &[Step]) -> Result<Vec<Vec<u32>>> {
        let call = |(number, step): (usize, &Step)| {
            let words =
                Vec::from_iter([&step.name].into_iter().chain(&step.arguments).map(|word| (word.as_str(), None)));
            plan_file::resolve(lifted, &words).map_err(|error| error.note(format!("in step {number}")))
        };
        (1..).zip(steps).map(call).collect()
    }

    /// Plays some steps, as far as they are legal. One whose action or objects the task lacks is an error.
    pub fn replay(&self, steps: &[Step], limits: &Limits) -> Result<Replay, Error> {
        self.run(|lifted| {
            let (mut game, mut played, mut cost) = (Game::new(lifted, limits), 0, 0);
            for call in Self::calls(lifted, steps)? {
                match game.step(&call)? {
                    Ok((paid, _)) => (played, cost) = (played + 1, cost + u64::from(paid)),
                    Err(reason) => {
                        return Ok(Replay { played, cost, illegal: Some(reason), unmet: None, state: game.state()? });
                    }
                }
            }
            Ok(Replay { played, cost, illegal: None, unmet: game.unmet()?, state: game.state()? })
        })
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Task").field("actions", &self.lifted.actions.len()).finish_non_exhaustive()
    }
}
