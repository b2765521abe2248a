//! From branches, numbers, vectors and memrefs to Cranelift's IR.
//!
//! Every function returns a status before its results: zero, or the number of the [`Site`] at which the run failed. A
//! failure so returns through all callers, with no unwinding and no signal.

mod access;
mod boundary;
mod bounds;
mod c_abi;
mod c_library;
mod control;
mod conversions;
mod elementwise;
mod floats;
mod integers;
pub(crate) mod layout;
mod library;
mod memory;
mod sharing;
mod unit;
mod vectors;
mod views;

pub(crate) use c_abi::{CSignature, c_name};
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use cranelift_frontend::FunctionBuilder;
use cranelift_module::{DataId, FuncId, Linkage, Module, ModuleError};
use layout::{Layout, PartTypes, WORD};
use purlin_func::Func;
use purlin_interfaces::Function;
use purlin_ir::{Block, Diagnostic, Ir, Name, Op, Result, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub(crate) use unit::emit;

use crate::{Buffers, Target};

type Parts = SmallVec<[cl::Value; 4]>;

/// Marks an assertion that guards another op, and whose message names that; or a view that the emitter must test.
pub(crate) const CHECK: &str = "purlin.check";

const STATUS: cl::Type = types::I32;

/// A place in the code that the run time is told of, by its position plus one.
pub(crate) enum Site {
    /// A test that may fail.
    Failure(Op, String),
    /// A test of the budget.
    OutOfSteps(Op),
    /// An allocation.
    OutOfMemory(Op),
    /// An op that the interpreter runs.
    Interpreted(Op),
    /// A function with no body.
    External(Function),
}

impl Site {
    /// The error for a run that ends here.
    pub fn error(&self, ir: &Ir) -> Diagnostic {
        match self {
            Site::Failure(op, _) if op.is::<purlin_cf::Assert>(ir) && op.attr(ir, CHECK).is_some() => {
                Diagnostic::error(op.location(ir), purlin_cf::Assert(*op).msg(ir)).resolved(ir)
            }
            Site::Failure(op, complaint) => op.error(ir, complaint),
            Site::OutOfSteps(op) => op.error(ir, "is over the budget"),
            Site::OutOfMemory(op) => op.error(ir, "runs out of memory"),
            Site::Interpreted(op) => op.error(ir, "fails"),
            Site::External(function) => function.op().error(ir, "fails"),
        }
    }
}

/// What a module has been given, and what it needs.
#[derive(Default)]
pub(crate) struct Emitted {
    pub sites: Vec<Site>,
    /// The globals that the code uses. Each has the name that [`global_symbol`] gives its position, and no data yet.
    pub globals: Vec<(purlin_memref::Global, DataId)>,
    /// For each public function, one that takes the slots of its arguments, and overwrites them with its results.
    pub entries: Vec<(Func, FuncId)>,
}

/// The name under which a global is imported.
pub(crate) fn global_symbol(position: usize) -> String {
    format!("purlin_global_{position}")
}

/// What the emitter is told of a module.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub target: Target,
    pub buffers: Buffers,
    /// The address of a budget, from which each block takes a step for each of its instructions.
    pub steps_left: Option<usize>,
}

/// What the functions of a module share.
struct Unit<'a> {
    module: &'a mut dyn Module,
    setting: Setting,
    layout: Layout,
    /// Whether a memref may lie in another, where it outlives its function and is zeros until it is stored.
    stores_memrefs: bool,
    /// Whether a memref may be poison. Its addresses are then null, and each use is tested.
    has_poison: bool,
    /// For each kernel that threads can share, the function that runs a part of it.
    part_runners: FxHashMap<Op, FuncId>,
    /// How many calls of the run time have been emitted.
    runtime_calls: usize,
    emitted: Emitted,
    symbols: FxHashMap<Name, Op>,
    functions: FxHashMap<Op, FuncId>,
    globals: FxHashMap<Op, DataId>,
    imports: FxHashMap<&'static str, FuncId>,
}

