//! Leaves no draft or uncommitted part behind when the command is told to stop.

use crate::cli::failure::Result;

/// Has Ctrl-C, `kill` and a closed terminal remove those before they end the process.
#[cfg(unix)]
pub fn remove_drafts_on_exit() -> Result {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::emulate_default_handler;

    const MOST_PATIENCE: std::time::Duration = std::time::Duration::from_secs(5);

    let fatal = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(fatal)?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // Dying of the signal itself is what tells a shell to stop its script.
        let exit = move || drop(emulate_default_handler(signal));
        // A store that does not answer must not keep the command alive.
        let _ = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(MOST_PATIENCE);
            exit();
        });
        ewah::dataset::abandon_saves(exit);
    })?;
    Ok(())
}

/// The next writer removes the draft.
#[cfg(not(unix))]
pub fn remove_drafts_on_exit() -> Result {
    Ok(())
}

/// `nohup` and a script's `&` start a program with a signal ignored, and it must stay so.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Leaving SIGHUP alone keeps `nohup` working.
#[cfg(all(unix, not(target_os = "linux")))]
fn is_ignored(signal: std::ffi::c_int) -> bool {
    signal == signal_hook::consts::SIGHUP
}
