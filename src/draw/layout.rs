//! Places a picture's boxes, labels and arrows so that nothing overlaps.
//!
//! Each state owns a band of its column, with a row for the label of each move that leaves it, and a free row for the
//! moves that come from its own column. Arrows cross only in the gaps between columns, where there is no text. An
//! arrow that skips a column has a band of its own there. Columns that do not fit the width go on in a new row, and
//! the arrows between two rows go round the right end of one and the left end of the next.

use unicode_width::UnicodeWidthStr;

use super::board::Board;
use super::picture::{Block, Node, Picture};

/// The font is 13 px and monospaced. Its usual advance is 7.8 px; this allows for wider ones.
pub(super) const LETTER: f64 = 8.2;
pub(super) const LINE: f64 = 18.0;
pub(super) const PADDING: f64 = 8.0;
pub(super) const MARGIN: f64 = 20.0;
const WIDEST_BOARD: f64 = 200.0;
const ROW: f64 = 24.0;
/// From a box to its labels.
const FAN: f64 = 34.0;
/// Above the first box: the title, and the heads of the columns.
const TOP: f64 = 84.0;
/// From the heads of a row's columns down to its first boxes.
const HEADING: f64 = TOP - MARGIN - 1.5 * LINE;
/// A row ends before the column that would pass this width, or a narrower one that is asked for.
pub(super) const WIDEST: f64 = 1500.0;
/// Many arrows side by side are hard to follow, so where more would have to go round, a row may grow twice as wide.
const FEW_ARROWS: usize = 8;
/// Between arrows that run side by side from one row to the next.
const LANE: f64 = 7.0;

pub(super) type Point = (f64, f64);

/// A piece of an arrow, which goes on from the piece before.
#[derive(Clone, Copy)]
pub(super) enum Stroke {
    Begin(Point),
    Across(f64),
    Down(f64),
    /// A curve that leaves and arrives level.
    Bend(Point),
    /// A curve that swings out to `turn`, and comes back level.
    Loop {
        turn: f64,
        to: Point,
    },
}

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

#[derive(Default)]
pub(super) struct Layout {
    /// The middle of each column's head.
    pub(super) headings: Vec<Point>,
    pub(super) boxes: Vec<Rect>,
    pub(super) labels: Vec<Rect>,
    pub(super) paths: Vec<Vec<Stroke>>,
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
        Block::Board(board) => (board_cell(board) * board.columns, board_cell(board) * board.rows as f64),
    }
}

/// The cells of a large board are smaller.
pub(super) fn board_cell(board: &Board) -> f64 {
    (WIDEST_BOARD / board.columns.max(board.rows as f64)).clamp(LINE / 3.0, LINE)
}

fn box_size(node: &Node) -> (f64, f64) {
    let (width, height) =
        node.caption.iter().map(block_size).fold((3.0 * LETTER, 0.0), |(w, h), block| (block.0.max(w), h + block.1));
    // The remark above it is in a smaller font.
    ((width + 2.0 * PADDING).max(0.85 * text_width(&node.remark())), height.max(LINE) + 2.0 * PADDING)
}

/// What takes a band of a column.
#[derive(Clone, Copy)]
enum Member {
    Node(usize),
    /// An arrow on its way to a later column.
    Passing(usize),
}

struct Placer<'p> {
    picture: &'p Picture,
    layout: Layout,
    /// Where each arrow has come to.
    tips: Vec<Point>,
    /// Where the next column begins, and the top of its row.
    x: f64,
    top: f64,
    widest: f64,
}

pub(super) fn place(picture: &Picture, widest: f64) -> Layout {
    let (nodes, arrows) = (picture.nodes.len(), picture.arrows.len());
    let blank = |count| vec![Rect::default(); count];
    let layout = Layout {
        boxes: blank(nodes),
        labels: blank(arrows),
        paths: vec![Vec::new(); arrows],
        bottom: TOP,
        ..Layout::default()
    };
    let mut placer = Placer { picture, layout, tips: vec![(0.0, 0.0); arrows], x: MARGIN, top: TOP, widest };
    (0..picture.columns()).for_each(|column| placer.column(column));
    placer.layout
}

