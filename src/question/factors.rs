//! Number Transformation, for one pair of numbers.

use fewest_puzzles::factors::{self, Question};
use fewest_search::{Engine, Limits, Problem, Progress, Reason};

use crate::draw::{self, Picture, Subject};
use crate::report::{Answer, Move, Outcome, Search, State, Steps};
use crate::{Error, Options};

/// How to turn one number into another, by adding to it one of its own prime factors at a time.
///
/// ```
/// let answer = fewest::Factors::new(6, 12)?.solve(&Default::default(), &Default::default())?;
/// let steps = answer.solution().unwrap().steps.as_ref().unwrap();
/// assert_eq!(Vec::from_iter(steps.iter().map(|step| step.by.to_string())), ["+3", "+3"]);
/// # Ok::<(), fewest::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Factors {
    from: u64,
    to: u64,
    question: Question,
}

impl Factors {
    /// The start must be 1 or more.
    pub fn new(from: u64, to: u64) -> Result<Self, Error> {
        Ok(Self { from, to, question: Question::new(from, to).map_err(Error::input)? })
    }

    /// The bytes that its own method needs, without counting.
    pub fn memory(&self) -> u64 {
        self.question.memory()
    }

    /// Finds a shortest sequence.
    pub fn solve(&self, options: &Options, limits: &Limits) -> Result<Answer, Error> {
        let list =
            |steps: Vec<_>| Steps::listed(steps.into_iter().map(|(prime, sum)| (Move::Add(prime), State::Number(sum))));
        let outcome = |outcome| Outcome::of(outcome, State::Number, options.steps.then_some(list));
        if options.engine != Engine::Auto {
            let back = |&sum: &u64| {
                let sources =
                    factors::moves(sum).filter(move |&prime| sum - prime != prime).map(move |prime| sum - prime);
                sources.filter(|&source| source >= self.from)
            };
            let problem =
                Problem::new([self.from], |&number: &u64| self.question.moves(number)).packed().backward(back);
            let problem = problem.estimate(|&number| factors::least_moves(number, self.to));
            let report = problem
                .solve_to([self.to], &options.for_search(limits).count(options.count))
                .map_err(Error::refused)?;
            return Ok(Answer { search: Some(Search::of(&report)), ..outcome(report.answer).into() });
        }
        let watch = |swept, depth| {
            options.on_progress.iter().for_each(|watch| watch(Progress::new(depth, swept, self.memory())))
        };
        let outcome = outcome(self.question.count(options.count).threads(options.threads).solve_watched(limits, watch));
        let is_refused = matches!(outcome, Outcome::Stopped { reason: Reason::Memory, .. });
        Ok(Answer { memory_needed: is_refused.then(|| self.memory()), ..outcome.into() })
    }

    /// A picture of its answer, which must have its steps.
    pub fn draw(&self, answer: &Answer) -> Result<Picture, Error> {
        draw::of_answer(self, answer)
    }
}

impl Subject for Factors {
    fn each_start(&self, visit: &mut dyn FnMut(State)) -> Result<(), Error> {
        visit(State::Number(self.from));
        Ok(())
    }

    fn each_move(&self, state: &State, visit: &mut dyn FnMut(Move, State, u64)) -> Result<(), Error> {
        let &State::Number(number) = state else { return Err(Error::another_question()) };
        self.question.moves(number).for_each(|(prime, sum)| visit(Move::Add(prime), State::Number(sum), 1));
        Ok(())
    }

    fn is_goal(&self, state: &State) -> bool {
        *state == State::Number(self.to)
    }
}
