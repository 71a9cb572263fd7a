//! `fewest solve --each`: one question for each combination of values, and one line for each answer that is wanted.

mod axis;
mod case;
mod top;

use std::io::Write;

use fewest_rules::parts::Family;

use crate::cli::args::Solve;
use crate::cli::exit::{Error, Result, Status};
use crate::cli::input;
use crate::cli::output::{self, Out};
use crate::report::{Answer, Outcome, Solution};
use crate::{Aim, Limits, Options, Paths, Reason, Solver, Tables};
use axis::Axis;
use case::Case;
use top::{Line, Top};

/// The cases so far.
struct Batch<'b> {
    args: &'b Solve,
    names: &'b [&'b str],
    family: Family<'b>,
    options: Options,
    /// Without a clock, since each case has its own.
    limits: &'b Limits,
    top: Option<Top>,
    asked: u64,
    kept: u64,
    /// Those that the cases have had.
    statuses: Vec<Status>,
    out: &'b mut Out,
}

pub(super) fn run(args: &Solve, out: &mut Out) -> Result<Status> {
    let (choices, names) = (&args.choices, Vec::from_iter(args.each.iter().map(|(name, _)| &**name)));
    let limits = &choices.untimed(u64::MAX);
    let (first, tables) = (choices.timed(limits), choices.tables.as_ref().map(Tables::in_folder).unwrap_or_default());
    let options = Options { tables: Some(tables.clone()), ..choices.options() };
    let options = choices.improving(choices.given_moves(&first)?, options);
    refuse_conflicts(args, &names, options.aim)?;

    let (files, amendments) = (args.model.read(&first)?, choices.amendments());
    let axes = args.each.iter().enumerate().map(|(place, (_, values))| Axis::new(values, place == 0, &first));
    let axes = axes.collect::<Result<Vec<_>>>()?;
    let family = Family::new(&files.source.name, files.source.text(), &files.settings(), &amendments, &names);
    let top = args.top.map(Top::new);
    let mut batch =
        Batch { args, names: &names, family, options, limits, top, asked: 0, kept: 0, statuses: Vec::new(), out };
    let varied = batch.vary(&axes, &mut Vec::new());
    // Whatever has ended the rest, these have been found.
    batch.top.iter().try_for_each(|top| top.write(batch.out))?;
    batch.out.flush()?;
    if limits.check().is_err() {
        return Ok(Status::Interrupted);
    }
    varied?;
    choices.remark_on(&tables);
    match (batch.asked, batch.kept, &axes[..]) {
        (0, _, [Axis::Stream(path)]) => return Err(input::empty(path)),
        (0, ..) => output::warning("--each has no cases"),
        (_, 0, _) if args.unique => output::warning("no case has exactly one cheapest solution"),
        (_, 0, _) if args.top.is_some() => output::warning("no case has a solution"),
        _ => {}
    }
    let worst = [Status::BadInput, Status::Stopped].into_iter().find(|worst| batch.statuses.contains(worst));
    Ok(worst.unwrap_or(Status::Answered))
}

fn refuse_conflicts(args: &Solve, names: &[&str], aim: Aim) -> Result<()> {
    let repeated = names.iter().enumerate().find(|(place, name)| names[..*place].contains(name));
    Err(Error::Input(match repeated {
        Some((_, name)) => format!("--each has `{name}` twice"),
        None if args.choices.all.is_some() && !args.output.json => {
            "--each prints one line a case, so with --all it needs --json".into()
        }
        None if aim != Aim::Least && (args.unique || args.top.is_some()) => {
            "--top and --unique need the least cost of each case, and so --aim least".into()
        }
        None => return Ok(()),
    }))
}

/// Whether its count is of one cheapest sequence.
fn is_unique(solution: &Solution) -> bool {
    let cheapest = solution.paths_by_cost.iter().flatten().map(|tally| &tally.paths).chain(&solution.paths).next();
    cheapest == Some(&Paths::Finite(1u8.into()))
}

