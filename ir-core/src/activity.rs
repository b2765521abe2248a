//! What each thread is working on, so that a panic can be traced to the input.

use std::cell::Cell;

use crate::{Diagnostic, Location};

/// The pass that runs on this thread, and the pattern and the op that it last turned to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    /// The pass's name; empty outside any pass.
    pub pass: &'static str,
    /// The pattern's name; empty outside any pattern.
    pub pattern: &'static str,
    /// Where the op is.
    pub location: Location,
}

// The parts are apart because most of them change with each op, and the pass does not.
thread_local! {
    static PASS: Cell<&'static str> = const { Cell::new("") };
    static PATTERN: Cell<&'static str> = const { Cell::new("") };
    static LOCATION: Cell<Location> = const { Cell::new(Location::UNKNOWN) };
}

impl Activity {
    /// What this thread is working on.
    pub fn current() -> Self {
        Self { pass: PASS.get(), pattern: PATTERN.get(), location: LOCATION.get() }
    }

    pub(crate) fn set(self) {
        PASS.set(self.pass);
        Self::turn_to(self.location, self.pattern);
    }

    /// Says that the running pass turns to the op at `location`, with a pattern or with none.
    #[inline]
    pub fn turn_to(location: Location, pattern: &'static str) {
        LOCATION.set(location);
        PATTERN.set(pattern);
    }

    /// The error for a panic with this payload, during this activity.
    pub fn panicked(self, payload: &(dyn std::any::Any + Send)) -> Diagnostic {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let pattern =
            if self.pattern.is_empty() { String::new() } else { format!(" in the pattern '{}'", self.pattern) };
        let message = format!("the pass '{}' panicked{pattern}: {}", self.pass, text.unwrap_or("no message"));
        Diagnostic::error(self.location, message)
    }
}