impl Placer<'_> {
    fn column(&mut self, column: usize) {
        let Picture { nodes, arrows, .. } = self.picture;
        let ends = |arrow: usize| (nodes[arrows[arrow].from].column, nodes[arrows[arrow].to].column);
        let own = Vec::from_iter((0..nodes.len()).filter(|&node| nodes[node].column == column));
        let leaving = Vec::from_iter((0..arrows.len()).filter(|&arrow| ends(arrow).0 == column));
        let mut arriving =
            Vec::from_iter((0..arrows.len()).filter(|&arrow| (ends(arrow).0 + 1..=ends(arrow).1).contains(&column)));
        let passing = Vec::from_iter(arriving.iter().copied().filter(|&arrow| ends(arrow).1 > column));

        let box_width = own.iter().map(|&node| box_size(&nodes[node]).0).fold(0.0, f64::max);
        let labels = leaving.iter().map(|&arrow| FAN + text_width(&arrows[arrow].label) + PADDING).fold(0.0, f64::max);
        let onward = leaving.len() + passing.len();
        let gap_width = if onward > 0 { (50.0 + 4.0 * onward as f64).min(220.0) } else { 0.0 };
        let widest = if arriving.len() <= FEW_ARROWS { self.widest } else { 2.0 * self.widest };
        if column > 0 && self.x + box_width + labels > widest {
            self.begin_row(&mut arriving);
        }
        let (x, gap) = (self.x, self.x + box_width + labels);
        self.layout.headings.push((x + box_width / 2.0, self.top - HEADING));

        let members = own.into_iter().map(Member::Node).chain(passing.into_iter().map(Member::Passing));
        let mut members = Vec::from_iter(members.map(|member| (member, self.wished_height(member, &arriving))));
        members.sort_by(|a, b| self.is_on_solution(b.0).cmp(&self.is_on_solution(a.0)).then(a.1.total_cmp(&b.1)));
        let (mut y, mut side_rows) = (self.top, vec![0.0; nodes.len()]);
        for (member, wish) in members {
            match member {
                Member::Passing(arrow) => {
                    self.draw(arrow, [Stroke::Bend((x - 10.0, y)), Stroke::Across(gap)]);
                    (self.tips[arrow], y) = ((gap, y), y + LINE + 2.0);
                }
                Member::Node(node) => {
                    let has_side_row = leaving.iter().any(|&arrow| arrows[arrow].to == node);
                    (y, side_rows[node]) =
                        self.band(node, Rect { x, y, width: box_width, height: 0.0 }, wish, has_side_row, gap);
                }
            }
        }
        for arrow in arriving.into_iter().filter(|&arrow| ends(arrow).1 == column) {
            let middle = self.layout.boxes[arrows[arrow].to].middle();
            self.draw(arrow, [Stroke::Bend((x - 10.0, middle)), Stroke::Across(x - 2.0)]);
        }
        for arrow in leaving.into_iter().filter(|&arrow| ends(arrow).1 == column) {
            let (to, row) = (self.layout.boxes[arrows[arrow].to], side_rows[arrows[arrow].to]);
            let turn = gap + (14.0 + (row - self.tips[arrow].1).abs() / 6.0).min(gap_width / 2.0);
            let door = (to.right() + 10.0, row.clamp(to.y + PADDING, to.y + to.height - PADDING));
            let back = [Stroke::Across(to.right() + FAN), Stroke::Bend(door), Stroke::Across(to.right() + 2.0)];
            self.draw(arrow, [Stroke::Loop { turn, to: (gap, row) }].into_iter().chain(back));
        }
        self.x = gap + gap_width;
        (self.layout.bottom, self.layout.width) = (self.layout.bottom.max(y), self.layout.width.max(self.x));
    }

    fn draw(&mut self, arrow: usize, strokes: impl IntoIterator<Item = Stroke>) {
        self.layout.paths[arrow].extend(strokes);
    }

    fn is_on_solution(&self, member: Member) -> bool {
        match member {
            Member::Node(node) => self.picture.nodes[node].is_on_solution,
            Member::Passing(arrow) => self.picture.arrows[arrow].is_on_solution,
        }
    }

    /// Each member goes level with the arrows that lead to it, as far as there is room.
    fn wished_height(&self, member: Member, arriving: &[usize]) -> f64 {
        let leads_there = |&&arrow: &&usize| match member {
            Member::Node(node) => self.picture.arrows[arrow].to == node,
            Member::Passing(passing) => arrow == passing,
        };
        let heights = Vec::from_iter(arriving.iter().filter(leads_there).map(|&arrow| self.tips[arrow].1));
        heights.iter().sum::<f64>() / heights.len().max(1) as f64
    }

    /// Places a box and the labels of its moves in `room` and below, and draws those moves as far as `gap`. Returns
    /// where the next band may begin, and the height at which arrows from its own column come in.
    fn band(&mut self, node: usize, room: Rect, wish: f64, has_side_row: bool, gap: f64) -> (f64, f64) {
        let Picture { nodes, arrows, .. } = self.picture;
        let leaving = Vec::from_iter((0..arrows.len()).filter(|&arrow| arrows[arrow].from == node));
        let (rows, height) = ((leaving.len() + usize::from(has_side_row)) as f64, box_size(&nodes[node]).1);
        let band = height.max(rows * ROW);
        let slack = if nodes[node].is_on_solution { 0.0 } else { (wish - band / 2.0 - room.y).clamp(0.0, ROW) };
        let middle = room.y + slack + band / 2.0;
        self.layout.boxes[node] = Rect { y: middle - height / 2.0, height, ..room };
        let mut row = middle - rows * ROW / 2.0 + ROW / 2.0;
        for arrow in leaving {
            let (x, width) = (room.right() + FAN, text_width(&arrows[arrow].label) + PADDING);
            self.layout.labels[arrow] = Rect { x, y: row - LINE / 2.0, width, height: LINE };
            self.draw(arrow, [Stroke::Begin((room.right(), middle)), Stroke::Bend((x, row)), Stroke::Across(gap)]);
            (self.tips[arrow], row) = ((gap, row), row + ROW);
        }
        // The space below a box leaves room for the remark above the next.
        (middle + band / 2.0 + LINE + 2.0, row)
    }

    /// Leads the arrows round to a new row. The highest takes the outermost lane, so that none cross.
    fn begin_row(&mut self, arrows: &mut [usize]) {
        arrows.sort_by(|&a, &b| self.tips[a].1.total_cmp(&self.tips[b].1));
        let (lanes, right, below) = (LANE * arrows.len() as f64, self.x - 20.0, self.layout.bottom);
        self.top = below + lanes + LINE + HEADING;
        for (place, &arrow) in arrows.iter().enumerate() {
            let (outward, entry) =
                (lanes - LANE * place as f64, (MARGIN + lanes + 8.0, self.top + LINE + LANE * place as f64));
            let round = [
                Stroke::Across(right + outward),
                Stroke::Down(below + outward),
                Stroke::Across(MARGIN + outward - LANE),
            ];
            self.draw(arrow, round.into_iter().chain([Stroke::Down(entry.1), Stroke::Across(entry.0)]));
            self.tips[arrow] = entry;
        }
        self.layout.width = self.layout.width.max(right + lanes);
        (self.x, self.layout.bottom) = (MARGIN + lanes + 60.0, self.top + LINE + lanes);
    }
}
