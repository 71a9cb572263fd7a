//! A task whose operators slide tiles into a blank, written so that the methods for pieces see its board.
//!
//! Each operator has two variables trade something. Either the variables are cells and trade tiles, or they are tiles
//! and trade cells; one of the cells' contents, the blank, has a part in all operators.

use fewest_search::Reason;
use fewest_search::memory::Budget;

use super::task::{Fact, Sas};
use crate::task::{Condition, Field, Operator, Set, Source, Task, Variables};

/// The most cells, and what an operator takes.
const MOST_CELLS: usize = 64;
const OPERATOR_BYTES: usize = 320;

/// The facts that an operator needs and those that it gives, if they are of the same two variables.
fn trade(sas: &Sas, operator: u32) -> Option<[[Fact; 2]; 2]> {
    let (&[a, b], &[c, d]) = (&sas.preconditions[operator], &sas.effects[operator]) else { return None };
    let is_alike =
        |old, new| sas.is_fact(old) && sas.is_fact(new) && old != new && sas.parts(old).0 == sas.parts(new).0;
    (is_alike(a, c) && is_alike(b, d)).then_some([[a, b], [c, d]])
}

/// The cell and the tile of each fact.
fn parts(sas: &Sas, trades: &[[[Fact; 2]; 2]], start: &[u32]) -> Option<Vec<[u8; 2]>> {
    // What is traded is numbered by the variable that has it at the start.
    let mut goods = vec![None; sas.facts()];
    start
        .iter()
        .enumerate()
        .for_each(|(variable, &value)| goods[sas.fact(variable, value) as usize] = Some(variable as u8));
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        for [old, new] in
            trades.iter().flat_map(|&[[a, b], [c, d]]| [[a, d], [b, c]]).map(|pair| pair.map(|it| it as usize))
        {
            match (goods[old], goods[new]) {
                (Some(ours), Some(theirs)) => (ours == theirs).then_some(())?,
                (Some(_), None) => (goods[new], has_spread) = (goods[old], true),
                (None, _) => {}
            }
        }
    }
    let parts =
        (0..).zip(goods).map(|(fact, good)| Some([sas.parts(fact).0 as u8, good?])).collect::<Option<Vec<_>>>()?;
    (foldhash::HashSet::from_iter(&parts).len() == parts.len()).then_some(())?;
    let has_blank = |side: usize| {
        let all = |blank| trades.iter().all(|trade| trade[0].iter().any(|&fact| parts[fact as usize][side] == blank));
        trades[0][0].iter().any(|&fact| all(parts[fact as usize][side]))
    };
    let side = (0..2).rfind(|&side| has_blank(side))?;
    Some(parts.iter().map(|part| [part[1 - side], part[side]]).collect())
}

/// The same task with a variable for each cell, and its start, if it can be written so and its goal is one state. An
/// operator's rule is its label.
pub(super) fn as_board(sas: &Sas, start: &[u32], budget: &Budget) -> Result<Option<(Task, Vec<u8>)>, Reason> {
    let (cells, mut lease) = (start.len(), budget.lease());
    let is_small = (3..=MOST_CELLS).contains(&cells) && sas.facts() <= cells * cells && !sas.costs.is_empty();
    if !is_small || sas.goals.len() != 1 || !sas.goals.items().iter().all(|&id| sas.is_fact(id)) {
        return Ok(None);
    }
    let Some(trades) = sas.operators().map(|operator| trade(sas, operator)).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let Some(parts) = parts(sas, &trades, start) else { return Ok(None) };
    lease.grow(OPERATOR_BYTES * trades.len())?;
    let placed = |facts: &[Fact]| {
        let mut placed = Vec::from_iter(
            facts.iter().map(|&fact| parts[fact as usize]).map(|[cell, tile]| (usize::from(cell), tile)),
        );
        placed.sort_unstable();
        placed
    };
    let mut goal = placed(sas.goals.items());
    let [free_cells, free_tiles] = [|it: &(usize, u8)| it.0 as u8, |it: &(usize, u8)| it.1]
        .map(|part| Set::below(cells) - goal.iter().map(part).collect());
    goal.extend(free_cells.only().map(usize::from).zip(free_tiles.only()));
    goal.sort_unstable();
    if goal.len() != cells || free_cells.len() + sas.goals.items().len() != cells {
        return Ok(None);
    }
    let condition =
        |placed: Vec<(usize, u8)>| Condition(placed.into_iter().map(|(cell, tile)| (cell, Set::of(tile))).collect());
    let operators = trades.iter().enumerate().map(|(operator, [old, new])| Operator {
        rule: sas.labels[operator] as usize,
        precondition: condition(placed(old)),
        effect: placed(new).into_iter().map(|(cell, tile)| (cell, Source::Value(tile))).collect(),
        cost: sas.costs[operator].into(),
        extras: Vec::new(),
    });
    let field = Field::of("tiles".into(), (0..cells).map(|tile| tile.to_string()).collect(), 0..cells);
    let variables = Variables { fields: vec![field], ..Variables::packed(&vec![cells; cells]) };
    let start = placed(&Vec::from_iter(start.iter().enumerate().map(|(variable, &value)| sas.fact(variable, value))));
    let task =
        Task { variables, operators: operators.collect(), goals: vec![condition(goal)], mishaps: Vec::new(), lease };
    Ok(Some((task, start.into_iter().map(|entry| entry.1).collect())))
}
