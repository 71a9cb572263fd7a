//! Calls the space's functions for one worker, and keeps the error if one fails: only the fact of that can travel.

use fewest_search::parts::{Batch, Run, RunError};
use fewest_search::{Direction, Error, Space, Successors};

use crate::error::{Result, Trouble};

pub(crate) struct Moves<'m, S: Space> {
    pub(crate) run: &'m Run<'m, u64, S>,
    batch: Batch<u64>,
    /// The latest.
    pub(crate) failure: Option<Error<S::Error>>,
}

impl<'m, S: Space> Moves<'m, S> {
    pub(crate) fn new(run: &'m Run<'m, u64, S>) -> Self {
        Self { run, batch: Batch::new(&run.budget), failure: None }
    }

    pub(crate) fn fail(&mut self, error: Error<S::Error>) -> Trouble {
        let trouble = match &error {
            Error::Space(_) => Trouble::Fault,
            Error::Contract(rule) => Trouble::Broken((*rule).into()),
            _ => Trouble::Broken("the route cannot be played".into()),
        };
        self.failure = Some(error);
        trouble
    }

    pub(crate) fn pass_on<T>(&mut self, result: Result<T, RunError<S::Error>>) -> Result<T> {
        result.map_err(|error| match error {
            RunError::Stopped(reason) => reason.into(),
            RunError::Failed(error) => self.fail(error),
        })
    }

    /// `each` gets every batch of successors, and the place of the first state that it came from.
    pub(crate) fn expand(
        &mut self,
        states: &[u64],
        direction: Direction,
        mut each: impl FnMut(usize, &mut Successors<u64>) -> Result<()>,
    ) -> Result<()> {
        let mut taken = Ok(());
        let expanded = self.run.expand(&mut self.batch, states, direction, |first, out| {
            taken = each(first, out);
            if taken.is_ok() { Ok(()) } else { Err(fewest_search::Reason::Cancelled.into()) }
        });
        taken.and_then(|()| self.pass_on(expanded))
    }

    /// Appends the places of the goals among `states`.
    pub(crate) fn goals(&mut self, states: &[u64], found: &mut Vec<usize>) -> Result<()> {
        let tested = self.run.goals(&mut self.batch, states, found);
        self.pass_on(tested)
    }
}
