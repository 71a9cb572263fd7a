use fewest_formats::{Budget, Direction, Result, read_graph};

use crate::{reads, stops};

/// As `A>B:4 B-C:1`, where a dash goes both ways.
fn edges(text: &str, direction: Direction, budget: &Budget) -> Result<String> {
    let graph = read_graph(text, direction, budget)?.data;
    let names = Vec::from_iter(graph.nodes.names());
    let node = |number: i64| names.get(number as usize).map_or(number.to_string(), |name| name.to_string());
    let all = graph.one_way.iter().map(|edge| (edge, '>')).chain(graph.two_way.iter().map(|edge| (edge, '-')));
    Ok(Vec::from_iter(all.map(|(&[from, to, cost], way)| format!("{}{way}{}:{cost}", node(from), node(to)))).join(" "))
}

fn as_written(text: &str, budget: &Budget) -> Result<String> {
    edges(text, Direction::AsWritten, budget)
}

const PATH: &str = "1>2:7 2>3:4";
const STEPS: &str = "1>2:1 2>3:1";

#[test]
fn edge_lists() {
    reads(
        as_written,
        &[
            ("1 2 7\n2 3 4", PATH),
            ("# 1 3 1\n 1  2\t7 # or 2\n \n// 1 3 2\n#1 3 1\n; no\n% no\n2\u{a0}3 4", PATH),
            ("Road survey 2024\n\n1 2 7\n2 3 4", PATH),
            ("1, 2, 7.0\n,,\n2, 3, 4.000000e+00,", PATH),
            ("[[1, 2, 7],\n [2, 3, 4]]", PATH),
            ("[(1, 2, 7), (2, 3, 4)]", PATH),
            ("1 2\n2 3", STEPS),
            ("1\t900000000000\n900000000000\t3", "1>900000000000:1 900000000000>3:1"),
            ("A B 7\nB C 4", "A>B:7 B>C:4"),
            ("A B\nB C", "A>B:1 B>C:1"),
            ("\"New York\" Boston 7", "New York>Boston:7"),
            ("New York\tLos Angeles, CA\t7", "New York>Los Angeles, CA:7"),
            ("3 2\n1 2 7\n2 3 4", PATH),
            ("3\n2\n1 2 7\n2 3 4", PATH),
            ("1 2 {'weight': 7, 'colour': 'red'}\n2 3 {'weight': 4}", PATH),
            ("1 2 {}\n2 3 {}", STEPS),
            ("", ""),
            ("[[1, 2, 7],\n [2, 3, 4", "!line 2: the brackets do not match"),
            ("3 3\n1 2 7\n2 3 4", "!line 1: it announces 3 edges, but the file has 2"),
            ("2 2\n1 2 7\n2 3 4", "!line 1: it announces 2 nodes"),
            ("3 2\n3 1\n2 1", "!line 1: `3 2` may be an edge"),
            ("1 2 7\n2 3", "!line 2: this row has 2 cells, but line 1 has 3 (read as an edge list)"),
            ("1 3 7 1999", "!line 1: an edge is two nodes and maybe a cost"),
            ("1 3 2\n\n2 4 −10", "!line 3: the cost -10 is negative"),
            ("1 -3 2", "!line 1: the node -3 is negative"),
            ("1;3;2.000", "!line 1: `2.000` may mean thousands"),
            ("1 3 1,000", "!line 1"),
            ("1;3;2,5", "!line 1: expected a whole number, found `2,5`"),
            ("1 3 2.5", "!line 1: `2.5` is not written as a whole number"),
            ("1 3 1.2E+11", "!line 1: `1.2E+11` is not written as a whole number"),
            ("1 3 9223372036854775808", "!does not fit in 64 bits"),
            ("1 2 7\n2 3O 4\n3 4 1", "!line 2: `3O` is no number, but most nodes are"),
            ("e 1 2\ne 2 3", "!line 1: `e` is no number"),
            ("# nodes: names\n1 2 7\n2 2A 4", "1>2:7 2>2A:4"),
            ("1\t2\t7\n#N/A\t3\t4", "!line 2: `#N/A` stands for a missing value"),
            ("1 2 7\n2 3 #REF!", "!line 2: expected a whole number, found `#REF!`"),
            ("A B\nB C 4\nC D 1", "!line 1: `B` is a node, so this may be an edge"),
            ("Mill Ford\nford Quay", "!line 2: `ford` and `Ford` may be one node, or two"),
            ("K\u{fffd}ln Bonn 4", "!line 1: `K\u{fffd}ln` has bytes that are not UTF-8"),
            ("# by Ren\u{fffd}\n1 2 7\n2 3 4", PATH),
            ("1 2 {'weight': 7}\n2 3 {}", "!line 2: this edge has another kind of cost"),
            ("digraph {\n1 -> 2\n}", "!line 1: this is DOT"),
            ("{\"nodes\": []}", "!line 1: this is a JSON object"),
        ],
    );
}

