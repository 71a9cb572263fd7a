//! Reads a file of moves: one a line, or what `solve` printed, as text or JSON.

use fewest_rules::{Literal, Move};
use fewest_search::Limits;
use serde::Deserialize;
use serde_json::Value;

use crate::cli::exit::Failure;
use crate::text::state::GRID_MARGIN;

/// What a move takes once it is read, beside its text.
const BYTES_PER_MOVE: u64 = 256;

#[derive(Default)]
pub(crate) struct Script {
    pub(crate) moves: Vec<Move>,
    /// The line of each move, in a text.
    pub(crate) lines: Vec<usize>,
    /// The start state, in JSON.
    pub(crate) start: Option<Value>,
}

/// Errors begin with where they are in the file called `name`.
pub(crate) fn parse(name: &str, text: &str, limits: &Limits) -> Result<Script, Failure> {
    let is_json = text.trim_start().starts_with('{');
    let moves = if is_json { text.matches("\"move\"").count() } else { text.lines().count() };
    if text.len() as u64 + moves as u64 * BYTES_PER_MOVE > limits.memory().max(1 << 20) {
        return Err(fewest_search::Reason::Memory.into());
    }
    if is_json {
        from_json(text).map_err(|problem| Failure::Bad(format!("{name}: {problem}")))
    } else {
        from_text(name, text, limits)
    }
}

#[derive(Deserialize)]
struct Printed {
    status: Option<String>,
    start: Option<Value>,
    steps: Option<Vec<PrintedStep>>,
}

#[derive(Deserialize)]
struct PrintedStep {
    #[serde(rename = "move")]
    name: String,
    #[serde(default)]
    args: Vec<Value>,
}

fn from_json(text: &str) -> Result<Script, String> {
    fn literal(value: Value) -> Result<Literal, Value> {
        match value {
            Value::Bool(truth) => Ok(Literal::Bool(truth)),
            Value::String(text) => Ok(Literal::Text(text)),
            Value::Array(items) => items.into_iter().map(literal).collect::<Result<_, _>>().map(Literal::Array),
            other => other.as_i64().map(Literal::Int).ok_or(other),
        }
    }
    let Printed { status, start, steps } =
        serde_json::from_str(&plain_spaces(text)).map_err(|error| error.to_string())?;
    let steps = steps.ok_or_else(|| match status {
        Some(status) if status != "found" => format!("it holds no moves, since its status is {status:?}"),
        _ => "it has no \"steps\"; was it printed with --no-steps?".into(),
    })?;
    let step = |(number, PrintedStep { name, args }): (usize, PrintedStep)| {
        let arguments = args.into_iter().map(literal).collect::<Result<_, _>>();
        Ok(Move { name, arguments: arguments.map_err(|odd| format!("step {number}: {odd} is no value of a model"))? })
    };
    Ok(Script { moves: (1..).zip(steps).map(step).collect::<Result<_, String>>()?, lines: Vec::new(), start })
}

/// Each letter with its place, and whether it stands outside quotes.
fn outside_quotes<'t>(text: &'t str, quotes: &'t str) -> impl Iterator<Item = (usize, char, bool)> {
    let (mut open, mut is_escaped) = (None, false);
    text.char_indices().map(move |(place, letter)| {
        let is_outside = open.is_none();
        match open {
            None => open = quotes.contains(letter).then_some(letter),
            Some(quote) if letter == quote && !is_escaped => open = None,
            Some(_) => is_escaped = letter == '\\' && !is_escaped,
        }
        (place, letter, is_outside)
    })
}

/// JSON knows only ASCII's white space.
fn plain_spaces(text: &str) -> std::borrow::Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    outside_quotes(text, "\"")
        .map(
            |(_, letter, is_outside)| if is_outside && letter.is_whitespace() && letter != '\n' { ' ' } else { letter },
        )
        .collect()
}

fn from_text(name: &str, text: &str, limits: &Limits) -> Result<Script, Failure> {
    let (mut script, mut announced) = (Script::default(), None);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        limits.check()?;
        let bad = |expected: &str| {
            let found: String = line.chars().take(60).collect();
            Failure::Bad(format!("{name}, line {number}: expected {expected}, found {found:?}"))
        };
        match Vec::from_iter(line.split_whitespace().take(6))[..] {
            [count, "move" | "moves"] | ["cost", _, "in", count, "move" | "moves"]
                if let Ok(count) = count.parse::<usize>() =>
            {
                announced = Some((number, count));
            }
            [_, "shortest" | "cheapest", "sequence" | "sequences"] | ["infinitely", "many", _, "sequences"] => {}
            [] | ["engine:" | "note:", ..] => {}
            _ if line.starts_with('#') || line.starts_with(GRID_MARGIN.trim()) || is_state(line) => {}
            _ => {
                let (label, rest) = line.split_at(label_length(line));
                let step = label
                    .parse()
                    .ok()
                    .filter(|_| matches!(rest.trim_start().chars().next(), None | Some('#')) || is_state(rest));
                let is_curly = line.contains(['“', '”', '‘', '’']);
                script.moves.push(step.ok_or_else(|| {
                    bad(if is_curly { "straight quotes, not curly ones" } else { "one move, such as flip(3)" })
                })?);
                script.lines.push(number);
            }
        }
    }
    match announced {
        Some((line, count)) if count != script.moves.len() => Err(Failure::Bad(format!(
            "{name}, line {line}: it announces {count} moves, but {} follow",
            script.moves.len()
        ))),
        _ => Ok(script),
    }
}

fn after_name(text: &str) -> &str {
    text.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_')
}

/// Whether it begins as `name =` or `name[3] =` does.
fn is_state(text: &str) -> bool {
    let text = text.trim_start();
    let rest = after_name(text);
    rest.len() < text.len()
        && rest.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '[' | ']')).trim_start().starts_with('=')
}

/// The length of the name that a line begins with, and of the arguments after it.
fn label_length(line: &str) -> usize {
    let rest = after_name(line);
    if !rest.trim_start().starts_with('(') {
        return line.len() - rest.len();
    }
    outside_quotes(line, "\"'")
        .find(|&(_, letter, is_outside)| is_outside && letter == ')')
        .map_or(line.len(), |(place, ..)| place + 1)
}
