//! The portfolio: it gives out the turns, and holds the lower bound and the best solution.

use std::ops::ControlFlow;

use fewest_search::parts::{Patience, Run, RunError, Search, ThreadPool};
use fewest_search::{Engine, Error, Options, Outcome, Reason, Report, Space, Stop};

use super::analysis::Analysis;
use super::effort::{Effort, HASHED_STATE_WORK};
use super::follower::{Follower, Solved, Trouble, Turn};
use super::general::{played, with_routes};
use super::informed::Informed;
use super::pace::{Meter, Pace};
use crate::heuristics::{Cache, Context, Tables, Work};
use crate::question::{Question, Route};
use crate::strategy::{self, Derive, Guidance, Strategy};

type Followers<'a, Q> = [Box<dyn Follower<Q> + 'a>];
/// The leader's answer, and the follower that stopped it, if one did.
type Led<Q> = (Solved<Q>, Option<Ended<Q>>);
type Gathered<T, Q> = Result<Result<T, Reason>, Error<<Q as Space>::Error>>;

/// How a question is to be planned for, beside the options of its searches.
#[derive(Clone, Copy, Default)]
pub struct Portfolio<'a> {
    /// When heuristics are derived.
    pub derive: Derive,
    /// Where their PDBs are kept for other questions, if anywhere.
    pub tables: Option<&'a Tables>,
    /// Once the leader is about to pass so many states, all stop with [`Reason::Promise`]: the caller has a promise
    /// that it would rather do without.
    pub most_states: Option<u64>,
    /// When the leader gives way to a search on disk, which is the caller's.
    pub patience: Option<&'a Patience>,
    /// What takes turns by the work of all these searches, if anything.
    pub pace: Option<&'a dyn Pace>,
    /// Whether the question makes a promise that may be false, so that `pace` must not hear of its bounds.
    pub is_doubtful: bool,
}

/// What a portfolio has come to.
pub struct Planned<M> {
    /// The answer.
    pub report: Report<Outcome<Vec<u64>, M>>,
    /// The derived heuristics that it rests on, in words.
    pub derived: Vec<String>,
    /// About the work that those are worth to a count of the routes.
    pub work: Work,
}

impl<M> From<Report<Outcome<Vec<u64>, M>>> for Planned<M> {
    fn from(report: Report<Outcome<Vec<u64>, M>>) -> Self {
        Self { report, derived: Vec::new(), work: 0 }
    }
}

