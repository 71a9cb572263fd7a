//! The search with derived heuristics, which goes on for as long as it is allowed, and later from where it was.
//!
//! It refines its heuristic when searching without the next level would cost about as much as that level will. So
//! neither kind of work is ever much more than the other, whatever the question turns out to need.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fewest_search::parts::{Heuristic, Run, RunError, Search, ThreadPool, lock};
use fewest_search::{Direction, Engine, Features, Outcome, Reason, Report, Solution, Store, Successors};

use super::analysis::{Analysis, Tries};
use super::effort::Effort;
use super::experience::Log;
use super::follower::{Follower, Solved, Trouble, Turn};
use super::general::{asked, played, with_routes};
use super::pace::Meter;
use crate::heuristics::{
    self, Context, DepthFirst, Ending, Experience, Halt, Hooks, Maximum, Outlook, Price, Refinable, Setting, Work, room,
};
use crate::question::Question;
use crate::strategy::{Derive, Order, Strategy};

/// What grounding is expected to take, unless it has failed before.
const FIRST_GROUNDING: Work = 2_000_000;

/// What a general engine takes for each state, besides the heuristic.
const STATE_WORK: Work = 220;

/// A general engine gives way to the next level after this many tenths of its price, since it must then begin again.
const PATIENCE: Work = 6;

/// A level or a pass is given up once it has taken this many times the work that is left, whatever was forecast.
const OVERDRAFT: Work = 4;

/// A general engine, which counting needs, takes at least this many times the work of a heuristic's own search.
const GENERAL_TIMES: Work = 4;

/// A pass is long once it has taken that many times its forecast, and this much.
const LONG_PASS: Work = 10_000_000;

/// The entries of the first PDBs: usually, and where memory is tight or even small tasks are to need several levels.
const FIRST_ENTRIES: [u64; 2] = [1 << 9, 1 << 4];
const TIGHT: u64 = 16 << 20;

/// A heuristic from a loose outline is given up if it is behind the blind search after so many levels.
const LOOSE_LEVELS: u32 = 3;

/// The work that may have been spent in all once a cost is proved, by a search that is sure to end or not.
type Allowance<'a> = &'a dyn Fn(u64, bool) -> Work;

#[derive(Default)]
struct Account {
    spent: Work,
    /// What the last search by a general engine on this level took in vain.
    lost: Work,
    /// Whether a general engine has shown that it needs the next level.
    is_outgrown: bool,
    levels: u32,
    /// How many eighths of its price the last level took beyond that. PDBs with many distances take far more.
    overrun: u64,
    is_at_top: bool,
    /// Whether the heuristic of the outline has been found useless.
    is_outline_spent: bool,
    /// Whether there is nothing more to try.
    is_over: bool,
    /// The memory that was free when it last ran short.
    short_of: Option<u64>,
}

pub(super) struct Informed<'a, Q> {
    question: &'a Q,
    features: &'a Features<u64>,
    strategy: Strategy,
    derive: Derive,
    context: Context<'a>,
    analysis: &'a Analysis,
    tries: Tries,
    heuristic: Option<Maximum<'a>>,
    experience: Option<Experience>,
    order: Order,
    effort: Effort,
    account: Account,
    meter: Meter<'a>,
}

impl<'a, Q: Question> Informed<'a, Q> {
    pub(super) fn new(
        (question, features): (&'a Q, &'a Features<u64>),
        (strategy, derive): (Strategy, Derive),
        (context, meter): (Context<'a>, Meter<'a>),
        analysis: &'a Analysis,
    ) -> Self {
        let effort = Effort::new(features, question.state_work());
        let (order, (tries, heuristic, experience, account)) = (Order::BestFirst, Default::default());
        Self {
            question,
            features,
            strategy,
            derive,
            context,
            analysis,
            tries,
            heuristic,
            experience,
            order,
            effort,
            account,
            meter,
        }
    }

    fn pool(&self) -> &'a ThreadPool<'a> {
        self.context.pool
    }

    fn own_search(&mut self) -> Option<&mut dyn DepthFirst> {
        self.heuristic.as_mut()?.depth_first()
    }

    fn set_order(&mut self, order: Order) {
        self.order = order;
        if let (Some(heuristic), Order::Own) = (&mut self.heuristic, order) {
            heuristic.keep_first();
        }
    }

