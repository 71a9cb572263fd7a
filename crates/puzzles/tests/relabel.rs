//! The polynomial method against two exhaustive searches, with every answer replayed.

use std::collections::{HashMap, VecDeque};

use fastrand::Rng;
use fewest_puzzles::judge::{Judge, Problem};
use fewest_puzzles::relabel::{self, Alphabet, Error, Move};
use fewest_search::Limits;

type Text = Vec<u8>;

fn distances(start: Text, letters: u8, with_edits: bool) -> HashMap<Text, u64> {
    let mut distance = HashMap::from([(start.clone(), 0)]);
    let mut queue = VecDeque::from([start]);
    while let Some(text) = queue.pop_front() {
        let mut nexts: Vec<Text> = Vec::new();
        for b in 0..letters {
            nexts.extend((0..letters).map(|a| text.iter().map(|&x| if x == a { b } else { x }).collect()));
            nexts.extend((0..text.len()).filter(|_| with_edits).map(|i| [&text[..i], &[b], &text[i + 1..]].concat()));
        }
        let depth = distance[&text] + 1;
        for next in nexts {
            distance.entry(next).or_insert_with_key(|next| {
                queue.push_back(next.clone());
                depth
            });
        }
    }
    distance
}

/// The first oracle: every letter map that replacements can make, with its price.
fn all_maps(letters: u8) -> Vec<(Text, u64)> {
    distances((0..letters).collect(), letters, false).into_iter().collect()
}

fn by_all_maps(maps: &[(Text, u64)], from: &[u8], to: &[u8]) -> u64 {
    let mut counts = [[0; 8]; 8];
    from.iter().zip(to).for_each(|(&a, &b)| counts[a as usize][b as usize] += 1);
    let right = |map: &Text| map.iter().zip(&counts).map(|(&b, row)| row[b as usize]).sum::<u64>();
    maps.iter().map(|(map, price)| price + from.len() as u64 - right(map)).min().unwrap()
}

fn replayed_cost(from: &str, to: &str, alphabet: &Alphabet) -> u64 {
    let answer = relabel::solve(from, to, alphabet, &Limits::default()).unwrap();
    let mut text: Vec<char> = from.chars().collect();
    for step in answer.moves() {
        let (Move::Edit(_, letter) | Move::Replace(_, letter)) = step;
        assert!(alphabet.letters().contains(&letter));
        step.apply(&mut text);
    }
    assert_eq!(String::from_iter(text), to, "from {from}");
    assert_eq!(answer.moves().count() as u64, answer.cost(), "{from} to {to}");
    answer.cost()
}

fn solved(from: &[u8], to: &[u8], letters: u8) -> u64 {
    let spell = |text: &[u8]| text.iter().map(|&x| char::from(b'a' + x)).collect::<String>();
    let alphabet = Alphabet::parse(&spell(&Vec::from_iter(0..letters))).unwrap();
    replayed_cost(&spell(from), &spell(to), &alphabet)
}

/// Short cycles, each letter with rival choices that are as good or one worse. Random texts seldom have either.
fn cycles_and_near_ties(random: &mut Rng, letters: u8) -> (Text, Text) {
    let mut order: Text = (0..letters).collect();
    random.shuffle(&mut order);
    let mut pairs = Vec::new();
    let mut rest = &order[usize::from(random.u8(..4) == 0)..];
    while !rest.is_empty() {
        let (cycle, others) = rest.split_at([1, 2, 2, 2, 3][random.usize(..5)].min(rest.len()));
        for (place, &a) in cycle.iter().enumerate() {
            let weight = random.usize(2..6);
            pairs.extend(vec![(a, cycle[(place + 1) % cycle.len()]); weight]);
            for _ in 0..random.usize(..3) {
                pairs.extend(vec![(a, random.u8(..letters)); weight - [0, 1, 1, 2][random.usize(..4)]]);
            }
        }
        rest = others;
    }
    pairs.into_iter().unzip()
}

#[test]
fn agrees_with_search_over_whole_texts() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let (letters, length) = [(1, 3), (2, 9), (3, 6), (4, 5)][seed as usize % 4];
        let from: Text = (0..length).map(|_| random.u8(..letters)).collect();
        for (to, cost) in distances(from.clone(), letters, true) {
            assert_eq!(solved(&from, &to, letters), cost, "seed {seed}: {from:?} to {to:?}");
        }
    }
}

