//! `fewest solve`.

use std::io;

use fewest_rules::{Model, Move, State};
use fewest_search::Solution;

use crate::cli::args::Solve;
use crate::cli::exit::Ran;
use crate::cli::output::{Out, json::Object};
use crate::draw;
use crate::text::answer::{Columns, JsonStep, Steps};
use crate::text::state::{self, Json};

pub(super) fn run(args: &Solve, out: &mut Out) -> Ran {
    let limits = args.search.limits.begin();
    let model = args.model.load(&limits)?;
    let solver = args.model.solver(&model, &limits)?;
    let options = args.search.options(&limits).store(args.store.into()).count(args.count);
    let options = args.max_cost.into_iter().fold(options, fewest_search::Options::max_cost);
    let report = solver.solve(&options)?;
    drop(options);

    let mut answer = args.search.answer();
    answer.weighted = model.is_weighted();
    answer.describe_model_run(&solver, &report);
    let status = answer.print(&report.answer, &model, out)?;
    let subject = draw::subjects::Rules { model: &model, solver: &solver };
    args.search.draw(status, out, || draw::of_outcome(&subject, &report.answer, Some(report.states)))
}

impl Steps<State, Move> for Model {
    fn json(&self, solution: &Solution<State, Move>, with_steps: bool, object: &mut Object) -> io::Result<()> {
        object.field("start", Json((self, &solution.start)))?;
        if with_steps {
            let steps = solution.steps.iter();
            object.list(
                "steps",
                steps.map(|(by, to)| JsonStep {
                    name: &by.name,
                    args: Json(&by.arguments[..]),
                    state: Some(Json((self, to))),
                }),
            )?;
        }
        Ok(())
    }

    fn text(&self, solution: &Solution<State, Move>, out: &mut Out) -> io::Result<()> {
        let columns = Columns::fitting(solution.steps.iter().map(|(by, _)| by.to_string()));
        let mut before = self.values(&solution.start);
        let start = state::lines(&before);
        start.iter().try_for_each(|line| columns.row(out, "", line))?;
        let is_wide = state::is_wide(&start);
        for (by, to) in &solution.steps {
            let after = self.values(to);
            let lines = if is_wide { vec![state::changes(&before, &after).join(", ")] } else { state::lines(&after) };
            let labels = [by.to_string()].into_iter().chain(std::iter::repeat(String::new()));
            labels.zip(lines).try_for_each(|(label, line)| columns.row(out, &label, &line))?;
            before = after;
        }
        Ok(())
    }
}
