//! Shows on a terminal which pass a long run is in.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::files::tell;

const CLEAR_LINE: &str = "\r\x1b[K";

/// A status line that appears after a second, and goes when this is dropped.
pub struct Progress {
    step: Arc<Mutex<&'static str>>,
    /// Dropping the sender ends the thread.
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// `None` unless standard error is a terminal.
    pub fn start() -> Option<Self> {
        std::io::stderr().is_terminal().then_some(())?;
        let (step, (sender, receiver), started) = (Arc::new(Mutex::new("")), mpsc::channel(), Instant::now());
        let shown = Arc::clone(&step);
        let ticker = thread::Builder::new().spawn(move || {
            let mut end = "";
            while receiver.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                let step = *shown.lock().unwrap_or_else(PoisonError::into_inner);
                tell(format_args!("{CLEAR_LINE}{step} ({} s)", started.elapsed().as_secs()));
                end = CLEAR_LINE;
            }
            tell(end);
        });
        Some(Self { step, ticker: Some((sender, ticker.ok()?)) })
    }

    pub fn show(&self, step: &'static str) {
        *self.step.lock().unwrap_or_else(PoisonError::into_inner) = step;
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.ticker.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
