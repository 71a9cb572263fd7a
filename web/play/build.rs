//! Growing the memory makes the browser collect garbage, so it begins with what most questions need.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=--initial-memory={}", 64 << 20);
    }
}
