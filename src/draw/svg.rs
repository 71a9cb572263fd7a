//! Writes a picture as SVG. It brings its own background, so it reads the same on light and dark pages.

use super::board::CELL;
use super::escape::escape;
use super::layout::{self, LINE, MARGIN, PADDING, Rect, Stroke, block_size, board_cell, cell_width, text_width};
use super::picture::{Arrow, Block, Node, Picture};

const PAPER: &str = "#ffffff";
const INK: &str = "#1f2328";
const FAINT: &str = "#656d76";
const RULE: &str = "#8c959f";
pub(super) const ACCENT: &str = "#c2410c";
pub(super) const TINT: &str = "#ffedd5";

pub(super) fn render(picture: &Picture, widest: f64) -> String {
    let layout = layout::place(picture, widest);
    let notes = Vec::from_iter(picture.notes.iter().flat_map(|note| wrapped(note, widest.max(layout.width) - MARGIN)));
    let lines = notes.iter().chain([&picture.title]);
    let width = (lines.map(|line| MARGIN + text_width(line)).fold(layout.width, f64::max) + MARGIN + 12.0).ceil();
    let height = (layout.bottom + LINE * notes.len() as f64 + PADDING).ceil();
    let marker = |name, colour| {
        format!(
            r#"<marker id="{name}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L10 5L0 10z" fill="{colour}"/></marker>"#
        )
    };
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="13" text-anchor="middle">"#
        ),
        format!(
            "<title>{}</title><defs>{}{}</defs>",
            escape(&picture.title),
            marker("plain", RULE),
            marker("marked", ACCENT)
        ),
        format!(r#"<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>"#),
        text(MARGIN, MARGIN, &picture.title, INK, r#" text-anchor="start" font-weight="bold""#),
    ];
    let headings = picture.headings.iter().zip(&layout.headings);
    parts.extend(headings.map(|(heading, &(x, y))| text(x, y, heading, FAINT, r#" font-size="11""#)));
    // The solution comes first in the list, and goes on top.
    let arrows = picture.arrows.iter().zip(&layout.labels).zip(&layout.paths).rev();
    parts.extend(arrows.map(|((arrow, &label), strokes)| draw_arrow(arrow, label, strokes)));
    parts.extend(picture.nodes.iter().zip(&layout.boxes).map(|(node, &rect)| draw_node(node, rect)));
    for (place, note) in notes.iter().enumerate() {
        parts.push(text(MARGIN, layout.bottom + LINE * place as f64, note, FAINT, r#" text-anchor="start""#));
    }
    parts.join("\n") + "\n</svg>\n"
}

fn wrapped(note: &str, width: f64) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in note.split(' ') {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(word) < width => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// Text whose middle is at the height `y`.
fn text(x: f64, y: f64, words: &str, colour: &str, attributes: &str) -> String {
    format!(
        r#"<text x="{x:.1}" y="{:.1}" fill="{colour}" xml:space="preserve"{attributes}>{}</text>"#,
        y + 4.5,
        escape(words)
    )
}

fn rect(Rect { x, y, width, height }: Rect, attributes: &str) -> String {
    format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {attributes}/>"#)
}

fn path(strokes: &[Stroke]) -> String {
    let mut at = (0.0, 0.0);
    let written = |&stroke: &Stroke| {
        let (from_x, from_y) = at;
        let curve = |via: f64, (x, y): (f64, f64)| format!("C{via:.1} {from_y:.1} {via:.1} {y:.1} {x:.1} {y:.1}");
        let (to, command) = match stroke {
            Stroke::Begin((x, y)) => ((x, y), format!("M{x:.1} {y:.1}")),
            Stroke::Across(x) => ((x, from_y), format!("H{x:.1}")),
            Stroke::Down(y) => ((from_x, y), format!("V{y:.1}")),
            Stroke::Bend(to) => (to, curve((from_x + to.0) / 2.0, to)),
            Stroke::Loop { turn, to } => (to, curve(turn, to)),
        };
        at = to;
        command
    };
    strokes.iter().map(written).collect()
}

fn draw_arrow(arrow: &Arrow, label: Rect, strokes: &[Stroke]) -> String {
    let (class, stroke, thickness, marker, ink) = if arrow.is_on_solution {
        ("move solution", ACCENT, 2.5, "marked", ACCENT)
    } else {
        ("move", RULE, 1.2, "plain", INK)
    };
    let path = path(strokes);
    let backing = rect(label, &format!(r#"rx="4" fill="{PAPER}""#));
    let words = backing + &text(label.x + label.width / 2.0, label.middle(), &arrow.label, ink, "");
    format!(
        r#"<g class="{class}"><path d="{path}" fill="none" stroke="{stroke}" stroke-width="{thickness}" marker-end="url(#{marker})"/>{}</g>"#,
        if arrow.label.is_empty() { "" } else { &words },
    )
}

fn draw_node(node: &Node, place: Rect) -> String {
    let (fill, stroke, thickness) = if node.is_on_solution { (TINT, ACCENT, 2.0) } else { (PAPER, RULE, 1.2) };
    let frame =
        if node.is_gap { format!(r#"fill="{PAPER}" stroke-dasharray="4 4""#) } else { format!(r#"fill="{fill}""#) };
    let mut parts = rect(place, &format!(r#"rx="7" {frame} stroke="{stroke}" stroke-width="{thickness}""#));
    let (centre, mut y) = (place.x + place.width / 2.0, place.y + PADDING);
    if node.is_goal {
        let inner = Rect { x: place.x + 3.5, y: place.y + 3.5, width: place.width - 7.0, height: place.height - 7.0 };
        parts += &rect(inner, &format!(r#"rx="4" fill="none" stroke="{stroke}""#));
    }
    for block in &node.caption {
        let (width, height) = block_size(block);
        parts += &match block {
            Block::Line(line) => text(centre, y + LINE / 2.0, line, INK, ""),
            Block::Grid(rows) => draw_grid(rows, centre - width / 2.0, y),
            Block::Board(board) => {
                let (left, scale) = (centre - width / 2.0, board_cell(board) / CELL);
                format!(
                    r#"<g class="drawn" transform="translate({left:.1} {y:.1}) scale({scale:.3})">{}</g>"#,
                    board.svg()
                )
            }
        };
        y += height;
    }
    let remark = node.remark();
    if !remark.is_empty() {
        parts += &text(centre, place.y - 9.0, &remark, ACCENT, r#" font-size="11""#);
    }
    let classes = [if node.is_gap { "gap" } else { "state" }]
        .into_iter()
        .chain(node.roles())
        .chain(node.is_on_solution.then_some("solution"));
    format!(r#"<g class="{}">{parts}</g>"#, Vec::from_iter(classes).join(" "))
}

fn draw_grid(rows: &[Vec<String>], left: f64, top: f64) -> String {
    let width = cell_width(rows);
    let cells = rows
        .iter()
        .enumerate()
        .flat_map(|(row, cells)| cells.iter().enumerate().map(move |(column, cell)| (row, column, cell)));
    let draw = |(row, column, cell): (usize, usize, &String)| {
        let place = Rect { x: left + width * column as f64, y: top + LINE * row as f64, width, height: LINE };
        let square = rect(
            place,
            &format!(
                r#"class="cell" fill="{}" stroke="{RULE}" stroke-width="0.6""#,
                if cell == "#" { INK } else { PAPER }
            ),
        );
        if matches!(cell.as_str(), "#" | ".") {
            square
        } else {
            square + &text(place.x + width / 2.0, place.middle(), cell, INK, "")
        }
    };
    cells.map(draw).collect()
}