    fn report<T>(&self, answer: T) -> Report<T> {
        let (engine, store) =
            if self.order == Order::BestFirst { (Engine::AStar, Store::Hash) } else { (Engine::Ida, Store::Path) };
        Report::new(answer, engine, store, self.pool().states.load(Relaxed))
    }

    fn give_up(&mut self) {
        (self.heuristic, self.account.is_over) = (None, true);
    }

    /// Where memory is short, this search steps aside. Any other trouble stands.
    fn unless_memory(&mut self, trouble: Trouble<Q>) -> Result<(), Trouble<Q>> {
        let RunError::Stopped(Reason::Memory) = trouble else { return Err(trouble) };
        self.give_up();
        self.account.short_of = Some(self.pool().budget.free());
        Ok(())
    }

    /// Whether its heuristic comes from an outline that may have more moves than the question.
    fn is_loose(&self) -> bool {
        self.analysis.task.get().is_none() && self.analysis.outline.get().is_some_and(|outline| !outline.is_exact)
    }

    /// Grounds the question and finds its heuristics, if that takes at most `work`. Those of an outline give way to
    /// those of the task.
    fn begin(&mut self, work: Work) -> Result<(), Trouble<Q>> {
        let (pool, analysis, has_symmetry) = (self.pool(), self.analysis, self.question.unreduced().is_some());
        self.account.spent =
            self.account.spent.saturating_add(self.tries.ground(self.question, analysis, work, pool)?);
        let (task, sas, has_images) = match (analysis.task.get(), analysis.outline.get()) {
            (Some((task, sas)), _) => (Some(task), sas.as_ref(), has_symmetry),
            (None, Some(outline)) if self.heuristic.is_none() && !self.account.is_outline_spent => {
                (None, Some(&*outline.sas), has_symmetry && !outline.is_exact)
            }
            (None, _) => {
                self.account.is_over = self.heuristic.is_none() && !self.tries.is_open(analysis);
                return Ok(());
            }
        };
        // BAE* reads no written estimate and no symmetry, and cannot put off a fault.
        let is_two_ended = self.strategy.engine == Engine::Auto
            && (!has_symmetry && !self.features.estimated && task.is_some_and(|task| task.mishaps.is_empty()))
            && self.features.ends.as_ref().is_some_and(|ends| !ends.is_empty());
        let entries = FIRST_ENTRIES[usize::from(self.derive == Derive::Always || pool.budget.free() < TIGHT)];
        let starts = analysis.starts.get().expect("they have been listed");
        let may_go_depth_first = matches!(self.strategy.engine, Engine::Auto | Engine::Ida);
        let setting = Setting { task, sas, starts, entries, is_two_ended, has_images, may_go_depth_first };
        self.heuristic = Maximum::new(setting, heuristics::all(setting, pool)?);
        (self.account.is_over, self.account.levels, self.account.lost) = (self.heuristic.is_none(), 0, 0);
        let order = Order::choose(self.strategy.engine, self.own_search().map(|own| &*own));
        self.set_order(order);
        Ok(())
    }

    /// What the next level takes if its PDBs are kept. The moves of a general engine depend on its heuristic, so that
    /// refines at the same times regardless.
    fn price_if_kept(&self) -> Option<Price> {
        self.heuristic.as_ref().filter(|_| self.order == Order::Own)?.price_if_kept(self.context.cache)
    }

    /// The work of the next level, if there is one and its PDBs leave enough memory free.
    fn price(&self) -> Option<Work> {
        let heuristic = self.heuristic.as_ref().filter(|_| !self.account.is_at_top)?;
        let afresh = |price: Price| Price { work: (price.work / 8).saturating_mul(8 + self.account.overrun), ..price };
        let price = self.price_if_kept().or_else(|| heuristic.price().map(afresh))?;
        (price.bytes <= room(&self.pool().budget, self.order == Order::Own)).then_some(price.work)
    }

