//! Parses declarations and statements, by recursive descent.

use super::ast::{Block, Domain, Expr, Form, Function, Item, Name, Pattern, Rule, Stmt};
use super::lexer::{Kind, Lexer, Token};
use crate::lang::bounds;
use crate::lang::budget::Meter;
use crate::lang::diagnostic::{Error, Errors, Result, brief};
use crate::lang::operator::Arithmetic;
use crate::lang::source::{Source, Span};

const DECLARATIONS: [&str; 17] = [
    "param",
    "const",
    "enum",
    "assert",
    "state",
    "fn",
    "proc",
    "move",
    "start",
    "goal",
    "avoid",
    "estimate",
    "hint",
    "reversible",
    "symmetry",
    "show",
    "draw",
];

pub(crate) fn parse_model<'s>(source: &'s Source, meter: &mut Meter) -> Result<Vec<Item<'s>>> {
    let (mut parser, mut items, mut errors) = (Parser::new(source, meter)?, Vec::new(), Errors::default());
    let is_last = |parser: &Parser| parser.token.kind == Kind::End;
    while !is_last(&parser) {
        let first = parser.token.span;
        match errors.keep(parser.next_statement(Parser::item, is_last))? {
            Some(item) => items.extend(item),
            None => drop(errors.keep(parser.skip_declaration(first))?),
        }
    }
    errors.finish(items)
}

/// Parses a text that is one expression, in which line ends mean nothing.
pub(crate) fn parse_expression<'s>(source: &'s Source, meter: &mut Meter) -> Result<Expr<'s>> {
    let mut parser = Parser { brackets: 1, ..Parser::new(source, meter)? };
    let expr = parser.expression()?;
    if parser.token.kind == Kind::End { Ok(expr) } else { Err(parser.expected("an operator or the end")) }
}

pub(super) struct Parser<'s, 'm, 'l> {
    lexer: Lexer<'s>,
    pub(super) token: Token<'s>,
    pub(super) previous: Span,
    /// Open `(` and `[`, inside which a line goes on.
    brackets: u32,
    depth: u32,
    tokens: u64,
    meter: &'m mut Meter<'l>,
}

impl<'s, 'm, 'l> Parser<'s, 'm, 'l> {
    fn new(source: &'s Source, meter: &'m mut Meter<'l>) -> Result<Self> {
        let mut lexer = Lexer::new(source);
        let (token, previous) = (lexer.next_token()?, Span { start: source.first, end: source.first });
        Ok(Self { lexer, token, previous, brackets: 0, depth: 0, tokens: 0, meter })
    }

