//! The commands on a model: `solve`, `explore`, `check` and `replay`.

use super::{models, print};
use crate::cli::args::{Check, Explore, ModelFlags, Replay, Solve};
use crate::cli::exit::{Error, Result, Status};
use crate::cli::input;
use crate::cli::output::Out;
use crate::report::Ending;
use crate::{Backend, Limits, Model, Options, Solver, gallery};

pub(super) fn solve(args: &Solve, out: &mut Out) -> Result<Status> {
    let limits = args.search.limits.begin();
    let solver = args.model.solver(&limits)?;
    let &Solve { store, count, max_cost, .. } = args;
    let answer = solver.solve(&Options { store, count, max_cost, ..args.search.options() }, &limits)?;
    args.search.answer(answer, out, |answer| solver.draw(answer, &limits))
}

pub(super) fn explore(args: &Explore, out: &mut Out) -> Result<Status> {
    let limits = args.search.limits.begin();
    let solver = args.model.solver(&limits)?;
    let explored = solver.explore(args.depth, &Options { store: args.store, ..args.search.options() }, &limits)?;
    print::report(&explored, args.search.json, out)?;
    let status = match explored.ending {
        Ending::Explored => Status::Answered,
        Ending::Stopped { reason } => reason.into(),
    };
    args.search.draw(status, out, || solver.draw_layers(&explored, &limits))
}

pub(super) fn check(args: &Check, out: &mut Out) -> Result<Status> {
    let limits = args.limits.begin();
    let check = args.model.solver(&limits)?.check(args.max_states, &args.limits.options(), &limits)?;
    print::report(&check, args.json, out)?;
    Ok(if check.passed { Status::Answered } else { Status::No })
}

pub(super) fn replay(args: &Replay, out: &mut Out) -> Result<Status> {
    let limits = args.limits.begin();
    let (solver, moves) = (args.model.solver(&limits)?, input::read_whole(&args.moves, &limits)?);
    let replay = solver.replay(&input::name(&args.moves), &moves.text, &limits)?;
    print::report(&replay, args.json, out)?;
    Ok(if replay.legal && (replay.goal || !replay.has_goal) { Status::Answered } else { Status::No })
}

impl ModelFlags {
    /// For a file, or else a built-in model.
    fn solver(&self, limits: &Limits) -> Result<Solver> {
        let (path, name) = (&self.model, self.model.to_string_lossy());
        let built_in = gallery::all().find(|entry| entry.name == name && (!path.exists() || path.is_dir()));
        let file;
        let (file_name, text) = match built_in {
            Some(entry) => (entry.file_name(), entry.text),
            None => {
                file = input::read_whole(path, limits).map_err(|error| match error {
                    Error::Input(message) if path != "-" && !path.exists() => {
                        Error::Input(format!("{message}; {}", models::advice(name.trim_end_matches(".few"))))
                    }
                    other => other,
                })?;
                (input::name(path), &*file.text)
            }
        };
        let values: Vec<_> =
            self.settings.iter().map(|(_, value)| input::value(value, limits)).collect::<Result<_>>()?;
        let settings =
            Vec::from_iter(self.settings.iter().zip(&values).map(|((name, _), value)| (&**name, &*value.text)));
        let model = Model::load(&file_name, text, &settings, limits).map_err(crate::Error::from)?;
        let backend = match (self.interpret, self.native) {
            (true, _) => Backend::Interpreter,
            (_, true) => Backend::Native,
            (false, false) => Backend::Auto,
        };
        Ok(Solver::new(model, backend))
    }
}
