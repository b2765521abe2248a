//! What compiling into this process and into a file have in common.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use purlin_interfaces::Function;
use purlin_ir::{Attr, Ir, Op, Result, bail, ensure};
use purlin_memref::Global;

use crate::{Buffers, Options, prepare};

/// What the code is made for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    /// Whether the code is called from C, and must do without the run time.
    pub stands_alone: bool,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// Whether a fused multiplication and addition is one instruction.
    pub has_fma: bool,
    /// Whether a large kernel is cut into parts, for several threads.
    pub has_threads: bool,
    /// Whether each op must run as it is written: not fused, with the tests of all its operands, and reducing in its
    /// own order.
    pub is_literal: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self { stands_alone: false, vector_bits: 128, has_fma: true, has_threads: false, is_literal: false }
    }
}

impl Target {
    /// This processor, as far as Cranelift uses it.
    pub fn host() -> Self {
        Self { has_fma: !cfg!(target_arch = "x86_64") || host_extensions().contains(&"fma"), ..Self::default() }
    }
}

/// This processor's extensions for vectors, by LLVM's names.
pub(crate) fn host_extensions() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! detected {
            ($($name:tt),*) => { [$(is_x86_feature_detected!($name).then_some($name)),*] };
        }
        detected!("sse4.2", "avx2", "fma", "avx512f", "avx512vl", "avx512dq", "avx512bw")
            .into_iter()
            .flatten()
            .collect()
    }
    #[cfg(not(target_arch = "x86_64"))]
    Vec::new()
}

/// The processor that this runs on, with all its extensions.
pub(crate) fn this_machine(is_relocatable: bool) -> Result<OwnedTargetIsa> {
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_llvm_abi_extensions", "true"),
        ("enable_multi_ret_implicit_sret", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("is_pic", if is_relocatable { "true" } else { "false" }),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has the setting");
    }
    let target =
        cranelift_native::builder().or_else(|reason| bail!("there is no native code for this machine: {reason}"))?;
    target.finish(settings::Flags::new(flags)).or_else(|error| bail!("{error}"))
}

/// A copy of a module that is ready for the emitter.
pub(crate) fn lowered_copy(source: &Ir, module: Op, options: &Options) -> Result<(Ir, Op, Buffers)> {
    let (mut ir, module) = copy(source, module, options)?;
    let buffers = prepare(&mut ir.rewriter(), module, options)?;
    Ok((ir, module, buffers))
}

/// A copy of as much of a module as will be called.
pub(crate) fn copy(source: &Ir, module: Op, options: &Options) -> Result<(Ir, Op)> {
    ensure!(module.is::<purlin_ir::builtin::Module>(source), "native code is made from a 'builtin.module'");
    let mut ir = Ir::new(source.context().clone());
    let module = ir.rewriter().import(source, module);
    if let Some(entry) = &options.entry {
        keep_only(&mut ir, module, entry)?;
    }
    Ok((ir, module))
}

/// Makes one function public and all others private, and erases those that it does not need.
fn keep_only(ir: &mut Ir, module: Op, entry: &str) -> Result {
    let rw = &mut ir.rewriter();
    let functions = Function::all_in(rw, module);
    ensure!(functions.iter().any(|function| function.name(rw) == entry), "there is no function @{entry}");
    for function in functions {
        let is_entry = function.name(rw) == entry && function.body(rw).is_some();
        rw.set_attr(function.op(), "sym_visibility", (!is_entry).then(|| Attr::string(rw, "private")));
    }
    purlin_passes::erase_dead_symbols(rw, module)
}

/// The size of a global in bytes. The error is that native code cannot hold it.
pub(crate) fn global_size(ir: &Ir, global: Global) -> Result<usize> {
    let ty = global.r#type(ir);
    purlin_ir::ensure!(ty.layout(ir).is_none(), "is a global with a layout, which native code cannot hold");
    match ty.byte_size(ir) {
        Some(size) if !ty.element(ir).is_memref(ir) => Ok(size as usize),
        _ => bail!("has a type that native code has no globals of"),
    }
}

/// The bytes that repeat through a global at the start, which are none if it is uninitialised; its size; its alignment.
pub(crate) fn initial_bytes(ir: &Ir, global: Global) -> Result<(&[u8], usize, usize)> {
    let (size, initial) = (global_size(ir, global)?, global.initial_value(ir));
    let stored = match initial.map(|initial| (initial, initial.as_elements(ir))) {
        Some((_, Some(elements))) => elements.stored_bytes(),
        Some((Attr::UNIT, _)) => &[],
        _ => bail!("has no data"),
    };
    let alignment = global.0.attr(ir, "alignment").and_then(|alignment| alignment.as_i64(ir)).unwrap_or(1) as usize;
    Ok((stored, size, alignment))
}
