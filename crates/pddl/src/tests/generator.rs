//! Small random tasks. Some of their actions move things, so that there are invariants to find, and others may spoil
//! those.

use fastrand::Rng;

/// The name of each predicate, and the type of each argument: `t` for a thing and `p` for a place.
const PREDICATES: [(&str, &str); 8] = [
    ("at", "tp"),
    ("held", "t"),
    ("free", ""),
    ("here", "p"),
    ("lit", "p"),
    ("done", "t"),
    ("link", "pp"),
    ("big", "t"),
];

/// The last so many never change.
const STATIC: usize = 2;

/// Actions in parts: the parameters, the precondition and the effect.
const MOVES: [[&str; 3]; 9] = [
    ["?t - t ?p ?q - p", "(at ?t ?p) (link ?p ?q)", "(not (at ?t ?p)) (at ?t ?q)"],
    ["?p ?q - p", "(here ?p)", "(not (here ?p)) (here ?q)"],
    ["?t - t ?p - p", "(at ?t ?p) (here ?p) (free)", "(not (at ?t ?p)) (not (free)) (held ?t)"],
    ["?t - t ?p - p", "(held ?t) (here ?p)", "(not (held ?t)) (free) (at ?t ?p)"],
    ["?t - t ?p - p", "(at ?t ?p)", "(done ?t)"],
    ["?t - t ?p - p", "", "(forall (?r - p) (not (at ?t ?r))) (at ?t ?p)"],
    ["?p ?q - p", "(link ?p ?q)", "(forall (?u - t) (when (at ?u ?p) (and (not (at ?u ?p)) (at ?u ?q))))"],
    ["?p - p", "(here ?p)", "(when (lit ?p) (not (lit ?p))) (when (not (lit ?p)) (lit ?p))"],
    ["?p - p", "(not (lit ?p))", "(lit ?p)"],
];

struct Writer {
    random: Rng,
    /// How likely a part of ADL is, in percent.
    adl: u32,
    /// Each with its type as the second letter.
    terms: Vec<String>,
}

impl Writer {
    fn is(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn term(&mut self, kind: char) -> String {
        let is_thing = |term: &&String| term.contains(['t', 'u']);
        let own = Vec::from_iter(self.terms.iter().filter(|term| is_thing(term) == (kind == 't')));
        self.random.choice(own).cloned().unwrap_or_else(|| format!("{kind}0"))
    }

    fn atom(&mut self, may_be_static: bool) -> String {
        let (name, kinds) = PREDICATES[self.random.usize(..PREDICATES.len() - if may_be_static { 0 } else { STATIC })];
        format!("({name}{})", String::from_iter(kinds.chars().map(|kind| format!(" {}", self.term(kind)))))
    }

    fn bound(&mut self, word: &str, body: impl FnOnce(&mut Self) -> String) -> String {
        let kind = if self.random.bool() { 't' } else { 'p' };
        let variable = self.terms.push_mut(format!("?{kind}{}", self.terms.len())).clone();
        let body = body(self);
        self.terms.pop();
        format!("({word} ({variable} - {kind}) {body})")
    }

    fn condition(&mut self, depth: u32) -> String {
        let inner = |writer: &mut Self| writer.condition(depth + 1);
        match self.random.u32(..8) {
            _ if depth > 2 || !self.is(self.adl) => self.atom(true),
            0 | 1 => format!("(not {})", inner(self)),
            word @ 2..=4 => format!("({} {} {})", ["and", "or", "imply"][word as usize - 2], inner(self), inner(self)),
            5 => self.bound("forall", inner),
            6 => self.bound("exists", inner),
            _ => format!("(= {} {})", self.term('p'), self.term('p')),
        }
    }

    fn effect(&mut self, depth: u32) -> String {
        let inner = |writer: &mut Self| writer.effect(depth + 1);
        match self.random.u32(..4) {
            0 | 1 if depth < 2 && self.is(self.adl) => format!("(when {} {})", self.condition(1), inner(self)),
            2 if depth < 2 && self.is(self.adl) => self.bound("forall", inner),
            _ if self.is(35) => format!("(not {})", self.atom(false)),
            _ => self.atom(false),
        }
    }

    fn action(&mut self, number: usize, noise: u32, costs: u32) -> String {
        let [parameters, precondition, effect] = MOVES[self.random.usize(..if self.adl > 0 { MOVES.len() } else { 5 })];
        self.terms = parameters.split(' ').filter(|word| word.starts_with('?')).map(String::from).collect();
        let more = if self.is(noise.max(self.adl)) { self.condition(0) } else { String::new() };
        let other = if self.is(noise) { self.effect(0) } else { String::new() };
        let cost = match costs {
            0 => "1".into(),
            1 => format!("(toll {})", self.term('p')),
            most => self.random.u32(..most).to_string(),
        };
        format!(
            "(:action a{number} :parameters ({parameters}) :precondition (and {precondition} {more})
               :effect (and {effect} {other} (increase (total-cost) {cost})))\n"
        )
    }
}

/// A domain and a problem, in one text.
pub(super) fn task(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (adl, noise) = ([0, 0, 30, 70][random.usize(..4)], [0, 20, 60][random.usize(..3)]);
    let (costs, is_regular) = ([0, 0, 1, 3, 100_000][random.usize(..5)], random.u8(..3) == 0);
    let (things, places, count) = (random.usize(1..=3), random.usize(2..=3), random.usize(3..=7));
    let mut writer = Writer { random, adl, terms: Vec::new() };
    let actions = String::from_iter((0..count).map(|number| writer.action(number, noise, costs)));
    let (mut init, mut goal) = (String::from("(free) (here p0)"), String::new());
    let place = |writer: &mut Writer, usual| if is_regular { usual } else { writer.random.usize(..places) };
    for thing in 0..things {
        init += &format!(" (at t{thing} p{})", place(&mut writer, 0));
        init += &if !is_regular && writer.is(40) { format!(" (big t{thing})") } else { String::new() };
        goal += &format!(" (at t{thing} p{})", place(&mut writer, 1));
        goal += &if actions.contains("(done ?t)  (") { format!(" (done t{thing})") } else { String::new() };
    }
    for (from, to) in (0..places).flat_map(|from| (0..places).map(move |to| (from, to))) {
        init += &if is_regular || writer.is(70) { format!(" (link p{from} p{to})") } else { String::new() };
        let toll = if is_regular { 2 } else { writer.random.u32(..5) };
        init += &if from == to && toll < 4 { format!(" (= (toll p{from}) {toll})") } else { String::new() };
    }
    writer.terms = (0..things).map(|it| format!("t{it}")).chain((0..places).map(|it| format!("p{it}"))).collect();
    let objects = format!("{} - t {} - p", writer.terms[..things].join(" "), writer.terms[things..].join(" "));
    init += &if writer.is(noise / 2) { writer.atom(false) } else { String::new() };
    goal += &if writer.is(adl.max(20)) { writer.condition(0) } else { String::new() };
    let signature = |(name, kinds): &(&str, &str)| {
        format!("({name}{})", String::from_iter(kinds.chars().map(|kind| format!(" ?x - {kind}"))))
    };
    let metric = if costs > 0 { "(:metric minimize (total-cost))" } else { "" };
    format!(
        "; seed {seed}
         (define (domain d) (:types t p) (:predicates {}) (:functions (toll ?p - p))\n{actions})
         (define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal (and {goal})) {metric})",
        String::from_iter(PREDICATES.iter().map(signature))
    )
}