    /// Goes up a level at this price, unless that turns out to take more than `most`.
    fn refine(&mut self, price: Work, most: Work) -> Result<(), Reason> {
        let (is_kept, Some(heuristic)) = (self.price_if_kept().is_some(), &mut self.heuristic) else { return Ok(()) };
        let (named, Context { cache, pool, .. }) = (heuristic.price().unwrap_or_default().work, self.context);
        cache.allow(most.max(1));
        let context = Context { experience: self.experience.as_ref(), ..self.context };
        let (refined, has_overrun) = (heuristic.refine(context), cache.allow(Work::MAX));
        let (work, account) = (cache.take_work(), &mut self.account);
        let work = if has_overrun { work.max(most) } else { work };
        account.spent = account.spent.saturating_add(if is_kept && !has_overrun { price } else { named.max(work) });
        account.overrun = if is_kept { 0 } else { work.saturating_sub(named) / (1 + named / 8) };
        match refined {
            Err(Reason::Memory) if has_overrun => return Ok(()),
            Err(Reason::Memory) => (account.is_at_top, account.short_of) = (true, Some(pool.budget.free())),
            refined => account.short_of = refined.map(|()| None)?,
        }
        (account.lost, account.is_outgrown, account.levels) = (0, false, account.levels + 1);
        Ok(())
    }

    /// Searches nothing, but refines the heuristic for about so much work, and returns it.
    pub(super) fn prepare(&mut self, work: Work) -> Result<Option<&dyn Heuristic>, Trouble<Q>> {
        self.begin(Work::MAX).or_else(|trouble| self.unless_memory(trouble))?;
        while let Some(price) = self.price()
            && (self.account.levels == 0 || self.account.spent.saturating_add(price) <= work)
        {
            self.refine(price, Work::MAX)?;
        }
        Ok(self.heuristic.as_ref().map(|heuristic| heuristic as _))
    }

    /// Says that it is about to do so much more work.
    fn announce(&mut self, work: Work) -> Result<(), Reason> {
        self.meter.reach(self.account.spent.saturating_add(work), self.pool().lower_bound.load(Relaxed))
    }

    /// Goes on until it has an answer, or its allowance is spent.
    fn spend(&mut self, allowance: Allowance) -> Result<Option<Solved<Q>>, Trouble<Q>> {
        loop {
            let (proved, lost) = (self.pool().lower_bound.load(Relaxed), self.tries.lost);
            if self.is_loose() && self.account.levels >= LOOSE_LEVELS && proved < self.effort.reached() {
                (self.heuristic, self.account.is_outline_spent) = (None, true);
            }
            // With an outline in use, the task may take as much as all else has.
            let left = if self.heuristic.is_some() {
                self.account.spent / 2
            } else {
                allowance(0, true).saturating_sub(self.account.spent)
            };
            let is_wanted = self.heuristic.is_none() || self.tries.is_open(self.analysis);
            if is_wanted && !self.account.is_over && left / 2 >= lost {
                self.announce(left.min(FIRST_GROUNDING.max(2 * lost)))?;
                self.begin(left).or_else(|trouble| self.unless_memory(trouble))?;
            }
            if self.heuristic.is_none() {
                break;
            }
            let is_own = self.order == Order::Own;
            let again = if self.account.is_outgrown { Work::MAX } else { self.account.lost };
            let own = self.own_search().filter(|_| is_own).map(|own| own.outlook());
            let Outlook { bound, will_end, work } =
                own.unwrap_or(Outlook { bound: proved, will_end: true, work: again });
            let price = self.price().filter(|&price| self.account.levels == 0 || price <= work);
            let (allowed, needed) = (allowance(bound, will_end), if is_own { work } else { work.saturating_mul(2) });
            let most = allowed.saturating_sub(self.account.spent).saturating_mul(OVERDRAFT);
            if self.account.spent.saturating_add(price.unwrap_or(needed)) > allowed {
                break;
            }
            self.announce(price.unwrap_or(if is_own { work } else { 0 }))?;
            let solved = match price {
                Some(price) => self.refine(price, most).map(|()| None)?,
                None if is_own => {
                    self.pass(work, most).or_else(|trouble| self.unless_memory(trouble).map(|()| None))?
                }
                None => self.search(allowance)?,
            };
            if let Some(solved) = solved.filter(|it| !matches!(it.answer, Outcome::Unreachable) || self.is_proof()) {
                return Ok(Some(solved));
            }
        }
        Ok(None)
    }