/// Emits one function.
struct Emitter<'e, 'a> {
    ir: &'e Ir,
    unit: &'e mut Unit<'a>,
    b: FunctionBuilder<'e>,
    /// The op that is being emitted, at which errors are located.
    op: Op,
    values: FxHashMap<Value, Parts>,
    blocks: FxHashMap<Block, cl::Block>,
    callees: FxHashMap<FuncId, cl::FuncRef>,
    /// The block that returns its argument as the status.
    failure: Option<cl::Block>,
    /// If the function makes scoped allocations: what `close_frame` needs to free them.
    frame: Option<cl::Value>,
}

fn internal(error: ModuleError) -> Diagnostic {
    Diagnostic::unlocated(format!("Cranelift refuses the code: {error:?}"))
}

impl Emitter<'_, '_> {
    fn finish(mut self) {
        if let Some(failure) = self.failure {
            self.b.switch_to_block(failure);
            let mut results = vec![self.b.block_params(failure)[0]];
            for result in self.b.func.signature.returns.clone().into_iter().skip(1) {
                results.push(self.zero(result.value_type));
            }
            self.b.ins().return_(&results);
        }
        self.b.seal_all_blocks();
        self.b.finalize();
    }

    fn part_types(&self, ty: Type) -> Result<PartTypes> {
        self.unit.layout.part_types(self.ir, ty)
    }

    fn chunk_type(&self, ty: Type) -> Option<cl::Type> {
        self.unit.layout.chunk_type(self.ir, ty)
    }

    fn stands_alone(&self) -> bool {
        self.unit.setting.target.stands_alone
    }

    fn type_of(&self, part: cl::Value) -> cl::Type {
        self.b.func.dfg.value_type(part)
    }

