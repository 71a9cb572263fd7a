//! Writes a picture in Graphviz's DOT, for those who want to lay it out or style it themselves.

use super::board::{Board, TABLE, hex};
use super::escape::escape;
use super::picture::{Block, Node, Picture};
use super::svg::{ACCENT, TINT};

pub(super) fn render(picture: &Picture) -> String {
    let Picture { title, nodes, arrows, notes, .. } = picture;
    let heading = Vec::from_iter([title].into_iter().chain(notes).map(|line| escape(line))).join("<br/>");
    let mut lines = vec![
        format!("graph [rankdir=LR, bgcolor=white, fontname=monospace, labelloc=t, label=<{heading}>]"),
        "node [shape=box, style=rounded, fontname=monospace]".into(),
        "edge [fontname=monospace, color=gray50]".into(),
    ];
    for (id, node) in nodes.iter().enumerate() {
        let marked = if node.is_gap {
            ", color=white".into()
        } else if node.is_on_solution {
            format!(r#", style="rounded,filled", color="{ACCENT}", fillcolor="{TINT}""#)
        } else {
            String::new()
        };
        lines.push(format!("n{id} [label=<{}>, peripheries={}{marked}]", table(node), 1 + u8::from(node.is_goal)));
    }
    for column in 0..picture.columns() {
        let members = (0..nodes.len()).filter(|&id| nodes[id].column == column);
        lines.push(format!("{{ rank=same; {} }}", Vec::from_iter(members.map(|id| format!("n{id}"))).join("; ")));
    }
    for arrow in arrows {
        let marked = if arrow.is_on_solution {
            format!(r#", color="{ACCENT}", fontcolor="{ACCENT}", penwidth=2.5"#)
        } else {
            String::new()
        };
        lines.push(format!("n{} -> n{} [label=<{}>{marked}]", arrow.from, arrow.to, literal(&arrow.label)));
    }
    format!("digraph fewest {{\n  {}\n}}\n", lines.join("\n  "))
}

/// Graphviz expands `\N` and its kin even in HTML labels, and takes no empty one.
fn literal(text: &str) -> String {
    if text.is_empty() { " ".into() } else { escape(&text.replace('\\', "\\\\")).replace(']', "&#93;") }
}

/// Graphviz has no shapes inside a label, so each cell has its colour and its letter.
fn coloured(board: &Board) -> String {
    let mut rows = vec![vec!["<td> </td>".to_string(); board.columns.ceil() as usize]; board.rows];
    for cell in &board.cells {
        let (sprite, text) = (&cell.sprite, literal(&cell.sprite.text));
        let (paper, ink) = (sprite.backdrop().map_or(TABLE.into(), hex), hex(sprite.ink()));
        rows[cell.row][cell.column as usize] =
            format!(r#"<td bgcolor="{paper}"><font color="{ink}">{text}</font></td>"#);
    }
    let rows = String::from_iter(rows.iter().map(|row| format!("<tr>{}</tr>", row.concat())));
    format!(r#"<table border="0" cellspacing="0" bgcolor="{TABLE}">{rows}</table>"#)
}

fn table(node: &Node) -> String {
    let block = |block: &Block| match block {
        Block::Line(line) => literal(line),
        Block::Board(board) => coloured(board),
        Block::Grid(rows) => {
            let row = |row: &Vec<String>| {
                format!("<tr>{}</tr>", String::from_iter(row.iter().map(|cell| format!("<td>{}</td>", literal(cell)))))
            };
            format!(
                r#"<table border="0" cellborder="1" cellspacing="0">{}</table>"#,
                String::from_iter(rows.iter().map(row))
            )
        }
    };
    let roles = Some(node.remark()).filter(|roles| !roles.is_empty()).map(|roles| format!("<i>{roles}</i>"));
    let rows = roles.into_iter().chain(node.caption.iter().map(block)).map(|cell| format!("<tr><td>{cell}</td></tr>"));
    format!(r#"<table border="0">{}</table>"#, String::from_iter(rows))
}
