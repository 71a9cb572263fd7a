//! Every option of a question, declared once. The command, Python and the page all fill these, by name.

use std::path::PathBuf;
use std::time::Duration;

use super::forms::*;
use crate::report::Only;
use crate::{Aim, Amendments, Backend, Derive, Engine, MovesFile, Options, Store, Tables};

/// How many states `check` visits unless it is told.
const CHECKED_STATES: u64 = 1_000_000;

/// A question that takes choices, by the name of its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is its namesake")]
pub enum Asking {
    Judge,
    Relabel,
    Factors,
    Solve,
    Plan,
    Explore,
    States,
    Check,
    Replay,
}

use Asking::{Check, Explore, Factors, Judge, Plan, Relabel, Replay, Solve, States};

/// Some questions, and the heading under which their help lists a choice.
type Scope = (&'static [Asking], Option<&'static str>);

const fn only(askings: &'static [Asking]) -> Scope {
    (askings, None)
}

const SEARCHES: Scope = only(&[Relabel, Factors, Solve, Plan, Explore]);
const MODELS: Scope = only(&[Solve, Explore, States, Check, Replay]);
const LIMITS: Scope = (&[Judge, Relabel, Factors, Solve, Plan, Explore, States, Check, Replay], Some("Limits"));
const PAST_MEMORY: Scope = (&[Solve, Plan, Explore], Some("Past memory"));

/// The declaration of one choice.
pub struct Choice {
    /// As Python and JSON have it. The command's flag has hyphens.
    pub name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// Where help lists it, if not among the plain options.
    pub heading: Option<&'static str>,
    /// What its value looks like.
    pub form: Form,
    /// The choices that must be made with it.
    pub needs: &'static [&'static str],
    /// The choices of which one must, if any.
    pub refines: &'static [&'static str],
    /// The choices that must not.
    pub excludes: &'static [&'static str],
    /// The questions that take it.
    pub askings: &'static [Asking],
    set: fn(&mut Choices, &Raw) -> Option<()>,
}

