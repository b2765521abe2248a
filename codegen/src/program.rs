//! A module that has been compiled into this process.

use std::io::Write;
use std::sync::atomic::AtomicU64;

use cranelift_jit::{JITBuilder, JITModule};
use purlin_func::Func;
use purlin_interfaces::{Function, Side};
use purlin_ir::{Attr, Diagnostic, Ir, Op, Result, Type, bail, did_you_mean};
use purlin_memref::Global;
use rustc_hash::FxHashMap;

use crate::emit::{self, Setting, Site};
use crate::runtime::slots::{self, Slot, slot_count};
use crate::runtime::{self, Block, Call, Contractions, Heap, Host, HostFunction};
use crate::target::{Target, initial_bytes, lowered_copy, this_machine};
use crate::{Array, Buffers, Options};

type Entry = unsafe extern "C" fn(*mut Slot) -> u32;

/// Native code for the public functions of a module, with its globals. Host functions may borrow for `'a`.
#[doc(alias = "ExecutionEngine")]
pub struct Program<'a> {
    /// The lowered copy of the module. Its context owns the weights.
    ir: Ir,
    _code: Code,
    sites: Vec<Site>,
    entries: Vec<(Func, Entry)>,
    /// Whether the functions leave their arguments alone, unless those are marked as writable.
    keeps_arguments: bool,
    _globals: (Vec<Block>, Vec<Array<'static>>),
    contractions: Contractions,
    heap: Heap,
    _steps_left: Option<std::sync::Arc<AtomicU64>>,
    /// The address and the first contents of each global that every call finds afresh.
    fresh_globals: Vec<(usize, Vec<u8>)>,
    /// Whether the last call failed for want of steps, memory or a host function, and not by a fault of its own.
    pub(crate) was_cut_short: bool,
    host_functions: FxHashMap<String, Box<HostFunction<'a>>>,
    output: Box<dyn Write + 'a>,
}

/// The most that a program may use.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub steps: u64,
    pub bytes: usize,
}

struct Code(Option<JITModule>);

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the code runs only during a call, which borrows the program.
        self.0.take().into_iter().for_each(|module| unsafe { module.free_memory() });
    }
}

fn new_module(globals: std::sync::Arc<std::sync::OnceLock<FxHashMap<String, usize>>>) -> Result<JITModule> {
    let mut builder = JITBuilder::with_isa(this_machine(false)?, cranelift_module::default_libcall_names());
    builder.symbols(runtime::symbols());
    builder.symbol_lookup_fn(Box::new(move |name| Some(std::ptr::with_exposed_provenance(*globals.get()?.get(name)?))));
    Ok(JITModule::new(builder))
}

impl<'a> Program<'a> {
    /// Compiles a verified module, which stays as it is. Its context needs [`register`](crate::register).
    pub fn compile(source: &Ir, module: Op, options: &Options) -> Result<Self> {
        let target = Target { has_threads: runtime::threads::count() > 1, ..Target::host() };
        purlin_ir::on_large_stack(|| {
            let (ir, module, buffers) = lowered_copy(source, module, &Options { target, ..options.clone() })?;
            tracing::info_span!("emit").in_scope(|| Self::load(ir, module, target, buffers, None, &|_, _| None))
        })
    }