impl Portfolio<'_> {
    /// Finds a cheapest solution. If one is known already, only cheaper ones are looked for; it is the answer if there
    /// are none, and the best of a stop.
    pub fn solve<Q: Question>(
        &self,
        question: &Q,
        best: Option<Route<Q>>,
        options: &Options,
    ) -> Result<Planned<Q::Move>, Error<Q::Error>> {
        let mut options = options.clone();
        // A count needs the routes of that cost too.
        let cheaper = best.as_ref().map(|best| best.cost.saturating_sub((!options.count).into()));
        options.max_cost = options.max_cost.into_iter().chain(cheaper).min();
        let mut planned = self.run(question, &options)?;
        if let (Outcome::Stopped(stop), Some(best)) = (&mut planned.report.answer, best) {
            if stop.lower_bound >= best.cost && !options.count {
                planned.report.answer = Outcome::Found(best);
            } else {
                stop.best = Some(best);
            }
        }
        Ok(planned)
    }

    /// Has `gather` search for many routes, with heuristics that take about so much `work`.
    pub fn routes<Q: Question, T>(
        &self,
        question: &Q,
        work: Work,
        options: &Options,
        gather: impl FnOnce(&Run<u64, Q>) -> Gathered<T, Q>,
    ) -> Gathered<T, Q> {
        let (run, pool, analysis) = (Run::of_words(question, options)?, ThreadPool::new(options), Analysis::default());
        let (features, cache) = (run.features.clone(), Cache::new(self.tables.filter(|_| work > 0), &options.limits));
        let strategy =
            Strategy { engine: Engine::AStar, store: options.store, heuristic: Guidance::Derived, head_start: 0 };
        let context = Context::new(&pool, &cache);
        let mut informed = Informed::new(
            (question, &features),
            (strategy, self.derive),
            (context, Meter::new(None, false)),
            &analysis,
        );
        match if work > 0 { informed.prepare(work) } else { Ok(None) } {
            Ok(heuristic) => gather(&run.guided_by(heuristic)),
            Err(RunError::Stopped(reason)) => Ok(Err(reason)),
            Err(RunError::Failed(error)) => Err(error),
        }
    }

    fn meter(&self) -> Meter<'_> {
        Meter::new(self.pace, !self.is_doubtful)
    }

    fn run<Q: Question>(&self, question: &Q, options: &Options) -> Result<Planned<Q::Move>, Error<Q::Error>> {
        let features = question.features();
        let strategies = strategy::choose(&features, self.derive, options);
        let (pool, analysis) = (ThreadPool::new(options), Analysis::default());
        let cache = Cache::new(self.tables.filter(|_| strategies.len() > 1), &options.limits);
        let (context, mut followers) = (Context::new(&pool, &cache), Vec::<Box<dyn Follower<Q>>>::new());
        let mut leading = options.clone();
        for strategy in strategies {
            match strategy.heuristic {
                Guidance::Written => leading = with_routes(question, &strategy.upon(options)),
                Guidance::Derived => followers.push(Box::new(Informed::new(
                    (question, &features),
                    (strategy, self.derive),
                    (context, self.meter()),
                    &analysis,
                ))),
            }
        }
        if let Some(ended) = take_turns(&mut followers, Turn::Opening) {
            return conclude(None, &followers, ended);
        }
        let leading = self.patience.map_or(leading.clone(), |patience| patience.upon(&leading));
        let run = Run::of_words(question, &leading)?;
        let (led, ended) =
            self.lead(Search::new(&run)?, &Effort::new(&features, question.state_work()), &mut followers)?;
        let Outcome::Stopped(stop) = &led.answer else { return Ok(played(question, led, options)?.into()) };
        let reason = stop.reason;
        let ended = match ended {
            None if reason == Reason::Memory && self.patience.is_none() => {
                let work = self.most_states.map_or(Work::MAX, |most| most.saturating_mul(HASHED_STATE_WORK));
                take_turns(&mut followers, Turn::Alone(work))
            }
            ended => ended,
        };
        conclude(Some(led), &followers, ended.unwrap_or((0, Err(reason.into()))))
    }

    /// Advances the leader until it ends, or is stopped because a follower has.
    fn lead<Q: Question>(
        &self,
        mut leader: Search<u64, Q>,
        effort: &Effort,
        followers: &mut Followers<Q>,
    ) -> Result<Led<Q>, Error<Q::Error>> {
        let mut meter = self.meter();
        loop {
            let now = match leader.advance()? {
                ControlFlow::Break(solved) => return Ok((solved, None)),
                ControlFlow::Continue(now) => now,
            };
            let states = now.states.saturating_add(now.coming);
            if let Some(ended) = take_turns(followers, Turn::Beside(now)) {
                return Ok((leader.stop(Reason::Cancelled), Some(ended)));
            } else if self.most_states.is_some_and(|most| now.states.saturating_add(now.coming / 2) > most) {
                return Ok((leader.stop(Reason::Promise), None));
            } else if let Err(reason) = meter.reach_with(effort.blind_work(states), states, now.bound) {
                return Ok((leader.stop(reason), None));
            } else if let Some(patience) = self.patience {
                // The search on disk is blind, so it may never end where a follower that is ahead soon would.
                patience.waive(followers.iter().any(|follower| follower.standing().answer > now.bound));
            }
        }
    }
}

/// The place of a follower, and its answer or its trouble.
type Ended<Q> = (usize, Result<Solved<Q>, Trouble<Q>>);

/// Gives each follower a turn, until one ends.
fn take_turns<Q: Question>(followers: &mut Followers<Q>, turn: Turn) -> Option<Ended<Q>> {
    followers.iter_mut().enumerate().find_map(|(place, follower)| Some((place, follower.advance(turn).transpose()?)))
}

/// The answer once the leader has been stopped, or has not begun. Of a stop, the search with the highest bound reports.
fn conclude<Q: Question>(
    led: Option<Solved<Q>>,
    followers: &Followers<Q>,
    (place, ended): Ended<Q>,
) -> Result<Planned<Q::Move>, Error<Q::Error>> {
    let mut planned = match (ended, led.as_ref().map(|led| &led.answer)) {
        (Err(RunError::Failed(error)), _) => return Err(error),
        (Ok(report), _) => from_follower(&*followers[place], report),
        (Err(RunError::Stopped(reason)), led_to) => {
            let (mut stop, leader) = (Stop::new(reason, 0), led.as_ref());
            if let Some(Outcome::Stopped(led_to)) = led_to {
                (stop.lower_bound, stop.layers) = (led_to.lower_bound, led_to.layers.clone());
            }
            let foremost = followers.iter().max_by_key(|follower| follower.standing().answer);
            match (foremost.filter(|it| leader.is_none() || it.standing().answer > stop.lower_bound), leader) {
                (Some(follower), _) => {
                    stop.lower_bound = follower.standing().answer;
                    from_follower(&**follower, follower.standing().map(|_| Outcome::Stopped(stop)))
                }
                (None, leader) => {
                    let (leader, states) =
                        (leader.expect("a search has stopped"), followers.iter().map(|it| it.standing().states));
                    Report::new(Outcome::Stopped(stop), leader.engine, leader.store, states.sum()).into()
                }
            }
        }
    };
    planned.report.states += led.map_or(0, |led| led.states);
    Ok(planned)
}

fn from_follower<Q: Question>(follower: &dyn Follower<Q>, report: Solved<Q>) -> Planned<Q::Move> {
    let (derived, work) = follower.account();
    Planned { report, derived, work }
}