    /// A constant with these bits.
    fn bits(&mut self, ty: cl::Type, bits: u128) -> cl::Value {
        match ty {
            types::F32 => self.b.ins().f32const(f32::from_bits(bits as u32)),
            types::F64 => self.b.ins().f64const(f64::from_bits(bits as u64)),
            types::I128 => {
                let [low, high] = [bits, bits >> 64].map(|half| self.word(half as i64));
                self.b.ins().iconcat(low, high)
            }
            _ if ty.is_vector() => self.chunk_of(ty, &vec![bits; ty.lane_count() as usize]),
            _ => self.b.ins().iconst(ty, (bits as u64 & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    /// A constant chunk. Lanes that are left out are zero.
    fn chunk_of(&mut self, ty: cl::Type, lanes: &[u128]) -> cl::Value {
        let size = ty.lane_type().bytes() as usize;
        let mut bytes: Vec<u8> = lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(size)).collect();
        bytes.resize(ty.bytes() as usize, 0);
        let constant = self.b.func.dfg.constants.insert(bytes.into());
        self.b.ins().vconst(ty, constant)
    }

    fn zero(&mut self, ty: cl::Type) -> cl::Value {
        self.bits(ty, 0)
    }

    fn word(&mut self, number: i64) -> cl::Value {
        self.b.ins().iconst(WORD, number)
    }

    /// The parts of a value, in whichever form it has. Constants and addresses are made where they are used, so that
    /// they hold no register in between.
    fn parts(&mut self, value: Value) -> Result<Parts> {
        match (self.values.get(&value), value.defined_by::<purlin_memref::GetGlobal>(self.ir)) {
            (Some(parts), _) => Ok(parts.clone()),
            (None, Some(global)) => self.global(global),
            (None, None) => self.constant(value),
        }
    }

    /// The one part of a number or a function.
    fn one(&mut self, value: Value) -> Result<cl::Value> {
        Ok(self.parts(value)?[0])
    }

    /// The parts of some values in the forms of their types, one after another.
    fn passed(&mut self, values: &[Value]) -> Result<Vec<cl::Value>> {
        let mut all = Vec::new();
        for &value in values {
            all.extend(match self.chunk_type(value.ty(self.ir)) {
                Some(chunk) => self.chunks(value, chunk)?,
                None => self.parts(value)?,
            });
        }
        Ok(all)
    }

    /// Shares out parts, as [`Emitter::passed`] gives them, among values.
    fn receive(&mut self, values: &[Value], mut parts: &[cl::Value]) -> Result {
        for &value in values {
            let (own, rest) = parts.split_at(self.part_types(value.ty(self.ir))?.len());
            self.values.insert(value, own.into());
            parts = rest;
        }
        Ok(())
    }

    /// Gives the current op's first result its parts.
    fn give(&mut self, parts: impl IntoIterator<Item = cl::Value>) -> Result {
        self.values.insert(self.op.result(self.ir, 0), parts.into_iter().collect());
        Ok(())
    }

    fn site(&mut self, site: Site) -> cl::Value {
        self.unit.emitted.sites.push(site);
        self.b.ins().iconst(STATUS, self.unit.emitted.sites.len() as i64)
    }

    fn failure_block(&mut self) -> cl::Block {
        *self.failure.get_or_insert_with(|| {
            let block = self.b.create_block();
            self.b.append_block_param(block, STATUS);
            self.b.set_cold_block(block);
            block
        })
    }

    /// Fails at the current op unless `condition` is other than zero.
    fn require(&mut self, condition: cl::Value, complaint: impl Into<String>) {
        self.require_at(condition, Site::Failure(self.op, complaint.into()));
    }

    fn require_at(&mut self, condition: cl::Value, site: Site) {
        let status = self.site(site);
        let (next, failure) = (self.b.create_block(), self.failure_block());
        self.b.ins().brif(condition, next, &[], failure, &[status.into()]);
        self.b.switch_to_block(next);
    }

    /// Takes steps from the budget, if there is one.
    fn spend(&mut self, steps: impl FnOnce(&mut Self) -> cl::Value) {
        let Some(address) = self.unit.setting.steps_left else { return };
        let (address, steps) = (self.word(address as i64), steps(self));
        let left = self.b.ins().load(WORD, memory::ACCESS, address, 0);
        let is_enough = self.b.ins().icmp(cl::condcodes::IntCC::UnsignedLessThanOrEqual, steps, left);
        self.require_at(is_enough, Site::OutOfSteps(self.op));
        let left = self.b.ins().isub(left, steps);
        self.b.ins().store(memory::ACCESS, left, address, 0);
    }

    /// Passes on the status of a call, if that failed.
    fn forward(&mut self, status: cl::Value) {
        let (next, failure) = (self.b.create_block(), self.failure_block());
        self.b.ins().brif(status, failure, &[status.into()], next, &[]);
        self.b.switch_to_block(next);
    }

    fn callee(&mut self, id: FuncId) -> cl::FuncRef {
        *self.callees.entry(id).or_insert_with(|| self.unit.module.declare_func_in_func(id, self.b.func))
    }

    /// Calls a function of the run time or of the C library, which returns one value.
    fn call_out(&mut self, name: &'static str, arguments: &[cl::Value], result: cl::Type) -> Result<cl::Value> {
        self.unit.runtime_calls += usize::from(name.starts_with("purlin_"));
        if !self.unit.imports.contains_key(name) {
            let types: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
            let signature = self.unit.machine_signature(&types, &[result]);
            let id = self.unit.module.declare_function(name, Linkage::Import, &signature).map_err(internal)?;
            self.unit.imports.insert(name, id);
        }
        let callee = self.callee(self.unit.imports[name]);
        let call = self.b.ins().call(callee, arguments);
        Ok(self.b.inst_results(call)[0])
    }

    /// The address of some bytes of the function's frame.
    fn stack_bytes(&mut self, size: usize) -> cl::Value {
        let slot =
            self.b.create_sized_stack_slot(cl::StackSlotData::new(cl::StackSlotKind::ExplicitSlot, size as u32, 4));
        self.b.ins().stack_addr(WORD, slot, 0)
    }

    /// Emits the current op.
    fn operation(&mut self) -> Result {
        let (ir, op) = (self.ir, self.op);
        for result in op.results(ir) {
            self.part_types(result.ty(ir))?;
        }
        if op.constant(ir).is_some() || op.is::<purlin_memref::GetGlobal>(ir) {
            return Ok(());
        }
        let is_emitted = match op.dialect(ir) {
            "cf" | "func" | "ub" => self.control()?,
            "memref" => self.memory()? || self.view()?,
            "vector" => self.vector()? || self.elementwise()? || self.view()? || self.stands_alone() && self.print()?,
            "complex" => self.complex()?,
            "linalg" => self.library()?,
            _ => self.elementwise()?,
        };
        if is_emitted { Ok(()) } else { self.interpreted() }
    }
}
