//! Places a picture's boxes, labels and arrows so that nothing overlaps.
//!
//! Each state owns a band of its column, with a row for the label of each move that leaves it, and a free row for the
//! moves that come from its own column. Arrows cross only in the gaps between columns, where there is no text.

use unicode_width::UnicodeWidthStr;

use super::{Block, Node, Picture};

/// The font is 13 px and monospaced. Its usual advance is 7.8 px; this allows for wider ones.
pub(super) const LETTER: f64 = 8.2;
pub(super) const LINE: f64 = 18.0;
pub(super) const PADDING: f64 = 8.0;
pub(super) const MARGIN: f64 = 20.0;
const ROW: f64 = 24.0;
/// From a box to its labels.
const FAN: f64 = 34.0;
/// Above the first box: the title, and the heads of the columns.
const TOP: f64 = 84.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Rect {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

impl Rect {
    pub(super) fn right(self) -> f64 {
        self.x + self.width
    }

    pub(super) fn middle(self) -> f64 {
        self.y + self.height / 2.0
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub(super) x: f64,
    pub(super) box_width: f64,
    /// Where the labels end and the gap begins, and where the next column does.
    pub(super) gap: f64,
    pub(super) end: f64,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) columns: Vec<Column>,
    pub(super) boxes: Vec<Rect>,
    pub(super) labels: Vec<Rect>,
    /// For each state, the height at which arrows from its own column come in.
    pub(super) side_rows: Vec<f64>,
    pub(super) width: f64,
    pub(super) bottom: f64,
}

pub(super) fn text_width(text: &str) -> f64 {
    text.width() as f64 * LETTER
}

pub(super) fn cell_width(rows: &[Vec<String>]) -> f64 {
    rows.iter().flatten().map(|cell| text_width(cell) + 6.0).fold(LINE, f64::max)
}

pub(super) fn block_size(block: &Block) -> (f64, f64) {
    match block {
        Block::Line(line) => (text_width(line), LINE),
        Block::Grid(rows) => (cell_width(rows) * rows[0].len() as f64, LINE * rows.len() as f64),
    }
}

fn box_size(node: &Node) -> (f64, f64) {
    let (width, height) =
        node.caption.iter().map(block_size).fold((3.0 * LETTER, 0.0), |(w, h), block| (block.0.max(w), h + block.1));
    (width + 2.0 * PADDING, height.max(LINE) + 2.0 * PADDING)
}

pub(super) fn place(picture: &Picture) -> Layout {
    let Picture { nodes, arrows, .. } = picture;
    let blank = |count| vec![Rect::default(); count];
    let mut layout = Layout {
        boxes: blank(nodes.len()),
        labels: blank(arrows.len()),
        side_rows: vec![0.0; nodes.len()],
        bottom: TOP,
        ..Layout::default()
    };
    let mut x = MARGIN;
    for column in 0..nodes.iter().map(|node| node.column + 1).max().unwrap_or(0) {
        let mut members: Vec<usize> = (0..nodes.len()).filter(|&node| nodes[node].column == column).collect();
        // Each state goes level with the arrows that lead to it, as far as there is room.
        let wish = |node: usize, layout: &Layout| {
            let arriving = arrows
                .iter()
                .zip(&layout.labels)
                .filter(|(arrow, _)| arrow.to == node && nodes[arrow.from].column < column);
            let (sum, count) =
                arriving.fold((0.0, 0.0), |(sum, count), (_, label)| (sum + label.middle(), count + 1.0));
            sum / f64::max(count, 1.0)
        };
        members.sort_by(|&a, &b| {
            nodes[b].is_on_solution.cmp(&nodes[a].is_on_solution).then(wish(a, &layout).total_cmp(&wish(b, &layout)))
        });
        let leaving = |node: usize| (0..arrows.len()).filter(move |&arrow| arrows[arrow].from == node);
        let all_leaving = || members.iter().flat_map(|&node| leaving(node));
        let box_width = members.iter().map(|&node| box_size(&nodes[node]).0).fold(0.0, f64::max);
        let label_width = all_leaving().map(|arrow| text_width(&arrows[arrow].label) + PADDING).fold(0.0, f64::max);

        let mut y = TOP;
        for &node in &members {
            let has_side_row = arrows.iter().any(|arrow| arrow.to == node && nodes[arrow.from].column == column);
            let (rows, height) = ((leaving(node).count() + usize::from(has_side_row)) as f64, box_size(&nodes[node]).1);
            let band = height.max(rows * ROW);
            let slack =
                if nodes[node].is_on_solution { 0.0 } else { (wish(node, &layout) - band / 2.0 - y).clamp(0.0, ROW) };
            let middle = y + slack + band / 2.0;
            layout.boxes[node] = Rect { x, y: middle - height / 2.0, width: box_width, height };
            let mut row = middle - rows * ROW / 2.0;
            for arrow in leaving(node) {
                let width = text_width(&arrows[arrow].label) + PADDING;
                layout.labels[arrow] =
                    Rect { x: x + box_width + FAN, y: row + (ROW - LINE) / 2.0, width, height: LINE };
                row += ROW;
            }
            layout.side_rows[node] = row + ROW / 2.0;
            // The space below a box leaves room for "start" or "goal" above the next.
            y = middle + band / 2.0 + LINE + 2.0;
        }
        let gap = x + box_width + if label_width > 0.0 { FAN + label_width } else { 0.0 };
        let end = gap + if label_width > 0.0 { (50.0 + 4.0 * all_leaving().count() as f64).min(220.0) } else { 0.0 };
        layout.columns.push(Column { x, box_width, gap, end });
        (layout.bottom, layout.width, x) = (layout.bottom.max(y), end, end);
    }
    layout
}
