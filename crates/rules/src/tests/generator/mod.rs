//! Makes random well-typed models: every operator and built-in, negative and huge numbers, loops, early returns, views,
//! narrow and wide states, and now and then a fault.

mod lists;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Int,
    Bool,
    Char,
    Enum,
}

#[derive(Clone)]
struct Variable {
    name: String,
    base: Base,
    lengths: Vec<usize>,
    is_mutable: bool,
    /// An arrangement is mostly left unbroken, so that moves get past it.
    is_arrangement: bool,
}

struct Generator {
    random: Rng,
    scope: Vec<Variable>,
    /// Each with its result, and the length of its second argument.
    functions: Vec<(Variable, usize)>,
    names: usize,
    /// What the function under way returns.
    returns: Option<Variable>,
    loops: usize,
    /// One in this many choices risks a fault.
    caution: u32,
    /// Whether it has lists, an enum, procs and messages. Models without them never change, so old seeds keep their
    /// use.
    is_rich: bool,
    lists: Vec<lists::List>,
    procs: Vec<String>,
}

const CONSTANTS: &str = "\
const ragged = [[3, 1], [0; 0], [4, 1, 5, 9, 2, 6], [-5]]
const sparse = [i * i * i * 1009 - 7 for i in -9..12]
const pairs = [[i % 5, i / 3] for i in 0..24]
const long = [i * i % 23 - 3 for i in 0..70]
const wide = [i % 9 * 70001 - 70000 for i in 0..70]
const table = [[(i * r + r) % 7 for i in 0..70] for r in 0..3]
const square = [[r * c % 5 for c in 0..9] for r in 0..9]
const squares = [[[(r + c * k) % 4 for c in 0..9] for r in 0..9] for k in 0..3]
const cubes = [[[i % 2, i % 3], [i % 4, 1]] for i in 0..30]
const jagged = [[i % 3; i % 4] for i in 0..40]
enum hue { red, green, blue }
const map = [\"a.#\", \"#1\", \"..ba\"]
";

pub(crate) fn model(seed: u64, is_rich: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let caution = [30, 100, 1000][random.usize(..3)];
    let (scope, functions, lists, procs) = Default::default();
    Generator { random, scope, functions, names: 0, returns: None, loops: 0, caution, is_rich, lists, procs }.model()
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn is_risky(&mut self) -> bool {
        self.random.u32(..self.caution) == 0
    }

    /// Now and then, in a rich model.
    fn is_rich_one_in(&mut self, times: u8) -> bool {
        self.is_rich && self.random.u8(..times) == 0
    }

    fn variable(&mut self, base: Base, lengths: &[usize], is_mutable: bool) -> Variable {
        self.names += 1;
        Variable {
            name: format!("v{}", self.names),
            base,
            lengths: lengths.to_vec(),
            is_mutable,
            is_arrangement: false,
        }
    }

    fn declare(&mut self, base: Base, lengths: &[usize], is_mutable: bool) -> String {
        let variable = self.variable(base, lengths, is_mutable);
        self.scope.push_mut(variable).name.clone()
    }

    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.scope.len();
        let text = write(self);
        self.scope.truncate(outer);
        text
    }

    fn base(&mut self) -> Base {
        if self.is_rich_one_in(8) {
            return Base::Enum;
        }
        self.pick(&[Base::Int, Base::Int, Base::Int, Base::Bool, Base::Char])
    }

    fn lengths(&mut self) -> Vec<usize> {
        self.pick::<&[usize]>(&[
            &[],
            &[],
            &[],
            &[2],
            &[3],
            &[5],
            &[8],
            &[16],
            &[21],
            &[70],
            &[0],
            &[3, 2],
            &[2, 3],
            &[9, 9],
            &[2, 2, 2],
        ])
        .to_vec()
    }

    fn model(&mut self) -> String {
        let mut text = CONSTANTS.to_string();
        (0..self.random.usize(1..5)).for_each(|_| text += &self.state());
        if self.is_rich {
            (0..self.random.usize(1..3)).for_each(|_| text += &self.list_state());
        }
        (0..self.random.usize(..3)).for_each(|_| text += &self.function());
        if self.is_rich {
            (0..self.random.usize(..3)).for_each(|_| text += &self.scoped(Self::proc));
            text += &format!("show [text({}), text({})]\n", self.scalar(Base::Int, 1), self.lists[0].name);
        }
        (0..self.random.usize(1..4)).for_each(|number| text += &self.scoped(|this| this.rule(number)));
        if self.random.u8(..4) == 0 {
            text += &format!("avoid {} and {}\n", self.scalar(Base::Bool, 2), self.scalar(Base::Bool, 2));
        }
        text + &format!("goal {}\nestimate {}\n", self.scalar(Base::Bool, 3), self.scalar(Base::Int, 3))
    }

    fn state(&mut self) -> String {
        let (base, mut lengths) = (self.base(), self.lengths());
        let is_arrangement = matches!(base, Base::Int | Base::Char)
            && self.random.u8(..3) == 0
            && lengths.last().is_some_and(|&row| row > 0);
        let (mut domain, mut start) = match base {
            _ if is_arrangement => {
                let (row, kinds) = (lengths[lengths.len() - 1], self.pick(&[2, 3, 100]));
                let step = self.pick(&[1, 1, 3]);
                let element = if base == Base::Int {
                    format!("i % {kinds} * {step} - 1")
                } else {
                    format!("chr(97 + i % {kinds} * {step})")
                };
                let values = format!("[{element} for i in 0..{row}]");
                (format!("arrangement({values})"), values)
            }
            Base::Bool => ("bool".into(), "false".into()),
            Base::Enum => (self.pick(&["hue", "one_of([red, blue])"]).into(), "red".into()),
            Base::Char => (self.pick(&["one_of(\"ab1.#\")", "one_of(\"ab\")", "one_of(\"a\")"]).into(), "'a'".into()),
            Base::Int => {
                let narrow =
                    ["0..4", "0..3", "-3..=4", "0..16", "1..=9", "-100..100", "one_of([1, -7, 0, 2, 900000])", "1..2"];
                let wide = ["-9223372036854775808..=9223372036854775807", "-5..2 ** 40", "0..2 ** 32"];
                let is_short = lengths.iter().product::<usize>() < 9 && self.random.u8(..4) == 0;
                (if is_short { self.pick(&wide) } else { self.pick(&narrow) }.into(), "1".into())
            }
        };
        let name = self.declare(base, &lengths, true);
        self.scope.last_mut().into_iter().for_each(|variable| variable.is_arrangement = is_arrangement);
        lengths.truncate(lengths.len() - usize::from(is_arrangement));
        for length in lengths.iter().rev() {
            (domain, start) = (format!("[{domain}; {length}]"), format!("[{start}; {length}]"));
        }
        format!("state {name}: {domain} = {start}\n")
    }

    fn function(&mut self) -> String {
        let (base, lengths, row) = (self.base(), self.lengths(), self.pick(&[2, 5, 70]));
        let (result, outer) = (self.variable(base, &lengths, false), self.scope.clone());
        self.scope.iter_mut().for_each(|variable| variable.is_mutable = false);
        let parameters = [self.declare(Base::Int, &[], false), self.declare(Base::Int, &[row], false)].join(", ");
        self.returns = Some(result.clone());
        let body = self.statements(2);
        let text = format!("fn {}({parameters}) {{\n{body}return {}\n}}\n", result.name, self.value(base, &lengths, 2));
        (self.scope, self.returns) = (outer, None);
        self.functions.push((result, row));
        text
    }

    fn rule(&mut self, number: usize) -> String {
        let arguments: Vec<_> = (0..self.random.usize(..3)).map(|_| self.binding(1)).collect();
        format!("move m{number}({}) {{\n{}}}\n", arguments.join(", "), self.statements(2))
    }

    /// `PATTERN in SEQUENCE`; the pattern's names come into scope.
    fn binding(&mut self, depth: u32) -> String {
        let base = self.base();
        let (sequence, base) = match self.random.u8(..12) {
            0..4 => (format!("{}..{}", self.pick(&[-1, 0, 0, 1]), self.pick(&[0, 2, 3, 5, 9])), Base::Int),
            4 | 5 => (format!("{}..={}", self.below(3, depth), self.below(7, depth)), Base::Int),
            6 => (format!("{}(1 + {})", self.pick(&["divisors", "prime_factors"]), self.below(40, depth)), Base::Int),
            7 if self.is_rich_one_in(2) => {
                let lengths = self.pick(&[&[0][..], &[3], &[3], &[2, 2]]);
                let array = self.value(base, lengths, depth);
                return format!("{} in permutations({array})", self.declare(base, lengths, false));
            }
            7 => {
                let rows = self.value(Base::Int, &[3, 2], depth);
                return format!(
                    "[{}, {}] in {rows}",
                    self.declare(Base::Int, &[], false),
                    self.declare(Base::Int, &[], false)
                );
            }
            8 => {
                let rows = self.value(base, &[2, 3], depth);
                return format!("{} in {rows}", self.declare(base, &[3], false));
            }
            _ => (self.view(base, depth), base),
        };
        format!("{} in {sequence}", self.declare(base, &[], false))
    }

    fn statements(&mut self, depth: u32) -> String {
        (0..self.random.usize(1..=2 + depth as usize)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn block(&mut self, depth: u32, loops: usize) -> String {
        self.loops += loops;
        let body = self.scoped(|this| this.statements(depth - 1));
        self.loops -= loops;
        format!("{{\n{body}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        if self.returns.is_none() && self.is_rich_one_in(2) {
            return self.rich_statement();
        }
        match self.random.u8(..20) {
            0..3 => {
                let (base, lengths) = (self.base(), self.lengths());
                let value = self.value(base, &lengths, 2);
                format!("let {} = {value}", self.declare(base, &lengths, true))
            }
            3 | 4 if depth > 0 => {
                let (condition, then) = (self.scalar(Base::Bool, 2), self.block(depth, 0));
                format!(
                    "if {condition} {then}{}",
                    if self.random.bool() { format!(" else {}", self.block(depth, 0)) } else { String::new() }
                )
            }
            5 | 6 if depth > 0 => self.scoped(|this| format!("for {} {}", this.binding(1), this.block(depth, 1))),
            7 if depth > 0 => {
                let counter = self.declare(Base::Int, &[], false);
                let (condition, body) = (self.scalar(Base::Bool, 1), self.block(depth, 1));
                format!(
                    "let {counter} = 0\nwhile {counter} < 2 or {counter} < 6 and {condition} {{ {counter} += 1{}",
                    &body[1..]
                )
            }
            8 | 9 if self.loops > 0 => {
                format!("if {} {{ {} }}", self.scalar(Base::Bool, 1), self.pick(&["break", "continue"]))
            }
            10 | 11 => match self.returns.clone() {
                Some(result) => format!(
                    "if {} {{ return {} }}",
                    self.scalar(Base::Bool, 1),
                    self.value(result.base, &result.lengths, 1)
                ),
                None if self.random.bool() => format!("cost {}", self.below(9, 2)),
                None => format!("require {} or {}", self.scalar(Base::Bool, 2), self.scalar(Base::Bool, 1)),
            },
            _ => self.change(),
        }
    }

    fn change(&mut self) -> String {
        let mutable: Vec<_> = self.scope.iter().filter(|variable| variable.is_mutable).cloned().collect();
        let Some(variable) = self.random.choice(mutable) else { return String::new() };
        let (base, keeps) = (variable.base, variable.is_arrangement && self.random.u8(..12) > 0);
        let depth = if variable.lengths.contains(&0) { 0 } else { self.random.usize(..=variable.lengths.len()) };
        let (place, lengths) = (self.indexed(&variable, depth, 1), &variable.lengths[depth..]);
        match (self.random.u8(..if keeps { 5 } else { 12 }), lengths.first()) {
            (0..4, Some(&length)) => {
                let place = if self.random.bool() { place } else { format!("{place}[{}]", self.slice(length, 1)) };
                match self.pick(&["reverse", "sort", "rotate"]) {
                    "rotate" => format!("rotate({place}, {})", self.scalar(Base::Int, 1)),
                    name => format!("{name}({place})"),
                }
            }
            (0..5, _) => format!("swap({place}, {})", self.indexed(&variable, depth, 1)),
            (5, Some(&length @ 2..)) => {
                let (first, other) = (self.below(length - 1, 1), self.value(base, lengths, 1));
                let count = self.pick(&["2".to_string(), format!("{first} % 3")]);
                format!("{place}[{first}..{first} + {count}] = {other}[0..{count}]")
            }
            (5 | 6, None) if base == Base::Int => {
                format!("{place} {}= 1 + {}", self.pick(&["+", "-", "*", "/", "%", "^", "&", "|"]), self.below(3, 1))
            }
            (7..10, None) if base == Base::Int => format!("{place} = {}", self.below(3, 3)),
            _ => format!("{place} = {}", self.value(base, lengths, 2)),
        }
    }

    fn indexed(&mut self, variable: &Variable, levels: usize, depth: u32) -> String {
        variable.lengths[..levels]
            .iter()
            .fold(variable.name.clone(), |text, &length| format!("{text}[{}]", self.below(length, depth)))
    }

    /// An integer that is nearly always below `end`.
    fn below(&mut self, end: usize, depth: u32) -> String {
        if self.is_risky() {
            self.scalar(Base::Int, depth)
        } else if self.random.u8(..3) == 0 {
            self.random.usize(..end.max(1)).to_string()
        } else {
            format!("({} % {end})", self.scalar(Base::Int, depth.saturating_sub(1)))
        }
    }

    fn slice(&mut self, length: usize, depth: u32) -> String {
        let half = length / 2;
        if self.is_rich_one_in(2) {
            let cut = self.below(length + 1, depth);
            return self.pick(&[format!("{cut}.."), format!("..{cut}")]);
        }
        match self.random.u8(..3) {
            0 => format!("0..{}", self.below(length + 1, depth)),
            1 => format!("{}..{length}", self.below(length + 1, depth)),
            _ => format!("{}..={half} + {} - 1", self.below(half + 1, depth), self.below(length - half + 1, depth)),
        }
    }

    /// A flat array of any length.
    fn view(&mut self, base: Base, depth: u32) -> String {
        if self.is_rich_one_in(2)
            && let Some(list) = self.flat_list(base, depth)
        {
            return list;
        }
        let known: Vec<_> = self
            .scope
            .iter()
            .filter(|variable| variable.base == base)
            .filter_map(|v| v.lengths.last().copied())
            .collect();
        let length = self.random.choice(known).unwrap_or(4);
        match (self.random.u8(..8), base) {
            (0, Base::Int) => format!("ragged[{}]", self.below(4, depth)),
            (1, Base::Int) => "sparse".into(),
            (2, Base::Int) => format!("{}[{}]", self.value(base, &[70], depth), self.slice(70, depth)),
            (0 | 1, Base::Char) => format!("map[{}]", self.below(3, depth)),
            (0..5, _) => self.value(base, &[length], depth),
            _ => format!("{}[{}]", self.value(base, &[length], depth), self.slice(length, depth)),
        }
    }

    /// A variable, a part of one, or a call, that has this type.
    fn existing(&mut self, base: Base, lengths: &[usize], depth: u32) -> Option<String> {
        let fits = |v: &Variable| {
            v.base == base && v.lengths.ends_with(lengths) && !v.lengths[..v.lengths.len() - lengths.len()].contains(&0)
        };
        let calls = self.functions.iter().filter(|_| depth > 0).map(|(result, row)| (result.clone(), Some(*row)));
        let candidates: Vec<_> =
            self.scope.iter().map(|variable| (variable.clone(), None)).chain(calls).filter(|(v, _)| fits(v)).collect();
        let (mut variable, row) = self.random.choice(candidates)?;
        if let Some(row) = row {
            variable.name +=
                &format!("({}, {})", self.scalar(Base::Int, depth - 1), self.value(Base::Int, &[row], depth - 1));
        }
        let levels = variable.lengths.len() - lengths.len();
        (depth > 0 || self.random.bool() || levels == 0).then(|| self.indexed(&variable, levels, depth))
    }

    fn value(&mut self, base: Base, lengths: &[usize], depth: u32) -> String {
        let Some((&length, rows)) = lengths.split_first() else { return self.scalar(base, depth) };
        if self.random.u8(..5) < 3
            && let Some(existing) = self.existing(base, lengths, depth)
        {
            return existing;
        }
        let less = depth.saturating_sub(1);
        if base == Base::Int && matches!(lengths, [70] | [9, 9]) && self.random.bool() {
            let row = self.below(3, less);
            return match lengths {
                [70] => self.pick(&["long".into(), "wide".into(), format!("table[{row}]")]),
                _ => self.pick(&["square".into(), "squares[1]".into(), format!("squares[{row}]")]),
            };
        }
        match self.random.u8(..8) {
            0 if depth > 0 => format!("{}({})", self.pick(&["sorted", "reversed"]), self.value(base, lengths, less)),
            1 if depth > 0 => self.choice(base, lengths, less),
            2 if depth > 0 && length > 1 => {
                let [front, back] = [1, length - 1].map(|length| self.value(base, &[&[length], rows].concat(), less));
                format!("({front} + {back})")
            }
            3 if (base, lengths) == (Base::Int, &[2]) => {
                format!("locate(map + [\"ab1.#\"], {})", self.pick(&["'b'", "map[0][0]", "'1'"]))
            }
            3 | 4 if (1..6).contains(&length) => {
                format!("[{}]", Vec::from_iter((0..length).map(|_| self.value(base, rows, less))).join(", "))
            }
            5 => format!("[{}; {length}]", self.value(base, rows, less)),
            _ => self.scoped(|this| {
                let name = this.declare(Base::Int, &[], false);
                format!("[{} for {name} in 0..{length}]", this.value(base, rows, less))
            }),
        }
    }

    fn choice(&mut self, base: Base, lengths: &[usize], depth: u32) -> String {
        format!(
            "(if {} then {} else {})",
            self.scalar(Base::Bool, depth),
            self.value(base, lengths, depth),
            self.value(base, lengths, depth)
        )
    }

    fn generator(&mut self, base: Base, depth: u32) -> String {
        if self.random.u8(..3) == 0 {
            return self.view(base, depth);
        }
        self.scoped(|this| {
            let mut clauses = format!("for {}", this.binding(depth));
            match this.random.u8(..5) {
                0 => clauses += &format!(" for {}", this.binding(0)),
                1 => clauses += &format!(" if {}", this.scalar(Base::Bool, depth)),
                _ => {}
            }
            format!("{} {clauses}", this.scalar(base, depth))
        })
    }

    fn scalar(&mut self, base: Base, depth: u32) -> String {
        if (depth == 0 || self.random.u8(..4) == 0)
            && self.random.u8(..5) > 0
            && let Some(existing) = self.existing(base, &[], depth)
        {
            return existing;
        }
        let Some(depth) = depth.checked_sub(1) else {
            return match base {
                Base::Int if self.is_risky() => {
                    self.pick(&["9223372036854775807", "(-9223372036854775808)", "4294967296", "(-3037000500)"]).into()
                }
                Base::Int => format!("({})", self.random.i32(-3..8)),
                Base::Bool => self.random.bool().to_string(),
                Base::Enum => self.pick(&["red", "red", "green", "blue"]).into(),
                Base::Char => self.pick(&["'a'", "'a'", "'b'", "'1'", "'#'", "'é'"]).into(),
            };
        };
        match base {
            _ if self.random.u8(..10) == 0 => self.choice(base, &[], depth),
            Base::Int => self.integer(depth),
            Base::Bool => self.boolean(depth),
            Base::Enum => format!("hue[{}]", self.below(3, depth)),
            Base::Char if self.random.bool() => format!("chr(97 + {})", self.below(2, depth)),
            Base::Char => format!("map[{}][{}]", self.below(3, depth), self.below(2, depth)),
        }
    }

    fn integer(&mut self, depth: u32) -> String {
        let (a, base) = (self.scalar(Base::Int, depth), self.base());
        if self.is_rich_one_in(6) {
            return self.rich_integer(&a, depth);
        }
        match self.random.u8(..20) {
            0..6 => format!(
                "({a} {} {})",
                self.pick(&["+", "+", "-", "-", "*", "&", "|", "^"]),
                self.scalar(Base::Int, depth)
            ),
            6 => format!("({a} {} {})", self.pick(&["/", "%"]), self.pick(&["3", "4", "-2", "7", "1000003", "-1"])),
            7 => {
                let odd = if self.is_risky() { "" } else { " | 1" };
                format!("({a} {} ({}{odd}))", self.pick(&["/", "%"]), self.scalar(Base::Int, depth))
            }
            8 => format!("({a} {} {})", self.pick(&["<<", ">>", "**"]), self.below(4, depth)),
            9 => format!("({} ** {})", self.pick(&["2", "(-3)"]), self.below(30, depth)),
            10 => format!("{}({a})", self.pick(&["-", "abs", "popcount"])),
            11 => format!("isqrt({})", self.pick(&[format!("abs({a})"), format!("{a} % 50")])),
            12 => format!("{}({a}, {})", self.pick(&["min", "max", "gcd"]), self.scalar(Base::Int, depth)),
            13 => format!("sum({})", self.generator(Base::Int, depth)),
            14 if self.random.u32(..self.caution / 10) == 0 => {
                format!("{}({})", self.pick(&["min", "max"]), self.generator(Base::Int, depth))
            }
            14 => format!("count({})", self.generator(Base::Bool, depth)),
            15 | 16 => format!("find({}, {})", self.view(base, depth), self.scalar(base, depth)),
            17 => format!("len({})", self.view(base, depth)),
            18 if self.random.bool() => {
                format!("find(cubes[{}], {})", self.slice(30, depth), self.value(Base::Int, &[2, 2], depth))
            }
            18 => {
                let either = format!("(if {} then jagged[0..24] else pairs)", self.scalar(Base::Bool, depth));
                format!("find({}, {})", self.pick(&["pairs", "ragged", "jagged", &either]), self.view(Base::Int, depth))
            }
            _ => match self.random.u8(..4) {
                0 => format!("int({})", self.scalar(Base::Bool, depth)),
                1 => format!("int(chr(48 + {}))", self.below(10, depth)),
                2 => format!("locate([[1, {a}], [2, 0]], {})[1]", self.below(3, depth)),
                _ => format!("ord({})", self.scalar(Base::Char, depth)),
            },
        }
    }

    fn boolean(&mut self, depth: u32) -> String {
        let (base, comparison) = (self.base(), self.pick(&["==", "!=", "<", "<=", ">", ">="]));
        let text = match self.random.u8(..16) {
            0..4 => format!("{} {comparison} {}", self.scalar(base, depth), self.scalar(base, depth)),
            4 => format!(
                "{} <= {} {comparison} {}",
                self.scalar(base, depth),
                self.scalar(base, depth),
                self.scalar(base, depth)
            ),
            5..8 => format!(
                "{} {} {}",
                self.scalar(Base::Bool, depth),
                self.pick(&["and", "or", "and not"]),
                self.scalar(Base::Bool, depth)
            ),
            8 => format!("{} {comparison} {}", self.view(base, depth), self.view(base, depth)),
            9 => {
                let lengths = self.lengths();
                format!("{} {comparison} {}", self.value(base, &lengths, depth), self.value(base, &lengths, depth))
            }
            10 => format!("{} {} {}", self.scalar(base, depth), self.pick(&["in", "not in"]), self.view(base, depth)),
            11 => format!(
                "{} in {}..{}",
                self.scalar(Base::Int, depth),
                self.below(3, depth),
                self.scalar(Base::Int, depth)
            ),
            12 => format!("{} in {}", self.value(base, &[2], depth), self.value(base, &[3, 2], depth)),
            13 => format!("{}({})", self.pick(&["all", "any"]), self.generator(Base::Bool, depth)),
            14 => format!("is_prime({})", self.scalar(Base::Int, depth)),
            _ => {
                let grid = if self.random.bool() { "map".into() } else { self.value(base, &[2, 3], depth) };
                format!("inside({grid}, {}, {})", self.scalar(Base::Int, depth), self.scalar(Base::Int, depth))
            }
        };
        format!("({text})")
    }
}
