//! Works out constants, and proves that everything else has fixed lengths.
//!
//! A constant expression may build arrays of any length, and `len` of a fixed array is constant, so whether an
//! expression is constant is known only once its parts are folded. A length that is not fixed is therefore only a
//! *doubt*: it is forgotten if an enclosing expression turns out constant, and is an error if none does.

mod shape;

use std::sync::Arc;

use fewest_search::Limits;
use foldhash::HashMap;

use crate::lang::bounds;
use crate::lang::diagnostic::{Fallible, Span, Trouble};
use crate::lang::interpret::{Machine, wrong_pattern};
use crate::lang::ir::{
    Block, Builtin, Expr, Extent, Function, Length, Op, Pattern, Rearrangement, Rule, Shape, Stmt, Variable,
};
use crate::lang::value::Value;
use shape::{inner, join, length_between, length_from, outer, rows_of, same_lengths, shape_of};

/// A function folded for one set of argument shapes.
#[derive(Clone)]
struct Instance {
    function: Arc<Function>,
    returns: Shape,
    doubt: Option<Trouble>,
}

pub(crate) struct Folder<'l> {
    machine: Machine<'l>,
    limits: &'l Limits,
    pub(crate) states: Vec<Shape>,
    locals: Vec<Shape>,
    returns: Option<Shape>,
    /// The first one.
    doubt: Option<Trouble>,
    instances: HashMap<(*const Function, Vec<Shape>), Instance>,
    /// The shapes of large constants, by address. Holding the value keeps its address from being reused.
    shapes: HashMap<*const Value, (Value, Shape)>,
    operations: u64,
}

impl<'l> Folder<'l> {
    pub(crate) fn new(limits: &'l Limits) -> Self {
        let (states, locals, instances, shapes) = Default::default();
        let machine = Machine::new(limits);
        Self { machine, limits, states, locals, returns: None, doubt: None, instances, shapes, operations: 0 }
    }

    /// The value of a declaration. A source gives the array of its elements.
    pub(crate) fn constant(&mut self, expr: Expr) -> Fallible<Value> {
        let (ty, span) = (expr.ty, expr.span);
        let expr = if expr.is_only_source() { Expr::new(Op::Collect, vec![expr], ty, span) } else { expr };
        let folded = self.expr(&expr)?;
        match folded.op {
            Op::Constant(value) => Ok(value),
            Op::Fault(trouble) => Err(trouble),
            _ => {
                let mut reader = &folded;
                while let Some(part) = reader.args.iter().find(|part| part.extent.reads_state) {
                    reader = part;
                }
                Err(Trouble::at(reader.span, "this must be constant, but it reads the state")
                    .help("use a function instead"))
            }
        }
    }

    /// A goal, an `avoid` or an estimate.
    pub(crate) fn condition(&mut self, expr: &Expr) -> Fallible<Expr> {
        let folded = self.expr(expr)?;
        self.doubt.take().map_or(Ok(folded), Err)
    }

    pub(crate) fn rule(&mut self, rule: Rule) -> Fallible<Rule> {
        let arguments = rule.arguments.iter().map(|(pattern, source)| Ok((*pattern, self.head(*pattern, source)?)));
        let (arguments, body) = (arguments.collect::<Fallible<_>>()?, self.block(&rule.body)?);
        self.doubt.take().map_or(Ok(Rule { arguments, body, ..rule }), Err)
    }

    fn doubt(&mut self, trouble: Trouble) {
        self.doubt.get_or_insert(trouble);
    }

    fn refuse_view(&mut self, shape: &[Length], span: Span, what: &str) {
        if outer(shape) == Length::Varies {
            self.doubt(
                Trouble::at(
                    span,
                    format!("this view's length is known only during the search, so it cannot be {what}"),
                )
                .help("a view can be indexed, compared, looped over, passed to a function, or assigned"),
            );
        }
    }

    /// The shape of alternatives or neighbours, which must agree.
    fn common(&mut self, known: &[Length], expr: &Expr, what: &str) -> Shape {
        self.refuse_view(&expr.shape, expr.span, what);
        let (shape, clash) = join(known, &expr.shape);
        if let Some((before, here)) = clash {
            self.doubt(Trouble::at(
                expr.span,
                format!("this has length {here}, but what is {what} beside it has length {before}"),
            ));
        }
        shape
    }

    fn bind(&mut self, pattern: Pattern, shape: Shape) {
        self.locals.truncate(pattern.first);
        let Some(count) = pattern.unpacks else { return self.locals.push(shape) };
        if let Length::Fixed(length) = outer(&shape)
            && length != count
        {
            self.doubt(wrong_pattern(pattern, length));
        }
        self.locals.resize(pattern.first + count, inner(&shape));
    }

    /// The source of a loop, whose pattern is then bound.
    fn head(&mut self, pattern: Pattern, source: &Expr) -> Fallible<Expr> {
        let source = self.expr(source)?;
        self.bind(pattern, inner(&source.shape));
        Ok(source)
    }

