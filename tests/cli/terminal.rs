//! Colour and progress, through a pseudo-terminal.

use std::fs::File;
use std::io::Read;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::{Folder, run};

/// What a terminal would be sent.
fn on_terminal(line: &str) -> String {
    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    let folder = Folder::new();
    let mut child = folder.command(&format!("exec >{name} 2>&1; {line}; echo END")).spawn().unwrap();
    let (mut master, mut shown, mut buffer) = (File::from(master), Vec::new(), [0; 4096]);
    while !shown.ends_with(b"END\r\n") {
        let length = master.read(&mut buffer).unwrap();
        shown.extend(&buffer[..length]);
    }
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    for line in ["fewest factors 6 12", "fewest explore hanoi", "fewest solve pancake --set n=x"] {
        assert!(on_terminal(line).contains("\x1b[1m"), "{line}");
        assert!(!on_terminal(&format!("NO_COLOR=1 {line}")).contains('\x1b'), "{line}");
        assert!(!run(&format!("{line} 2>&1")).out.contains('\x1b'), "{line}");
    }
}

#[test]
fn only_a_long_search_on_a_terminal_shows_progress() {
    let long = "fewest explore switches --set n=60 --interpret --timeout 1500ms";
    let shown = on_terminal(long);
    let (progress, answer) = shown.rsplit_once("\r\x1b[K").unwrap();
    assert!(["depth ", " states, ", "/s, ", "iB"].iter().all(|part| progress.contains(part)), "{shown}");
    assert!(answer.contains("stopped at the time limit") && answer.contains('█'));
    assert!(
        !progress.contains("on disk")
            && on_terminal(&format!("{long} --max-memory 1M --spill .")).contains("iB on disk")
    );
    assert_eq!(run(long).err, "");
    assert!(!on_terminal("fewest explore switches --set n=2").contains("/s"));
}