#[test]
fn headings() {
    reads(
        as_written,
        &[
            ("from,to,cost\n1,2,7\n2,3,4", PATH),
            ("Cost;To;From\n7;2;1\n;;\n\"4\";\"3\";\"2\"", PATH),
            ("Roads from A to B,,\nAs of 1 May 2024,,\n,,\nfrom,to,toll\n1,2,7\n2,3,4", PATH),
            (",source,target\n0,1,2\n1,2,3", STEPS),
            (";source;target\n0;1;2\n1;2;3", STEPS),
            ("\"\",\"from\",\"to\",\"weight\"\n\"1\",1,2,7\n\"2\",2,3,4", PATH),
            (",0,1,2\n0,1,2,7\n1,2,3,4", PATH),
            ("id\tFromNodeId\tToNodeId\ttravel time (min)\n9\t1\t2\t7\n8\t2\t3\t4", PATH),
            ("station1,station2,line,time\n1,2,9,7\n2,3,9,4", PATH),
            ("km,town1,town2\n7,1,2\n4,2,3", PATH),
            ("von,nach,Kosten\n1,2,7\n2,3,4", PATH),
            ("from,to,year\n1,2,1999\n2,3,2001", STEPS),
            ("from,to,time,cost\n1,2,0,7\n2,3,0,4", PATH),
            ("# weight,u,v\n7,1,2\n4,2,3", PATH),
            ("# edges from to\n1 2 7\n2 3 4", PATH),
            (",,from,to,cost\n,,1,2,7\n,,2,3,4", PATH),
            ("| from | to | cost |\n|---|---|---|\n| 1 | 2 | 7 |\n| 2 | 3 | 4 |", PATH),
            ("from,to,cost,note\n1,2,7,\"wet,\nand cold\"\n2,3,4,", PATH),
            ("from,to\nGate #3,\"Shop, east\"", "Gate #3>Shop, east:1"),
            ("Source,Target,Type,Weight\nA,B,Undirected,7\nB,C,Directed,4", "B>C:4 A-B:7"),
            ("u,v,oneway,length\n1,2,1,7\n2,3,0,4", "1>2:7 2-3:4"),
            ("from,to,km,minutes\n1,2,7,1", "!line 1: the cost may be `km`, or `minutes`"),
            ("from,to,a,b\n1,2,7,1", "!line 1: the cost may be `a`, or `b`"),
            ("from,to,cost\n1,3,\n1,4,2", "!line 2: expected a number, found an empty cell"),
            ("from,to,cost\n,3,1", "!line 2: expected a node, found an empty cell"),
            ("from,to,cost\n1,2,4\n2,3,2\nTotal,3,6", "!line 4: `Total` is no number"),
            ("from,to,cost\n#N/A,1,4\n1,4,2", "!line 2: `#N/A` stands for a missing value (read as CSV)"),
            ("from,to,cost\nA,B,1\n#red,B,4", "!line 3: this may be a comment, or a row"),
            ("from;to\n1;2\n;3", "!line 3"),
            ("from,to,note\n1,2,\"wet\n2,3,dry", "!line 2: a quote that opens here is never closed"),
            ("start,end\nstart,A\nA,end", "!line 1: `start` is a node"),
            ("from,to,cost\n1,2,7\nfrom,to,cost\n2,3,4", "!line 3"),
            ("Source,Target,Type\nA,B,Directed\nB,C,Odd", "!line 3: `Odd` does not say which way"),
        ],
    );
}

