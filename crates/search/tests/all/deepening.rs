//! The bounds that iterative deepening chooses.

use std::ops::Range;

use fewest_search::parts::{Cut, Deepening, Level, Node, Pass, ThreadPool, Trail, Tree};
use fewest_search::{Options, Reason};

const ESTIMATE: u64 = 11;
const DEPTH: u64 = 5;

/// A trunk of one move, and then ten moves from each node. Only the last of those leads towards the goal, and a cell says
/// whether all moves so far were that one.
struct Bush;

impl Bush {
    fn offer(node: Node, is_last: bool, most: u64, cut: &mut Cut, out: &mut Level<bool>) -> Result<(), Reason> {
        cut.nodes += 1;
        if node.cost + ESTIMATE > most {
            cut.lower(node.cost + ESTIMATE);
            return Ok(());
        }
        let is_goal = is_last && node.cost == DEPTH;
        out.cells.push(is_last)?;
        out.nodes.push(Node { is_goal, cost: node.cost + if is_goal { ESTIMATE } else { 0 }, ..node })
    }
}

impl Tree<bool> for Bush {
    type Error = Reason;

    fn width(&self) -> usize {
        1
    }

    fn batch(&self) -> usize {
        8
    }

    fn roots(&self, most: u64, out: &mut Level<bool>) -> Result<Cut, Reason> {
        let mut cut = Cut::default();
        Self::offer(Node { parent: 0, is_goal: false, cost: 0 }, true, most, &mut cut, out).map(|()| cut)
    }

    fn branch(
        &self,
        _: usize,
        trail: &Trail<bool>,
        parents: Range<usize>,
        most: u64,
        out: &mut Level<bool>,
    ) -> Result<Cut, Reason> {
        let (level, mut cut) = (trail.last(), Cut::default());
        for parent in parents {
            let node = Node { parent: parent as u32, is_goal: false, cost: level.nodes[parent].cost + 1 };
            for left in (0..if node.cost == 1 { 1 } else { 10 }).rev() {
                Self::offer(node, level.cells[parent] && left == 0, most, &mut cut, out)?;
            }
        }
        Ok(cut)
    }
}

/// The second pass is hardly larger than the first, though its bound is far higher. That tells nothing of the third.
#[test]
fn a_leap_of_the_bound_is_given_up_once_its_pass_has_outgrown_the_last() {
    const MOST_NODES: u64 = 10_000_000;
    let options = Options::default().threads(2);
    let (pool, mut deepening) = (ThreadPool::new(&options), Deepening::default());
    let cost = loop {
        if let Pass::Found(cost, _) = deepening.pass(&pool, &Bush, MOST_NODES).unwrap() {
            break cost;
        }
        assert!(deepening.forecast() < MOST_NODES as f64);
    };
    assert_eq!(cost, DEPTH + ESTIMATE);
}
