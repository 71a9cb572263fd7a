//! A knight crosses an endless board: `cargo run -p fewest-search --example knight`.

const JUMPS: [(i32, i32); 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jumps = |&(x, y): &(i32, i32)| JUMPS.map(|(dx, dy)| ((dx, dy), (x + dx, y + dy)));
    let outcome = fewest_search::shortest((0, 0), jumps, |&square| square == (7, 7))?;
    for (jump, square) in &outcome.solution().ok_or("no way there")?.steps {
        println!("by {jump:?} to {square:?}");
    }
    Ok(())
}
