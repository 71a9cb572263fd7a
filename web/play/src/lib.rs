//! The library `fewest` for the playground's workers: requests and replies in JSON.

mod reply;
mod request;

use std::sync::{Arc, Mutex};

use fewest::judge::Problem;
use fewest::parts::{self, Asked, Asking, Choices, Position, Question, Report};
use fewest::{Error, Factors, Limits, Model, MovesFile, Options, Planner, Progress, Relabel, Solver, gallery};
use js_sys::Function;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use reply::Failure;
use request::{Ask, Request, Source};

/// What messages call the model.
const NAME: &str = "model";

/// Enough for most questions.
const FIRST_MEMORY: usize = 48 << 20;

/// So many layers are each told at once.
const PROMPT_LAYERS: usize = 200;

/// Answers requests, and keeps the last model with its native code, and the last report.
#[wasm_bindgen]
pub struct Session {
    watch: Function,
    model: Option<(Source, Model)>,
    asked: Option<Asked>,
}

#[wasm_bindgen]
impl Session {
    /// `watch` gets the progress of a request, in JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(watch: Function) -> Self {
        // Otherwise all that is heard of a panic is `unreachable`.
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        // Each growth of the memory takes milliseconds, and the allocator keeps what it has had. Untouched, it is free.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_MEMORY)));
        Self { watch, model: None, asked: None }
    }

    /// The JSON of `{ value }` or `{ error }`. If it throws instead, this instance is of no more use.
    pub fn ask(&mut self, request: &str) -> String {
        let request = serde_json::from_str(request).map_err(|error| Failure::Request(error.to_string()));
        wrapped(request.and_then(|request| self.answer(request)))
    }

    /// The same for the text of a file, however it was saved.
    pub fn decode(&self, name: &str, bytes: &[u8]) -> String {
        wrapped(parts::decode(name, bytes).map(Value::from).map_err(Failure::from))
    }
}

impl Session {
    fn answer(&mut self, request: Request) -> Result<Value, Failure> {
        let limits = &request.limits();
        if !matches!(request.ask, Ask::Picture { .. } | Ask::Json) {
            self.asked = None;
        }
        let options = self.options(&Choices::default());
        let (question, report) = match request.ask {
            Ask::Gallery => return Ok(json!(Vec::from_iter(gallery::all()))),
            Ask::Describe { text } => return Ok(json!(parts::describe(&text))),
            Ask::Load { model } => return Ok(json!({ "has_goal": self.load(model, limits)?.has_goal() })),
            Ask::Judge { problem, input } => return Ok(self.judge(problem, &input, limits)),
            Ask::Picture { width } => return Ok(self.last()?.svg_within(width, limits)?.into()),
            Ask::Json => return Ok(self.last()?.json(limits).0.into()),
            Ask::Position { model, trail } => {
                let solver = self.solver(model, limits)?;
                return Ok(json!(Position::new(&solver, trail.start.as_deref(), &trail.moves, limits)?));
            }
            Ask::Solve { model, trail, improve, choices } => {
                let mut solver = self.solver(model, limits)?;
                if let Some(trail) = trail {
                    solver = Position::new(&solver, trail.start.as_deref(), &trail.moves, limits)?.solver;
                }
                let choices = choices.read(Asking::Solve).map_err(Failure::Request)?;
                let improve = improve.map(|moves| MovesFile::new("the moves", &moves));
                let question = Question::Model(solver.clone());
                let answer = solver.solve(&self.pursuing(&question, &choices, improve), limits);
                (question, answer.map(Report::from))
            }
            Ask::Plan { domain, problem, choices } => {
                let options =
                    self.pursuing(&Question::Task, &choices.read(Asking::Plan).map_err(Failure::Request)?, None);
                let planner = Planner::load(("domain", &domain), ("problem", &problem), limits);
                (Question::Task, planner.and_then(|planner| planner.solve(&options, limits)).map(Report::from))
            }
            Ask::Explore { model, choices } => {
                let choices = choices.read(Asking::Explore).map_err(Failure::Request)?;
                let solver = self.solver(model, limits)?;
                let explored = solver.explore(choices.depth, &self.exploring(&choices), limits);
                (Question::Model(solver), explored.map(Report::Exploration))
            }
            Ask::Factors { from, to } => {
                let factors = Factors::new(number("the start", &from)?, number("the target", &to)?)?;
                (Question::Factors(factors), factors.solve(&options, limits).map(Report::from))
            }
            Ask::Relabel { from, to, alphabet } => {
                let relabel = Relabel::new(from, to, alphabet.as_deref())?;
                let answer = relabel.solve(&options, limits);
                (Question::Relabel(relabel), answer.map(Report::from))
            }
        };
        Ok(reply::report(self.asked.insert(Asked::new(question, report)?), limits))
    }

