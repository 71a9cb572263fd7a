//! Any text as a domain, a problem and a plan: none may panic, and a plan that is found must be valid.
#![no_main]

use std::time::Duration;

use fewest::{Derive, Limits, Options, Planner, Style, View};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits::default().timeout(Duration::from_millis(200)).max_memory(64 << 20);
    // One text may hold both definitions. What follows a form feed is the plan.
    let (task, steps) = text.split_once('\u{c}').unwrap_or((text, ""));
    let planner = match Planner::load(("domain", task), ("problem", task), &limits) {
        Ok(planner) => planner,
        Err(error) => return drop(error.to_string()),
    };
    drop(planner.replay("plan", steps, &limits).map_err(|error| error.to_string()));
    let mut options = Options::default();
    (options.threads, options.derive) = (1, if text.len().is_multiple_of(2) { Derive::Always } else { Derive::Auto });
    match &planner.solve(&options, &limits) {
        Ok(answer) if let Some(plan) = answer.outcome.moves() => {
            let mut file = Vec::new();
            answer.write_text(&mut file, Style::PLAIN).unwrap();
            let replayed = planner.replay("plan", str::from_utf8(&file).unwrap(), &Limits::default()).unwrap();
            assert!(replayed.goal && replayed.cost == plan.cost);
        }
        Ok(_) => {}
        Err(error) => assert!(!error.to_string().contains("fewest has a fault"), "{error}"),
    }
});
