//! Removes unfinished files when the process is told to stop.
//!
//! Without a handler, an interrupt only leaves a hidden temporary file behind, so failing to set one
//! is no error.

use crowdlabel::tasks::Unfinished;

/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

#[cfg(not(unix))]
pub fn discard_on_interrupt(unfinished: Unfinished) {
    let _ = ctrlc::set_handler(move || unfinished.discard_and_exit(INTERRUPTED));
}

#[cfg(unix)]
pub fn discard_on_interrupt(unfinished: Unfinished) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // A handler would undo `nohup`. Where we cannot tell if that is in force, hang-ups are left alone.
    let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
    let heeded =
        [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) {
        let wait = move || {
            if signals.forever().next().is_some() {
                unfinished.discard_and_exit(INTERRUPTED);
            }
        };
        let _ = std::thread::Builder::new().stack_size(1 << 16).spawn(wait);
    }
}

/// A bit for each signal, from signal 1 up.
#[cfg(unix)]
fn ignored_signals() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u64::from_str_radix(mask.trim(), 16).ok()
}