    /// Emits a prepared module. With a budget, its calls are trials: together they may take no more, and each starts from
    /// the first values of the globals. `absent` may give the data of a
    /// constant that has none.
    pub(crate) fn load(
        mut ir: Ir,
        module: Op,
        target: Target,
        buffers: Buffers,
        budget: Option<Budget>,
        absent: &dyn Fn(&Ir, Attr) -> Option<Array<'static>>,
    ) -> Result<Self> {
        let addresses = std::sync::Arc::<std::sync::OnceLock<_>>::default();
        let mut code = Code(Some(new_module(addresses.clone())?));
        let jit = code.0.as_mut().expect("it has just been made");
        let counter = budget.map(|budget| std::sync::Arc::new(AtomicU64::new(budget.steps)));
        let steps_left = counter.as_ref().map(|counter| counter.as_ptr().expose_provenance());
        let emitted = emit::emit(&mut ir, module, jit, Setting { target, buffers, steps_left })?;
        let (has_only_values, mut heap) = (buffers == Buffers::Compiler, Heap::default());
        heap.bytes_left = budget.map(|budget| budget.bytes);
        let (mut blocks, mut constants, mut by_name) = (Vec::new(), Vec::new(), FxHashMap::default());
        let (mut made_up, mut fresh_globals) = (Vec::new(), Vec::new());
        for (position, &(global, _)) in emitted.globals.iter().enumerate() {
            let bytes = if let Some(mut array) = global.initial_value(&ir).and_then(|value| absent(&ir, value)) {
                let bytes = array.bytes_mut().unwrap_or_default().as_mut_ptr_range();
                made_up.push(array);
                bytes.start.expose_provenance()..bytes.end.addr()
            } else {
                place(&ir, global, has_only_values, &mut blocks).map_err(|error| global.0.blame(&ir, error))?
            };
            by_name.insert(emit::global_symbol(position), bytes.start);
            if budget.is_some() && !global.constant(&ir) {
                // SAFETY: the global has just been placed there.
                let contents =
                    unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(bytes.start), bytes.len()) };
                fresh_globals.push((bytes.start, contents.to_vec()));
            }
            constants.extend(global.constant(&ir).then_some(bytes));
        }
        addresses.get_or_init(|| by_name);
        jit.finalize_definitions().or_else(|error| bail!("cannot load native code: {error}"))?;
        // SAFETY: the emitter gave each entry this signature.
        let entry = |id| unsafe { std::mem::transmute::<*const u8, Entry>(jit.get_finalized_function(id)) };
        Ok(Self {
            entries: emitted.entries.iter().map(|&(function, id)| (function, entry(id))).collect(),
            ir,
            _code: code,
            sites: emitted.sites,
            keeps_arguments: has_only_values,
            _globals: (blocks, made_up),
            contractions: Contractions::new(constants),
            heap,
            _steps_left: counter,
            fresh_globals,
            was_cut_short: false,
            host_functions: FxHashMap::default(),
            output: Box::new(std::io::sink()),
        })
    }

    /// Gives a meaning to the function of this name that has no body. Changes to a memref argument are kept.
    pub fn define(&mut self, name: &str, function: impl FnMut(&mut [Array]) -> Result<Vec<Array<'static>>> + 'a) {
        self.host_functions.insert(name.to_owned(), Box::new(function));
    }

    /// Sends what the program prints to a writer. Until then it is dropped.
    pub fn print_to(&mut self, output: impl Write + 'a) {
        self.output = Box::new(output);
    }

    /// Looks up a public function.
    pub fn function(&mut self, name: &str) -> Result<NativeFunction<'_, 'a>> {
        let names =
            || self.entries.iter().filter_map(|(function, _)| Some(function.0.symbol_name(&self.ir)?.as_str(&self.ir)));
        match names().position(|own| own == name) {
            Some(position) => Ok(NativeFunction { program: self, position }),
            None => bail!("there is no function @{name} to run{}", did_you_mean(name, names())),
        }
    }
}

