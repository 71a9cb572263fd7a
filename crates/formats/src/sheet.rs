//! Rows of cells under any titles and a heading, as spreadsheets, programs and people write them.

use crate::error::{Error, Result, counted};
use crate::lines::{COMMENT_IT, Line, Lines};
use crate::number::{is_number, plain_numbers};
use crate::row::{Row, Separator};

/// The lines of a text, or in a list of lists such as `[[0, 1], [1, 2]]` what stands in each innermost bracket.
#[derive(Clone)]
struct Records<'t> {
    lines: Lines<'t>,
    is_bracketed: bool,
    /// The rest of a line of brackets.
    pending: Option<Line<'t>>,
    count: usize,
}

impl<'t> Iterator for Records<'t> {
    type Item = Line<'t>;

    #[inline]
    fn next(&mut self) -> Option<Line<'t>> {
        self.count += 1;
        if !self.is_bracketed {
            return self.lines.next();
        }
        let line = self.pending.take().or_else(|| self.lines.next().map(Line::without_comment))?;
        if line.comment().is_some() {
            return Some(line);
        }
        let (record, rest) = line.text.split_once([']', ')']).unwrap_or((line.text, ""));
        self.lines.budget.pass(record.len() + 1).ok()?;
        self.pending = (!rest.is_empty()).then_some(Line { text: rest, ..line });
        let text = record.trim_start_matches(|letter: char| "[(,".contains(letter) || letter.is_whitespace());
        Some(Line { text, ..line })
    }
}

/// A row of the data.
pub(crate) enum Cells<'r, 't> {
    /// One that has only digits and separators, and as many numbers as were asked for.
    Plain(&'r [i64]),
    Other(&'r Row<'t>),
}

pub(crate) struct Sheet<'t> {
    pub(crate) titles: Vec<Row<'t>>,
    pub(crate) heading: Option<Row<'t>>,
    /// The first rows of the data, each with its place among the records.
    head: Vec<(usize, Row<'t>)>,
    /// The records before this place are no data.
    first: usize,
    /// How many columns are empty at the left of every row.
    margin: usize,
    records: Records<'t>,
}

/// The first rows from a place on, each by `separator` or else by its own.
fn peek<'t>(mut records: Records<'t>, first: usize, separator: Option<Separator>) -> Result<Vec<(usize, Row<'t>)>> {
    let (mut rows, budget) = (Vec::new(), records.lines.budget);
    while let Some(line) = records.next().filter(|_| rows.len() < Sheet::PEEKED) {
        let place = records.count;
        if place >= first
            && let Some(line) = line.data()
        {
            let mut row = Row::new(line, separator.unwrap_or_else(|| Separator::of(line)));
            row.fill(line, &mut records, budget)?;
            rows.extend((!row.is_empty()).then_some((place, row)));
        }
    }
    Ok(rows)
}

fn has_word(row: &Row) -> bool {
    row.line.text.split(|letter: char| !letter.is_alphabetic()).any(|word| word.chars().nth(2).is_some())
}

/// Whether the rows below begin with the labels that a row has after its empty corner, as in a matrix from pandas.
pub(crate) fn labels_rows<'r>(row: &Row, below: impl Iterator<Item = &'r Row<'r>> + Clone) -> bool {
    let mut pairs = row.cells.iter().skip(1).zip(below);
    pairs.clone().nth(1).is_some() && pairs.all(|(label, row)| label == row.cell(0))
}

/// The place of the heading among the first rows.
fn find_heading(rows: &[&Row], names_columns: fn(&Row) -> bool) -> Option<usize> {
    let places = 0..rows.iter().position(|row| row.numbers() == row.width()).unwrap_or(rows.len());
    let fits = |&place: &usize| rows.get(place + 1).is_none_or(|next| next.width() == rows[place].width());
    let wordy = places.clone().filter(|&place| rows[place].numbers() == 0 && rows[place].width() > 1);
    let named = wordy.clone().filter(|&place| names_columns(rows[place]));
    let has_corner =
        |&place: &usize| rows[place].cell(0).is_empty() && labels_rows(rows[place], rows[place + 1..].iter().copied());
    let is_above_numbers = |&place: &usize| rows.get(place + 1).is_some_and(|next| next.numbers() > 0);
    (named.clone().find(fits))
        .or_else(|| named.clone().find(|&place| rows[place].separator != Separator::Spaces))
        .or_else(|| places.clone().find(has_corner))
        .or_else(|| wordy.filter(fits).find(is_above_numbers))
}