    fn load(&mut self, source: Source, limits: &Limits) -> Result<&Model, Error> {
        let kept = self.model.take().filter(|(kept, _)| *kept == source).map(|(_, model)| model);
        let settings = Vec::from_iter(source.settings.iter().map(|(name, value)| (&**name, &**value)));
        let model = kept.map_or_else(|| Model::load(NAME, &source.text, &settings, limits), Ok)?;
        Ok(&self.model.insert((source, model)).1)
    }

    fn solver(&mut self, source: Source, limits: &Limits) -> Result<Solver, Error> {
        let backend = source.backend;
        Ok(Solver::new(self.load(source, limits)?.clone(), backend))
    }

    fn last(&self) -> Result<&Asked, Failure> {
        self.asked.as_ref().ok_or_else(|| Failure::Request("there is no report yet".into()))
    }

    fn options(&self, choices: &Choices) -> Options {
        let (mut options, watch) = (choices.options(), self.watch.clone());
        options.threads = 1;
        options.on_progress = Some(Arc::new(
            move |Progress { depth, states, memory, filling, filled, best, .. }| {
                let best = best.map(|cost| cost.to_string());
                let depth = depth.to_string();
                let reach = json!({
                    "depth": depth, "states": states, "memory": memory, "filling": filling, "filled": filled, "best": best,
                });
                tell(&watch, &reach);
            },
        ));
        options
    }

    /// The same with an aim. Each better solution goes out at once, since Stop ends the worker.
    fn pursuing(&self, question: &Question, choices: &Choices, improve: Option<MovesFile>) -> Options {
        let (mut options, watch, question) =
            (choices.improving(improve, self.options(choices)), self.watch.clone(), question.clone());
        options.on_best = Some(Arc::new(move |answer| {
            let asked = Asked { question: question.clone(), report: answer.into() };
            tell(&watch, &json!({ "report": reply::report(&asked, &Limits::default()) }));
        }));
        options
    }

    /// The same for an exploration, whose layers go out as they come. Where they are very many, they wait for the next
    /// progress.
    fn exploring(&self, choices: &Choices) -> Options {
        let (mut options, watch, layers) = (self.options(choices), self.watch.clone(), Mutex::new((0, Vec::new())));
        let add = Arc::new(move |size: Option<u64>| {
            let (sent, waiting) = &mut *layers.lock().expect("there is one thread");
            waiting.extend(size);
            if !waiting.is_empty() && (size.is_none() || *sent < PROMPT_LAYERS) {
                *sent += waiting.len();
                tell(&watch, &json!({ "layers": std::mem::take(waiting) }));
            }
        });
        let (flush, tell_reach) = (Arc::clone(&add), options.on_progress.take());
        options.on_layer = Some(Arc::new(move |size| add(Some(size))));
        options.on_progress = Some(Arc::new(move |reach| {
            flush(None);
            tell_reach.iter().for_each(|tell| tell(reach));
        }));
        options
    }

    /// The output goes out as it comes, so that none is lost if the worker is ended.
    fn judge(&self, problem: Problem, input: &str, limits: &Limits) -> Value {
        let judged = parts::judge(problem, input, false, limits, |line| tell(&self.watch, &json!({ "output": line })));
        let line = if let Some(Error::Input { line, .. }) = &judged.error { *line } else { None };
        let error = judged.error.map(|error| error.to_string());
        json!({ "output": judged.output, "warning": judged.warning, "error": error, "line": line })
    }
}

fn tell(watch: &Function, progress: &Value) {
    // A search does not depend on being watched.
    let _ = watch.call1(&JsValue::UNDEFINED, &progress.to_string().into());
}

fn number(what: &str, digits: &str) -> Result<u64, Failure> {
    let wrong = |_| Failure::Request(format!("{what} must be a whole number of at most {}, in digits", u64::MAX));
    digits.trim().parse().map_err(wrong)
}

fn wrapped(result: Result<Value, Failure>) -> String {
    result
        .map_or_else(|failure| json!({ "error": reply::failure(&failure) }), |value| json!({ "value": value }))
        .to_string()
}
