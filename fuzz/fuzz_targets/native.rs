//! Text as a model, searched by the interpreter and by native code, which must agree on answers and on faults.

#![no_main]

use std::time::Duration;

use fewest_rules::{Backend, Error, Model, Solver};
use fewest_search::{End, Limits, Options, Outcome, Reason, Store};
use libfuzzer_sys::Corpus;

fn limits() -> Limits {
    Limits::default().max_memory(32 << 20).timeout(Duration::from_millis(100))
}

/// `None` if a limit acted, since then the two need not agree.
fn findings(model: &Model, backend: Backend) -> Option<[String; 2]> {
    let solver = Solver::new(model, backend, &limits()).ok()?;
    let options = Options::default().threads(1).store(Store::Hash).max_cost(2);
    let fault = |error: Error| error.stopped().is_none().then(|| error.to_string());
    let explored = solver.explore(Some(2), &options).map_or_else(fault, |report| {
        (!matches!(report.answer.end, End::Stopped(_))).then(|| format!("{report:?} {:?}", solver.binding_domains()))
    });
    let solved = solver.solve(&options).map_or_else(fault, |report| match &report.answer {
        Outcome::Stopped(stop) if stop.reason != Reason::MaxCost => None,
        _ => Some(format!("{report:?}")),
    });
    Some([explored?, solved?])
}

libfuzzer_sys::fuzz_target!(|text: &str| -> Corpus {
    let Ok(model) = Model::load("fuzz.few", text, &[], &limits()) else { return Corpus::Reject };
    let Some(expected) = findings(&model, Backend::Interpreter) else { return Corpus::Reject };
    assert!(findings(&model, Backend::Native).is_none_or(|found| found == expected));
    Corpus::Keep
});
