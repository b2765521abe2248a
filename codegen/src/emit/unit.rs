//! The functions of a module: its own, and those through which they are called.

use cranelift_codegen::ir::{self as cl, AbiParam};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{FuncId, Linkage, Module};
use purlin_func::Func;
use purlin_ir::{Ir, Op, Result, Type, Visibility};
use rustc_hash::FxHashMap;

use super::layout::{Layout, WORD};
use super::{CHECK, CSignature, Emitted, Emitter, STATUS, Setting, Unit, boundary, internal, memory};
use crate::Buffers;
use crate::prepare::mentions;

/// Defines all functions of a lowered module.
pub(crate) fn emit(ir: &mut Ir, root: Op, module: &mut dyn Module, setting: Setting) -> Result<Emitted> {
    let stands_alone = setting.target.stands_alone;
    let mut functions: Vec<Func> = root.region(ir, 0).ops(ir).filter_map(|op| op.cast(ir)).collect();
    // A caller must know whether threads can share a kernel, which shows only when that is emitted.
    functions.sort_by_key(|function| function.0.attr(ir, crate::schedule::SHARED).is_none());
    let stand_ins: Vec<_> =
        functions.iter().map(|&function| boundary::stand_ins(&mut ir.rewriter(), function)).collect();
    let ir = &*ir;
    let is_tested_view = |op: Op| op.is::<purlin_memref::ReinterpretCast>(ir) && op.attr(ir, CHECK).is_some();
    let is_poison_memref = |op: Op| op.is::<purlin_ub::Poison>(ir) && op.result(ir, 0).ty(ir).is_memref(ir);
    let stores_memrefs = setting.buffers == Buffers::Program && mentions(ir, root, |ty| memory::holds_memrefs(ir, ty));
    let mut unit = Unit {
        module,
        setting,
        layout: Layout { vector_bits: setting.target.vector_bits, has_limits: root.walk(ir).any(is_tested_view) },
        stores_memrefs,
        has_poison: stores_memrefs || root.walk(ir).any(is_poison_memref),
        part_runners: FxHashMap::default(),
        runtime_calls: 0,
        emitted: Emitted::default(),
        symbols: root.region(ir, 0).ops(ir).filter_map(|op| Some((op.symbol_name(ir)?, op))).collect(),
        functions: FxHashMap::default(),
        globals: FxHashMap::default(),
        imports: FxHashMap::default(),
    };
    for &function in &functions {
        let signature = unit.signature(ir, function.argument_types(ir), function.result_types(ir));
        let id = unit.module.declare_anonymous_function(&signature.map_err(|error| function.0.blame(ir, error))?);
        unit.functions.insert(function.0, id.map_err(internal)?);
    }
    let mut scratch = (unit.module.make_context(), FunctionBuilderContext::new());
    let abort = unit.module.declare_anonymous_function(&unit.machine_signature(&[STATUS], &[])).map_err(internal)?;
    for (function, stand_ins) in functions.into_iter().zip(&stand_ins) {
        let (id, has_body) = (unit.functions[&function.0], function.entry(ir).is_some());
        let runtime_calls = unit.runtime_calls;
        unit.define(ir, &mut scratch, id, function.0, |e| match (has_body, stands_alone) {
            (true, _) => e.body(function),
            (false, true) => e.c_external(function, stand_ins),
            (false, false) => e.external(function, stand_ins),
        })?;
        // The run time serves only the thread that has made the call.
        if function.0.attr(ir, crate::schedule::SHARED).is_some() && unit.runtime_calls == runtime_calls {
            let signature = unit.machine_signature(&[WORD; 3], &[STATUS]);
            let runner = unit.module.declare_anonymous_function(&signature).map_err(internal)?;
            unit.define(ir, &mut scratch, runner, function.0, |e| e.part_runner(function))?;
            unit.part_runners.insert(function.0, runner);
        }
        if !has_body || function.0.visibility(ir) != Visibility::Public {
            continue;
        }
        if stands_alone {
            let name = function.0.symbol_name(ir).map_or("", |name| name.as_str(ir));
            let signature = CSignature::of(ir, function).map_err(|error| function.0.blame(ir, error))?;
            let entry = signature.declare(&mut unit, name, Linkage::Export)?;
            unit.define(ir, &mut scratch, entry, function.0, |e| e.c_entry(function, stand_ins, abort))?;
        } else {
            let signature = unit.machine_signature(&[WORD], &[STATUS]);
            let entry = unit.module.declare_anonymous_function(&signature).map_err(internal)?;
            unit.define(ir, &mut scratch, entry, function.0, |e| e.entry(function, stand_ins))?;
            unit.emitted.entries.push((function, entry));
        }
    }
    if stands_alone {
        unit.define(ir, &mut scratch, abort, root, |e| e.c_abort())?;
    }
    Ok(unit.emitted)
}

impl Unit<'_> {
    pub(super) fn machine_signature(&self, arguments: &[cl::Type], results: &[cl::Type]) -> cl::Signature {
        let mut signature = self.module.make_signature();
        signature.params.extend(arguments.iter().copied().map(AbiParam::new));
        signature.returns.extend(results.iter().copied().map(AbiParam::new));
        signature
    }

    pub(super) fn signature(&self, ir: &Ir, arguments: &[Type], results: &[Type]) -> Result<cl::Signature> {
        let mut sides = [Vec::new(), vec![STATUS]];
        for (parts, types) in sides.iter_mut().zip([arguments, results]) {
            for &ty in types {
                parts.extend(self.layout.part_types(ir, ty)?);
            }
        }
        Ok(self.machine_signature(&sides[0], &sides[1]))
    }

    fn define(
        &mut self,
        ir: &Ir,
        (context, builder): &mut (cranelift_codegen::Context, FunctionBuilderContext),
        id: FuncId,
        op: Op,
        build: impl FnOnce(&mut Emitter) -> Result,
    ) -> Result {
        context.func.signature = self.module.declarations().get_function_decl(id).signature.clone();
        let mut emitter = Emitter {
            ir,
            unit: self,
            b: FunctionBuilder::new(&mut context.func, builder),
            op,
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            callees: FxHashMap::default(),
            failure: None,
            frame: None,
        };
        let start = emitter.b.create_block();
        emitter.b.append_block_params_for_function_params(start);
        emitter.b.switch_to_block(start);
        build(&mut emitter).map_err(|error| emitter.op.blame(ir, error))?;
        emitter.finish();
        tracing::debug!(target: "codegen", "{}", context.func.display());
        let defined =
            tracing::info_span!("cranelift").in_scope(|| self.module.define_function(id, context).map_err(internal));
        self.module.clear_context(context);
        defined.map_err(|error| op.blame(ir, error))
    }
}
