//! `stress`, on the programs of `examples/contestant.rs` and on worse.

use std::sync::LazyLock;

use crate::{Folder, ROOT, run};

static CONTESTANT: LazyLock<String> = LazyLock::new(|| {
    let program = format!("{}/contestant", env!("CARGO_TARGET_TMPDIR"));
    let source = format!("{ROOT}/examples/contestant.rs");
    assert!(
        std::process::Command::new("rustc")
            .args(["-O", "--edition=2024", &source, "-o", &program])
            .status()
            .unwrap()
            .success()
    );
    format!("'{program}'")
});

#[test]
fn a_right_program_passes() {
    for problem in ["rainy-day", "number-transformation", "uva-11730", "prime-path"] {
        assert_eq!(
            run(&format!("fewest stress {problem} --runs 21 --seed 5 --json -- {} {problem}", *CONTESTANT)).json(0)["runs"],
            21
        );
    }
}

#[test]
fn each_classic_bug_is_caught_on_a_small_input_where_it_really_fails() {
    let bugs = [
        ("rainy-day", "wrong-order cycles-ignored permutations three-replacements"),
        ("number-transformation", "first-factors adds-itself same-is-unreachable not-cleared"),
        ("prime-path", "leading-zero"),
    ];
    for (problem, bug) in bugs.into_iter().flat_map(|(problem, bugs)| bugs.split(' ').map(move |bug| (problem, bug))) {
        let program = format!("{} {problem} {bug}", *CONTESTANT);
        let found = run(&format!("fewest stress {problem} --json -- {program}")).json(1);
        let input = found["input"].as_str().unwrap();
        assert!(input.lines().count() <= 3 && input.len() < 80 && found["verdict"] == "wrong-answer", "{bug}: {found}");
        let folder = Folder::new().with("in", input);
        let [theirs, right] =
            [program, format!("{} {problem}", *CONTESTANT)].map(|program| folder.run(&format!("{program} < in")).out);
        assert!(
            theirs != right && found["actual"] == theirs && found["expected"] == right.replace(" \n", "\n"),
            "{bug}: {found}"
        );
    }
    run(&format!("fewest stress uva-11730 -- {} uva-11730 same-is-unreachable", *CONTESTANT))
        .says(1, "expected output:")
        .says(1, "our moves:\n");
}

#[test]
fn crashes_floods_and_hangs_are_verdicts() {
    for (program, verdict) in [("false", "crash"), ("yes", "output-limit"), ("sleep 100", "timeout")] {
        assert_eq!(
            run(&format!("fewest stress rainy-day --time-limit 500ms --json -- {program}")).json(1)["verdict"],
            verdict
        );
    }
    run("fewest stress rainy-day -- 'echo 1'").says(2, "cannot run echo 1");
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_is_left_behind() {
    let folder =
        Folder::new().with("spawn.sh", "sleep 100 & echo $! >> pids\nsetsid sleep 100 & echo $! >> pids\nsleep 0.05");
    folder.run("fewest stress rainy-day -- sh spawn.sh").says(1, "wrong answer");
    let pids = folder.read("pids");
    assert!(
        pids.lines().count() >= 2 && pids.lines().all(|pid| !std::path::Path::new("/proc").join(pid).exists()),
        "{pids}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn processes_that_it_did_not_start_are_left_alone() {
    // The shell hands `fewest` two children: one reads its output, and one leaves an orphan while it runs.
    let folder = Folder::new().with("slow.sh", "sleep 0.3; echo wrong");
    let others = "mkfifo pipe; cat pipe > log & (sleep 0.1; (sleep 2; echo alive > orphan) &) &";
    let ran = folder.run(&format!("{others} exec fewest stress number-transformation --runs 2 -- sh slow.sh > pipe"));
    assert_eq!((ran.status, folder.read("orphan").as_str()), (1, "alive\n"));
    assert!(folder.read("log").starts_with("wrong answer"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_ends_the_contestant_too() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    for (signal, before) in
        [Signal::TERM, Signal::HUP, Signal::INT].into_iter().flat_map(|signal| [(signal, ""), (signal, "sleep 1 &")])
    {
        let folder = Folder::new().with("hang.sh", "setsid sleep 100 & echo $$ $! > draft; mv draft pids; wait");
        let line = format!("{before} exec fewest stress rainy-day --time-limit 50s -- sh hang.sh > /dev/null");
        let mut child = folder.command(&line).spawn().unwrap();
        while !folder.path("pids").exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        let status = child.wait().unwrap();
        assert_eq!(status.code().or(status.signal()), Some(if signal == Signal::INT { 130 } else { signal.as_raw() }));
        assert!(
            folder.read("pids").split_whitespace().all(|pid| !std::path::Path::new("/proc").join(pid).exists()),
            "{line}"
        );
    }
}

#[test]
fn a_program_that_cannot_be_run_gets_advice() {
    for (file, typed, advice) in [
        ("good", "good", "is written `-- ./good`"),
        ("good.cpp", "good", "`g++ -O2 -o good good.cpp`, and then write `-- ./good`"),
        ("good.cpp", "./good.cpp", "`g++ -O2 -o ./good ./good.cpp`, and then write `-- ./good`"),
        ("good.py", "good.py", "write `-- python3 good.py`"),
    ] {
        Folder::new().with(file, "").run(&format!("fewest stress rainy-day -- {typed}")).says(2, advice);
    }
}
