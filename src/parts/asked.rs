//! Any question with its report, and every view of that.

use fewest_search::Limits;

use super::story::{Story, written};
use crate::report::{Answer, Check, Ending, Exploration, Replay, Table, Validation};
use crate::text::brief;
use crate::text::stream::{Stream, Trouble};
use crate::{Error, Factors, Picture, Relabel, Solver, Style, View};

/// What a report is about.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each holds its namesake")]
pub enum Question {
    Model(Solver),
    Task,
    Factors(Factors),
    Relabel(Relabel),
}

/// A report of any kind.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each holds its namesake")]
pub enum Report {
    Answer(Box<Answer>),
    Table(Table),
    Exploration(Exploration),
    Check(Check),
    Replay(Replay),
    Validation(Validation),
}

/// A question that has been asked.
#[derive(Clone, Debug)]
pub struct Asked {
    /// What was asked about.
    pub question: Question,
    /// What came of it.
    pub report: Report,
}

impl Asked {
    /// A limit that acted before there was a report makes one that says so, as it does for the command.
    pub fn new(question: Question, report: Result<Report, Error>) -> Result<Self, Error> {
        match report {
            Err(Error::Stopped(reason)) => {
                let answer = Answer { is_plan: matches!(question, Question::Task), ..reason.into() };
                Ok(Self { question, report: answer.into() })
            }
            report => Ok(Self { question, report: report? }),
        }
    }

    /// Whether it is a `solve` or an `explore` that has come to its end.
    pub fn is_answered(&self) -> bool {
        match &self.report {
            Report::Answer(answer) => answer.outcome.limit().is_none(),
            Report::Exploration(explored) => matches!(explored.ending, Ending::Explored),
            Report::Table(_) | Report::Check(_) | Report::Replay(_) | Report::Validation(_) => false,
        }
    }

    /// Whether it has a solution, if only the best of a stop.
    pub fn has_moves(&self) -> bool {
        self.answer().is_some_and(|answer| answer.outcome.moves().is_some())
    }

    /// What the command prints with `--json`, and the first fault in `show`, without which that stands.
    pub fn json(&self, limits: &Limits) -> (String, Option<Error>) {
        let whole = |written: std::io::Result<()>| written.map(|()| Trouble::default());
        let (json, trouble) = written(|out| match &self.report {
            Report::Answer(answer) => answer.stream_json(out, (), limits),
            Report::Table(table) => table.stream_json(out, (), limits),
            Report::Exploration(explored) => whole(explored.write_json(out)),
            Report::Check(check) => whole(check.write_json(out)),
            Report::Replay(replay) => whole(replay.write_json(out)),
            Report::Validation(validation) => whole(validation.write_json(out)),
        });
        (json, trouble.fault.or_else(|| self.answer()?.outcome.moves()?.fault.clone()))
    }

    /// What it prints without.
    pub fn text(&self, limits: &Limits) -> String {
        let (text, ()) = written(|out| match &self.report {
            Report::Answer(answer) => answer.stream_text(out, Style::PLAIN, limits).map(drop),
            Report::Table(table) => table.stream_text(out, Style::PLAIN, limits).map(drop),
            Report::Exploration(explored) => explored.write_text(out, Style::PLAIN),
            Report::Check(check) => check.write_text(out, Style::PLAIN),
            Report::Replay(replay) => replay.write_text(out, Style::PLAIN),
            Report::Validation(validation) => validation.write_text(out, Style::PLAIN),
        });
        text
    }

    /// What it prints of an answer with `--brief`.
    pub fn brief(&self, limits: &Limits) -> Result<String, Error> {
        let answer = self.answer().ok_or_else(Error::another_question)?;
        let (line, trouble) = written(|out| brief::write(answer, out, limits));
        trouble.fault.map_or(Ok(line), Err)
    }

    /// An answer or an exploration in parts, with at most so many steps.
    pub fn story(&self, most_steps: usize, limits: &Limits) -> Option<Story> {
        match &self.report {
            Report::Answer(answer) => Some(Story::of_answer(answer, most_steps, limits)),
            Report::Exploration(explored) => Some(Story::of_exploration(explored, limits)),
            Report::Table(_) | Report::Check(_) | Report::Replay(_) | Report::Validation(_) => None,
        }
    }

    /// What it writes with `--draw`: the SVG, and the DOT.
    pub fn picture(&self, limits: &Limits) -> Result<(String, String), Error> {
        let picture = self.draw(limits)?;
        Ok((written(|out| picture.write_svg(out)).0, written(|out| picture.write_dot(out)).0))
    }

    /// The same SVG, laid out for about so many pixels across.
    pub fn svg_within(&self, width: f64, limits: &Limits) -> Result<String, Error> {
        Ok(self.draw(limits)?.svg_within(width))
    }

    fn draw(&self, limits: &Limits) -> Result<Picture, Error> {
        match (&self.question, &self.report) {
            (Question::Model(solver), Report::Answer(answer)) => solver.draw(answer, limits),
            (Question::Model(solver), Report::Exploration(explored)) => solver.draw_layers(explored, limits),
            (Question::Model(solver), Report::Table(table)) => solver.draw_states(table, limits),
            (Question::Factors(factors), Report::Answer(answer)) => factors.draw(answer),
            (Question::Relabel(relabel), Report::Answer(answer)) => relabel.draw(answer),
            _ => Err(Error::input("this report has no picture")),
        }
    }

    fn answer(&self) -> Option<&Answer> {
        if let Report::Answer(answer) = &self.report { Some(answer) } else { None }
    }
}

impl From<Answer> for Report {
    fn from(answer: Answer) -> Self {
        Self::Answer(Box::new(answer))
    }
}
