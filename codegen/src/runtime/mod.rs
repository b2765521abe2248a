//! What native code calls.
//!
//! All `unsafe` code of the crate is here and in `program.rs`. It rests on one argument: the checks before each access
//! keep native code inside the buffers that its descriptors describe, and those are live for the whole call.

mod contraction;
mod heap;
mod host;
pub(crate) mod slots;
pub(crate) mod threads;

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use contraction::Contractions;
pub(crate) use heap::{Block, Heap};
pub(crate) use host::{Host, HostFunction};
pub(crate) use slots::{Slot, slot_count};

/// The stack that native code may use, of the larger one that it runs on.
const STACK_BYTES: usize = 192 << 20;

/// What one call from Rust into native code works with.
pub(crate) struct Call<'c> {
    pub heap: &'c mut Heap,
    pub contractions: &'c mut Contractions,
    pub host: Host<'c>,
    pub stack_start: usize,
}

thread_local! {
    /// The innermost call on this thread.
    static CALL: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::hint::black_box(&raw const marker).addr()
}

impl Call<'_> {
    /// Runs native code, which finds this call whenever it needs the run time.
    pub fn run<T>(&mut self, code: impl FnOnce() -> T) -> T {
        purlin_ir::on_large_stack(|| {
            self.stack_start = stack_position();
            let outer = CALL.replace((&raw mut *self).cast());
            let outcome = code();
            CALL.set(outer);
            outcome
        })
    }
}

fn with_call<T>(serve: impl FnOnce(&mut Call) -> T) -> T {
    // SAFETY: native code runs only inside `Call::run`, which has lent the call to it, and asks for one thing at a time.
    serve(unsafe { &mut *CALL.get().cast() })
}

extern "C" fn allocate(size: usize, alignment: usize, is_scoped: usize, is_fresh: usize) -> *mut u8 {
    with_call(|Call { heap, .. }| {
        let address = if is_fresh != 0 { heap.allocate_fresh(size, alignment) } else { heap.allocate(size, alignment) };
        if is_scoped != 0 {
            heap.free_with_frame(address.addr());
        }
        address
    })
}

extern "C" fn free(address: usize) -> u32 {
    with_call(|call| call.heap.free(address).into())
}

extern "C" fn open_frame() -> usize {
    with_call(|call| call.heap.open_frame())
}

extern "C" fn close_frame(frame: usize) -> u32 {
    with_call(|call| call.heap.close_frame(frame));
    0
}

extern "C" fn has_stack() -> u32 {
    with_call(|call| (call.stack_start.abs_diff(stack_position()) < STACK_BYTES).into())
}

unsafe extern "C" fn call_back(site: u32, slots: *mut Slot) -> u32 {
    // SAFETY: native code has filled as many slots as the site takes.
    with_call(|call| unsafe { call.host.serve(site, slots, call.heap) })
}

/// Runs all parts of a kernel, and returns the first status that is a failure.
unsafe extern "C" fn share(
    run: unsafe extern "C" fn(usize, usize, usize) -> u32,
    slots: usize,
    is_large: usize,
) -> u32 {
    // With more parts than threads, one that starts late does less.
    let parts = if is_large != 0 { 4 * threads::count() } else { 1 };
    let failure = AtomicU64::new(u64::MAX);
    threads::share_out(parts, |part| {
        // SAFETY: the slots hold the kernel's arguments, and its parts write different elements.
        let status = unsafe { run(slots, part, parts) };
        if status != 0 {
            failure.fetch_min((part as u64) << 32 | u64::from(status), Ordering::Relaxed);
        }
    });
    Some(failure.into_inner()).filter(|&first| first != u64::MAX).unwrap_or(0) as u32
}

unsafe extern "C" fn contract<T: contraction::Real>(
    a: *mut T,
    b: *mut T,
    c: *mut T,
    loops: *const contraction::Axis,
    count: usize,
    overwrites: usize,
) -> u32 {
    // SAFETY: native code passes a table of `count` loops, all of whose iterations lie in the three buffers.
    with_call(|call| unsafe {
        call.contractions.run([a, b, c], std::slice::from_raw_parts(loops, count), overwrites != 0)
    });
    0
}

unsafe extern "C" {
    fn memset(to: *mut c_void, byte: c_int, count: usize) -> *mut c_void;
    fn memmove(to: *mut c_void, from: *const c_void, count: usize) -> *mut c_void;
    fn nearbyint(x: f64) -> f64;
    fn nearbyintf(x: f32) -> f32;
}

/// All that native code calls, by the names under which it is imported. The C library's functions are here too, since a
/// program that is linked statically cannot look them up.
pub(crate) fn symbols() -> Vec<(&'static str, *const u8)> {
    macro_rules! of_libm {
        ($($name:ident($($argument:ident),*): $ty:ty),*) => {[$({
            extern "C" fn function($($argument: $ty),*) -> $ty {
                libm::$name($($argument),*)
            }
            (stringify!($name), function as *const u8)
        }),*]};
    }
    macro_rules! in_both_widths {
        ($($double:ident $single:ident $arguments:tt),*) => { of_libm!($($double $arguments: f64, $single $arguments: f32),*) };
    }
    let maths = in_both_widths!(
        acos acosf (x), acosh acoshf (x), asin asinf (x), asinh asinhf (x), atan atanf (x), atanh atanhf (x),
        atan2 atan2f (y, x), cbrt cbrtf (x), cos cosf (x), cosh coshf (x), erf erff (x), erfc erfcf (x), exp expf (x),
        exp2 exp2f (x), expm1 expm1f (x), log logf (x), log10 log10f (x), log1p log1pf (x), log2 log2f (x),
        pow powf (x, y), fmod fmodf (x, y), round roundf (x), sin sinf (x), sinh sinhf (x), tan tanf (x), tanh tanhf (x),
        ceil ceilf (x), floor floorf (x), trunc truncf (x), fma fmaf (x, y, z)
    );
    let own = [
        ("purlin_allocate", allocate as *const u8),
        ("purlin_free", free as *const u8),
        ("purlin_share", share as *const u8),
        ("purlin_open_frame", open_frame as *const u8),
        ("purlin_close_frame", close_frame as *const u8),
        ("purlin_has_stack", has_stack as *const u8),
        ("purlin_call_back", call_back as *const u8),
        ("purlin_contract_f32", contract::<f32> as *const u8),
        ("purlin_contract_f64", contract::<f64> as *const u8),
        ("memset", memset as *const u8),
        ("memmove", memmove as *const u8),
        ("nearbyint", nearbyint as *const u8),
        ("nearbyintf", nearbyintf as *const u8),
    ];
    own.into_iter().chain(maths).collect()
}
