//! Leaves no draft or needless part behind when the command is told to stop.

#[cfg(unix)]
use std::ffi::c_int;
#[cfg(unix)]
use std::sync::OnceLock;

use crate::cli::failure::Result;

/// The signal that told the command to stop.
#[cfg(unix)]
static RECEIVED: OnceLock<c_int> = OnceLock::new();

/// Has Ctrl-C, `kill` and a closed terminal remove those before they end the process. A commit
/// that has begun is finished first, unless a second signal comes.
#[cfg(unix)]
pub fn tidy_before_exit() -> Result {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    use std::thread;
    use std::time::Duration;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::flag::register_conditional_default;
    use signal_hook::iterator::Signals;

    /// `timeout`, a closed terminal and many wrappers send one signal twice within this time.
    const ECHO: Duration = Duration::from_millis(250);
    /// How long a summary may wait for its reader.
    const LAST_WORDS: Duration = Duration::from_secs(5);
    static IS_SET_UP: AtomicBool = AtomicBool::new(false);

    if IS_SET_UP.swap(true, SeqCst) {
        return Ok(());
    }
    let fatal = Vec::from_iter([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&it| !is_ignored(it)));
    let (mut signals, ends_at_once) = (Signals::new(&fatal)?, Arc::new(AtomicBool::new(false)));
    for signal in fatal {
        register_conditional_default(signal, Arc::clone(&ends_at_once))?;
    }
    thread::Builder::new().name("signals".into()).spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        RECEIVED.get_or_init(|| signal);
        // A store that does not answer must not keep the command alive.
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(ECHO);
            ends_at_once.store(true, SeqCst);
            crate::cli::output::note_at_once(
                "tidying up before stopping; a second signal stops at once, and may leave files \
                 for `ewah vacuum`",
            );
        });
        ewah::dataset::abandon_saves(|has_committed| {
            // After a commit, the command first says what it has changed.
            if !has_committed {
                exit_if_received();
            }
        });
        thread::sleep(LAST_WORDS);
        exit_if_received();
    })?;
    Ok(())
}

/// Dies of the signal that came, if one did. That is what tells a shell to stop its script.
pub fn exit_if_received() {
    #[cfg(unix)]
    if let Some(&signal) = RECEIVED.get() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// The next writer removes the draft, and a vacuum the parts.
#[cfg(not(unix))]
pub fn tidy_before_exit() -> Result {
    Ok(())
}

/// `nohup` and a script's `&` start a program with a signal ignored, and it must stay so.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Leaving SIGHUP alone keeps `nohup` working.
#[cfg(all(unix, not(target_os = "linux")))]
fn is_ignored(signal: c_int) -> bool {
    signal == signal_hook::consts::SIGHUP
}
