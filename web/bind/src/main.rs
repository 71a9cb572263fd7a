//! `bind MODULE FOLDER NAME` writes `NAME.js`, its types and `NAME_bg.wasm`. Unlike the command `wasm-bindgen`, it
//! needs no installing, and `Cargo.lock` keeps it at the version that the module was built with.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: bind MODULE FOLDER NAME".into());
    };
    let mut bindgen = Bindgen::new();
    // A module of tests has a `main`, which must not run.
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).emit_start(false);
    Ok(bindgen.generate(folder)?)
}