impl Batch<'_> {
    /// Goes through the combinations of `axes`, after the values that are `earlier`.
    fn vary(&mut self, axes: &[Axis], earlier: &mut Vec<String>) -> Result<()> {
        let timed = &self.args.choices.timed(self.limits);
        let Some((axis, faster)) = axes.split_first() else {
            let answer = self.solve(earlier, timed);
            return self.take(earlier, answer, timed);
        };
        let values = match axis.values(&mut self.family, earlier, [timed, self.limits]) {
            Err(error) if !earlier.is_empty() => return self.take(earlier, Err(error), timed),
            values => values?,
        };
        for value in values {
            earlier.push(value?);
            self.vary(faster, earlier)?;
            earlier.pop();
            self.limits.check()?;
        }
        Ok(())
    }

    fn solve(&mut self, values: &[String], limits: &Limits) -> Result<Answer> {
        let (args, bar) = (self.args, self.top.as_ref().and_then(Top::bar));
        let solver = Solver::new(self.family.load(values, limits)?, args.choices.backend());
        let Options { threads, on_progress, .. } = super::print::options(&args.choices);
        let options =
            Options { threads, on_progress, count: self.options.count || args.unique, ..self.options.clone() };
        // Counting takes far longer than solving, and most cases are too cheap to need it.
        if bar.is_some() && (options.count || options.all.is_some()) {
            let answer = solver.solve(&Options { count: false, all: None, steps: false, ..options.clone() }, limits)?;
            if answer.solution().is_none_or(|solution| Some(solution.cost) <= bar) {
                return Ok(answer);
            }
        }
        Ok(solver.solve(&options, limits)?)
    }

    /// Prints a case, keeps it for the end, or leaves it out. Only a failure to print is an error here.
    fn take(&mut self, values: &[String], answer: Result<Answer>, limits: &Limits) -> Result<()> {
        self.asked += 1;
        let (args, case) = (self.args, Case::new(self.asked, self.names, values));
        let is_sifted = args.unique || self.top.is_some();
        let answer =
            answer.or_else(|error| if let Error::Stopped(reason) = error { Ok(reason.into()) } else { Err(error) });
        let status = match answer {
            Ok(answer) if is_sifted => self.sift(&case, answer, limits)?,
            Ok(answer) => case.write(args, &answer, limits, self.out)?,
            Err(error) => {
                if !is_sifted {
                    case.write_error(args, &error, self.out)?;
                }
                case.warn("has no answer:");
                output::report(error)
            }
        };
        self.statuses.extend((!self.statuses.contains(&status)).then_some(status));
        Ok(self.out.flush()?)
    }

    /// A case that a limit has stopped may be one of those that are wanted, and so is named.
    fn sift(&mut self, case: &Case, mut answer: Answer, limits: &Limits) -> Result<Status> {
        let (args, bar) = (self.args, self.top.as_ref().and_then(Top::bar));
        let left_out = |reason: Reason| {
            case.warn(&format!("is left out: {}", output::stopped_by(reason)));
            Status::from(reason)
        };
        let solution = match &mut answer.outcome {
            Outcome::Found(solution) if Some(solution.cost) > bar && (!args.unique || is_unique(solution)) => solution,
            Outcome::Found(_) | Outcome::Unreachable => return Ok(Status::Answered),
            &mut Outcome::Stopped { reason, .. } => {
                let (status, fault) = (left_out(reason), answer.outcome.moves().and_then(|it| it.fault.clone()));
                return Ok(fault.map_or(status, |fault| output::report(fault.into())));
            }
        };
        solution.paths.take_if(|_| !self.options.count && self.options.all.is_none());
        self.kept += 1;
        let (cost, mut line) = (solution.cost, Line::new(self.limits));
        let Some(top) = &mut self.top else { return case.write(args, &answer, limits, self.out) };
        let status = case.write(args, &answer, limits, &mut line)?;
        Ok(top.add(cost, self.asked, line).map_or_else(left_out, |()| status))
    }
}