    /// Whether "unreachable" stands. The task takes a fault for no move, but it must be reported if it bars the way.
    fn is_proof(&mut self) -> bool {
        let all = self.analysis.task.get().into_iter().flat_map(|(task, _)| &task.mishaps).map(|mishap| mishap.dropped);
        // A loose outline does not know where moves fault.
        let all = all.chain(self.is_loose().then_some(None));
        let mishaps = self.own_search().map_or_else(|| all.collect(), |own| own.mishaps());
        match mishaps.into_iter().collect::<Option<Vec<_>>>() {
            Some(drops) => drops.into_iter().for_each(|field| self.question.may_drop(field)),
            None => self.give_up(),
        }
        self.heuristic.is_some()
    }

    /// Whether the written estimate of the first start is well above the derived one.
    fn is_outdone(&self) -> Result<bool, Trouble<Q>> {
        let (start, mut written, mut derived) = (self.analysis.starts.get(), [0], [0]);
        let start = &start.expect("there is a heuristic")[..self.features.width];
        asked(self.question, self.question.estimate(start, &mut written))?;
        self.heuristic.iter().for_each(|heuristic| heuristic.raise(Direction::Forward, start, &mut derived));
        Ok(written[0] > derived[0].saturating_add(derived[0] / 8))
    }

    /// Makes a pass of the heuristic's own search, which works on the real states. It should take `forecast`.
    fn pass(&mut self, forecast: Work, most: Work) -> Result<Option<Solved<Q>>, Trouble<Q>> {
        let (real, pool, mut spent) = (self.question.unreduced(), self.pool(), self.account.spent);
        let question = real.as_ref().unwrap_or(self.question);
        // Without an end to its turn, no other search reads the written estimate.
        if most == Work::MAX && self.is_outdone()? {
            self.order = Order::Paths;
            return Ok(None);
        }
        let visit = |state: &[u64]| {
            question.goals(state, &mut Vec::new())?;
            question.expand(state, Direction::Forward, &mut Successors::default())
        };
        let (is_news, is_sound) = (|field| !question.has_dropped(field), |state: &[u64]| visit(state).is_ok());
        let (is_impatient, long) = (self.meter.is_impatient(), forecast.saturating_mul(OVERDRAFT).max(LONG_PASS));
        let (meter, due, before) =
            (Mutex::new(self.meter), AtomicU64::new(if is_impatient { Work::MAX } else { long }), spent);
        let has_done = |work: Work| {
            if work >= due.load(Relaxed) {
                // The other threads wait here. A limit that acts meanwhile will stop them too.
                let _ = lock(&meter).reach(before.saturating_add(work), pool.lower_bound.load(Relaxed));
                due.fetch_max(work + work / 4, Relaxed);
            }
        };
        let hooks = Hooks { is_news: &is_news, is_sound: &is_sound, has_done: &has_done };
        let most = if is_impatient { most.min(long) } else { most };
        let ending = self.own_search().expect("it was chosen").pass(hooks, most, &mut spent, pool);
        (self.account.spent, self.meter) = (spent, *lock(&meter));
        let (cost, states) = match ending {
            Ok(None) => return Ok(None),
            Ok(Some(Ending::Unreachable)) => return Ok(Some(self.report(Outcome::Unreachable))),
            Ok(Some(Ending::Found(cost, states))) => (cost, states),
            Err(Halt::Stopped(reason)) => return Err(reason.into()),
            // Only a lack of memory can fail once and not again.
            Err(Halt::At(state)) => return asked(question, visit(&state)).and(Err(Reason::Memory.into())),
        };
        let step = |pair: &[Vec<u64>]| {
            let by = asked(question, question.cheapest_move(&pair[0], &pair[1]))?;
            Ok((by.expect("the operators are the moves").0, pair[1].clone()))
        };
        let steps = states.windows(2).filter(|_| !pool.options.no_steps).map(step);
        let solution = Solution::new(cost, states[0].clone(), steps.collect::<Result<_, Trouble<Q>>>()?);
        Ok(Some(self.report(Outcome::Found(solution))))
    }

