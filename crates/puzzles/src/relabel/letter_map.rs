//! Maps from letters to letters: their cycles, and the fewest replacements that make one.

use super::Letter;

#[derive(Clone, Debug)]
pub(super) struct LetterMap(Vec<Letter>);

/// The cycles of two or more letters.
pub(super) struct Cycles {
    pub(super) list: Vec<Cycle>,
    place: Vec<Option<u32>>,
}

pub(super) struct Cycle {
    pub(super) member: Letter,
    /// A letter outside the cycle that maps into it. A cycle without one is *pure*.
    pub(super) feeder: Option<Letter>,
}

impl Cycles {
    /// The index of the cycle that `letter` lies on.
    pub(super) fn of(&self, letter: Letter) -> Option<usize> {
        self.place[letter as usize].map(|place| place as usize)
    }

    pub(super) fn pure_of(&self, letter: Letter) -> Option<usize> {
        self.of(letter).filter(|&cycle| self.list[cycle].feeder.is_none())
    }

    pub(super) fn pure_count(&self) -> usize {
        self.list.iter().filter(|cycle| cycle.feeder.is_none()).count()
    }
}

impl LetterMap {
    pub(super) fn identity(letters: Letter) -> Self {
        Self((0..letters).collect())
    }

    pub(super) fn image(&self, letter: Letter) -> Letter {
        self.0[letter as usize]
    }

    pub(super) fn set(&mut self, letter: Letter, image: Letter) {
        self.0[letter as usize] = image;
    }

    fn letters(&self) -> std::ops::Range<Letter> {
        0..self.0.len() as Letter
    }

    /// A letter that nothing maps to. Only a permutation has none.
    pub(super) fn spare(&self) -> Option<Letter> {
        let mut is_image = vec![false; self.0.len()];
        self.0.iter().for_each(|&image| is_image[image as usize] = true);
        self.letters().find(|&letter| !is_image[letter as usize])
    }

    pub(super) fn cycles(&self) -> Cycles {
        let mut cycles = Cycles { list: Vec::new(), place: vec![None; self.0.len()] };
        let mut reached_from = vec![None; self.0.len()];
        for first in self.letters() {
            let mut letter = first;
            while reached_from[letter as usize].is_none() {
                reached_from[letter as usize] = Some(first);
                letter = self.image(letter);
            }
            if reached_from[letter as usize] == Some(first) && self.image(letter) != letter {
                self.around(letter).for_each(|member| cycles.place[member as usize] = Some(cycles.list.len() as u32));
                cycles.list.push(Cycle { member: letter, feeder: None });
            }
        }
        for letter in self.letters() {
            if let (None, Some(cycle)) = (cycles.of(letter), cycles.of(self.image(letter))) {
                cycles.list[cycle].feeder.get_or_insert(letter);
            }
        }
        cycles
    }

    /// The cycle through `first`, from `first` on.
    fn around(&self, first: Letter) -> impl Iterator<Item = Letter> {
        std::iter::successors(Some(first), move |&letter| Some(self.image(letter)).filter(|&next| next != first))
    }

    /// One replacement for each moved letter and one more for each pure cycle, in an order that works: a letter is
    /// replaced only once its destination has been vacated, or is fixed.
    pub(super) fn replacements(&self) -> Vec<(Letter, Letter)> {
        let cycles = self.cycles();
        let mut steps = Vec::new();
        let mut settled: Vec<bool> = self.letters().map(|a| self.image(a) == a || cycles.of(a).is_some()).collect();
        for feeder in cycles.list.iter().filter_map(|cycle| cycle.feeder) {
            self.turn_cycle(self.image(feeder), feeder, &mut steps);
            settled[feeder as usize] = true;
        }
        for mut letter in self.letters() {
            let chain = steps.len();
            while !std::mem::replace(&mut settled[letter as usize], true) {
                steps.push((letter, self.image(letter)));
                letter = self.image(letter);
            }
            steps[chain..].reverse();
        }
        // By now the spare letter has been vacated, and stays empty.
        if let Some(spare) = self.spare() {
            for cycle in cycles.list.iter().filter(|cycle| cycle.feeder.is_none()) {
                self.turn_cycle(cycle.member, spare, &mut steps);
            }
        }
        steps
    }

    /// Parks the predecessor of `entry` in `outside`, goes backward round the cycle, and brings `outside` in.
    fn turn_cycle(&self, entry: Letter, outside: Letter, steps: &mut Vec<(Letter, Letter)>) {
        let first = steps.len();
        steps.extend(self.around(entry).map(|letter| (letter, self.image(letter))));
        steps[first..].reverse();
        steps[first].1 = outside;
        steps.push((outside, entry));
    }
}
