# shellcheck shell=bash
# Sourced in the root of the repository: finds a compiler for WebAssembly, and defines `bind`.

target=wasm32-unknown-unknown
has_target() { [ -d "$(rustc --print target-libdir --target $target 2>/dev/null)" ]; }
has_target || PATH=$PWD/target/wasm-rust/bin:$PATH
if ! has_target; then
  cat >&2 <<END
error: this Rust cannot build for $target. With rustup:

    rustup target add $target

Without it, conda-forge has a compiler that can, which is used if it lies here:

    micromamba create -p "$PWD/target/wasm-rust" -c conda-forge rust=1.96.0 rust-std-$target=1.96.0
END
  exit 1
fi

# It may be another compiler than the usual one, so it has a folder of its own.
export CARGO_TARGET_DIR=$PWD/target/wasm
# Every browser that runs the page has vectors of 128 bits, and a module cannot choose them at run time.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128"

bind() { cargo run --quiet --locked -p fewest-bind -- "$@"; }
