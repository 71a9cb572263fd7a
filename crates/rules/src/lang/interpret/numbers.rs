//! What the integer operations mean. Native code calls these too, for the ones that it does not spell out.

use num_integer::Integer;
use num_prime::nt_funcs::{factorize64, is_prime64};

use crate::lang::operator::Arithmetic;

pub(crate) const OVERFLOW: &str = "overflow";

/// The result, or what is wrong.
#[inline]
pub(crate) fn arithmetic(operator: Arithmetic, a: i64, b: i64) -> Result<i64, &'static str> {
    let result = match operator {
        Arithmetic::Divide | Arithmetic::Remainder if b == 0 => return Err("division by zero"),
        Arithmetic::ShiftLeft | Arithmetic::ShiftRight if !(0..64).contains(&b) => {
            return Err("a shift outside 0..=63");
        }
        Arithmetic::Power if b < 0 => return Err("a negative exponent"),
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Divide if b == -1 => a.checked_neg(),
        Arithmetic::Divide => Some(Integer::div_floor(&a, &b)),
        Arithmetic::Remainder => Some(if b == -1 { 0 } else { a.mod_floor(&b) }),
        // Past 64 only 0, 1 and -1 do not overflow, and for them only the exponent's parity matters.
        Arithmetic::Power => a.checked_pow(b.min(64 + b % 2) as u32),
        Arithmetic::ShiftLeft => Some(a << b).filter(|shifted| shifted >> b == a),
        Arithmetic::ShiftRight => Some(a >> b),
        Arithmetic::And => Some(a & b),
        Arithmetic::Or => Some(a | b),
        Arithmetic::Xor => Some(a ^ b),
    };
    result.ok_or(OVERFLOW)
}

pub(crate) fn gcd(a: i64, b: i64) -> Option<i64> {
    a.unsigned_abs().gcd(&b.unsigned_abs()).try_into().ok()
}

pub(crate) fn is_prime(number: i64) -> bool {
    u64::try_from(number).is_ok_and(is_prime64)
}

/// For a number of 1 or more.
pub(crate) fn prime_factors(number: i64) -> impl Iterator<Item = i64> {
    factorize64(number as u64).into_keys().filter(|&prime| prime > 1).map(|prime| prime as i64)
}

/// For a number of 1 or more.
pub(crate) fn divisors(number: i64) -> Vec<i64> {
    let mut divisors = vec![1];
    for (prime, power) in factorize64(number as u64).into_iter().filter(|&(prime, _)| prime > 1) {
        for place in 0..divisors.len() * power {
            divisors.push(divisors[place] * prime as i64);
        }
    }
    divisors.sort_unstable();
    divisors
}
