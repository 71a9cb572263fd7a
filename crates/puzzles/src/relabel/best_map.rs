//! The cheapest letter map. Each letter would take its best choice, were it not that a pure cycle costs one move more;
//! a maximum matching saves as many of those moves as can be saved. `docs/rainy-day.md` has the argument.

use fewest_search::{Limits, Reason};

use super::{Gains, Letter, LetterMap, matching};

pub(super) fn find(gains: &Gains, limits: &Limits) -> Result<LetterMap, Reason> {
    let (mut map, tied) = forced_choices(gains);
    relieve_pure_cycles(gains, &mut map, &tied, limits)?;
    assign_tied(gains, &mut map, &tied);
    Ok(if map.spare().is_none() { without_permutation(gains, map) } else { map })
}

/// The cost of the cheapest map. Usually the forced choices have no pure cycle; then no other letter need make one,
/// and a permutation would be made of them, so the map itself is not needed.
pub(super) fn cost(gains: &Gains, limits: &Limits) -> Result<u64, Reason> {
    let is_plain = forced_choices(gains).0.cycles().pure_count() == 0;
    Ok(if is_plain { gains.cost_without_regret() } else { gains.cost(&find(gains, limits)?) })
}

/// The map of the letters that have one best choice, and the other letters, which are *tied*. A tied letter maps to
/// itself until it is assigned, so that it lies on no cycle and feeds none.
fn forced_choices(gains: &Gains) -> (LetterMap, Vec<Letter>) {
    let (mut map, mut tied) = (LetterMap::identity(gains.letters()), Vec::new());
    for a in 0..gains.letters() {
        let mut best = gains.with_regret(a, 0);
        match (best.next(), best.next()) {
            (Some(only), None) => map.set(a, only),
            _ => tied.push(a),
        }
    }
    (map, tied)
}

/// A tied letter can feed one pure cycle for nothing. A letter of one pure cycle can feed another for a regret of 1,
/// which relieves both. Either saves one move, so the most is saved by a maximum matching.
fn relieve_pure_cycles(gains: &Gains, map: &mut LetterMap, tied: &[Letter], limits: &Limits) -> Result<(), Reason> {
    let cycles = map.cycles();
    if cycles.pure_count() == 0 {
        return Ok(());
    }
    let on_cycles = (0..gains.letters()).filter_map(|a| Some((cycles.pure_of(a)?, a, 1)));
    let tied_vertices = (cycles.list.len()..).zip(tied).map(|(vertex, &a)| (vertex, a, 0));
    let (mut edges, mut choices) = (Vec::new(), Vec::new());
    for (vertex, a, regret) in on_cycles.chain(tied_vertices) {
        for b in gains.with_regret(a, regret) {
            if let Some(cycle) = cycles.pure_of(b).filter(|&cycle| cycle != vertex) {
                edges.push((vertex as u32, cycle as u32));
                choices.push((a, b));
            }
        }
    }
    for edge in matching::maximum(cycles.list.len() + tied.len(), &edges, limits)? {
        let (a, b) = choices[edge];
        map.set(a, b);
    }
    Ok(())
}

/// Gives each tied letter that is still unassigned a best choice that makes no pure cycle.
fn assign_tied(gains: &Gains, map: &mut LetterMap, tied: &[Letter]) {
    if tied.is_empty() {
        return;
    }
    // Letters that the map connects. An unassigned letter is where all of its group lead.
    let mut groups = matching::Groups::new(gains.letters() as usize);
    (0..gains.letters()).for_each(|a| groups.join(a, map.image(a)));
    for &a in tied {
        if map.image(a) != a {
            continue;
        }
        let best = gains.with_regret(a, 0);
        let away = best.clone().find(|&b| b == a || groups.find(b) != groups.find(a));
        // If all lead back, the farther of any two stays outside the cycle that the nearer closes, and feeds it.
        let steps_back = |b| std::iter::successors(Some(b), |&c| Some(map.image(c))).take_while(|&c| c != a).count();
        let choice = away.or_else(|| best.take(2).min_by_key(|&b| steps_back(b))).unwrap_or(a);
        map.set(a, choice);
        groups.join(a, choice);
    }
}

/// Replacements cannot permute the whole alphabet. Unless the map is the identity, the next best differs in one letter.
fn without_permutation(gains: &Gains, mut map: LetterMap) -> LetterMap {
    let cycles = map.cycles();
    if cycles.list.is_empty() {
        return map;
    }
    let changes = (0..gains.letters()).flat_map(|a| {
        // Pairs that never occur are all alike, so one on another cycle stands for them.
        let elsewhere = cycles.list.iter().map(|cycle| cycle.member).find(|&b| cycles.of(b) != cycles.of(a));
        gains.regrets(a).chain(elsewhere.map(|b| (b, gains.regret(a, b)))).map(move |(b, regret)| (a, b, regret))
    });
    let cheapest = changes.filter(|&(a, b, _)| b != map.image(a)).min_by_key(|&(a, b, regret)| {
        let feeds_another = cycles.of(b).is_some() && cycles.of(b) != cycles.of(a);
        regret - i64::from(cycles.of(a).is_some()) - i64::from(feeds_another)
    });
    cheapest.into_iter().for_each(|(a, b, _)| map.set(a, b));
    map
}
