//! What only rich models have: lists of every nesting, procs, early returns and messages.

use super::{Base, Generator};

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Fixed(usize),
    List(usize),
}

use Level::{Fixed, List as Upto};

/// A variable that has lists, or a part of one.
#[derive(Clone)]
pub(super) struct List {
    pub(super) name: String,
    base: Base,
    levels: Vec<Level>,
    is_arrangement: bool,
    /// What must hold for the name not to fault.
    guard: String,
}

const NESTINGS: [&[Level]; 14] = [
    &[Upto(0)],
    &[Upto(2)],
    &[Upto(3)],
    &[Upto(5)],
    &[Upto(24)],
    &[Upto(70)],
    &[Fixed(3), Upto(2)],
    &[Fixed(3), Upto(4)],
    &[Fixed(9), Upto(9)],
    &[Upto(3), Fixed(2)],
    &[Upto(3), Upto(2)],
    &[Fixed(2), Fixed(2), Upto(3)],
    &[Fixed(2), Upto(2), Fixed(2)],
    &[Upto(2), Fixed(2), Upto(2)],
];

impl Generator {
    pub(super) fn list_state(&mut self) -> String {
        let (base, levels) = match self.lists.first() {
            Some(other) if self.random.bool() => (other.base, other.levels.clone()),
            _ => (self.base(), self.pick(&NESTINGS).to_vec()),
        };
        self.list("state", base, levels)
    }

    /// A block with a local list, which is like one of the state if that has no lists in it.
    fn local_list(&mut self) -> String {
        let is_flat = |levels: &[Level]| matches!(levels, [Upto(_)] | [Upto(_), Fixed(_)]);
        let (base, levels) = match self.random.choice(self.lists.clone()) {
            Some(other) if is_flat(&other.levels) => (other.base, other.levels),
            _ => (self.base(), self.pick(&Vec::from_iter(NESTINGS.into_iter().filter(|it| is_flat(it)))).to_vec()),
        };
        let declaration = self.list("let", base, levels);
        let list = self.lists[self.lists.len() - 1].clone();
        let mut change = |_| format!("{}\n{}\n", self.change_part(list.clone(), list.clone()), self.change_list());
        let changes = String::from_iter((0..2).map(&mut change));
        let item = self.variable(base, &[], false).name;
        let (name, bar) = (&list.name, self.fresh(&list, &list.levels[1..]));
        self.lists.pop();
        let cost = format!("cost len({name}) + count({item} < {bar} for {item} in {name})");
        format!("if true {{\n{declaration}{changes}{cost}\n}}")
    }

    fn list(&mut self, keyword: &str, base: Base, levels: Vec<Level>) -> String {
        let is_arrangement = base == Base::Int && levels.ends_with(&[Fixed(2)]) && self.random.bool();
        let (domain, start) = match base {
            _ if is_arrangement => ("arrangement([1, 2])", "[2, 1]"),
            Base::Int if levels.len() == 1 && levels != [Upto(70)] && self.random.u8(..6) == 0 => ("-5..2 ** 34", "1"),
            Base::Int => (self.pick(&["0..4", "1..=3", "-3..=9", "1..2", "one_of([1, -7, 0, 2])"]), "1"),
            Base::Bool => ("bool", "true"),
            Base::Char => (self.pick(&["one_of(\"ab1.#\")", "one_of(\"ab\")"]), "'b'"),
            Base::Enum => ("hue", "green"),
        };
        let (mut domain, mut start) = (domain.to_string(), start.to_string());
        for &level in levels.iter().rev().skip(is_arrangement.into()) {
            (domain, start) = match level {
                Fixed(length) => (format!("[{domain}; {length}]"), format!("[{start}; {length}]")),
                Upto(most) => (format!("list({domain}, {most})"), format!("[{start}; {}]", self.random.usize(..=most))),
            };
        }
        let name = self.variable(base, &[], true).name;
        self.lists.push(List { name: name.clone(), base, levels, is_arrangement, guard: "true".into() });
        format!("{keyword} {name}: {domain} = {start}\n")
    }

    pub(super) fn proc(&mut self) -> String {
        let name = self.variable(Base::Int, &[], false).name;
        let parameters = [self.declare(Base::Int, &[], false), self.declare(Base::Int, &[3], false)].join(", ");
        let text = format!("proc {name}({parameters}) {{\n{}}}\n", self.statements(1));
        self.procs.push(name);
        text
    }

    /// The part of a variable that lies so many levels in.
    fn part(&mut self, mut list: List, levels: usize, depth: u32) -> List {
        for level in list.levels.drain(..levels).collect::<Vec<_>>() {
            let index = match level {
                Fixed(length) => self.below(length, depth),
                Upto(_) if self.is_risky() => self.below(2, depth),
                Upto(_) => {
                    list.guard += &format!(" and len({}) > 0", list.name);
                    format!("{} % len({})", self.below(9, depth), list.name)
                }
            };
            list.name += &format!("[{index}]");
        }
        list
    }

    fn any_part(&mut self, depth: u32) -> Option<(List, List)> {
        let whole = self.random.choice(self.lists.clone())?;
        let levels = self.random.usize(..=whole.levels.len()).min(self.random.usize(..=whole.levels.len()));
        Some((self.part(whole.clone(), levels, depth), whole))
    }

