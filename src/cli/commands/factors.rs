//! `fewest factors`.

use std::convert::Infallible;
use std::io;

use fewest_puzzles::factors::{self, Question};
use fewest_search::{Error, Limits, Outcome, Problem, Reason, Report, Solution};
use serde_json::json;

use crate::cli::args::{EngineName, Factors};
use crate::cli::exit::{Failure, Ran};
use crate::cli::output::progress::Meter;
use crate::cli::output::{self, Out, json::Object};
use crate::draw;
use crate::text::answer::{Answer, Columns, JsonStep, Steps};

pub(super) fn run(args: &Factors, out: &mut Out) -> Ran {
    let question = Question::new(args.from, args.to).map_err(Failure::bad)?.count(args.count);
    let limits = args.search.limits.begin_needing(if args.count || args.search.engine != EngineName::Auto {
        u64::MAX
    } else {
        question.memory()
    });
    let mut answer = args.search.answer();
    let outcome = if args.search.engine == EngineName::Auto {
        sweep(question, &limits, &mut answer)
    } else {
        let report =
            search(args, &limits).map_err(|refusal| Failure::Bad(format!("that choice is refused: {refusal}")))?;
        answer.describe_run(&report, "");
        report.answer
    };
    let status = answer.print(&outcome, args, out)?;
    let subject = draw::subjects::Numbers { from: args.from, to: args.to };
    args.search.draw(status, out, || draw::of_outcome(&subject, &outcome, None))
}

fn sweep(question: Question, limits: &Limits, answer: &mut Answer) -> Outcome<u64, u64> {
    let meter = Meter::new();
    let watch = move |swept, depth| meter.iter().for_each(|meter| meter.show(depth, swept, question.memory()));
    let outcome = question.solve_watched(limits, watch);
    if matches!(&outcome, Outcome::Stopped(stop) if stop.reason == Reason::Memory) {
        let (needed, limit) = (output::size(question.memory()), output::size(limits.memory()));
        output::error(format_args!("this window needs {needed} of memory, and --max-memory is {limit}"));
        answer.fields.push(("memory_needed", question.memory().into()));
    }
    outcome
}

/// The same question on a general engine, for comparing them.
fn search(args: &Factors, limits: &Limits) -> Result<Report<Outcome<u64, u64>>, Error<Infallible>> {
    let &Factors { from, to, .. } = args;
    let onward = |&n: &u64| {
        factors::moves(n).filter(move |&prime| prime <= to.saturating_sub(n)).map(move |prime| (prime, n + prime))
    };
    let back = |&n: &u64| {
        factors::moves(n)
            .filter(move |&prime| n - prime != prime)
            .map(move |prime| n - prime)
            .filter(move |&n| n >= from)
    };
    let problem = Problem::new([from], onward).packed().backward(back);
    let problem = problem.estimate(|&n| factors::least_moves(n, to));
    problem.solve_to([to], &args.search.options(limits).count(args.count))
}

impl Steps<u64, u64> for Factors {
    fn json(&self, solution: &Solution<u64, u64>, with_steps: bool, object: &mut Object) -> io::Result<()> {
        object.field("start", json!({ "n": solution.start }))?;
        if with_steps {
            let step =
                |&(prime, n): &(u64, u64)| JsonStep { name: "add", args: [prime], state: Some(json!({ "n": n })) };
            object.list("steps", solution.steps.iter().map(step))?;
        }
        Ok(())
    }

    fn text(&self, solution: &Solution<u64, u64>, out: &mut Out) -> io::Result<()> {
        let columns = Columns::fitting(solution.steps.iter().map(|(prime, _)| format!("+{prime}")));
        columns.row(out, "", &solution.start.to_string())?;
        solution.steps.iter().try_for_each(|(prime, n)| columns.row(out, &format!("+{prime}"), &n.to_string()))
    }
}