#[test]
fn files_that_describe_themselves() {
    let banner = |rest: &str| format!("%%MatrixMarket matrix {rest}");
    reads(
        as_written,
        &[
            ("c--- a map\np sp 3 2\nc1 3 0\na 1 2 7\n\na\t2 3 4", PATH),
            ("p edge 3 3\ne 1 2\ne 2 3\ne 2 1", "1-2:1 2-3:1"),
            ("p sp 3 3\na 1 2 7\na 2 3 4", "!line 1: it announces 3 edges, but the file has 2 (read as DIMACS)"),
            ("p sp 3 1\na 1 4 7", "!line 2: there is no node 4"),
            ("p sp 3 1\na 1 2", "!line 2: expected `a FROM TO COST`"),
            ("Roads\n%%MatrixMarket matrix coordinate pattern general\n3 3 1\n2 1", "!line 1"),
            ("\"%%MatrixMarket matrix coordinate integer symmetric\"\n3 3 1\n2 1 7", "!line 1: expected a banner"),
            ("p max 3 1\na 1 2 7", "!line 1: expected `p sp` or `p edge`"),
            ("# Directed graph (each unordered pair of nodes is saved once)\n# Nodes: 3 Edges: 2\n1\t2\n2\t3", STEPS),
            ("# Undirected graph: roads\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n2\t1\n3\t2", "2-1:1 3-2:1"),
            ("# Undirected graph\n# Nodes: 2\tEdges: 1\n1\t2\n2\t1", "1-2:1"),
            ("% sym unweighted\n1 2", "1-2:1"),
            ("# this is not undirected\n1 2\n2 3", STEPS),
            ("An undirected network\nfrom,to\n1,2", "1-2:1"),
            ("# Nodes: 3 Edges: 3\n1\t2\n2\t3", "!line 1: it announces 3 edges, but the file has 2 (read as SNAP)"),
            ("# Nodes: 2 Edges: 2\n1\t2\n2\t3", "!line 1: it announces 2 nodes, but the file has 3"),
            (&banner("coordinate integer general\n% towns\n3 3 2\n1 2 7\n2 3 4"), PATH),
            (&banner("coordinate real symmetric\n3 3 2\n2 1 7.000\n3 2 4E1"), "2-1:7 3-2:40"),
            (&banner("coordinate pattern general\n3 3 2\n1 2\n2 3"), STEPS),
            (&banner("array integer general\n2 2\n0\n5\n7\n0"), "2>1:5 1>2:7"),
            (&banner("array integer symmetric\n3 3\n0\n7\n0\n0\n4\n0"), "2-1:7 3-2:4"),
            (&banner("array integer general\n2 2\n0\n5\n7"), "!line 2: it announces 2 columns"),
            (&banner("coordinate integer general\n3 3 3\n1 2 7"), "!line 2: it announces 3 edges"),
            (&banner("coordinate integer general\n3 4 1\n1 2 7"), "!line 2: the matrix of a graph is square"),
            (&banner("coordinate integer general\n3 3 1\n0 2 7"), "!line 3: there is no node 0"),
            (&banner("coordinate real general\n3 3 1\n1 2 0.5"), "!line 3: `0.5` is not written as a whole number"),
            (
                &banner("coordinate real skew-symmetric\n3 3 1\n2 1 1"),
                "!line 1: expected a matrix of integers or reals",
            ),
        ],
    );
}

#[test]
fn adjacency() {
    reads(
        as_written,
        &[
            ("1: 2 3\n2: 3\n3:", "1>2:1 1>3:1 2>3:1"),
            ("My towns\nA: B(7), C (9)\nB: C=4", "A>B:7 A>C:9 B>C:4"),
            ("'A': [('B', 7)],\n'B': {'C': 4},", "A>B:7 B>C:4"),
            (
                "New York: Los Angeles, Boston\nBoston: Salt Lake",
                "New York>Los Angeles:1 New York>Boston:1 Boston>Salt Lake:1",
            ),
            ("1 -> 2: 7\n2 -> 3: 4", PATH),
            ("1 -> 2\n2 -> 3,1", "1>2:1 2>3:1 2>1:1"),
            ("A -- B\nB -- C", "A-B:1 B-C:1"),
            ("1\t2,7\t3,9\n2\t3,4", "1>2:7 1>3:9 2>3:4"),
            ("1 2 3\n2 3\n3", "1>2:1 1>3:1 2>3:1"),
            ("a b c\nb c\nc", "a>b:1 a>c:1 b>c:1"),
            ("# format: adjacency\n1 2 3\n2 3", "1>2:1 1>3:1 2>3:1"),
            ("1 -> 2 7\n2 -> 3 4", "!line 1: the last number of each line may be a cost, or a neighbour"),
            ("A -> B 7\nB -> C 4", "!line 1"),
            ("A: B(7), C", "!line 1: `C` has no cost"),
            ("0 4 9 0\n0 0 2 0\n0 0 0 1\n0 0 0 0", "0>1:4 0>2:9 1>2:2 2>3:1"),
            ("4\n0 4 9 0\n0 0 2 0\n0 0 0 1\n0 0 0 0", "0>1:4 0>2:9 1>2:2 2>3:1"),
            (",A,B,C\nA,0,7,\nB,,0,4\nC,,,0", "A>B:7 B>C:4"),
            ("# format: matrix\n0,7,inf\ninf,0,4\ninf,inf,0", "0>1:7 1>2:4"),
            ("from to cost\n0 4 9\n4 0 2\n9 2 0", "0>4:9 4>0:2 9>2:0"),
            ("0 1\n1 0", "0>1:1 1>0:1"),
            ("0,4,9\n4,0,2\n9,2,0", "!line 1: these rows may be edges, or an adjacency matrix"),
            ("# format: matrix\n0,7,0\ninf,0,4\ninf,inf,0", "!line 2: 0 may be a free edge, or none"),
            ("# format: matrix\n0,7,0\n0,0,4", "!there are 3 columns, but only 2 rows"),
        ],
    );
}

