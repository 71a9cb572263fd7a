//! Turns signals into a cancelled search. A signal that whoever started us has chosen to ignore stays ignored.

use super::exit::Status;
use crate::Cancel;

/// How long after Ctrl-C the program may take to report, before it is taken to be stuck on a full pipe.
const GRACE_SECONDS: u32 = 1;

/// Ctrl-C cancels. If no handler can be set, it still ends the program, only with no report.
///
/// Every command does this, and a thread to wait for the signal would be a tenth of a short run.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call acts on a signal without a thread")]
pub(super) fn on_ctrl_c() -> Cancel {
    extern "C" fn give_up(_: i32) {
        signal_hook::low_level::exit(Status::Interrupted as i32);
    }
    let cancel = Cancel::default();
    let switch = cancel.clone();
    let interrupt = move || {
        switch.cancel();
        // SAFETY: the handler only calls `_exit`.
        if unsafe { libc::signal(libc::SIGALRM, give_up as *const () as usize) } != give_up as *const () as usize {
            // SAFETY: it has no preconditions. A second Ctrl-C does not come here, and so does not put the end off.
            unsafe { libc::alarm(GRACE_SECONDS) };
        }
    };
    if !is_ignored(libc::SIGINT) {
        // SAFETY: an atomic store, `signal` and `alarm` may all be used in a handler.
        let _ = unsafe { signal_hook::low_level::register(libc::SIGINT, interrupt) };
    }
    cancel
}

#[cfg(not(unix))]
pub(super) fn on_ctrl_c() -> Cancel {
    let cancel = Cancel::default();
    let switch = cancel.clone();
    let _ = ctrlc::set_handler(move || {
        switch.cancel();
        std::thread::sleep(std::time::Duration::from_secs(GRACE_SECONDS.into()));
        std::process::exit(Status::Interrupted as i32);
    });
    cancel
}

/// Makes a write past `ulimit -f` fail as on a full disk, rather than end the program.
pub(super) fn survive_file_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(libc::SIGXFSZ, std::sync::Arc::default());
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
