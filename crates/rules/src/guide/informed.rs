//! The search with derived bounds, which goes on for as long as it is allowed, and later from where it was.
//!
//! It fills larger tables when searching without them has cost about as much as they will. So neither kind of work is
//! ever much more than the other, whatever the question turns out to need.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use fewest_search::memory::List;
use fewest_search::parts::Crew;
use fewest_search::{
    self as search, Direction, Engine, Milestone, Outcome, Reason, Report, Solution, Space, Store, Successors,
};

use super::space::Guided;
use super::{Failure, Solved};
use crate::derive::bound::{Bound, Work, Workshop};
use crate::derive::case::Cases;
use crate::derive::pieces::{DepthFirst, Ending, Ladder, Pieces};
use crate::derive::runs::Runs;
use crate::derive::split::{self, NoCases};
use crate::derive::tokens::Tokens;
use crate::lang;

/// Finding the cases takes this for each step, and is given up after so many.
const STEP_WORK: Work = 20;
const MOST_STEPS: u64 = 50_000_000;

/// What best-first search takes for each state, besides the bound.
const STATE_WORK: Work = 220;

/// The work that may have been spent in all once a cost is proved, by a search that is sure to end or not.
pub(super) type Allowance<'a> = &'a (dyn Fn(u64, bool) -> Work + Sync);

/// What its bounds borrow.
#[derive(Default)]
pub(super) struct Groundwork<'a> {
    starts: OnceLock<List<u64>>,
    cases: OnceLock<Cases>,
    pieces: OnceLock<Option<Pieces<'a>>>,
}