/// The addresses of a global's bytes. A constant that nothing can write is used where it lies.
fn place(ir: &Ir, global: Global, may_share: bool, blocks: &mut Vec<Block>) -> Result<std::ops::Range<usize>> {
    let (ty, (stored, size, alignment)) = (global.r#type(ir), initial_bytes(ir, global)?);
    let element_size = (ty.element(ir).byte_size(ir).unwrap_or(1) as usize).max(1);
    let is_aligned = stored.as_ptr().addr() % element_size == 0;
    let mut start = stored.as_ptr();
    if !(may_share && global.constant(ir) && stored.len() == size && is_aligned) {
        let Some(block) = Block::new(size.max(element_size), alignment) else {
            bail!("needs more memory than there is")
        };
        // SAFETY: the block has this many bytes from that address, and nothing else refers to them yet.
        let bytes = unsafe { std::slice::from_raw_parts_mut(block.address(alignment), size) };
        if stored.iter().any(|&byte| byte != 0) {
            bytes.chunks_mut(stored.len()).for_each(|element| element.copy_from_slice(stored));
        }
        start = block.address(alignment);
        blocks.push(block);
    }
    Ok(start.expose_provenance()..start.addr() + size)
}

/// A function of a [`Program`].
pub struct NativeFunction<'p, 'a> {
    program: &'p mut Program<'a>,
    position: usize,
}

impl NativeFunction<'_, '_> {
    /// Runs the function, and returns copies of its results. A memref argument that is not only borrowed to be read
    /// holds the function's changes afterwards.
    pub fn call(&mut self, arguments: &mut [Array]) -> Result<Vec<Array<'static>>> {
        self.program.was_cut_short = true;
        for (address, contents) in &self.program.fresh_globals {
            // SAFETY: the program owns so many bytes there, and no call is running.
            unsafe {
                std::ptr::with_exposed_provenance_mut::<u8>(*address).copy_from(contents.as_ptr(), contents.len())
            }
        }
        let outcome = self.call_on_heap(arguments);
        self.program.heap.reset();
        let _ = self.program.output.flush();
        outcome
    }

    fn call_on_heap(&mut self, arguments: &mut [Array]) -> Result<Vec<Array<'static>>> {
        let Program {
            ir,
            sites,
            entries,
            keeps_arguments,
            contractions,
            heap,
            host_functions,
            output,
            was_cut_short,
            ..
        } = &mut *self.program;
        let (ir, (function, entry)) = (&*ir, entries[self.position]);
        let (given, wanted): (&[Type], _) = (function.argument_types(ir), function.result_types(ir));
        if arguments.len() != given.len() {
            return Err(function
                .0
                .error(ir, format!("takes {} arguments, but is given {}", given.len(), arguments.len())));
        }
        let view = Function::of(ir, function.0).expect("it is a function");
        let is_kept = |position| {
            *keeps_arguments && view.attrs(ir, Side::Arguments, position).get(ir, "bufferization.writable").is_none()
        };
        let mut slots: Vec<Slot> = vec![0; slot_count(ir, given).max(slot_count(ir, wanted))];
        for (position, place) in slots::split(ir, given, &mut slots).into_iter().enumerate() {
            let misfit =
                |error: Diagnostic| function.0.error(ir, format!("cannot take argument {position}: {}", error.message));
            slots::give(ir, given[position], &arguments[position], place, heap, is_kept(position)).map_err(misfit)?;
        }
        let mut passed = slots.clone();

        let host = Host { ir, sites, functions: host_functions, output, machine: None, error: None };
        let mut call = Call { heap, contractions, host, stack_start: 0 };
        // SAFETY: the slots hold values of the function's types, whose buffers outlive the call.
        let status = call.run(|| unsafe { entry(slots.as_mut_ptr()) });
        if let Some(site) = status.checked_sub(1) {
            *was_cut_short = !matches!(sites[site as usize], Site::Failure(..));
            return Err(call.host.error.take().unwrap_or_else(|| sites[site as usize].error(ir)));
        }

        // SAFETY: nothing is given back to the system before the program is dropped.
        let take = |ty: Type, place: &[Slot]| unsafe { slots::take(ir, ty, place) };
        let results =
            slots::split(ir, wanted, &mut slots).into_iter().zip(wanted).map(|(place, &ty)| take(ty, place)).collect();
        for (position, place) in slots::split(ir, given, &mut passed).into_iter().enumerate() {
            if let Some(bytes) =
                arguments[position].bytes_mut().filter(|_| given[position].is_memref(ir) && !is_kept(position))
            {
                bytes.copy_from_slice(take(given[position], place).bytes());
            }
        }
        Ok(results)
    }
}
