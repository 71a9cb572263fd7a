//! Links the command at a fixed address on Linux. Otherwise every run begins by relocating some 11,000 pointers, most
//! of them the compiler's, and start-up is most of a short run.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| std::env::var(name).unwrap_or_default();
    if setting("TARGET") == "x86_64-unknown-linux-gnu" && !setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
