//! The `fewest` command.

mod cli;
mod draw;
mod gallery;
mod moves_file;
mod text;

fn main() -> std::process::ExitCode {
    cli::main()
}
