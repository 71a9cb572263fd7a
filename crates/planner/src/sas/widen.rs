//! A task of bytes and tables in the classical form.

use fewest_search::{Limits, Reason};

use super::builder::Builder;
use super::task::{Sas, TestId, UNUSED};
use crate::task::{Condition, Source, Task};

fn tests(builder: &mut Builder, condition: &Condition) -> Result<Vec<TestId>, Reason> {
    condition.0.iter().map(|(variable, set)| builder.among(*variable, set.iter().map(u32::from))).collect()
}

impl Sas {
    /// The same moves, each at the least that it costs, and labelled with its rule. `unknown` gives, by its place, the
    /// other variables that an operator may change in any way.
    pub fn of<'u>(task: &Task, unknown: impl Fn(usize) -> &'u [usize], limits: &Limits) -> Result<Self, Reason> {
        let mut builder = Builder::new(task.variables.clone(), &limits.budget())?;
        for (place, operator) in task.operators.iter().enumerate() {
            limits.check()?;
            let mut effect = unknown(place).iter().map(|&it| builder.unknown(it)).collect::<Result<Vec<_>, _>>()?;
            for (variable, source) in &operator.effect {
                effect.extend(match source {
                    Source::Value(value) => Some(builder.sas().fact(*variable, u32::from(*value))),
                    Source::Of(from, table) => {
                        let mut entries = vec![UNUSED; builder.sas().values(*from) as usize];
                        let allowed = task.allowed(&operator.precondition, *from).iter().map(usize::from);
                        allowed.for_each(|value| entries[value] = table[value].into());
                        builder.table(*variable, *from, entries)?
                    }
                });
            }
            let (tests, cost) = (tests(&mut builder, &operator.precondition)?, operator.cost.min(Self::DEAREST.into()));
            for precondition in builder.ways(tests)? {
                builder.operator((operator.rule as u32, cost as u32), &precondition, effect.clone())?;
            }
        }
        for goal in &task.goals {
            limits.check().and_then(|()| tests(&mut builder, goal)).and_then(|tests| builder.goal(tests))?;
        }
        Ok(builder.finish())
    }
}