    fn block(&mut self, block: &[Stmt]) -> Fallible<Block> {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &Stmt) -> Fallible<Stmt> {
        Ok(match statement {
            Stmt::Let(pattern, value) => {
                let value = self.expr(value)?;
                let kept = if pattern.unpacks.is_some() { inner(&value.shape) } else { value.shape.clone() };
                self.refuse_view(&kept, value.span, "kept by `let`");
                self.bind(*pattern, value.shape.clone());
                Stmt::Let(*pattern, value)
            }
            Stmt::Assign { place, value, .. } => {
                let (place, value) = (self.expr(place)?, self.expr(value)?);
                let is_checked = same_lengths(&place, &value)?;
                Stmt::Assign { place, value, is_checked }
            }
            Stmt::Swap(a, b) => {
                let (a, b) = (self.expr(a)?, self.expr(b)?);
                same_lengths(&a, &b)?;
                Stmt::Swap(a, b)
            }
            Stmt::Rearrange(place, Rearrangement::Rotate(by)) => {
                Stmt::Rearrange(self.expr(place)?, Rearrangement::Rotate(self.expr(by)?))
            }
            Stmt::Rearrange(place, how) => Stmt::Rearrange(self.expr(place)?, how.clone()),
            Stmt::Require(condition) => Stmt::Require(self.expr(condition)?),
            Stmt::Cost(amount) => Stmt::Cost(self.expr(amount)?),
            Stmt::Return(value) => {
                let (value, known) = (self.expr(value)?, self.returns.take().unwrap_or_default());
                self.returns = Some(self.common(&known, &value, "returned"));
                Stmt::Return(value)
            }
            Stmt::If(condition, then, otherwise) => {
                let condition = self.expr(condition)?;
                let mut branch = |block, truth| match &condition.op {
                    Op::Constant(value) if *value != Value::from(truth) => Ok(Block::new()),
                    _ => self.block(block),
                };
                let (then, otherwise) = (branch(then, true)?, branch(otherwise, false)?);
                Stmt::If(condition, then, otherwise)
            }
            Stmt::For(pattern, source, body) => Stmt::For(*pattern, self.head(*pattern, source)?, self.block(body)?),
            Stmt::While(condition, body) => Stmt::While(self.expr(condition)?, self.block(body)?),
            Stmt::Break | Stmt::Continue => statement.clone(),
        })
    }

    fn expr(&mut self, expr: &Expr) -> Fallible<Expr> {
        crate::lang::load::count_operation(&mut self.operations, expr.span, self.limits)?;
        let is_foldable = |expr: &Expr| expr.is_constant() && !expr.is_only_source();
        if is_foldable(expr) {
            return self.evaluate(expr);
        }
        let earlier = self.doubt.take();
        let mut folded = self.fold_parts(expr)?;
        if is_foldable(&folded) {
            self.doubt = None;
            folded = self.evaluate(&folded)?;
        }
        self.doubt = earlier.or(self.doubt.take());
        Ok(folded)
    }

    fn evaluate(&mut self, expr: &Expr) -> Fallible<Expr> {
        let (op, shape) = match self.machine.constant(expr) {
            Ok(value) if value.weight() < 64 => (Op::Constant(value.clone()), shape_of(&value)),
            Ok(value) => {
                let known =
                    self.shapes.entry(value.items().as_ptr()).or_insert_with(|| (value.clone(), shape_of(&value)));
                (Op::Constant(value), known.1.clone())
            }
            Err(trouble) if trouble.is_fault() => (Op::Fault(trouble), Shape::new()),
            Err(trouble) => return Err(trouble),
        };
        Ok(Expr { shape, ..Expr::new(op, Vec::new(), expr.ty, expr.span) })
    }

    fn fold_parts(&mut self, expr: &Expr) -> Fallible<Expr> {
        let mut args: Vec<Expr> = Vec::with_capacity(expr.args.len());
        for arg in &expr.args {
            args.push(if let (Op::For(pattern), true) = (&expr.op, args.is_empty()) {
                self.head(*pattern, arg)?
            } else {
                self.expr(arg)?
            });
            // A branch that a constant rules out need not make sense.
            match (&expr.op, &args[..]) {
                (Op::If, [Expr { op: Op::Constant(truth), .. }]) => {
                    return self.expr(&expr.args[2 - truth.int() as usize]);
                }
                (Op::And, [Expr { op: Op::Constant(Value::Int(0)), .. }])
                | (Op::Or, [Expr { op: Op::Constant(Value::Int(1)), .. }]) => {
                    return Ok(args.swap_remove(0));
                }
                _ => {}
            }
        }
        let mut op = expr.op.clone();
        let shape = match (&expr.op, args.first().map(|first| outer(&first.shape))) {
            (Op::Builtin(Builtin::Len), Some(Length::Fixed(length))) => {
                (op, args) = (Op::Constant(Value::Int(length as i64)), Vec::new());
                Shape::new()
            }
            (Op::Call(function), _) => {
                let Instance { function, returns, doubt } = self.instance(function, &args)?;
                doubt.into_iter().for_each(|doubt| self.doubt(doubt));
                op = Op::Call(function);
                returns
            }
            _ => self.shape(&op, &args, expr.span),
        };
        Ok(Expr { shape, ..Expr::new(op, args, expr.ty, expr.span) })
    }

