//! Hands the random tests to Node, where native code is WebAssembly and a `usize` has 32 bits. `web/test` runs them.
#![expect(unreachable_pub, reason = "JavaScript reaches them")]

use wasm_bindgen::prelude::wasm_bindgen;

macro_rules! named {
    ($($test:path),*) => { &[$((stringify!($test), $test)),*] };
}

const TESTS: &[(&str, fn())] = named![
    super::random_models_have_the_same_successors_costs_and_faults,
    super::so_do_random_models_with_lists_enums_and_procs,
    super::toggles_are_made_a_word_at_a_time_only_where_nothing_else_happens,
    super::bounds::no_bound_exceeds_the_true_distance_in_any_state,
    super::bounds::every_engine_agrees_with_a_naive_search,
    super::bounds::sliding_on_any_graph_agrees_with_a_naive_search,
    super::symmetry::least_images_give_the_same_cost_and_real_moves_from_fewer_states,
    super::values::a_flat_array_is_read_searched_and_written_like_a_list,
    super::values::data_is_read_and_grouped_as_by_hand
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