#[test]
fn a_road_that_is_written_from_both_ends_is_one_road() {
    reads(
        |text, budget| edges(text, Direction::BothWays, budget),
        &[
            ("1 2 7\n2 1 7", "1-2:7 2-1:7"),
            ("# Undirected\n1 2 7", "1-2:7"),
            ("p sp 2 2\na 1 2 7\na 2 1 7", "1-2:7"),
            ("A: B\nB: A", "A-B:1"),
        ],
    );
}

#[test]
fn a_node_is_found_if_it_is_in_the_graph() {
    for (text, there, elsewhere) in [
        ("p sp 4 1\na 1 2 1", &[("4", 4)][..], &["0", "5", "x"][..]),
        ("3 70 1\n70 900000000000 1", &[(" 70", 70), ("900000000000", 900_000_000_000)], &["4", "-1", "900000000001"]),
        ("4 1\n0 1 5", &[("3", 3)], &["4"]),
        ("4 1\n1 4 5", &[("2", 2)], &["0"]),
        ("Mill Ford\nFord a\na A", &[("Ford", 1), ("MILL", 0), ("A", 3)], &["0", "Quay"]),
    ] {
        let nodes = read_graph(text, Direction::AsWritten, &Budget::unlimited()).unwrap().data.nodes;
        there.iter().for_each(|&(name, number)| assert_eq!(nodes.find(name), Ok(number), "{text}"));
        for name in elsewhere {
            assert!(nodes.find(name).unwrap_err().to_string().contains(&format!("no node `{name}`")), "{text}");
        }
    }
}

/// A space before each line keeps it from the fast path.
#[test]
fn plain_lines_are_read_as_any_others() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let separator = [" ", "\t", ",", ", ", ";", "  "][random.usize(..6)];
        let mut cell = |_| match random.usize(..30) {
            0 => "9".repeat(random.usize(17..21)),
            1 => ["", "4.0", "4.00", "4.05", "007", "4.", "-4", "4 5", "4\t", "\"4\""][random.usize(..10)].into(),
            2..12 => (random.u32(..) >> random.u32(..32)).to_string(),
            _ => random.u32(..50).to_string(),
        };
        let rows = Vec::from_iter((0..4).map(|_| Vec::from_iter((0..3).map(&mut cell)).join(separator)));
        let ends = [["\n", "\n "], ["\r\n", "\r\n "], ["\r", "\r "]][random.usize(..3)];
        let [plain, spaced] = ends.map(|end| format!("1{separator}2{separator}3{end}{}", rows.join(end)));
        let read = |text: &str| as_written(text, &Budget::unlimited());
        assert_eq!(read(&plain), read(&spaced), "{plain:?}");
    }
}

#[test]
fn a_budget_stops_every_format() {
    let lines = |line: fn(usize) -> String| String::from_iter((1..=30_000).map(line));
    stops(as_written, &lines(|node| format!("{node} {} 5\n", node + 1)));
    stops(as_written, &lines(|node| format!("\"n{node}\",n{},5\n", node + 1)));
    stops(as_written, &lines(|node| format!("{node}: {}\n", node + 1)));
    stops(as_written, &format!("p sp 30000 30000\n{}", lines(|node| format!("a {node} 1 5\n"))));
}