    /// Another part with as many levels, of this variable or of one like it.
    fn peer(&mut self, whole: &List, levels: usize, depth: u32) -> List {
        let alike = self.lists.iter().filter(|other| (other.base, &other.levels) == (whole.base, &whole.levels));
        let other = self.random.choice(Vec::from_iter(alike.cloned())).unwrap();
        self.part(other, whole.levels.len() - levels, depth)
    }

    /// A list of scalars that can be named without a guard.
    pub(super) fn flat_list(&mut self, base: Base, depth: u32) -> Option<String> {
        let is_flat =
            |list: &&List| list.base == base && list.levels.iter().rev().skip(1).all(|level| matches!(level, Fixed(_)));
        let list = self.random.choice(Vec::from_iter(self.lists.iter().filter(is_flat).cloned()))?;
        let name = self.part(list.clone(), list.levels.len() - 1, depth.checked_sub(1)?).name;
        Some(if self.random.u8(..4) == 0 { format!("{name}[len({name}) / 2..]") } else { name })
    }

    /// A new value for a part with these levels.
    fn fresh(&mut self, list: &List, levels: &[Level]) -> String {
        let length = |level: &Level| match *level {
            Fixed(length) => length,
            Upto(most) => self.random.usize(..=most.min(4) + 1),
        };
        match &Vec::from_iter(levels.iter().map(length))[..] {
            [2] if list.is_arrangement && !self.is_risky() => self.pick(&["[1, 2]", "[2, 1]"]).into(),
            [] if list.base == Base::Int && self.random.u8(..4) > 0 => format!("1 + {}", self.below(2, 1)),
            lengths => self.value(list.base, lengths, 1),
        }
    }

    pub(super) fn rich_statement(&mut self) -> String {
        match self.random.u8(..16) {
            0 => format!("if {} {{ return }}", self.scalar(Base::Bool, 1)),
            1 if self.is_risky() => {
                format!("assert({}, \"it is \", {})", self.scalar(Base::Bool, 1), self.lists[0].name)
            }
            1 => format!("assert({} < 99 or {})", self.below(120, 1), self.scalar(Base::Bool, 1)),
            2 => format!("spell({}, {})", self.view(Base::Char, 1), self.scalar(Base::Int, 1)),
            3 | 4 if let Some(proc) = self.random.choice(self.procs.clone()) => {
                format!("{proc}({}, {})", self.scalar(Base::Int, 1), self.value(Base::Int, &[3], 1))
            }
            5 => self.local_list(),
            _ => self.change_list(),
        }
    }

    fn change_list(&mut self) -> String {
        let (part, whole) = self.any_part(1).unwrap();
        self.change_part(part, whole)
    }

    fn change_part(&mut self, part: List, whole: List) -> String {
        let (peer, name) = (self.peer(&whole, part.levels.len(), 1), &part.name);
        let (other, is_list) = (&peer.name, matches!(part.levels[..], [Upto(_), ..]));
        let statement = match self.random.u8(..16) {
            0..4 if is_list => format!("push({name}, {})", self.fresh(&part, &part.levels[1..])),
            4 if is_list => format!("if len({other}) > 0 {{ push({name}, {other}[0]) }}"),
            5..8 if is_list && !self.is_risky() => format!("if len({name}) > 0 {{ pop({name}) }}"),
            5..8 if is_list => format!("pop({name})"),
            8 if is_list => format!("{name} = {other}[min(1, len({other}))..]"),
            9 if is_list => format!("{name} = {other}[len({other}) / 2..] + {name}[..len({name}) / 2]"),
            10 if is_list => {
                let (item, bar) = (self.variable(part.base, &[], false).name, self.fresh(&part, &part.levels[1..]));
                format!("{name} = [{item} for {item} in {other} if {item} != {bar}]")
            }
            0..8 | 11 if !part.levels.is_empty() => {
                let place = if self.random.u8(..3) == 0 { format!("{name}[len({name}) / 2..]") } else { name.clone() };
                let by = self.below(5, 1);
                self.pick(&[format!("sort({place})"), format!("reverse({place})"), format!("rotate({place}, {by})")])
            }
            12 => format!("swap({name}, {other})"),
            13 => format!("{name} = {other}"),
            _ => format!("{name} = {}", self.fresh(&part, &part.levels)),
        };
        format!("if {} and {} {{ {statement} }}", part.guard, peer.guard)
    }

    pub(super) fn rich_integer(&mut self, operand: &str, depth: u32) -> String {
        let (choice, found) = (self.random.u8(..6), self.any_part(depth.min(1).saturating_sub(1)));
        let Some((part, whole)) = found.filter(|_| choice > 0) else { return format!("(~{operand})") };
        let (peer, name) = (self.peer(&whole, part.levels.len(), 0), &part.name);
        let item = self.variable(part.base, &[], false).name;
        let integer = match choice {
            1 => format!("int({})", self.scalar(Base::Enum, depth)),
            2 if !part.levels.is_empty() => format!("len({name})"),
            3 if !part.levels.is_empty() => format!("count({item} in {} for {item} in {name})", peer.name),
            _ => format!("int({name} {} {})", self.pick(&["==", "<", ">="]), peer.name),
        };
        format!("(if {} and {} then {integer} else 0)", part.guard, peer.guard)
    }
}
