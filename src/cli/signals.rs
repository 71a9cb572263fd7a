//! Turns signals into a cancelled search. A signal that whoever started us has chosen to ignore stays ignored.

use std::time::Duration;

use super::exit::Status;
use crate::Cancel;

/// How long after Ctrl-C the program may take to report, before it is taken to be stuck on a full pipe.
const GRACE: Duration = Duration::from_secs(1);

/// Ctrl-C cancels. If no handler can be set, it still ends the program, only with no report.
pub(super) fn on_ctrl_c() -> Cancel {
    let cancel = Cancel::default();
    let switch = cancel.clone();
    let interrupt = move || {
        switch.cancel();
        std::thread::sleep(GRACE);
        std::process::exit(Status::Interrupted as i32);
    };
    #[cfg(unix)]
    handle(&[libc::SIGINT], move |_| interrupt());
    #[cfg(not(unix))]
    let _ = ctrlc::set_handler(interrupt);
    cancel
}

/// The other signals that ask a program to end.
#[cfg(unix)]
pub(super) const TERMINATING: [i32; 3] = [libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];

/// Calls `act` on a thread of its own whenever one of `signals` comes.
#[cfg(unix)]
pub(super) fn handle(signals: &[i32], act: impl Fn(i32) + Send + 'static) {
    let Ok(mut coming) = signal_hook::iterator::Signals::new::<_, i32>([]) else { return };
    let handle = coming.handle();
    if std::thread::Builder::new().spawn(move || coming.forever().for_each(act)).is_ok() {
        signals.iter().filter(|&&signal| !is_ignored(signal)).for_each(|&signal| drop(handle.add_signal(signal)));
    }
}

/// Ends the program as the signal would have, had it not been handled.
#[cfg(unix)]
pub(super) fn die_of(signal: i32) -> ! {
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call asks for a signal's disposition")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only reads the present one into it.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}
