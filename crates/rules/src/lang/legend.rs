//! How the letters of a shown state are drawn: what a model's `draw`s come to.

use std::collections::BTreeMap;

/// Red, green and blue, a byte each.
pub type Colour = [u8; 3];

/// Each by its name. `assorted` takes the first [`ASSORTED`] in this order, in which neighbours differ most.
const COLOURS: [(&str, u32); 18] = [
    ("blue", 0x2f6fde),
    ("yellow", 0xf5cf2a),
    ("green", 0x2e9e4f),
    ("red", 0xd92d2d),
    ("purple", 0x8a4fd3),
    ("orange", 0xf58a1f),
    ("cyan", 0x53cbe8),
    ("pink", 0xf49ac1),
    ("brown", 0x96602f),
    ("lime", 0xb2df45),
    ("teal", 0x14837f),
    ("magenta", 0xc92a9b),
    ("navy", 0x22346e),
    ("tan", 0xe3c9a0),
    ("grey", 0x7b838c),
    ("silver", 0xd0d5db),
    ("white", 0xffffff),
    ("black", 0x22262b),
];
const ASSORTED: usize = 14;

/// What stands in a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is its namesake")]
pub enum Shape {
    /// It fills the cell.
    #[default]
    Square,
    /// It has round corners, and a gap round it.
    Tile,
    /// A tile that joins its neighbours of the same letter.
    Block,
    Disc,
    Ring,
    Dot,
    Diamond,
    Star,
    Up,
    Down,
    Left,
    Right,
    /// Nothing.
    Blank,
}

const SHAPES: [(&str, Shape); 13] = {
    use Shape::*;
    [
        ("square", Square),
        ("tile", Tile),
        ("block", Block),
        ("disc", Disc),
        ("ring", Ring),
        ("dot", Dot),
        ("diamond", Diamond),
        ("star", Star),
        ("up", Up),
        ("down", Down),
        ("left", Left),
        ("right", Right),
        ("blank", Blank),
    ]
};

/// How one letter, or one word, is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    /// What stands in its cell.
    pub shape: Shape,
    /// Of that shape.
    pub colour: Colour,
    /// Of the cell behind it.
    pub ground: Option<Colour>,
    /// Whether the letter is written on it.
    pub is_labelled: bool,
}

/// A look as it is written, and whether its colour is `assorted`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wish(Look, bool);

/// The looks of a model.
#[derive(Clone, Debug, Default)]
pub struct Legend {
    looks: BTreeMap<String, Look>,
    /// How often each colour has been given out.
    taken: BTreeMap<Colour, usize>,
    /// Whether a cell is a word, and not a letter.
    pub has_words: bool,
}

fn rgb(number: u32) -> Colour {
    let [_, colour @ ..] = number.to_be_bytes();
    colour
}

fn colour(word: &str) -> Option<Colour> {
    let digits = word.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    let named = COLOURS.iter().find(|known| known.0 == if word == "gray" { "grey" } else { word });
    named.map(|known| known.1).or_else(|| u32::from_str_radix(digits?, 16).ok()).map(rgb)
}

/// Every word of a look.
pub(crate) fn words<'w>() -> impl Iterator<Item = &'w str> + Clone {
    COLOURS.iter().map(|it| it.0).chain(SHAPES.iter().map(|it| it.0)).chain(["assorted", "on", "labelled"])
}

impl Wish {
    /// Reads `[COLOUR] [SHAPE] [on COLOUR] [labelled]`. The error is the first word that does not belong.
    pub(crate) fn read(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let (mut ink, mut shape, mut ground, mut is_labelled) = (None, None, None, false);
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            let is_repeated = match (word, colour(word), SHAPES.iter().find(|known| known.0 == word)) {
                ("labelled" | "labeled", ..) => std::mem::replace(&mut is_labelled, true),
                ("on", ..) => {
                    let next = words.next().unwrap_or(word);
                    ground.replace(colour(next).ok_or(next)?).is_some()
                }
                ("assorted", own, _) | (_, own @ Some(_), _) => ink.replace(own).is_some(),
                (_, _, Some(known)) => shape.replace(known.1).is_some(),
                _ => true,
            };
            if is_repeated {
                return Err(word.into());
            }
        }
        let shape = shape.unwrap_or(if ink.is_some() { Shape::Square } else { Shape::Blank });
        let colour = ink.flatten().or(colour("grey")).unwrap_or_default();
        Ok(Self(Look { shape, colour, ground, is_labelled }, ink == Some(None)))
    }
}

impl Legend {
    /// Whether the model has drawn nothing.
    pub fn is_empty(&self) -> bool {
        self.looks.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.looks.len()
    }

    /// That of a letter or a word, if it has one.
    pub fn look(&self, cell: &str) -> Option<Look> {
        self.looks.get(cell).copied()
    }

    /// The first look that a cell is given is the one that it keeps. An assorted one has the colour least in use.
    pub(crate) fn add(&mut self, cell: String, Wish(mut look, is_assorted): Wish) {
        if self.looks.contains_key(&cell) {
            return;
        }
        if is_assorted {
            let palette = COLOURS[..ASSORTED].iter().map(|known| rgb(known.1));
            look.colour = palette.min_by_key(|colour| self.taken.get(colour)).unwrap_or_default();
        }
        // A colour that has been asked for by name means something, and is not given out as well.
        let uses = self.taken.entry(look.colour).or_default();
        *uses = if is_assorted { uses.saturating_add(1) } else { usize::MAX };
        self.looks.insert(cell, look);
    }
}
