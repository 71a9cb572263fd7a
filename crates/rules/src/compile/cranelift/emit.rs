//! Hands specialised code to Cranelift.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, SigRef, Value};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module};
use foldhash::HashMap;

use crate::compile::code::{Code, Inst, LabelId, header};
use crate::compile::graph::{Binary, Id, Node, Table, TableId, Unary};
use crate::lang::value::{Integers, each_width};

/// A module for this processor, unless Cranelift does not know it.
pub(in crate::compile) fn module() -> Option<JITModule> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let general =
        [("opt_level", "speed"), ("enable_verifier", verify), ("is_pic", "false"), ("use_colocated_libcalls", "false")];
    // A frame can be larger than a page, and must not step over the guard at the end of the stack.
    for (name, value) in general.into_iter().chain([("enable_probestack", "true"), ("probestack_strategy", "inline")]) {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    (isa.pointer_type() == I64)
        .then(|| JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names())))
}

/// A table as native code reads it. A short one is padded to a power of two, so that a mask keeps every index inside.
/// A long one is read where it lies.
pub(in crate::compile) struct Stored(Arc<Integers>);

impl Stored {
    const PADDED_UP_TO: usize = 1 << 12;

    /// What it takes beside the model.
    pub(in crate::compile) fn bytes(Table { values, is_the_models, .. }: &Table) -> usize {
        match values.len() {
            length @ ..=Self::PADDED_UP_TO => length.next_power_of_two() * values.width(),
            _ if *is_the_models => 0,
            _ => values.bytes(),
        }
    }

    fn new(Table { values, .. }: &Table) -> Self {
        if values.len() > Self::PADDED_UP_TO {
            return Self(Arc::clone(values));
        }
        let padded = Vec::from_iter(values.iter().chain(std::iter::repeat(0)).take(values.len().next_power_of_two()));
        Self(Arc::new(padded[..].into()))
    }
}

pub(in crate::compile) struct Defined {
    pub(in crate::compile) id: FuncId,
    /// The function reads these, so they must outlive it.
    pub(in crate::compile) tables: Vec<Stored>,
    /// The stack that it takes.
    pub(in crate::compile) frame_bytes: usize,
}

/// Defines a function of the scratch memory and a context, which it passes to `call_helper` with a helper's place and
/// three arguments.
pub(in crate::compile) fn define(module: &mut JITModule, code: &Code, call_helper: usize) -> Option<Defined> {
    let (mut context, mut builder_context) = (module.make_context(), FunctionBuilderContext::new());
    context.func.signature.params = vec![AbiParam::new(I64); 2];
    let function = module.declare_anonymous_function(&context.func.signature).ok()?;
    let mut helper_signature = module.make_signature();
    (helper_signature.params, helper_signature.returns) = (vec![AbiParam::new(I64); 5], vec![AbiParam::new(I64)]);

    let mut builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
    let (entry, bail) = (builder.create_block(), builder.create_block());
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.set_cold_block(bail);
    let &[scratch, helper_context] = builder.block_params(entry) else { return None };
    let helper = (builder.import_signature(helper_signature), call_helper as i64, helper_context);
    let values = vec![None; code.graph.next_id().0 as usize];
    let (placed, labels, tables) = Default::default();
    let mut emitter = Emitter { builder, code, values, placed, clock: 0, labels, tables, bail, helper, is_open: true };
    emitter.define(code.scratch, scratch);
    code.insts.iter().for_each(|inst| emitter.inst(inst));

    let Emitter { mut builder, tables, is_open, .. } = emitter;
    if is_open {
        builder.ins().return_(&[]);
    }
    builder.switch_to_block(bail);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
    module.define_function(function, &mut context).ok()?;
    let frame_bytes = context.compiled_code()?.buffer.frame_layout()?.frame_to_fp_offset as usize;
    Some(Defined { id: function, tables: tables.into_values().collect(), frame_bytes })
}

struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    code: &'a Code,
    /// The nodes that have been computed on every path to here.
    values: Vec<Option<Value>>,
    /// The pure ones among them in order, each with the time of its placing.
    placed: Vec<(Id, usize)>,
    clock: usize,
    /// Each with the time of the first jump to it.
    labels: HashMap<LabelId, (Block, usize)>,
    tables: HashMap<TableId, Stored>,
    bail: Block,
    helper: (SigRef, i64, Value),
    /// Whether the current block still lacks its last instruction.
    is_open: bool,
}

