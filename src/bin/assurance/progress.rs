//! A spinner on a terminal, for a call that runs long enough to be noticed.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use assurance_core::task::TaskState;
use indicatif::ProgressBar;

const TICK_INTERVAL: Duration = Duration::from_millis(200);

pub fn run_with_spinner<T>(task: &TaskState, run: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return run();
    }
    let (sender, receiver) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let spinner = ProgressBar::new_spinner();
            while receiver.recv_timeout(TICK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(task.format_progress());
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        // Dropping the sender stops the spinner, also if `run` panics.
        let _sender = sender;
        run()
    })
}
