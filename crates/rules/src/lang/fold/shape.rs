//! What is known of the lengths of arrays, and how that combines.

use crate::lang::diagnostic::Result;
use crate::lang::interpret::wrong_length;
use crate::lang::ir::Op;
use crate::lang::source::Span;
use crate::lang::types::{Length, Shape};
use crate::lang::value::{Elements, Starts, Value, View};

pub(super) fn outer(shape: &[Length]) -> Length {
    shape.first().copied().unwrap_or(Length::Never)
}

pub(super) fn inner(shape: &[Length]) -> Shape {
    shape.get(1..).unwrap_or_default().to_vec()
}

pub(super) fn rows_of(length: Length, row: &[Length]) -> Shape {
    [&[length], row].concat()
}

/// The shape that covers both, and the first two lengths that are fixed but differ.
pub(super) fn join(a: &[Length], b: &[Length]) -> (Shape, Option<(usize, usize)>) {
    let mut clash = None;
    let level = |depth| match (outer(a.get(depth..).unwrap_or_default()), outer(b.get(depth..).unwrap_or_default())) {
        (Length::Never, length) | (length, Length::Never) => length,
        (Length::Fixed(a), Length::Fixed(b)) if a == b => Length::Fixed(a),
        (Length::Fixed(a), Length::Fixed(b)) => {
            clash.get_or_insert((a, b));
            Length::Varies
        }
        _ => Length::Varies,
    };
    ((0..a.len().max(b.len())).map(level).collect(), clash)
}

/// The shape of the elements of two arrays together.
pub(super) fn joined_rows(left: &[Length], right: &[Length]) -> Shape {
    let rows = |shape| if outer(shape) == Length::Fixed(0) { Shape::new() } else { inner(shape) };
    join(&rows(left), &rows(right)).0
}

pub(super) fn shape_of(value: &Value) -> Shape {
    fn note(length: usize, depth: usize, shape: &mut Shape) {
        match shape.get_mut(depth) {
            Some(known) if *known != Length::Fixed(length) => *known = Length::Varies,
            Some(_) => {}
            None => shape.push(Length::Fixed(length)),
        }
    }
    /// Notes the rows of an array. Those of a flat one are gone through a level at a time.
    fn measure(array: View, depth: usize, shape: &mut Shape) {
        let Some((column, rows)) = array.flat() else {
            return array.items().take_while(|item| item.is_array()).for_each(|row| {
                note(row.len(), depth, shape);
                measure(row, depth + 1, shape);
            });
        };
        if let Elements::Rows(starts, below) = &column.elements {
            let telling = if let Starts::Even(_) = starts { 1 } else { rows.len() };
            rows.clone().take(telling).for_each(|row| note(starts.span(row..row + 1).len(), depth, shape));
            measure(View::of(below, starts.span(rows)), depth + 1, shape);
        }
    }
    let mut shape = Shape::new();
    if value.view().is_array() {
        note(value.len(), 0, &mut shape);
        measure(value.view(), 1, &mut shape);
    }
    shape
}

/// A length that is the result of `combine`, if all of `parts` are fixed.
pub(super) fn length_from(parts: [Length; 2], combine: fn(usize, usize) -> usize) -> Length {
    match parts {
        [Length::Fixed(a), Length::Fixed(b)] => Length::Fixed(combine(a, b)),
        _ if parts.contains(&Length::Never) => Length::Never,
        _ => Length::Varies,
    }
}

pub(super) fn length_between(low: &Op, high: &Op, inclusive: bool) -> Length {
    match (low, high) {
        (Op::Constant(low), Op::Constant(high)) => {
            let length = i128::from(high.int()) - i128::from(low.int()) + i128::from(inclusive);
            Length::Fixed(length.clamp(0, usize::MAX as i128) as usize)
        }
        (Op::Fault(_), _) | (_, Op::Fault(_)) => Length::Never,
        _ => Length::Varies,
    }
}

/// A place's shape as that of a value.
pub(super) fn read(place: &[Length]) -> Shape {
    place.iter().map(|&length| if length == Length::List { Length::Varies } else { length }).collect()
}

/// Refuses lengths that differ, and says whether running must still compare them.
pub(super) fn same_lengths(place: &[Length], value: &[Length], span: Span) -> Result<bool> {
    let unless_list = |shape: &[Length]| -> Shape {
        let level = |(depth, &length)| if place.get(depth) == Some(&Length::List) { Length::Never } else { length };
        shape.iter().enumerate().map(level).collect()
    };
    match join(&unless_list(place), &unless_list(value)) {
        (_, Some((wanted, given))) => Err(wrong_length(span, wanted, given)),
        (shape, None) => Ok(shape.contains(&Length::Varies)),
    }
}
