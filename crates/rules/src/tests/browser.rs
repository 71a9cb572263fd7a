//! Hands the random tests to Node, where native code is WebAssembly and a `usize` has 32 bits. `web/test` runs them.
#![expect(unreachable_pub, reason = "JavaScript reaches them")]

use fewest_search::{Lanes, Limits, Numbering};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::Model;

macro_rules! named {
    ($($test:path),*) => { &[$((stringify!($test), $test)),*] };
}

const TESTS: &[(&str, fn())] = named![
    super::random_models_have_the_same_successors_costs_and_faults,
    super::so_do_random_models_with_lists_enums_and_procs,
    super::toggles_are_made_a_word_at_a_time_only_where_nothing_else_happens,
    super::bounds::no_bound_exceeds_the_true_distance_in_any_state,
    super::bounds::nor_does_that_of_an_outline_however_much_is_blurred,
    super::bounds::every_engine_agrees_with_a_naive_search,
    super::bounds::sliding_on_any_graph_agrees_with_a_naive_search,
    super::promises::no_answer_rests_on_a_false_promise,
    super::symmetry::representatives_give_the_same_cost_and_real_moves_from_fewer_states,
    super::values::a_flat_array_is_read_searched_and_written_like_a_list,
    super::values::data_is_read_and_grouped_as_by_hand,
    permutations_are_ranked_as_by_hand,
    lengths_past_32_bits_are_refused
];

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["process", "env"], js_name = FEWEST_SEEDS, thread_local_v2)]
    static SEEDS: Option<String>;
}

pub(super) fn seeds() -> Option<String> {
    SEEDS.with(Clone::clone)
}

#[wasm_bindgen]
pub fn names() -> Vec<String> {
    TESTS.iter().map(|test| test.0.into()).collect()
}

/// Throws if the test fails, and the instance is then of no more use.
#[wasm_bindgen]
pub fn run(place: usize) {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    TESTS[place].1();
}

/// A browser has code of its own for that.
fn permutations_are_ranked_as_by_hand() {
    let mut random = fastrand::Rng::with_seed(1);
    let shapes = (2..=13).flat_map(|length| (1..=4).map(move |bits| (length, bits)));
    for ((length, bits), first) in
        shapes.filter(|(length, bits)| *length <= 1 << bits).zip([0, 3, 12].into_iter().cycle())
    {
        let numbering = Numbering::default().permutation(Lanes::new(first, bits, length)).unwrap();
        let (mut words, mut ranks, mut values) = (Vec::new(), Vec::new(), Vec::from_iter(0..length as u64));
        for _ in 0..300 {
            random.shuffle(&mut values);
            words.push(values.iter().rfold(0, |word, value| word << bits | value) << first);
            let digit = |lane: usize| values[..lane].iter().filter(|&&earlier| earlier < values[lane]).count();
            ranks.push((0..length).rfold(0, |rank, lane| rank * (lane as u64 + 1) + digit(lane) as u64));
        }
        let mut found = words.clone();
        assert!(numbering.rank_all(&mut found, 1) && found == ranks, "{length} of {bits} bits");
        numbering.unrank_all(&mut found, 1);
        assert_eq!(found, words, "{length} of {bits} bits");
        for bit in 0..64 {
            let mut spoilt = words.clone();
            spoilt[random.usize(..300)] ^= 1 << bit;
            assert!(!numbering.rank_all(&mut spoilt, 1), "bit {bit} in {length} of {bits} bits");
        }
    }
}

/// Cut to 32 bits, each of these numbers would be small enough.
fn lengths_past_32_bits_are_refused() {
    for text in [
        "state a: [0..=1; 4294967298] = [0, 0]",
        "state a: [0..=0; 4294967298] = [0, 0]",
        "state a: list(0..=0, 4294967298) = [0, 0]",
        "state a: [[0..=0; 65536]; 65536] = []",
        "const a = [0; 4294967298]",
        "const a = [1, 2][4294967297]",
        "const a = [1, 2][4294967296..4294967297]",
        "const a = pad(1, 4294967298)",
        "const a = group([[0, 1]], 4294967298)",
    ] {
        let error = Model::load("long.few", text, &[], &Limits::default()).expect_err(text).to_string();
        assert!(["limit", "outside", "out of"].iter().any(|cause| error.contains(cause)), "{error}");
    }
}
