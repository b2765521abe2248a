//! Shortens start-up on Linux, where it is a third of the time that a small model takes.

fn main() {
    let is = |key: &str, wanted: &str| std::env::var(key).is_ok_and(|value| value == wanted);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        // At a fixed address, the ops' tables need no relocation.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, there is one shared library less to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