enum Method<'a> {
    Pieces(Box<(Ladder<'a>, DepthFirst)>),
    /// With whether it holds for the images of states too, which need not have the pieces of the starts.
    Other(Box<dyn Bound + 'a>, bool),
}

pub(super) struct Informed<'a> {
    blind: Guided<'a>,
    workshop: Workshop<'a>,
    groundwork: &'a Groundwork<'a>,
    /// The entries of the first tables.
    entries: u64,
    method: Option<Method<'a>>,
    may_fault: bool,
    is_depth_first: bool,
    rungs: u32,
    is_at_top: bool,
    /// Whether it has nothing more to offer.
    is_over: bool,
    spent: Work,
    /// What its last try at the cases, or its last best-first search on this rung, took in vain.
    lost: Work,
}

impl<'a> Informed<'a> {
    pub(super) fn new(blind: Guided<'a>, workshop: Workshop<'a>, groundwork: &'a Groundwork<'a>, entries: u64) -> Self {
        let (method, may_fault, is_depth_first, rungs, is_at_top, is_over, spent, lost) = Default::default();
        Self {
            blind,
            workshop,
            groundwork,
            entries,
            method,
            may_fault,
            is_depth_first,
            rungs,
            is_at_top,
            is_over,
            spent,
            lost,
        }
    }

    fn crew(&self) -> &'a Crew<'a> {
        self.workshop.crew
    }

    pub(super) fn spent(&self) -> Work {
        self.spent
    }

    pub(super) fn bound(&self) -> Option<&dyn Bound> {
        self.method.as_ref().map(|method| match method {
            Method::Pieces(pieces) => &pieces.0,
            Method::Other(bound, _) => &**bound,
        })
    }

    pub(super) fn is_depth_first(&self) -> bool {
        self.is_depth_first
    }

    /// Finds the cases and chooses a kind of bound, if that takes at most `work`.
    fn begin(&mut self, work: Work) -> lang::Result<()> {
        let (Guided { rules, symmetry, .. }, Groundwork { starts, cases, pieces }, crew) =
            (self.blind, self.groundwork, self.crew());
        let (steps, mut listed) = (MOST_STEPS.min(work / STEP_WORK), List::new(&crew.budget));
        if starts.get().is_none() {
            rules.each_start(|start| Ok(listed.extend(start)?))?;
        }
        let starts = starts.get_or_init(|| listed);
        let cases = match split::cases(rules.program, starts, steps, &rules.limits) {
            Ok(found) => cases.get_or_init(|| found),
            Err(NoCases::Stopped(reason)) => return Err(reason.into()),
            Err(why) => {
                (self.is_over, self.lost, self.spent) =
                    (why == NoCases::Never || steps == MOST_STEPS, work, self.spent.saturating_add(work));
                return Ok(());
            }
        };
        let pieces = pieces.get_or_init(|| Pieces::new(cases, starts, &crew.budget));
        let can_fault = |mishap: &crate::derive::case::Mishap| mishap.dropped.is_none();
        (self.may_fault, self.lost) =
            (pieces.as_ref().map_or(cases.mishaps.iter().any(can_fault), Pieces::may_fault), 0);
        // A search from both ends does not look at the goal, and cannot put off a fault.
        let is_plain = symmetry.is_none() && rules.program.estimate.is_none() && cases.mishaps.is_empty();
        let is_two_ended =
            is_plain && crew.options.engine == Engine::Auto && rules.ends().is_some_and(|ends| !ends.is_empty());
        let ladder = pieces.as_ref().map(|pieces| Ladder::new(pieces, self.entries, crew));
        self.method = match ladder.map(|ladder| ladder.map(Some).or_else(unless_memory)).transpose()?.flatten() {
            Some(ladder) => {
                self.is_depth_first = match crew.options.engine {
                    Engine::Auto => ladder.prefers_depth_first(),
                    engine => engine == Engine::Ida && ladder.allows_depth_first(),
                };
                Some(Method::Pieces(Box::new((ladder, DepthFirst::default()))))
            }
            None => Tokens::new(cases, starts).map(|tokens| Method::Other(Box::new(tokens), false)).or_else(|| {
                Runs::new(cases, starts, self.entries, is_two_ended).map(|runs| Method::Other(Box::new(runs), true))
            }),
        };
        self.is_over = self.method.is_none();
        Ok(())
    }

    /// The work of the next rung, if there is one and its tables leave half the memory free.
    fn price(&self) -> Option<Work> {
        let price =
            self.bound()?.price().filter(|price| !self.is_at_top && price.bytes <= self.crew().budget.free() / 2);
        // The moves of best-first search depend on its tables, so it takes the same ones whatever is kept.
        let kept = match &self.method {
            Some(Method::Pieces(pieces)) if self.is_depth_first => pieces.0.price_if_kept(self.workshop.shelf),
            _ => None,
        };
        price.map(|price| kept.unwrap_or(price.work))
    }

    fn climb(&mut self, price: Work) -> Result<(), Reason> {
        let climbed = match &mut self.method {
            Some(Method::Pieces(pieces)) => pieces.0.climb(self.workshop),
            Some(Method::Other(bound, _)) => bound.climb(self.workshop),
            None => Err(Reason::Memory),
        };
        (self.spent, self.lost, self.rungs) = (self.spent.saturating_add(price), 0, self.rungs + 1);
        self.is_at_top = climbed.map(Some).or_else(unless_memory)?.is_none();
        Ok(())
    }

    /// Fills tables for about so much work, and searches nothing.
    pub(super) fn prepare(&mut self, work: Work) -> lang::Result<()> {
        self.begin(Work::MAX)?;
        while let Some(price) =
            self.price().filter(|&price| self.rungs == 0 || self.spent.saturating_add(price) <= work)
        {
            self.climb(price)?;
        }
        Ok(())
    }

    /// Goes on until it has an answer, or its allowance is spent. A stop is an error here.
    pub(super) fn advance(&mut self, allowance: Allowance) -> Result<Option<Solved>, Failure> {
        let left = allowance(0, true).saturating_sub(self.spent);
        if self.method.is_none() && !self.is_over && left / 2 >= self.lost {
            self.begin(left)
                .or_else(|error| unless_memory(error).map(|_: Option<()>| self.is_over = true))
                .map_err(Failure::Space)?;
        }
        while self.method.is_some() && !self.is_over {
            let (bound, will_end, coming) = self.next_step().map_err(Failure::Space)?;
            let price = self.price().filter(|&price| self.rungs == 0 || price <= coming);
            let needed = price.unwrap_or(if self.is_depth_first { coming } else { coming.saturating_mul(2) });
            if self.spent.saturating_add(needed) > allowance(bound, will_end) && allowance(bound, will_end) < Work::MAX
            {
                break;
            } else if let Some(price) = price {
                self.climb(price).map_err(|reason| Failure::Space(reason.into()))?;
                continue;
            }
            let solved =
                if self.is_depth_first { self.pass().map_err(Failure::Space) } else { self.best_first(allowance) }?;
            match solved {
                // The cases take a fault for no move, but it must be reported if it is all that bars the way.
                Some(Report { answer: Outcome::Unreachable, .. }) if self.may_fault => self.give_up(),
                Some(solved) => {
                    let mishaps = self
                        .groundwork
                        .cases
                        .get()
                        .filter(|_| solved.answer == Outcome::Unreachable)
                        .into_iter()
                        .flat_map(|cases| &cases.mishaps);
                    mishaps
                        .filter_map(|mishap| mishap.dropped)
                        .for_each(|variable| self.blind.rules.may_drop(variable));
                    return Ok(Some(solved));
                }
                None => {}
            }
        }
        Ok(None)
    }

    fn give_up(&mut self) {
        (self.method, self.is_over) = (None, true);
    }

    /// The cost that the next search aims to prove, whether such searches are sure to end, and about what it will take.
    fn next_step(&mut self) -> lang::Result<(u64, bool, Work)> {
        let crew = self.crew();
        Ok(match &mut self.method {
            Some(Method::Pieces(pieces)) if self.is_depth_first => {
                (pieces.1.bound(), pieces.1.will_end(), pieces.1.forecast(&pieces.0))
            }
            _ => (crew.lower_bound.load(Relaxed), true, self.lost),
        })
    }

    fn report(&self, answer: Outcome<Vec<u64>, lang::literal::Move>) -> Solved {
        let (engine, store) =
            if self.is_depth_first { (Engine::Ida, Store::Path) } else { (Engine::AStar, Store::Hash) };
        Report::new(answer, engine, store, self.crew().states.load(Relaxed))
    }

    fn pass(&mut self) -> lang::Result<Option<Solved>> {
        let (rules, crew) = (self.blind.rules, self.crew());
        let Some(Method::Pieces(pieces)) = &mut self.method else {
            unreachable!("only pieces are searched depth-first")
        };
        let inspect = |state: &[u64]| {
            rules
                .goals(state, &mut Vec::new())
                .and_then(|()| rules.expand(state, Direction::Forward, &mut Successors::default()))
        };
        let (ladder, search) = &mut **pieces;
        let (cost, states) =
            match search.pass(ladder, |variable| !rules.has_dropped(variable), &inspect, crew, &mut self.spent) {
                Ok(None) => return Ok(None),
                Ok(Some(Ending::Unreachable)) => return Ok(Some(self.report(Outcome::Unreachable))),
                Ok(Some(Ending::Found(cost, states))) => (cost, states),
                Err(error) => return unless_memory(error).inspect(|_| self.give_up()),
            };
        let step = |pair: &[Vec<u64>]| {
            let (by, _) = rules.cheapest_move(&pair[0], &pair[1])?.expect("the cases are the moves");
            Ok((by, pair[1].clone()))
        };
        let steps = states
            .windows(2)
            .filter(|pair| !crew.options.no_steps && pair[0] != pair[1])
            .map(step)
            .collect::<lang::Result<_>>()?;
        Ok(Some(self.report(Outcome::Found(Solution::new(cost, states[0].clone(), steps)))))
    }

    /// Searches afresh, until better tables are due or the allowance is spent.
    fn best_first(&mut self, allowance: Allowance) -> Result<Option<Solved>, Failure> {
        let (crew, price, spent) = (self.crew(), self.price(), self.spent);
        if let Some(Method::Pieces(pieces)) = &mut self.method
            && pieces.1.is_outside_group(&pieces.0, spent, crew).map_err(Failure::Space)?
        {
            return Ok(Some(self.report(Outcome::Unreachable)));
        }
        let (bound, proved) = (self.bound(), crew.lower_bound.load(Relaxed));
        let per_state = STATE_WORK + bound.map_or(0, Bound::work);
        let may_go_on = |now: Milestone| {
            let work = now.states.saturating_mul(per_state);
            price.is_none_or(|price| work <= price)
                && spent.saturating_add(work) <= allowance(now.bound.max(proved), true)
        };
        let symmetry = self.blind.symmetry.filter(|_| matches!(self.method, Some(Method::Other(_, true))));
        let mut solved =
            super::solve_in(Guided { bound, symmetry, may_go_on: &may_go_on, ..self.blind }, crew.options)?;
        self.lost = solved.states.saturating_mul(per_state).max(self.lost.saturating_mul(2)).max(per_state);
        self.spent = spent.saturating_add(self.lost);
        solved.states += crew.states.fetch_add(solved.states, Relaxed);
        let Outcome::Stopped(stop) = &solved.answer else { return Ok(Some(solved)) };
        crew.prove(stop.lower_bound);
        match (stop.reason, &self.method) {
            (Reason::Cancelled, _) if crew.check().is_ok() => {}
            (Reason::Memory, _) if self.price().is_some() => self.lost = Work::MAX,
            (Reason::Memory, Some(Method::Pieces(pieces)))
                if crew.options.engine == Engine::Auto && pieces.0.allows_depth_first() =>
            {
                self.is_depth_first = true
            }
            (Reason::Memory, _) => self.give_up(),
            (reason, _) => return Err(search::Error::Space(reason.into())),
        }
        Ok(None)
    }
}

/// Where memory is short, derived bounds make do or step aside. Any other failure stands.
fn unless_memory<T, E: Clone + Into<lang::Error>>(error: E) -> Result<Option<T>, E> {
    if error.clone().into().stopped() == Some(Reason::Memory) { Ok(None) } else { Err(error) }
}
