//! `fewest factors`.

use std::io;

use fewest_puzzles::factors::Question;
use fewest_search::{Outcome, Reason, Solution};
use serde_json::json;

use crate::args::Factors;
use crate::exit::{Failure, Ran};
use crate::output::answer::{Columns, JsonStep, Steps};
use crate::output::{self, Out, json::Object};

pub(super) fn run(args: &Factors, out: &mut Out) -> Ran {
    let question = Question::new(args.from, args.to).map_err(Failure::bad)?.count(args.count);
    let limits = args.search.limits.begin_needing(if args.count { u64::MAX } else { question.memory() });
    let outcome = question.solve(&limits);
    let mut answer = args.search.answer();
    if matches!(&outcome, Outcome::Stopped(stop) if stop.reason == Reason::Memory) {
        let (needed, limit) = (output::size(question.memory()), output::size(limits.memory()));
        output::error(format_args!("this window needs {needed} of memory, and --max-memory is {limit}"));
        answer.fields.push(("memory_needed", question.memory().into()));
    }
    answer.print(&outcome, args, out)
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