/// Whether a row above the data is words about it, and not a mistyped row like `sample`.
fn is_title(row: &Row, sample: &Row, is_above_heading: bool) -> bool {
    let is_other_width = row.width() != sample.width();
    match row.numbers() {
        0 => {
            row.line.text.contains(char::is_alphabetic) && (is_other_width || is_above_heading || sample.numbers() > 0)
        }
        // Two words are no edge among numbered nodes.
        1 if row.width() > 2 && sample.numbers() == sample.width() => has_word(row),
        numbers => has_word(row) && is_other_width && (numbers == 1 || is_above_heading),
    }
}

impl<'t> Sheet<'t> {
    /// So many rows are looked at to find where the data begins.
    pub(crate) const PEEKED: usize = 16;

    /// `names_columns` tells a heading by its words. One that stands right above numbers is known without.
    pub(crate) fn open(lines: Lines<'t>, names_columns: fn(&Row) -> bool) -> Result<Self> {
        let is_bracketed = lines.clone().data().next().is_some_and(|line| line.text.trim().starts_with(['[', '(']));
        if is_bracketed {
            check_brackets(lines.clone())?;
        }
        let records = Records { lines, is_bracketed, pending: None, count: 0 };
        let mut peeked = peek(records.clone(), 0, None)?;
        let rows = Vec::from_iter(peeked.iter().map(|(_, row)| row));
        let heading = find_heading(&rows, names_columns);
        let sample = heading.map(|place| rows[place]).or(rows.last().copied());
        let titles = (rows[..heading.unwrap_or(rows.len())].iter())
            .take_while(|row| sample.is_some_and(|sample| is_title(row, sample, heading.is_some())))
            .count();
        let has_heading = heading == Some(titles);
        let data = peeked.split_off(titles + usize::from(has_heading));
        let mut titles = Vec::from_iter(peeked.into_iter().map(|(_, row)| row));
        let heading = titles.pop_if(|_| has_heading);

        let (first, own) = data.first().map_or((usize::MAX, None), |(place, row)| (*place, Some(row)));
        let is_shared = |above: &Separator| own.is_some_and(|row| row.line.text.contains(char::from(above.byte())));
        let of_heading = heading.iter().map(|row| row.separator).find(|it| *it != Separator::Spaces && is_shared(it));
        let separator = of_heading.or(data.iter().take(3).next_back().map(|(_, row)| row.separator));
        let head = peek(records.clone(), first, separator)?;
        let mut sheet = Self { titles, heading, head, first, margin: 0, records };
        sheet.cut_margin();
        Ok(sheet)
    }

    fn cut_margin(&mut self) {
        let mut rows = Vec::from_iter(self.heading.iter_mut().chain(self.head.iter_mut().map(|(_, row)| row)));
        self.margin = rows.iter().map(|row| row.cells.iter().take_while(|it| it.is_empty()).count()).min().unwrap_or(0);
        rows.iter_mut().for_each(|row| drop(row.cells.drain(..self.margin)));
    }

