//! A text as words and brackets.

use fewest_diagnostics::diagnostic::{Error, Result, brief};
use fewest_diagnostics::source::{Source, Span};
use fewest_search::Limits;
use fewest_search::memory::{Lease, List};

use crate::bounds::{self, Meter};

#[derive(Clone, Copy)]
struct Node {
    span: Span,
    /// The place of the node after all that this one holds.
    after: u32,
}

pub(crate) struct Tree {
    /// With its ASCII letters in lower case, so that spans still fit.
    text: String,
    first: u32,
    nodes: List<Node>,
    _lease: Lease,
}

/// A word, or a list in brackets.
#[derive(Clone, Copy)]
pub(crate) struct Form<'t> {
    tree: &'t Tree,
    place: u32,
}

/// The rest of a list.
#[derive(Clone)]
pub(crate) struct Forms<'t> {
    tree: &'t Tree,
    next: u32,
    end: u32,
    /// The closing bracket, where whatever is missing would stand.
    pub(crate) close: Span,
}

/// The length of the word that a text begins with. A question mark begins another.
fn word_length(text: &str) -> usize {
    let ends = |&(place, letter): &(usize, char)| {
        letter.is_whitespace() || matches!(letter, '(' | ')' | ';') || letter == '?' && place > 0
    };
    text.char_indices().find(ends).map_or(text.len(), |end| end.0)
}

/// Refuses a word that cannot be a name, or be printed.
pub(crate) fn check_letters(word: &str, span: Span) -> Result<()> {
    let is_hidden = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    match word.chars().find(|&letter| is_hidden(letter) || letter == char::REPLACEMENT_CHARACTER) {
        None => Ok(()),
        Some(char::REPLACEMENT_CHARACTER) => {
            Err(Error::at(span, "this has bytes that are not UTF-8").help("save the file as UTF-8"))
        }
        Some(letter) => Err(Error::at(span, format!("this has the invisible character U+{:04X}", u32::from(letter)))),
    }
}

impl Tree {
    pub(crate) fn new(source: &Source, limits: &Limits) -> Result<Self> {
        let (budget, mut meter, mut open) = (limits.budget(), Meter::new(limits), Vec::<usize>::new());
        let mut lease = budget.lease();
        lease.grow(source.text.len())?;
        let (text, mut nodes, mut at) = (source.text.to_ascii_lowercase(), List::<Node>::new(&budget), 0);
        // The first section that stands within another, which is where a bracket is most likely missing.
        let mut nested = None;
        while let Some(letter) = text[at..].chars().next() {
            let length = match letter {
                ';' => text[at..].find('\n').unwrap_or(text.len() - at),
                _ if letter.is_whitespace() || matches!(letter, '(' | ')') => letter.len_utf8(),
                _ => word_length(&text[at..]),
            };
            let span = Span { start: source.first + at as u32, end: source.first + (at + length) as u32 };
            match letter {
                '(' if open.len() == bounds::NESTING => {
                    return Err(Error::limit(span, "brackets are nested too deeply", bounds::NESTING));
                }
                '(' => {
                    let is_section = text[at + 1..].trim_start().starts_with(':');
                    nested = nested.or(open.last().filter(|_| is_section && open.len() > 1).map(|&it| (it, span)));
                    open.push(nodes.len());
                    nodes.push(Node { span, after: 0 })?;
                }
                ')' => {
                    let place = open.pop().ok_or_else(|| Error::at(span, "this `)` closes nothing"))?;
                    nodes[place] = Node { span: nodes[place].span.to(span), after: nodes.len() as u32 };
                }
                _ if letter == ';' || letter.is_whitespace() => {}
                _ => {
                    check_letters(&text[at..at + length], span)?;
                    nodes.push(Node { span, after: nodes.len() as u32 + 1 })?;
                }
            }
            at += length;
            meter.spend(1)?;
        }
        match (open.last(), nested) {
            (None, _) => Ok(Self { text, first: source.first, nodes, _lease: lease }),
            (Some(&last), None) => Err(Error::at(nodes[last].span, "this `(` is never closed")),
            (Some(_), Some((outer, section))) => {
                let bracket = Span { end: nodes[outer].span.start + 1, ..nodes[outer].span };
                Err(Error::at(bracket, "this `(` is not closed in time")
                    .related(section, "the next section begins here"))
            }
        }
    }

    /// All that stands outside any brackets.
    pub(crate) fn forms(&self) -> Forms<'_> {
        let end = self.first + self.text.trim_end().len() as u32;
        Forms { tree: self, next: 0, end: self.nodes.len() as u32, close: Span { start: end, end } }
    }

    /// How many words and lists it has.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }
}

impl<'t> Form<'t> {
    pub(crate) fn span(self) -> Span {
        self.tree.nodes[self.place as usize].span
    }

    fn text(self) -> &'t str {
        let Span { start, end } = self.span();
        &self.tree.text[(start - self.tree.first) as usize..(end - self.tree.first) as usize]
    }

    pub(crate) fn word(self) -> Option<&'t str> {
        Some(self.text()).filter(|text| !text.starts_with('('))
    }

    pub(crate) fn list(self) -> Option<Forms<'t>> {
        let Node { span, after } = self.tree.nodes[self.place as usize];
        let close = Span { start: span.end - 1, ..span };
        self.word().is_none().then_some(Forms { tree: self.tree, next: self.place + 1, end: after, close })
    }

    /// The first word of a list, and the rest of it.
    pub(crate) fn call(self) -> Option<(&'t str, Forms<'t>)> {
        let mut forms = self.list()?;
        Some((forms.next()?.word()?, forms))
    }

    /// The span of a list's first word, or else its own.
    pub(crate) fn head(self) -> Span {
        self.list().and_then(|mut forms| forms.next()).unwrap_or(self).span()
    }

    /// The error for finding it in the place of something else.
    pub(crate) fn unexpected(self, wanted: &str) -> Error {
        let found = self.word().map_or("a list".into(), |word| format!("`{}`", brief(word)));
        Error::at(self.span(), format!("expected {wanted}, found {found}"))
    }

    pub(crate) fn as_list(self, wanted: &str) -> Result<Forms<'t>> {
        self.list().ok_or_else(|| self.unexpected(wanted))
    }

    pub(crate) fn as_call(self, wanted: &str) -> Result<(&'t str, Forms<'t>)> {
        self.call().ok_or_else(|| self.list().and_then(|mut forms| forms.next()).unwrap_or(self).unexpected(wanted))
    }
}

impl<'t> Forms<'t> {
    /// The next one, which must be there.
    pub(crate) fn expect(&mut self, wanted: &str) -> Result<Form<'t>> {
        self.next().ok_or_else(|| Error::at(self.close, format!("expected {wanted} here")))
    }

    /// The last one, which must be there.
    pub(crate) fn only(mut self, wanted: &str) -> Result<Form<'t>> {
        let form = self.expect(wanted)?;
        self.next().map_or(Ok(form), |surplus| Err(surplus.unexpected("`)`").help("several are joined by `(and ...)`")))
    }
}

impl<'t> Iterator for Forms<'t> {
    type Item = Form<'t>;

    fn next(&mut self) -> Option<Form<'t>> {
        let form = (self.next < self.end).then_some(Form { tree: self.tree, place: self.next })?;
        self.next = self.tree.nodes[form.place as usize].after;
        Some(form)
    }
}