    pub(super) fn advance(&mut self) -> Result<Token<'s>> {
        self.tokens += 1;
        self.meter.spend_operation()?;
        if self.tokens > bounds::TOKENS {
            let error = Error::limit(self.token.span, "too many words and symbols", bounds::TOKENS);
            return Err(error.help("give large data as a text, and read it with `lines`, `words` and `ints`"));
        }
        self.previous = self.token.span;
        Ok(std::mem::replace(&mut self.token, self.lexer.next_token()?))
    }

    /// The texts of the tokens after this one, up to the end or a mistake.
    pub(super) fn ahead(&self) -> impl Iterator<Item = &'s str> + use<'s> {
        let mut lexer = self.lexer.clone();
        std::iter::from_fn(move || {
            lexer.next_token().ok().filter(|token| token.kind != Kind::End).map(|token| token.text)
        })
    }

    /// The text of the token after this one.
    pub(super) fn following(&self) -> &'s str {
        self.ahead().next().unwrap_or_default()
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    /// Whether the statement could go on with this token.
    pub(super) fn goes_on(&self) -> bool {
        self.token.kind != Kind::End && (self.brackets > 0 || !self.token.begins_line)
    }

    pub(super) fn eat(&mut self, text: &str) -> Result<bool> {
        if self.is(text) { self.advance().map(|_| true) } else { Ok(false) }
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text)? { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// If the line has ended, the mistake is at its end rather than on some later line.
    pub(super) fn expected(&self, what: &str) -> Error {
        let end = Span { start: self.previous.end, ..self.previous };
        let (span, found) = match self.token.kind {
            Kind::End => (end, "the end of the text".into()),
            _ if !self.goes_on() => (end, "the end of the line".into()),
            _ => (self.token.span, format!("`{}`", brief(self.token.text.lines().next().unwrap_or_default()))),
        };
        Error::at(span, format!("expected {what}, found {found}"))
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > bounds::NESTING {
            return Err(too_deep(self.token.span));
        }
        parse(self).inspect(|_| self.depth -= 1)
    }

    /// Parses what stands between the bracket at hand and its partner.
    pub(super) fn bracketed<T>(&mut self, close: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let open = self.advance()?;
        self.brackets += 1;
        let inside = parse(self)?;
        if !self.is(close) {
            let is_far = self.token.begins_line || self.token.kind == Kind::End;
            let error = self.expected(&format!("`{close}`"));
            return Err(if is_far {
                error.related(open.span, format!("this `{}` is not closed", open.text))
            } else {
                error
            });
        }
        self.brackets -= 1;
        self.advance().map(|_| inside)
    }

    /// Items with commas between, and maybe after, up to `close`.
    pub(super) fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.is(close) {
            items.push(item(self)?);
            if !self.eat(",")? {
                break;
            }
        }
        Ok(items)
    }

    fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.is("(") { self.bracketed(")", |parser| parser.list(")", item)) } else { Err(self.expected("`(`")) }
    }

    pub(super) fn name(&mut self) -> Result<Name<'s>> {
        if self.token.kind == Kind::Name {
            return self.advance().map(|token| Name { text: token.text, span: token.span });
        }
        let error = self.expected("a name");
        let is_word = self.token.kind == Kind::Fixed && self.token.text.starts_with(char::is_alphabetic);
        Err(if is_word { error.help(format!("`{}` is a reserved word", self.token.text)) } else { error })
    }

    pub(super) fn pattern(&mut self) -> Result<Pattern<'s>> {
        let (first, unpacks) = (self.token.span, self.is("["));
        if self.is("(") && self.ahead().nth(1) == Some(",") {
            self.advance()?;
            return Err(self.tuple(first));
        }
        let names =
            if unpacks { self.bracketed("]", |parser| parser.list("]", Self::name))? } else { vec![self.name()?] };
        Ok(Pattern { names, unpacks, span: first.to(self.previous) })
    }

    /// The mistake of a row in round brackets, from inside the one at `open`.
    pub(super) fn tuple(&mut self, open: Span) -> Error {
        let error = |span| Error::at(span, "a row stands in square brackets, not round ones");
        self.brackets += 1;
        match self.eat(",").and_then(|_| self.list(")", Self::expression)) {
            Ok(_) if self.is(")") => {
                let inside = self.lexer.text_of(Span { start: open.end, end: self.token.span.start });
                error(open.to(self.token.span)).help(format!("write `[{}]`", brief(inside.trim())))
            }
            Err(stop) if !stop.is_fault() => stop,
            _ => error(open),
        }
    }

    /// `PATTERN in SEQUENCE`.
    pub(super) fn binding(&mut self) -> Result<(Pattern<'s>, Expr<'s>)> {
        let pattern = self.pattern()?;
        self.expect("in")?;
        Ok((pattern, self.sequence()?))
    }

    /// `= EXPR`.
    fn definition(&mut self) -> Result<Expr<'s>> {
        self.expect("=")?;
        self.expression()
    }

    /// A keyword, and the expression that must begin on its line.
    fn operand(&mut self) -> Result<Expr<'s>> {
        self.advance()?;
        if self.goes_on() { self.expression() } else { Err(self.expected("an expression")) }
    }

    fn statements<T>(&mut self, statement: fn(&mut Self) -> Result<T>, is_last: fn(&Self) -> bool) -> Result<Vec<T>> {
        let mut statements = Vec::new();
        while let Some(next) = self.next_statement(statement, is_last)? {
            statements.push(next);
        }
        Ok(statements)
    }

    /// A statement or a declaration, with what ends it. `None` if there are no more.
    fn next_statement<T>(
        &mut self,
        statement: fn(&mut Self) -> Result<T>,
        is_last: fn(&Self) -> bool,
    ) -> Result<Option<T>> {
        while self.eat(";")? {}
        if is_last(self) {
            return Ok(None);
        }
        let next = statement(self)?;
        let follows_block = self.lexer.text_of(self.previous) == "}";
        if self.goes_on() && !follows_block && !self.is(";") && !is_last(self) {
            let error = self.expected("the end of the statement");
            return Err(if self.is("=") { error.help("`==` compares") } else { error });
        }
        Ok(Some(next))
    }

    /// After a mistake in the declaration that begins at `first`, goes on to the next: a keyword that begins a line, is
    /// indented no further, and is not being assigned.
    fn skip_declaration(&mut self, first: Span) -> Result<()> {
        (self.brackets, self.depth) = (0, 0);
        let indent = self.lexer.indent_of(first).unwrap_or(0);
        let is_next = |parser: &Self| {
            parser.token.span.start > first.start
                && DECLARATIONS.contains(&parser.token.text)
                && parser.lexer.indent_of(parser.token.span).is_some_and(|its| its <= indent)
                && !parser.following().ends_with('=')
        };
        while self.token.kind != Kind::End && !is_next(self) {
            // What the lexer refuses on the way may only follow from the mistake.
            self.advance().map(drop).or_else(|error| if error.is_fault() { Ok(()) } else { Err(error) })?;
        }
        Ok(())
    }

    fn item(&mut self) -> Result<Item<'s>> {
        Ok(match self.token.text {
            "goal" => Item::Goal(self.operand()?),
            "avoid" => Item::Avoid(self.operand()?),
            "estimate" => Item::Estimate(self.operand()?),
            "hint" => Item::Hint(self.operand()?),
            "start" => Item::Start(self.rule()?),
            "param" => self.advance().and_then(|_| Ok(Item::Param(self.name()?, self.definition()?)))?,
            "const" => self.advance().and_then(|_| Ok(Item::Const(self.pattern()?, self.definition()?)))?,
            "state" => {
                let name = self.advance().and_then(|_| self.name())?;
                Item::State(name, self.expect(":").and_then(|()| self.domain())?, self.definition()?)
            }
            "enum" => self.advance().and_then(|_| self.enumeration())?,
            "fn" | "proc" => Item::Function(self.function()?),
            "show" => Item::Show(self.operand()?),
            "assert" | "draw" => {
                let first = self.advance()?;
                let item = if first.text == "draw" { Item::Draw } else { Item::Assert };
                item(self.parenthesised(Self::expression)?, first.span.to(self.previous))
            }
            "move" => Item::Move(self.advance().and_then(|_| self.rule())?),
            "reversible" => self.advance().map(|_| Item::Reversible)?,
            "symmetry" => self.advance().and_then(|_| self.symmetry())?,
            word => {
                let error = Error::at(self.token.span, format!("expected a declaration, found `{}`", brief(word)));
                let error = error.help(format!("a declaration begins with one of: {}", DECLARATIONS.join(", ")));
                return Err(self.after_line_end(error.suggest(word, DECLARATIONS.into_iter())));
            }
        })
    }

    /// Adds advice if the line begins with an operator.
    fn after_line_end(&self, error: Error) -> Error {
        let is_operator = self.token.begins_line && self.infix().is_some();
        if is_operator { error.help("a line goes on after an operator, not before one") } else { error }
    }

    fn enumeration(&mut self) -> Result<Item<'s>> {
        let name = self.name()?;
        if !self.is("{") {
            return Err(self.expected("`{`"));
        }
        let values = self.bracketed("}", |parser| parser.list("}", Self::name))?;
        if values.is_empty() {
            return Err(Error::at(name.span, "an `enum` needs at least one name"));
        }
        Ok(Item::Enum([vec![name], values].concat()))
    }

    fn symmetry(&mut self) -> Result<Item<'s>> {
        let name = self.name()?;
        match (name.text, self.is("(")) {
            (_, false) => Ok(Item::Symmetry(Rule { name, arguments: Vec::new(), body: self.block()? })),
            ("alike", true) => self.bracketed(")", Self::expression).map(Item::Alike),
            (_, true) => Err(Error::at(self.token.span, "a symmetry takes no arguments").help(
                "write `symmetry NAME { ... }`, or `symmetry alike(ARRAY)` if the order of its rows does not matter",
            )),
        }
    }

    fn function(&mut self) -> Result<Function<'s>> {
        let (is_proc, name) = (self.advance()?.text == "proc", self.name()?);
        let parameters = self.parenthesised(Self::name)?;
        let body = if is_proc || self.is("{") { self.block()? } else { vec![Stmt::Return(self.definition()?)] };
        Ok(Function { name, is_proc, parameters, body })
    }

    fn rule(&mut self) -> Result<Rule<'s>> {
        let name = self.name()?;
        let arguments = if self.is("(") { self.parenthesised(Self::binding)? } else { Vec::new() };
        Ok(Rule { name, arguments, body: self.block()? })
    }

    fn block(&mut self) -> Result<Block<'s>> {
        let open = self.token.span;
        if !self.eat("{")? {
            let error = self.expected("`{`");
            return Err(if self.is("=") { error.help("`==` compares") } else { error });
        }
        let is_last = |parser: &Self| {
            // A declaration's keyword may be a variable too, but not with a name after it.
            let declares =
                DECLARATIONS.contains(&parser.token.text) && parser.following().starts_with(char::is_alphabetic);
            parser.is("}") || parser.token.kind == Kind::End || declares
        };
        let body = self.nested(|parser| parser.statements(Self::statement, is_last))?;
        if self.eat("}")? { Ok(body) } else { Err(self.expected("`}`").related(open, "this `{` is not closed")) }
    }

    fn statement(&mut self) -> Result<Stmt<'s>> {
        Ok(match self.token.text {
            "require" => Stmt::Require(self.operand()?),
            "cost" => Stmt::Cost(self.operand()?),
            "return" => {
                let span = self.advance()?.span;
                let is_bare = !self.goes_on() || self.is("}") || self.is(";");
                if is_bare { Stmt::Leave(span) } else { Stmt::Return(self.expression()?) }
            }
            "break" => Stmt::Break(self.advance()?.span),
            "continue" => Stmt::Continue(self.advance()?.span),
            "while" => Stmt::While(self.operand()?, self.block()?),
            "let" => self.advance().and_then(|_| self.local())?,
            "for" => {
                self.advance()?;
                let (pattern, sequence) = self.binding()?;
                Stmt::For(pattern, sequence, self.block()?)
            }
            "if" => {
                let (condition, then) = (self.operand()?, self.block()?);
                let otherwise = match self.eat("else")? {
                    true if self.is("if") => vec![self.nested(Self::statement)?],
                    true => self.block()?,
                    false => Vec::new(),
                };
                Stmt::If(condition, then, otherwise)
            }
            _ if self.token.kind == Kind::Name => self.assignment_or_call()?,
            word => {
                return Err(self.after_line_end(Error::at(
                    self.token.span,
                    format!("expected a statement, found `{}`", brief(word)),
                )));
            }
        })
    }

    fn local(&mut self) -> Result<Stmt<'s>> {
        let pattern = self.pattern()?;
        if pattern.unpacks || !self.eat(":")? {
            return Ok(Stmt::Let(pattern, self.definition()?));
        }
        let first = self.token.span;
        let domain @ Domain::List(..) = self.domain()? else {
            let error = Error::at(first.to(self.previous), "a local has a domain only if it is a list");
            return Err(error.help("write `let NAME = VALUE`, or `let NAME: list(DOMAIN, n) = []`"));
        };
        Ok(Stmt::List(pattern.names[0], Box::new(domain), self.definition()?))
    }

    fn assignment_or_call(&mut self) -> Result<Stmt<'s>> {
        let (first, target) = (self.token.text, self.expression()?);
        let operator = self.token.text.strip_suffix('=').filter(|_| self.token.kind == Kind::Fixed && self.goes_on());
        match (operator.map(|symbol| (symbol, Arithmetic::written(symbol))), target) {
            (Some(("", operator) | (_, operator @ Some(_))), target) => {
                self.advance()?;
                Ok(Stmt::Assign(target, operator, self.expression()?))
            }
            (_, Expr { form: Form::Call(name), parts, span, .. }) => Ok(Stmt::Call(name, parts, span)),
            (_, Expr { form: Form::Compare(_), span, .. }) => {
                Err(Error::at(span, "a comparison is not a statement").help("`=` assigns, and `require` tests"))
            }
            _ => Err(self
                .expected("an assignment")
                .suggest(first, ["require", "cost", "return", "let", "while"].into_iter())),
        }
    }
}

pub(crate) fn too_deep(span: Span) -> Error {
    Error::limit(span, "brackets, blocks, calls or chained operators are nested too deeply", bounds::NESTING)
        .help("for a long sum or list of cases, loop over an array")
}