    /// The last comment above the data that names each column.
    pub(crate) fn commented_heading(&self, names_columns: fn(&Row) -> bool) -> Result<Option<Row<'t>>> {
        let (mut found, budget) = (None, self.records.lines.budget);
        for line in self.records.clone().take(self.first.saturating_sub(1)) {
            let Some(text) = line.comment().filter(|text| !text.contains('"')) else { continue };
            let line = Line { text, ..line };
            let mut row = Row::new(line, Separator::of(line));
            row.fill(line, &mut std::iter::empty(), budget)?;
            if row.numbers() == 0 && row.width() == self.width() && names_columns(&row) {
                found = Some(row);
            }
        }
        Ok(found)
    }

    /// The first rows of the data.
    pub(crate) fn head(&self) -> impl Iterator<Item = &Row<'t>> + Clone {
        self.head.iter().map(|(_, row)| row)
    }

    /// Of the heading, or else of the first row.
    pub(crate) fn width(&self) -> usize {
        self.heading.as_ref().or(self.head().next()).map_or(0, Row::width)
    }

    pub(crate) fn separator(&self) -> Separator {
        self.head().next().map_or(Separator::Spaces, |row| row.separator)
    }

    /// Takes the first row away from the data, unless it is the only one.
    pub(crate) fn take_first(&mut self) -> Option<Row<'t>> {
        self.first = self.head.get(1)?.0;
        Some(self.head.remove(0).1)
    }

    /// Shows `visit` each row of the data. None is wider than the sheet, and one is narrower only by empty cells.
    #[inline]
    pub(crate) fn each_row(&self, mut visit: impl FnMut(Line<'t>, Cells<'_, 't>) -> Result<()>) -> Result<()> {
        let (mut records, budget, separator) = (self.records.clone(), self.records.lines.budget, self.separator());
        budget.take(self.width() * size_of::<i64>())?;
        let (mut numbers, mut row) = (vec![0; self.width()], Row::new(Line { number: 0, text: "" }, separator));
        while let Some(line) = records.next() {
            let is_data = records.count >= self.first;
            if is_data && self.margin == 0 && plain_numbers(line.text, separator.byte(), &mut numbers) {
                visit(line, Cells::Plain(&numbers))?;
                while !records.is_bracketed
                    && let Some(line) = records.lines.next_of_numbers(separator.byte(), &mut numbers)
                {
                    visit(line, Cells::Plain(&numbers))?;
                }
            } else if line.comment().is_some() {
                self.refuse_hidden_row(line, is_data, &mut row)?;
            } else if is_data && !line.is_blank() {
                row.fill(line.without_comment(), &mut records, budget)?;
                if !row.is_empty() {
                    self.fit(&mut row)?;
                    visit(line, Cells::Other(&row))?;
                }
            }
        }
        Ok(())
    }

    fn fit(&self, row: &mut Row) -> Result<()> {
        let (width, delimiter) = (self.margin + self.width(), char::from(row.separator.byte()));
        let has_empty_end = || delimiter != ' ' && row.line.text.matches(delimiter).count() + 1 >= width;
        let is_in_margin = row.cells.iter().take(self.margin).any(|cell| !cell.is_empty());
        if is_in_margin || row.width() > width || row.width() < width && !has_empty_end() {
            let cells = row.cells.iter().enumerate().filter(|(place, cell)| *place >= self.margin || !cell.is_empty());
            let model = self.heading.as_ref().or(self.head().next()).map_or(0, |row| row.line.number);
            let problem =
                format!("this row has {}, but line {model} has {}", counted(cells.count(), "cell"), self.width());
            return Err(row.line.refuse(problem));
        }
        row.cells.drain(..self.margin);
        Ok(())
    }

    /// Refuses a line such as `#red,4,7`, whose mark of a comment may be the beginning of its first cell.
    fn refuse_hidden_row(&self, line: Line<'t>, is_among_data: bool, row: &mut Row<'t>) -> Result<()> {
        let is_tight = line.text.trim().chars().nth(1).is_some_and(|second| !second.is_whitespace());
        if !is_tight || line.text.contains('"') {
            return Ok(());
        }
        row.fill(line, &mut std::iter::empty(), self.records.lines.budget)?;
        let is_struck_out = row.cell(0).get(1..).is_some_and(|rest| is_number(rest.trim_start_matches('/')));
        let has_data = row.numbers() > 0 || row.cell(1).starts_with('#');
        if row.width() == self.width() && !is_struck_out && (has_data || is_among_data && row.separator.byte() != b' ')
        {
            let help = "put a space after the mark of a comment, or quotes round a cell that begins with one";
            return Err(line.refuse("this may be a comment, or a row").help(help));
        }
        Ok(())
    }
}

/// A list of lists that was cut short has brackets that are not closed.
fn check_brackets(lines: Lines) -> Result<()> {
    let (mut open, mut last) = (0isize, 0);
    for line in lines.data() {
        open += line.text.matches(['[', '(']).count() as isize - line.text.matches([']', ')']).count() as isize;
        last = line.number;
    }
    if open == 0 { Ok(()) } else { Err(Error::at(last, "the brackets do not match").help(COMMENT_IT)) }
}