macro_rules! choices {
    ($(
        $(#[doc = $help:literal])+
        $name:ident: $ty:ty = $reader:ident, for $scope:expr $(, needs [$($needs:ident)+])? $(, refines [$($refines:ident)+])?
            $(, excludes [$($excludes:ident)+])?;
    )*) => {
        /// What a user has chosen. The default is no choice at all.
        #[derive(Clone, Debug, Default)]
        pub struct Choices {
            $($(#[doc = $help])+ pub $name: $ty,)*
            /// The names of those that have been made.
            made: Vec<&'static str>,
        }

        const ALL: &[Choice] = &[$(Choice {
            name: stringify!($name),
            help: concat!($($help),+),
            heading: $scope.1,
            form: $reader.0,
            needs: &[$($(stringify!($needs)),+)?],
            refines: &[$($(stringify!($refines)),+)?],
            excludes: &[$($(stringify!($excludes)),+)?],
            askings: $scope.0,
            set: |choices, raw| ($reader.1)(raw).map(|value| choices.$name = value.into()),
        }),*];
    };
}

choices! {
    /// Refuse input beyond the contest's limits
    strict: bool = FLAG, for only(&[Judge]);
    /// The least, proved (default); the shortest that --timeout allows, by default in 10s; or any solution
    aim: Option<Aim> = AIM, for only(&[Solve, Plan]);
    /// Begin with these moves as the best solution; the aim is then short, unless it is given
    improve: Option<PathBuf> = FILE, for only(&[Solve, Plan]);
    /// Reach this instead of the model's goal
    goal: Option<String> = CONDITION, for only(&[Solve, States, Check, Replay]);
    /// Never enter a state in which this holds; may be repeated
    avoid: Vec<String> = CONDITIONS, for MODELS;
    /// Count the cheapest sequences
    count: bool = FLAG, for only(&[Factors, Solve]);
    /// List the cheapest sequences, or the first N of them
    all: Option<u64> = HOW_MANY, for only(&[Solve]), excludes [no_steps];
    /// Count or list those too that cost up to this much more, and repeat no state
    slack: Option<u64> = NUMBER, for only(&[Solve]), refines [all count];
    /// Look only for solutions that cost at most this
    max_cost: Option<u64> = NUMBER, for only(&[Solve, Plan]);
    /// Go no further than this many moves
    depth: Option<u64> = NUMBER, for only(&[Explore]);
    /// List only those on a cheapest route, the goals, the dead ends, those farthest from a goal, or the starts, hardest first
    only: Option<Only> = ONLY, for only(&[States]);
    /// Visit at most this many states (default: 1000000)
    max_states: Option<u64> = NUMBER, for only(&[Check]);
    /// Leave the moves out
    no_steps: bool = FLAG, for SEARCHES;
    /// Let the answer rest on a reversible, estimate or symmetry that cannot be proved; a false one makes it wrong
    trust: bool = FLAG, for only(&[Solve, States]);
    /// The order in which states are visited; one that could be wrong is refused
    engine: Engine = ENGINE, for SEARCHES;
    /// How visited states are kept
    store: Store = STORE, for only(&[Solve, Explore]);
    /// When to work out lower bounds from the rules; auto is once a blind search has grown large
    derive: Derive = DERIVE, for only(&[Solve, Plan]);
    /// Keep the tables of those bounds in this folder, for later runs
    tables: Option<PathBuf> = FOLDER, for only(&[Solve, Plan]);
    /// Never compile to native code
    interpret: bool = FLAG, for MODELS, excludes [native];
    /// Compile to native code, however small the model
    native: bool = FLAG, for MODELS;

    /// Stop after this long, such as 500ms, 10s or 2m
    timeout: Option<Duration> = TIME, for LIMITS;
    /// Stop before using more than this, such as 512M or 2G (default: most of what is free)
    max_memory: Option<u64> = SIZE, for LIMITS;
    /// Use at most this many threads (default: one for each core)
    threads: Option<u16> = THREADS, for LIMITS;

    /// Go on in this folder when a search is large or long; after any stop, the same command resumes from it
    spill: Option<PathBuf> = FOLDER, for PAST_MEMORY;
    /// Go there after this long even if memory suffices (default: 10s)
    spill_after: Option<Duration> = TIME, for PAST_MEMORY, needs [spill];
    /// Stop before using more than this there, such as 50G (default: most of what is free)
    max_disk: Option<u64> = SIZE, for PAST_MEMORY, needs [spill];
    /// Share the search among these processes; unless all are loopback, each needs the same FEWEST_SECRET
    hosts: Vec<String> = HOSTS, for PAST_MEMORY, needs [spill process];
    /// Which of them this is, from 0; process 0 prints the answer
    process: Option<u64> = NUMBER, for PAST_MEMORY, needs [hosts];
    /// How long a host may be missing or silent (default: 30s)
    host_timeout: Option<Duration> = TIME, for PAST_MEMORY, needs [hosts];
}

impl Choice {
    /// Every choice, in the order of the help.
    pub const ALL: &[Self] = ALL;

    /// The one of this name, if a question takes it.
    pub fn find(asking: Asking, name: &str) -> Option<&'static Self> {
        ALL.iter().find(|choice| choice.name == name && choice.askings.contains(&asking))
    }

    /// Makes this choice. The error says what its value should have been.
    pub fn make(&self, choices: &mut Choices, raw: &Raw) -> Result<(), String> {
        let expected = || match (self.form.names)()[..] {
            [] => self.form.expected.into(),
            ref names => format!("one of {}", names.join(", ")),
        };
        (self.set)(choices, raw).ok_or_else(expected)?;
        choices.made.extend((*raw != Raw::Flag(false)).then_some(self.name));
        Ok(())
    }

    /// Whether it may be given as a flag, and also with a value.
    pub fn has_optional_value(&self) -> bool {
        self.form.placeholder.is_some() && (self.set)(&mut Choices::default(), &Raw::Flag(true)).is_some()
    }
}

impl Choices {
    /// The first conflict among them, in words, with each name as `spell` writes it.
    pub fn conflict(&self, spell: impl Fn(&str) -> String) -> Option<String> {
        let is_made = |name: &&&str| self.made.contains(name);
        ALL.iter().filter(|choice| is_made(&&choice.name)).find_map(
            |Choice { name, needs, refines, excludes, .. }| {
                if !refines.is_empty() && !refines.iter().any(|other| is_made(&other)) {
                    let others = Vec::from_iter(refines.iter().map(|other| spell(other)));
                    return Some(format!("{} needs {}", spell(name), others.join(" or ")));
                }
                let lacking = needs.iter().find(|other| !is_made(other)).map(|other| ("needs", other));
                let (verb, other) =
                    lacking.or(excludes.iter().find(is_made).map(|other| ("cannot be used with", other)))?;
                Some(format!("{} {verb} {}", spell(name), spell(other)))
            },
        )
    }

    /// The library's options, but for those that depend on the machine: threads, progress and the folder to spill to.
    /// The aim and the moves to improve are left to [`Self::improving`].
    pub fn options(&self) -> Options {
        let &Self { engine, store, derive, trust, count, all, slack, max_cost, no_steps, .. } = self;
        let tables = self.tables.as_ref().map(Tables::in_folder);
        Options {
            engine,
            store,
            derive,
            tables,
            trust,
            steps: !no_steps,
            count,
            all,
            slack,
            max_cost,
            ..Options::default()
        }
    }

    /// The same options with their aim, which begin with a solution if one is given.
    pub fn improving(&self, improve: Option<MovesFile>, options: Options) -> Options {
        let aim = self.aim.unwrap_or(if improve.is_some() { Aim::Short } else { Aim::Least });
        Options { aim, improve, ..options }
    }

    /// What is changed of a model's question.
    pub fn amendments(&self) -> Amendments {
        let mut amendments = Amendments::default();
        (amendments.goal, amendments.avoids) = (self.goal.clone(), self.avoid.clone());
        amendments
    }

    /// What runs a model's moves.
    pub fn backend(&self) -> Backend {
        match (self.interpret, self.native) {
            (true, _) => Backend::Interpreter,
            (_, true) => Backend::Native,
            (false, false) => Backend::Auto,
        }
    }

    /// How many states `check` visits.
    pub fn most_states(&self) -> u64 {
        self.max_states.unwrap_or(CHECKED_STATES)
    }
}
