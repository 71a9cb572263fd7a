//! Small graphs written as text, and every way that the library offers to search one.

use fewest_search::{Engine, Error, Lanes, Numbering, Options, Outcome, Problem, Refusal, Store};

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// From, to and cost. A move's label is its place here.
    pub(crate) edges: Vec<(u64, u64, u64)>,
    pub(crate) starts: Vec<u64>,
    pub(crate) goals: Vec<u64>,
    pub(crate) estimates: Vec<(u64, u64)>,
}

pub(crate) type Answer = Result<Outcome<u64, usize>, Error<std::convert::Infallible>>;

impl Graph {
    fn leaving(&self, node: u64) -> impl Iterator<Item = (usize, u64, u64)> {
        self.edges
            .iter()
            .enumerate()
            .filter(move |(_, edge)| edge.0 == node)
            .map(|(label, edge)| (label, edge.1, edge.2))
    }

    pub(crate) fn is_weighted(&self) -> bool {
        self.edges.iter().any(|edge| edge.2 != 1)
    }

    /// The answer of every offered combination of engine, store and thread count, each with its name. Checks on the
    /// way that the others are refused for the right reason, that the moves replay, and that threads change nothing.
    pub(crate) fn answers(&self, options: &Options, counts: bool) -> Vec<(String, Answer)> {
        let mut answers = Vec::new();
        for engine in [Engine::Auto, Engine::BreadthFirst, Engine::Bidirectional, Engine::Dijkstra, Engine::AStar] {
            for (store, packed) in
                [(Store::Hash, false), (Store::Hash, true), (Store::Dense, true), (Store::Auto, true)]
            {
                let name = format!("{engine:?} on {store:?}, packed: {packed}, for {self:?}");
                let options = options.clone().engine(engine).store(store).count(counts);
                let answer = self.solve(packed, &options.clone().threads(1));
                assert_eq!(answer, self.solve(packed, &options.threads(3)), "{name}");
                let by_layers = matches!(engine, Engine::BreadthFirst | Engine::Bidirectional);
                let by_cost = !by_layers && (engine != Engine::Auto || self.is_weighted());
                if by_layers && self.is_weighted() {
                    assert_eq!(answer, Err(Error::Refused(Refusal::Weighted)), "{name}");
                } else if store == Store::Dense && (by_cost || counts) {
                    assert_eq!(answer, Err(Error::Refused(Refusal::DenseIsBreadthFirst)), "{name}");
                } else {
                    self.replay(&answer, &name);
                    answers.push((name, answer));
                }
            }
        }
        answers
    }

    fn solve(&self, packed: bool, options: &Options) -> Answer {
        macro_rules! solve {
            ($moves:expr) => {{
                let problem = Problem::new(self.starts.clone(), $moves)
                    .estimate(|node| self.estimates.iter().find(|pair| pair.0 == *node).map_or(0, |pair| pair.1))
                    .backward(|&node| self.edges.iter().filter(move |edge| edge.1 == node).map(|edge| edge.0));
                let numbering = Numbering::default().digits(Lanes::new(0, 7, 1), 128).unwrap();
                let problem = if packed { problem.numbered(numbering) } else { problem };
                problem.solve_to(self.goals.clone(), options).map(|report| report.answer)
            }};
        }
        if self.is_weighted() {
            solve!(|&node: &u64| self.leaving(node))
        } else {
            solve!(|&node: &u64| self.leaving(node).map(|(label, to, _)| (label, to)))
        }
    }

    fn replay(&self, answer: &Answer, name: &str) {
        let Ok(Outcome::Found(solution)) = answer else { return };
        let (mut at, mut cost) = (solution.start, 0);
        assert!(self.starts.contains(&at), "{name}");
        for &(label, next) in &solution.steps {
            assert_eq!((self.edges[label].0, self.edges[label].1), (at, next), "{name}");
            (at, cost) = (next, cost + self.edges[label].2);
        }
        assert!(self.goals.contains(&at) && cost == solution.cost, "{name}");
    }
}

/// An answer in a few words.
pub(crate) fn summary(answer: &Answer) -> String {
    match answer {
        Ok(Outcome::Found(solution)) => match &solution.paths {
            Some(paths) => format!("{}, {paths}", solution.cost),
            None => solution.cost.to_string(),
        },
        Ok(Outcome::Unreachable) => "unreachable".into(),
        Ok(Outcome::Stopped(stop)) => format!("{:?} at {}", stop.reason, stop.lower_bound),
        Err(error) => format!("{error:?}"),
    }
}
