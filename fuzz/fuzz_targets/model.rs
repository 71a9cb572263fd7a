//! Text as a model: the parser, the checker, folding, the interpreter and the rendering of errors.

#![no_main]

use std::time::Duration;

use fewest_rules::{Backend, Model, Solver};
use fewest_search::Limits;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits::default().max_memory(32 << 20).timeout(Duration::from_millis(50));
    let run = |model: Model| Solver::new(&model, Backend::Interpreter, &limits)?.audit(4);
    if let Err(error) = Model::load("fuzz.few", text, &[], &limits).and_then(run) {
        assert!(!error.to_string().contains(|letter: char| letter.is_control() && letter != '\n'));
    }
});
