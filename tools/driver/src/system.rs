//! What the tools need from the operating system that the standard library does not give: limits and signals.

#![cfg_attr(unix, expect(unsafe_code, reason = "limits and signals have only a C interface"))]

#[cfg(unix)]
use std::sync::atomic::{AtomicI32, Ordering};

/// Whether `ulimit -v` or `ulimit -d` is set. Reserved memory then counts though it is never touched, so the tools
/// start no threads.
pub fn is_memory_rationed() -> bool {
    #[cfg(unix)]
    return [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only writes `limit`.
        let is_known = unsafe { libc::getrlimit(resource, &mut limit) } == 0;
        is_known && limit.rlim_cur < AMPLE_MEMORY
    });
    #[cfg(not(unix))]
    false
}

/// A limit this high leaves room for all that is reserved.
#[cfg(unix)]
const AMPLE_MEMORY: libc::rlim_t = libc::rlim_t::MAX >> 28;

/// The signal that arrived while signals were deferred, or 0.
#[cfg(unix)]
static PENDING: AtomicI32 = AtomicI32::new(0);

/// While this lives, the signals that would end the process are only noted. Dropping it delivers the one that came.
pub(crate) struct DeferredSignals {
    #[cfg(unix)]
    deferred: Vec<libc::c_int>,
}

#[cfg(not(unix))]
impl DeferredSignals {
    pub fn new() -> Self {
        Self {}
    }

    pub fn has_pending(&self) -> bool {
        false
    }
}

#[cfg(unix)]
impl DeferredSignals {
    pub fn new() -> Self {
        extern "C" fn note(signal: libc::c_int) {
            PENDING.store(signal, Ordering::Relaxed);
        }
        let mut deferred = Vec::new();
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXCPU, libc::SIGXFSZ] {
            // SAFETY: a zeroed `sigaction` is valid, the first call only writes it, and the handler only stores to an
            // atomic, which is allowed in a handler.
            unsafe {
                let mut current: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut current);
                if current.sa_sigaction == libc::SIG_DFL {
                    libc::signal(signal, note as extern "C" fn(libc::c_int) as libc::sighandler_t);
                    deferred.push(signal);
                }
            }
        }
        Self { deferred }
    }

    pub fn has_pending(&self) -> bool {
        PENDING.load(Ordering::Relaxed) != 0
    }
}

#[cfg(unix)]
impl Drop for DeferredSignals {
    fn drop(&mut self) {
        // SAFETY: this puts back the default actions, which `new` found, and then takes one of them.
        unsafe {
            for &signal in &self.deferred {
                libc::signal(signal, libc::SIG_DFL);
            }
            match PENDING.swap(0, Ordering::Relaxed) {
                0 => {}
                signal => _ = libc::raise(signal),
            }
        }
    }
}