impl Emitter<'_> {
    fn define(&mut self, id: Id, value: Value) {
        self.clock += 1;
        self.values[id.0 as usize] = Some(value);
        // A pinned node cannot be computed again, and the specialiser uses one only where it dominates.
        if !matches!(self.code.graph.node(id), Node::Pinned(_)) {
            self.placed.push((id, self.clock));
        }
    }

    fn label(&mut self, label: LabelId) -> (Block, usize) {
        *self.labels.entry(label).or_insert_with(|| (self.builder.create_block(), self.clock))
    }

    fn inst(&mut self, inst: &Inst) {
        let trusted = MemFlagsData::trusted();
        match inst {
            Inst::Label { label, parameters } => {
                let (block, first_jump) = self.label(*label);
                self.builder.switch_to_block(block);
                self.is_open = true;
                // Control is structured, so what was placed before the first jump here is sure to dominate.
                while let Some((id, _)) = self.placed.pop_if(|&mut (_, time)| time > first_jump) {
                    self.values[id.0 as usize] = None;
                }
                for &parameter in parameters {
                    let value = self.builder.append_block_param(block, I64);
                    self.define(parameter, value);
                }
            }
            Inst::Nothing => {}
            _ if !self.is_open => {}
            &Inst::Bail { when } if self.code.graph.constant(when) == Some(0) => {}
            Inst::Jump { label, when, arguments } => {
                let arguments: Vec<BlockArg> = arguments.iter().map(|&argument| self.value(argument).into()).collect();
                let truth = self.truth(*when);
                let (block, _) = self.label(*label);
                self.branch(truth, block, &arguments);
            }
            &Inst::Bail { when } => {
                let truth = self.truth(when);
                self.branch(truth, self.bail, &[]);
            }
            &Inst::Load { address, result } => {
                let address = self.value(address);
                let loaded = self.builder.ins().load(I64, trusted, address, 0);
                self.define(result, loaded);
            }
            &Inst::Store { address, value, .. } => {
                let (address, value) = (self.value(address), self.value(value));
                self.builder.ins().store(trusted, value, address, 0);
            }
            &Inst::Call { helper, arguments, result } => {
                let arguments = arguments.map(|argument| self.value(argument));
                let returned = self.call(helper, arguments);
                self.define(result, returned);
            }
            Inst::Poll => self.poll(),
        }
    }

    /// `None` if it always holds.
    fn truth(&mut self, when: Id) -> Option<Value> {
        (self.code.graph.constant(when) != Some(1)).then(|| self.value(when))
    }

    fn branch(&mut self, truth: Option<Value>, block: Block, arguments: &[BlockArg]) {
        let Some(truth) = truth else {
            self.builder.ins().jump(block, arguments);
            self.is_open = false;
            return;
        };
        let onward = self.builder.create_block();
        self.builder.ins().brif(truth, block, arguments, onward, &[]);
        self.builder.switch_to_block(onward);
    }

    fn call(&mut self, helper: usize, [a, b, c]: [Value; 3]) -> Value {
        let (signature, address, context) = self.helper;
        let (address, helper) =
            (self.builder.ins().iconst(I64, address), self.builder.ins().iconst(I64, helper as i64));
        let call = self.builder.ins().call_indirect(signature, address, &[context, helper, a, b, c]);
        self.builder.inst_results(call)[0]
    }

    fn poll(&mut self) {
        let (scratch, offset) = (self.value(self.code.scratch), 8 * header::FUEL as i32);
        let (empty, onward) = (self.builder.create_block(), self.builder.create_block());
        let (fuel, one) =
            (self.builder.ins().load(I64, MemFlagsData::trusted(), scratch, offset), self.builder.ins().iconst(I64, 1));
        let fuel = self.builder.ins().isub(fuel, one);
        self.builder.ins().store(MemFlagsData::trusted(), fuel, scratch, offset);
        let is_empty = self.builder.ins().icmp(IntCC::SignedLessThan, fuel, one);
        self.builder.ins().brif(is_empty, empty, &[], onward, &[]);
        self.builder.set_cold_block(empty);
        self.builder.switch_to_block(empty);
        let has_acted = self.call(0, [one; 3]);
        self.builder.ins().brif(has_acted, self.bail, &[], onward, &[]);
        self.builder.switch_to_block(onward);
    }

    /// Places a node and whatever it needs, without recursion, since chains may be long.
    fn value(&mut self, id: Id) -> Value {
        let mut wanted = Vec::new();
        loop {
            let next = wanted.last().copied().unwrap_or(id);
            let node = self.code.graph.node(next);
            if let Some(value) = self.values[next.0 as usize] {
                if wanted.pop().is_none() {
                    return value;
                }
            } else if let Some(missing) = node.inputs().find(|input| self.values[input.0 as usize].is_none()) {
                wanted.push(missing);
            } else {
                let value = self.compute(node);
                self.define(next, value);
            }
        }
    }

    fn compute(&mut self, node: Node) -> Value {
        match node {
            Node::Const(value) => self.builder.ins().iconst(I64, value),
            Node::Pinned(_) => unreachable!("an instruction's result is used only where it dominates"),
            Node::Unary(op, a) => {
                let (a, ins) = (self.value(a), self.builder.ins());
                match op {
                    Unary::TrailingZeros => ins.ctz(a),
                    Unary::Popcount => ins.popcnt(a),
                    Unary::SwapBytes => ins.bswap(a),
                }
            }
            Node::Binary(op, a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                self.binary(op, a, b)
            }
            Node::Select(truth, then, otherwise) => {
                let [truth, then, otherwise] = [truth, then, otherwise].map(|id| self.value(id));
                self.builder.ins().select(truth, then, otherwise)
            }
            Node::Lookup(table, index) => {
                let index = self.value(index);
                self.lookup(table, index)
            }
        }
    }

    fn binary(&mut self, op: Binary, a: Value, mut b: Value) -> Value {
        if op == Binary::Div {
            let one = self.builder.ins().iconst(I64, 1);
            b = self.builder.ins().umax(b, one);
        }
        let ins = self.builder.ins();
        let comparison = match op {
            Binary::Add => return ins.iadd(a, b),
            Binary::Sub => return ins.isub(a, b),
            Binary::Mul => return ins.imul(a, b),
            Binary::MulHigh => return ins.smulhi(a, b),
            Binary::Div => return ins.udiv(a, b),
            Binary::And => return ins.band(a, b),
            Binary::Or => return ins.bor(a, b),
            Binary::Xor => return ins.bxor(a, b),
            Binary::Shl => return ins.ishl(a, b),
            Binary::Shr => return ins.ushr(a, b),
            Binary::Sar => return ins.sshr(a, b),
            Binary::Min => return ins.smin(a, b),
            Binary::Max => return ins.smax(a, b),
            Binary::Eq => IntCC::Equal,
            Binary::Ne => IntCC::NotEqual,
            Binary::Lt => IntCC::SignedLessThan,
            Binary::Le => IntCC::SignedLessThanOrEqual,
            Binary::Below => IntCC::UnsignedLessThan,
            Binary::NotAbove => IntCC::UnsignedLessThanOrEqual,
        };
        let truth = ins.icmp(comparison, a, b);
        self.builder.ins().uextend(I64, truth)
    }

    fn lookup(&mut self, table: TableId, index: Value) -> Value {
        let values = &self.tables.entry(table).or_insert_with(|| Stored::new(self.code.graph.table(table))).0;
        let (address, length, width) =
            (each_width!(&**values, vector => vector.as_ptr() as i64), values.len(), values.width());
        let [address, last, shift] =
            [address, length as i64 - 1, width.ilog2().into()].map(|value| self.builder.ins().iconst(I64, value));
        let index = if length.is_power_of_two() {
            self.binary(Binary::And, index, last)
        } else {
            self.builder.ins().umin(index, last)
        };
        let offset = self.binary(Binary::Shl, index, shift);
        let address = self.binary(Binary::Add, address, offset);
        let (ins, flags) = (self.builder.ins(), MemFlagsData::trusted().with_readonly().with_can_move());
        match width {
            1 => ins.uload8(I64, flags, address, 0),
            2 => ins.sload16(I64, flags, address, 0),
            4 => ins.sload32(flags, address, 0),
            _ => ins.load(I64, flags, address, 0),
        }
    }
}
