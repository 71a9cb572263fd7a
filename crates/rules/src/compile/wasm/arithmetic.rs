//! The pure operations on words as instructions, including those that WebAssembly lacks.

use wasm_encoder::{InstructionSink, MemArg, MemArgTarget};

use crate::compile::graph::{Binary, Unary};
use crate::compile::tables::Stored;

/// A word that can be read any number of times.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Local(u32),
    Const(i64),
}

/// The local that one operation may use for itself comes after the function's two parameters.
pub(super) const TEMPORARY: u32 = 2;

pub(super) const WORD: MemArg = at(8, 0);

pub(super) const fn at(width: usize, offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: width.ilog2(), target: MemArgTarget::Memory(0), ordering: None }
}

pub(super) trait Words {
    fn get(&mut self, operand: Operand) -> &mut Self;
    fn unary(&mut self, op: Unary, a: Operand) -> &mut Self;
    fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> &mut Self;
    fn lookup(&mut self, table: Stored, index: Operand) -> &mut Self;
}

impl Words for InstructionSink<'_> {
    fn get(&mut self, operand: Operand) -> &mut Self {
        match operand {
            Operand::Local(local) => self.local_get(local),
            Operand::Const(value) => self.i64_const(value),
        }
    }

    fn unary(&mut self, op: Unary, a: Operand) -> &mut Self {
        match op {
            Unary::TrailingZeros => self.get(a).i64_ctz(),
            Unary::Popcount => self.get(a).i64_popcnt(),
            Unary::SwapBytes => {
                self.get(a);
                for (bits, lower) in [(8, 0x00ff_00ff_00ff_00ff), (16, 0x0000_ffff_0000_ffff)] {
                    self.local_tee(TEMPORARY).i64_const(lower).i64_and().i64_const(bits).i64_shl();
                    self.local_get(TEMPORARY).i64_const(bits).i64_shr_u().i64_const(lower).i64_and().i64_or();
                }
                self.i64_const(32).i64_rotl()
            }
        }
    }

    fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> &mut Self {
        if op == Binary::MulHigh {
            return multiply_high(self, a, b);
        }
        self.get(a).get(b);
        match op {
            Binary::Add => self.i64_add(),
            Binary::Sub => self.i64_sub(),
            Binary::Mul => self.i64_mul(),
            Binary::MulHigh => unreachable!("it is done above"),
            Binary::Div => self.get(b).i64_eqz().i64_extend_i32_u().i64_or().i64_div_u(),
            Binary::And => self.i64_and(),
            Binary::Or => self.i64_or(),
            Binary::Xor => self.i64_xor(),
            Binary::Shl => self.i64_shl(),
            Binary::Shr => self.i64_shr_u(),
            Binary::Sar => self.i64_shr_s(),
            Binary::Min => self.get(a).get(b).i64_lt_s().select(),
            Binary::Max => self.get(a).get(b).i64_gt_s().select(),
            Binary::Eq => self.i64_eq().i64_extend_i32_u(),
            Binary::Ne => self.i64_ne().i64_extend_i32_u(),
            Binary::Lt => self.i64_lt_s().i64_extend_i32_u(),
            Binary::Le => self.i64_le_s().i64_extend_i32_u(),
            Binary::Below => self.i64_lt_u().i64_extend_i32_u(),
            Binary::NotAbove => self.i64_le_u().i64_extend_i32_u(),
        }
    }

    fn lookup(&mut self, Stored { address, length, width }: Stored, index: Operand) -> &mut Self {
        let last = length as i64 - 1;
        if length.is_power_of_two() {
            self.get(index).i64_const(last).i64_and()
        } else {
            self.get(index).i64_const(last).get(index).i64_const(last).i64_lt_u().select()
        };
        self.i32_wrap_i64().i32_const(width.ilog2() as i32).i32_shl();
        match width {
            1 => self.i64_load8_u(at(width, address)),
            2 => self.i64_load16_s(at(width, address)),
            4 => self.i64_load32_s(at(width, address)),
            _ => self.i64_load(at(width, address)),
        }
    }
}

/// Long multiplication in halves of 32 bits, of which the upper ones are signed. No partial sum overflows.
fn multiply_high<'s, 'c>(code: &'s mut InstructionSink<'c>, a: Operand, b: Operand) -> &'s mut InstructionSink<'c> {
    const LOWER: i64 = u32::MAX as i64;
    let product = |code: &mut InstructionSink, are_upper: [bool; 2]| {
        for (operand, is_upper) in [a, b].into_iter().zip(are_upper) {
            code.get(operand);
            if is_upper {
                code.i64_const(32).i64_shr_s()
            } else {
                code.i64_const(LOWER).i64_and()
            };
        }
        code.i64_mul();
    };
    product(code, [false, false]);
    product(code.i64_const(32).i64_shr_u(), [true, false]);
    product(code.i64_add().local_tee(TEMPORARY).i64_const(LOWER).i64_and(), [false, true]);
    product(code.i64_add().i64_const(32).i64_shr_s(), [true, true]);
    code.i64_add().local_get(TEMPORARY).i64_const(32).i64_shr_s().i64_add()
}