    /// Runs a general engine afresh, until the next level is due or the allowance is spent.
    fn search(&mut self, allowance: Allowance) -> Result<Option<Solved<Q>>, Trouble<Q>> {
        let (pool, spent) = (self.pool(), self.account.spent);
        if self.own_search().map_or(Ok(false), |own| own.rules_out(spent, pool))? {
            return Ok(Some(self.report(Outcome::Unreachable)));
        }
        let (heuristic, proved) = (self.heuristic.as_ref().expect("it has begun"), pool.lower_bound.load(Relaxed));
        let (per_state, patience) = (
            STATE_WORK + self.question.state_work() + heuristic.work(),
            self.price().map(|price| price / 10 * PATIENCE),
        );
        let real = self.question.unreduced().filter(|_| !heuristic.holds_for_images());
        let question = real.as_ref().unwrap_or(self.question);
        let engine = if self.order == Order::Paths { Engine::Ida } else { self.strategy.engine };
        let options = with_routes(question, &Strategy { engine, ..self.strategy }.upon(pool.options));
        let run = Run::of_words(question, &options).map_err(RunError::Failed)?.guided_by(Some(heuristic));
        let (mut search, mut log) = (Search::new(&run).map_err(RunError::Failed)?, Log::new(run.width()));
        let ended = loop {
            let now = match search.advance().map_err(RunError::Failed)? {
                ControlFlow::Break(solved) => {
                    break Some(played(question, solved, pool.options).map_err(RunError::Failed)?);
                }
                ControlFlow::Continue(now) => now,
            };
            log.note(now, |count| search.sample(count));
            let work = now.states.saturating_mul(per_state);
            let states = now.states.saturating_add(now.coming);
            let total = spent.saturating_add(states.saturating_mul(per_state));
            if let Err(reason) = self.meter.reach_with(total, states, now.bound.max(proved)) {
                break Some(search.stop(reason));
            } else if patience.is_some_and(|patience| work > patience)
                || spent.saturating_add(work) > allowance(now.bound.max(proved), true)
            {
                break None;
            }
        };
        let (states, bound) = (run.states.load(Relaxed), run.lower_bound.load(Relaxed));
        drop(search);
        drop(run);
        self.experience = Some(log.finish());
        let (before, account) = (pool.states.fetch_add(states, Relaxed), &mut self.account);
        pool.prove(bound);
        account.lost = states.max(1).saturating_mul(per_state).max(account.lost.saturating_mul(2));
        account.spent = spent.saturating_add(account.lost);
        account.is_outgrown = patience.is_some_and(|patience| account.lost > patience);
        let may_go_deep = engine == Engine::Auto && self.own_search().is_some_and(|own| own.is_allowed());
        match ended {
            None => {}
            Some(Report { answer: Outcome::Stopped(stop), .. }) => match stop.reason {
                Reason::Memory if self.price().is_some() => self.account.is_outgrown = true,
                Reason::Memory if may_go_deep => self.set_order(Order::Own),
                reason => self.unless_memory(reason.into())?,
            },
            Some(mut solved) => {
                solved.states += before;
                return Ok(Some(solved));
            }
        }
        Ok(None)
    }
}

impl<Q: Question> Follower<Q> for Informed<'_, Q> {
    fn advance(&mut self, turn: Turn) -> Result<Option<Solved<Q>>, Trouble<Q>> {
        match turn {
            Turn::Opening if self.strategy.head_start > 0 => {
                let head_start = self.strategy.head_start;
                self.spend(&|_, _| head_start)
            }
            Turn::Beside(leader) if self.effort.is_due(leader) => {
                let effort = self.effort.clone();
                self.spend(&|bound, will_end| effort.allowance(bound, will_end))
            }
            Turn::Opening | Turn::Beside(_) => Ok(None),
            Turn::Alone(work) => {
                // What memory has ruled out is tried again, if the leader has held much of it.
                if self.account.short_of.take().is_some_and(|free| free <= self.pool().budget.free() / 4 * 3) {
                    (self.account.is_over, self.account.is_at_top) = (false, false);
                }
                let allowed = self.account.spent.saturating_add(work);
                self.spend(&|_, _| allowed)
            }
        }
    }

    fn standing(&self) -> Report<u64> {
        self.report(self.pool().lower_bound.load(Relaxed))
    }

    fn account(&self) -> (Vec<String>, Work) {
        let worth = self.account.spent.saturating_mul(if self.order == Order::Own { GENERAL_TIMES } else { 1 });
        (self.heuristic.as_ref().map(Maximum::describe).unwrap_or_default(), worth)
    }
}