    fn shape(&mut self, op: &Op, args: &[Expr], span: Span) -> Shape {
        const BUILT: &str = "built into a new array";
        let shape = |place: usize| &args[place].shape[..];
        let built = match op {
            &Op::Read(Variable::State(index)) => return self.states[index].clone(),
            &Op::Read(Variable::Local(slot)) => return self.locals[slot].clone(),
            Op::Index => return inner(shape(0)),
            Op::Slice => return rows_of(outer(shape(1)), &inner(shape(0))),
            &Op::Range { inclusive } => return vec![length_between(&args[0].op, &args[1].op, inclusive)],
            Op::For(_) => {
                return rows_of(
                    length_from([outer(shape(0)), outer(shape(1))], usize::saturating_mul),
                    &inner(shape(1)),
                );
            }
            Op::Filter => return rows_of(Length::Varies, &inner(shape(1))),
            Op::Yield => return rows_of(Length::Fixed(1), shape(0)),
            Op::Builtin(Builtin::PrimeFactors | Builtin::Divisors) => return vec![Length::Varies],
            Op::Builtin(Builtin::Locate) => return vec![Length::Fixed(2)],
            Op::If => {
                return args[1..]
                    .iter()
                    .fold(Shape::new(), |known, branch| self.common(&known, branch, "picked by `if`"));
            }
            Op::Builtin(Builtin::Lines | Builtin::Words | Builtin::Ints | Builtin::Group) => {
                self.doubt(Trouble::at(span, "this function takes only constants").help("work it out in a `const`"));
                return Shape::new();
            }
            Op::Array => {
                let row = args.iter().fold(Shape::new(), |known, element| self.common(&known, element, BUILT));
                rows_of(Length::Fixed(args.len()), &row)
            }
            Op::Repeat => rows_of(length_between(&Op::Constant(Value::Int(0)), &args[1].op, false), shape(0)),
            Op::Collect => shape(0).to_vec(),
            Op::Join | Op::Builtin(Builtin::Reversed | Builtin::Sorted) => {
                args.iter().for_each(|array| self.refuse_view(&array.shape, array.span, BUILT));
                let Some(second) = args.get(1) else { return self.fixed(shape(0).to_vec(), span) };
                let length = length_from([outer(shape(0)), outer(&second.shape)], usize::saturating_add);
                let rows = |shape| if outer(shape) == Length::Fixed(0) { Shape::new() } else { inner(shape) };
                rows_of(length, &join(&rows(shape(0)), &rows(shape(1))).0)
            }
            _ => return Shape::new(),
        };
        self.fixed(built, span)
    }

    /// Doubts a new array unless all its lengths are fixed, and modest.
    fn fixed(&mut self, shape: Shape, span: Span) -> Shape {
        let lengths =
            shape.iter().map(|length| if let Length::Fixed(length) = length { *length.max(&1) as u64 } else { 1 });
        if outer(&shape) == Length::Varies {
            self.doubt(
                Trouble::at(span, "the length of this array would be known only during the search")
                    .help("unless it is constant, an array needs constant counts and bounds, and no `if` clause"),
            );
        } else if shape.contains(&Length::Varies) {
            self.doubt(Trouble::at(span, "the rows of this array may differ in length, which only a constant's may"));
        } else if lengths.fold(1, u64::saturating_mul) > bounds::ARRAY_ELEMENTS {
            self.doubt(Trouble::limit(
                span,
                "too many elements for an array that is not constant",
                bounds::ARRAY_ELEMENTS,
            ));
        }
        shape
    }

    fn instance(&mut self, function: &Arc<Function>, args: &[Expr]) -> Fallible<Instance> {
        // The checker holds every function until loading ends, so an address names one.
        let key = (Arc::as_ptr(function), Vec::from_iter(args.iter().map(|arg| arg.shape.clone())));
        if let Some(instance) = self.instances.get(&key) {
            return Ok(instance.clone());
        }
        let caller = (std::mem::replace(&mut self.locals, key.1.clone()), self.returns.take(), self.doubt.take());
        let body = self.block(&function.body)?;
        let (extent, name) = (Extent::of_block(&body), function.name.clone());
        let function = Arc::new(Function { name, body, extent, ..**function });
        let instance =
            Instance { function, returns: self.returns.take().unwrap_or_default(), doubt: self.doubt.take() };
        (self.locals, self.returns, self.doubt) = caller;
        self.instances.insert(key, instance.clone());
        Ok(instance)
    }
}
