//! A task as numbers that are the same on every machine, for its digest. They are part of a journal's format.

use super::task::{Change, Condition, NewValue, Sas, Test};

fn list(numbers: impl Iterator<Item = u32> + Clone, write: &mut impl FnMut(u64)) {
    write(numbers.clone().count() as u64);
    numbers.for_each(|number| write(number.into()));
}

fn conditions<'c>(all: impl ExactSizeIterator<Item = &'c Condition>, write: &mut impl FnMut(u64)) {
    write(all.len() as u64);
    all.for_each(|condition| list(condition.iter().copied(), write));
}

impl Sas {
    /// Shows `write` all that its moves, its goal and the packing of its states depend on.
    pub(crate) fn write_out(&self, write: &mut impl FnMut(u64)) {
        list(self.firsts.iter().copied(), write);
        write(self.tests.len() as u64);
        for test in &self.tests[self.facts()..] {
            write(test.variable().map_or(u64::MAX, |variable| variable as u64));
            if let Test::Any(ways) = test { conditions(ways.iter(), write) } else { list(test.values(), write) }
        }
        write(self.changes.len() as u64);
        for Change { variable, to } in &self.changes[self.facts()..] {
            write(*variable as u64);
            match to {
                NewValue::Of(source, table) => {
                    list([0, *source as u32].into_iter().chain(table.iter().copied()), write)
                }
                NewValue::Cases(cases) => {
                    list([1].into_iter().chain(cases.iter().map(|case| case.1)), write);
                    conditions(cases.iter().map(|case| &case.0), write);
                }
                NewValue::Is(_) | NewValue::Unknown => write(0),
            }
        }
        for rows in [&self.preconditions, &self.effects, &self.goals] {
            write(rows.len() as u64);
            rows.iter().for_each(|row| list(row.iter().copied(), write));
        }
    }
}
