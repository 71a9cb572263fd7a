//! A contestant's program with a classic bug of your choice, for trying `fewest stress`:
//!
//! ```sh
//! cargo build --release --example contestant
//! fewest stress rainy-day -- target/release/examples/contestant rainy-day cycles-ignored
//! ```
//!
//! The bugs are the names compared with `bug` below. With any other name it is right.

use std::collections::VecDeque;

/// The fewest moves to each number, going on from what `distances` already holds.
fn search(start: usize, distances: &mut [Option<usize>], moves: impl Fn(usize) -> Vec<usize>) {
    distances[start] = Some(0);
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((number, distance)) = queue.pop_front() {
        for next in moves(number) {
            if let Some(unseen @ None) = distances.get_mut(next) {
                *unseen = Some(distance + 1);
                queue.push_back((next, distance + 1));
            }
        }
    }
}

fn is_prime(number: usize) -> bool {
    number > 1 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

/// Tries every letter map. A map is six digits in base 6.
fn rainy_day(words: &[&str], bug: &str) {
    let digits = |map: usize| [1, 6, 36, 216, 1296, 7776].map(|weight| map / weight % 6);
    let number = |digits: [usize; 6]| digits.iter().rev().fold(0, |map, digit| 6 * map + digit);
    let mut prices = vec![None; 46_656];
    search(number([0, 1, 2, 3, 4, 5]), &mut prices, |map| {
        let images = digits(map);
        (0..36).map(|pair| number(images.map(|image| if image == pair / 6 { pair % 6 } else { image }))).collect()
    });
    let price = |(map, price): (usize, Option<usize>)| {
        let images = digits(map);
        let moved = (0..6).filter(|&letter| images[letter] != letter).count();
        let cycles = (0..6).filter(|&first| {
            let orbit = std::iter::successors(Some(first), |&letter| Some(images[letter]));
            images[first] != first && orbit.take(6).all(|letter| letter >= first)
        });
        let price = match bug {
            "cycles-ignored" => price.map(|_| moved),
            "permutations" => price.or(Some(moved + cycles.count())),
            "three-replacements" => price.filter(|&price| price <= 3),
            _ => price,
        };
        Some((images, price?))
    };
    let maps: Vec<_> = prices.into_iter().enumerate().filter_map(price).collect();
    for case in words.chunks(2) {
        let (to, from) = if bug == "wrong-order" { (case[1], case[0]) } else { (case[0], case[1]) };
        let mut counts = [[0; 6]; 6];
        from.bytes().zip(to.bytes()).for_each(|(a, b)| counts[usize::from(a - b'1')][usize::from(b - b'1')] += 1);
        let cost = |(images, price): &([usize; 6], usize)| {
            price + from.len() - (0..6).map(|a| counts[a][images[a]]).sum::<usize>()
        };
        println!("{}", maps.iter().map(cost).fold(usize::MAX, usize::min));
    }
}

fn number_transformation(numbers: &[usize], bug: &str) {
    let (mut distances, primes) = (vec![None; 1001], Vec::from_iter((0..1001).filter(|&number| is_prime(number))));
    for (case, pair) in (1..).zip(numbers.chunks(2).take_while(|pair| pair[0] != 0)) {
        if bug != "not-cleared" {
            distances.fill(None);
        }
        search(pair[0], &mut distances, |number| {
            let factored = if bug == "first-factors" { pair[0] } else { number };
            let may_add = |&&prime: &&usize| factored % prime == 0 && (prime != factored || bug == "adds-itself");
            primes.iter().filter(may_add).map(|prime| number + prime).collect()
        });
        let answer = distances[pair[1]].filter(|_| bug != "same-is-unreachable" || pair[0] != pair[1]);
        println!("Case {case}: {} ", answer.map_or(-1, |moves| moves as i64));
    }
}

fn prime_path(numbers: &[usize], bug: &str) {
    let allowed = Vec::from_iter((0..10_000).map(|n| is_prime(n) && (n >= 1000 || bug == "leading-zero")));
    for pair in numbers.chunks(2) {
        let mut distances = vec![None; 10_000];
        search(pair[0], &mut distances, |number| {
            let at = |place: usize| (0..10).map(move |digit| number - number / place % 10 * place + digit * place);
            [1, 10, 100, 1000].into_iter().flat_map(at).filter(|&next| allowed[next]).collect()
        });
        println!("{}", distances[pair[1]].map_or("Impossible".into(), |moves| moves.to_string()));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [problem, bug] = [1, 2].map(|place| std::env::args().nth(place).unwrap_or_default());
    let input = std::io::read_to_string(std::io::stdin())?;
    let words: Vec<&str> = input.split_whitespace().collect();
    let numbers = |skipped| words.iter().skip(skipped).map(|word| word.parse()).collect::<Result<Vec<usize>, _>>();
    match problem.as_str() {
        "rainy-day" => rainy_day(&words, &bug),
        "number-transformation" => number_transformation(&numbers(1)?, &bug),
        "uva-11730" => number_transformation(&numbers(0)?, &bug),
        "prime-path" => prime_path(&numbers(1)?, &bug),
        _ => return Err("usage: contestant PROBLEM [BUG]".into()),
    }
    Ok(())
}
