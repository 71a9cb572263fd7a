//! What to type instead, when a contestant's program cannot be started.

use std::ffi::OsStr;
use std::path::Path;

/// By the ending of a source file: the compiler that makes a program of it, or else the interpreter that runs it.
const COMPILERS: [(&str, &str); 5] =
    [("cpp", "g++ -O2"), ("cc", "g++ -O2"), ("cxx", "g++ -O2"), ("c", "gcc -O2"), ("rs", "rustc -O")];
const INTERPRETERS: [(&str, &str); 5] =
    [("py", "python3"), ("java", "java"), ("js", "node"), ("sh", "sh"), ("rb", "ruby")];

pub(super) fn for_program(program: &OsStr) -> Option<String> {
    let path = Path::new(program);
    let runnable = |path: &Path| if path.components().count() == 1 { Path::new(".").join(path) } else { path.into() };
    // The name as it was given, if that is a source file's, or else with an ending added.
    let source = |(ending, tool): (&str, &'static str)| {
        let file =
            if path.extension() == Some(ending.as_ref()) { path.into() } else { path.with_added_extension(ending) };
        file.is_file().then_some((tool, file))
    };
    let has_ending = COMPILERS.iter().chain(&INTERPRETERS).any(|(ending, _)| path.extension() == Some(ending.as_ref()));
    if path.is_file() && !has_ending {
        let is_bare = runnable(path) != path;
        return is_bare.then(|| format!("a program in this folder is written `-- {}`", runnable(path).display()));
    }
    if let Some((compiler, file)) = COMPILERS.into_iter().find_map(source) {
        let built = file.with_extension("");
        let (file, run) = (file.display(), runnable(&built));
        return Some(format!(
            "compile it with `{compiler} -o {} {file}`, and then write `-- {}`",
            built.display(),
            run.display()
        ));
    }
    INTERPRETERS
        .into_iter()
        .find_map(source)
        .map(|(interpreter, file)| format!("write `-- {interpreter} {}`", file.display()))
}
