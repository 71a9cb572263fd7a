//! A* through a maze whose digits are tolls: `cargo run -p fewest-search --example maze`.

use fewest_search::{Options, Problem};

const MAZE: [&[u8]; 5] = [b"1191111", b"1#9#1#1", b"1#111#1", b"1#9###1", b"1111991"];
const EXIT: (usize, usize) = (4, 6);

fn steps(&(row, column): &(usize, usize)) -> Vec<(&'static str, (usize, usize), u64)> {
    let step = |(name, down, right)| {
        let (row, column) = (row.checked_add_signed(down)?, column.checked_add_signed(right)?);
        let toll = char::from(*MAZE.get(row)?.get(column)?).to_digit(10)?;
        Some((name, (row, column), u64::from(toll)))
    };
    [("up", -1, 0), ("down", 1, 0), ("left", 0, -1), ("right", 0, 1)].into_iter().filter_map(step).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Every step costs at least 1, so the distance as the taxi drives is never too much.
    let maze = Problem::new([(0, 0)], steps).estimate(|&(row, column)| (EXIT.0 - row + EXIT.1 - column) as u64);
    let report = maze.solve_to([EXIT], &Options::default())?;
    let solution = report.answer.solution().ok_or("no way out")?;
    let route: Vec<_> = solution.steps.iter().map(|&(name, _)| name).collect();
    println!("{} for a toll of {} ({:?}, {} states)", route.join(" "), solution.cost, report.engine, report.states);
    Ok(())
}