#[test]
fn agrees_with_all_letter_maps_on_short_cycles_and_near_ties() {
    for (letters, cases) in [(2, 500), (3, 2000), (4, 6000), (5, 6000), (6, 3000)] {
        let maps = all_maps(letters);
        for seed in 0..cases {
            let (from, to) = cycles_and_near_ties(&mut Rng::with_seed(seed), letters);
            assert_eq!(solved(&from, &to, letters), by_all_maps(&maps, &from, &to), "{letters} letters, seed {seed}");
        }
    }
}

#[test]
fn the_judge_agrees_with_all_letter_maps() {
    let maps = all_maps(6);
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let uniform = |random: &mut Rng| (0..random.usize(1..40)).map(|_| (random.u8(..6), random.u8(..6))).unzip();
        let (from, to) = if seed % 2 == 0 { cycles_and_near_ties(&mut random, 6) } else { uniform(&mut random) };
        let line = |text: &Text| text.iter().map(|letter| b'1' + letter).chain([b'\n']).collect::<Text>();
        let answer = Judge::new(Problem::RainyDay, &[line(&to), line(&from)].concat()[..]).next().unwrap().unwrap();
        assert_eq!(answer.moves, Some(by_all_maps(&maps, &from, &to)), "seed {seed}");
    }
}

#[test]
fn the_oracle_finds_the_known_number_of_maps() {
    let mut by_price = [0; 8];
    all_maps(6).iter().for_each(|&(_, price)| by_price[price as usize] += 1);
    assert_eq!(by_price, [1, 30, 360, 2280, 8460, 17496, 15900, 1410]);
}

#[test]
fn the_cost_does_not_depend_on_the_names_of_the_letters() {
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let (from, to) = cycles_and_near_ties(&mut random, 24);
        let mut names: Text = (0..24).collect();
        random.shuffle(&mut names);
        let rename = |text: &Text| text.iter().map(|&x| names[x as usize]).collect::<Text>();
        assert_eq!(solved(&from, &to, 24), solved(&rename(&from), &rename(&to), 24), "seed {seed}");
    }
}

#[test]
fn a_ring_of_swaps_over_fifty_thousand_letters_is_matched_in_pairs() {
    const LETTERS: u32 = 50_000;
    let letter = |index: u32| char::from_u32(0x10000 + index % LETTERS).unwrap();
    let pairs = (0..LETTERS).flat_map(|a| [a ^ 1, a ^ 1, a ^ 1, a + 2, a + 2].map(|b| (letter(a), letter(b))));
    let (from, to): (String, String) = pairs.unzip();
    let alphabet = Alphabet::infer(&from, &to);
    let answer = relabel::solve(&from, &to, &alphabet, &Limits::default()).unwrap();
    assert_eq!(answer.cost(), u64::from(3 * LETTERS + LETTERS / 4));
    assert_eq!(answer.moves().count() as u64, answer.cost());
}

#[test]
fn alphabets_are_read_inferred_and_shown() {
    let shown = |text| Alphabet::parse(text).unwrap().to_string();
    assert_eq!(shown("a-z0-9"), "0-9a-z");
    assert_eq!(shown("-ab"), "ab-");
    assert_eq!(shown("c-fa-dee-"), "a-f-");
    assert_eq!(shown("+--"), "+,-");
    assert_eq!(Alphabet::parse("z-a"), Err(Error::BackwardRange('z', 'a')));
    for (from, to, expected) in [("12", "66", "1-6"), ("17", "11", "0-9"), ("x", "y", "a-z"), ("é1", "a1", "1aé")] {
        assert_eq!(Alphabet::infer(from, to).to_string(), expected);
    }
}

#[test]
fn bad_questions_are_errors_and_empty_ones_are_not() {
    let alphabet = Alphabet::parse("ab").unwrap();
    let error = |from, to| relabel::solve(from, to, &alphabet, &Limits::default()).unwrap_err().to_string();
    assert!(error("a", "ab").contains("1 letters and the second 2"));
    assert_eq!(error("ab", "ac"), "'c' at place 2 of the second text is not in the alphabet");
    assert_eq!(replayed_cost("", "", &Alphabet::parse("").unwrap()), 0);
}
