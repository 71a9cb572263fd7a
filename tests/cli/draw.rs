//! Pictures, by parsing them.

use roxmltree::{Document, Node};

use crate::Folder;

fn picture(folder: &Folder, line: &str) -> String {
    assert!(folder.run(&format!("fewest {line} --draw g.svg")).status <= 1);
    folder.read("g.svg")
}

fn of_class<'a>(svg: &'a Document, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    svg.descendants()
        .filter(move |node| node.attribute("class").is_some_and(|all| all.split(' ').any(|one| one == class)))
}

/// The first text in each element of a class.
fn texts<'a>(svg: &'a Document, class: &'a str) -> Vec<&'a str> {
    of_class(svg, class).filter_map(|group| group.children().find(|child| child.has_tag_name("text"))?.text()).collect()
}

#[test]
fn six_to_twelve_is_the_textbook_figure() {
    let text = picture(&Folder::new(), "factors 6 12");
    let svg = Document::parse(&text).unwrap();
    assert_eq!(texts(&svg, "state"), ["6", "9", "12", "8", "10"]);
    assert_eq!(texts(&svg, "move"), ["+2", "+2", "+2", "+3", "+3"]);
    assert_eq!(texts(&svg, "solution"), ["+3", "+3", "6", "9", "12"]);
    assert_eq!((texts(&svg, "start"), texts(&svg, "goal")), (vec!["6"], vec!["12"]));
}

#[test]
fn with_costs_the_routes_that_lose_are_drawn_too() {
    let text = picture(&Folder::new(), "solve weighted-graph");
    let svg = Document::parse(&text).unwrap();
    let mut moves = texts(&svg, "move");
    moves.sort_unstable();
    assert_eq!(moves, ["1 (+2)", "1 (+4)", "2 (+1)", "3 (+5)", "3 (+9)", "4 (+3)", "4 (+9)"]);
    assert!(
        text.contains("goal, cost 11")
            && text.contains("A route of only 2 moves costs 13.")
            && !text.contains("lead back")
    );
}

#[test]
fn a_long_solution_has_both_its_ends() {
    let folder = Folder::new().with("m.few", "state n: 0..=500 = 0\nmove up { n += 1; cost 2 }\ngoal n == 500");
    for (line, start, goal, words) in [
        ("factors 6 1000000", "6", "1000000", "Only the solution"),
        ("solve add-or-double --set from=0 --set to=200 --set doubling=false", "0", "200", ">200 moves</text>"),
        ("solve m.few --no-steps", "0", "500", "neighbours are drawn; the search"),
        ("solve m.few", "0", "500", "goal, cost 1000"),
    ] {
        let text = picture(&folder, line);
        let svg = Document::parse(&text).unwrap();
        assert_eq!((texts(&svg, "start"), texts(&svg, "goal")), (vec![start], vec![goal]), "{line}");
        assert!(text.contains(words), "{line}");
    }
}

#[test]
fn users_text_stays_text() {
    let folder = Folder::new().with("from", "<&\"'\x07").with("to", "&&\"'\x07");
    let text = picture(&folder, "relabel @from @to");
    let svg = Document::parse(&text).unwrap();
    assert_eq!(texts(&svg, "start"), ["<&\"'\\u{7}"]);
    assert!(texts(&svg, "move").contains(&"every < to \""));
    folder.run("fewest relabel @from @to --draw g.dot");
    assert!(folder.read("g.dot").starts_with("digraph") && folder.read("g.dot").contains("<td>&lt;&amp;&quot;&#39;"));
}

#[test]
fn a_legend_makes_a_board_of_a_shown_state_and_its_letters_stay_text() {
    let model = "state n: 0..=1 = 0\nmove go { n += 1; spell('<', n) }\ngoal n == 1\n\
                 show [[\"<.\", \".<\"][n], \"&&\"]\ndraw('<', \"#123456 disc labelled\")\ndraw('.', \"on lime\")";
    let folder = Folder::new().with("m.few", model);
    let text = picture(&folder, "solve m.few");
    let svg = Document::parse(&text).unwrap();
    let filled =
        |tag, fill| svg.descendants().filter(|it| it.has_tag_name(tag) && it.attribute("fill") == Some(fill)).count();
    assert_eq!((filled("circle", "#123456"), filled("rect", "#b2df45")), (2, 2));
    let written = of_class(&svg, "drawn").flat_map(|board| board.descendants()).filter(Node::is_text);
    assert_eq!(String::from_iter(written.filter_map(|node| node.text())), "<&&<&&");
    assert_eq!(texts(&svg, "move"), ["<1"]);
    let dot = folder.run("fewest solve m.few --draw g.dot && cat g.dot").says(0, "bgcolor=\"#123456\"");
    dot.says(0, "&lt;").says(0, "&amp;");
}

#[test]
fn nothing_overlaps_or_leaves_the_page_and_omissions_are_stated() {
    let cases = [
        ("solve lights-out", "Only the solution and its neighbours"),
        ("solve hanoi --set discs=7", "middle 47 moves are left out"),
        ("factors 6 1000000", "start"),
        ("solve crucible", "goal, cost"),
        ("solve two-way-graph", "goal, cost"),
        ("solve bridge-and-torch", "goal, cost"),
        ("solve sokoban", "class=\"drawn\""),
        ("explore hanoi", "Only the nearest 60 states are drawn, leaving out 183 more"),
        ("factors 6 13", "unreachable"),
    ];
    for (line, words) in cases {
        let text = picture(&Folder::new(), line);
        assert!(text.contains(words) && !text.contains(" 0 more"), "{line}");
        let svg = Document::parse(&text).unwrap();
        let number = |node: Node, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
        let frames = of_class(&svg, "state")
            .chain(of_class(&svg, "move"))
            .filter_map(|group| group.children().find(|child| child.has_tag_name("rect")));
        let boxes = Vec::from_iter(frames.map(|rect| {
            [("x", "width"), ("y", "height")]
                .map(|(at, size)| (number(rect, at), number(rect, at) + number(rect, size)))
        }));
        let page = ["width", "height"].map(|size| number(svg.root_element(), size));
        assert!(page[0] < if line.contains("torch") { 3500.0 } else { 2000.0 }, "{line}");
        for (place, one) in boxes.iter().enumerate() {
            assert!((0..2).all(|axis| one[axis].0 >= 0.0 && one[axis].1 <= page[axis]), "{line}");
            assert!(
                boxes[..place]
                    .iter()
                    .all(|other| (0..2).any(|axis| one[axis].1 <= other[axis].0 || other[axis].1 <= one[axis].0)),
                "{line}"
            );
        }
    }
    crate::run("fewest factors 6 12 --draw g.png").says(2, ".svg or .dot");
}
