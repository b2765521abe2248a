//! An object file that needs only the C library, and its header.

use std::fmt::Write;

use cranelift_module::{DataDescription, Module};
use cranelift_object::{ObjectBuilder, ObjectModule};
use purlin_func::Func;
use purlin_ir::{Ir, Op, Result, Type, Visibility, bail, ensure};

use crate::Options;
use crate::emit::{self, CSignature, Setting, c_name};
use crate::target::{Target, initial_bytes, lowered_copy, this_machine};

/// A compiled module.
pub struct Object {
    /// The object file, in this machine's format and for its processor.
    pub bytes: Vec<u8>,
    /// C declarations of the public functions, and of those that the module only declares.
    pub header: String,
}

/// The bytes of a global, beyond which an object file is refused.
const LARGEST_GLOBAL: usize = 1 << 31;

/// Compiles a verified module, which stays as it is, with MLIR's C calling convention.
pub fn compile_to_object(source: &Ir, module: Op, options: &Options) -> Result<Object> {
    let builder = ObjectBuilder::new(this_machine(true)?, "module", cranelift_module::default_libcall_names());
    let mut object = ObjectModule::new(builder.or_else(|error| bail!("{error}"))?);
    let header = emit_for_c(source, module, options, Target::host(), &mut object)?;
    Ok(Object { bytes: object.finish().emit().or_else(|error| bail!("{error}"))?, header })
}

/// Defines the functions and the globals of a module in `output`, and returns their header.
pub(crate) fn emit_for_c(
    source: &Ir,
    module: Op,
    options: &Options,
    target: Target,
    output: &mut dyn Module,
) -> Result<String> {
    purlin_ir::on_large_stack(|| {
        let target = Target { stands_alone: true, ..target };
        let (mut ir, module, buffers) = lowered_copy(source, module, &Options { target, ..options.clone() })?;
        for (global, id) in emit::emit(&mut ir, module, output, Setting { target, buffers, steps_left: None })?.globals
        {
            let data = global_data(&ir, global).map_err(|error| global.0.blame(&ir, error))?;
            output.define_data(id, &data).or_else(|error| bail!("{error}"))?;
        }
        header(&ir, module)
    })
}

fn global_data(ir: &Ir, global: purlin_memref::Global) -> Result<DataDescription> {
    let ((stored, size, alignment), mut data) = (initial_bytes(ir, global)?, DataDescription::new());
    ensure!(size < LARGEST_GLOBAL, "is too large for an object file");
    data.set_align(alignment.max(64) as u64);
    if stored.iter().all(|&byte| byte == 0) {
        data.define_zeroinit(size);
    } else {
        data.define(stored.repeat(size / stored.len()).into());
    }
    Ok(data)
}

/// A number that C has no type for is its bits.
fn c_number(ir: &Ir, ty: Type) -> String {
    match (ty, ty.bit_width(ir)) {
        (Type::F32, _) => "float".into(),
        (Type::F64, _) => "double".into(),
        (_, Some(1)) => "bool".into(),
        (_, Some(bits @ (8 | 16 | 32 | 64))) if !ty.is_float(ir) => format!("int{bits}_t"),
        (_, Some(bits @ (2..=16 | 25..=32 | 57..=64))) => format!("uint{}_t", bits.next_multiple_of(8)),
        _ => "void".into(),
    }
}

fn header(ir: &Ir, module: Op) -> Result<String> {
    let (mut structs, mut functions) = (std::collections::BTreeSet::new(), String::new());
    let mut c_type = |ty: Type| {
        let Some(shape) = ty.ranked_shape(ir) else { return c_number(ir, ty) };
        let (number, rank) = (c_number(ir, ty.element(ir)), shape.len());
        let name = format!("memref_{rank}d_{}", number.trim_end_matches("_t"));
        let dims = if rank > 0 { format!(", sizes[{rank}], strides[{rank}]") } else { String::new() };
        structs.insert(format!(
            "#ifndef PURLIN_{name}\n#define PURLIN_{name}\n\
             typedef struct {{ {number} *allocated, *aligned; int64_t offset{dims}; }} {name};\n#endif\n"
        ));
        name
    };
    for function in module.region(ir, 0).ops(ir).filter_map(|op| op.cast::<Func>(ir)) {
        if function.0.visibility(ir) != Visibility::Public && function.entry(ir).is_some() {
            continue;
        }
        let name = c_name(function.0.symbol_name(ir).map_or("", |name| name.as_str(ir)));
        let by_pointer = |&ty: &Type| c_type(ty) + if ty.is_memref(ir) { " *" } else { "" };
        let mut arguments: Vec<String> = function.argument_types(ir).iter().map(by_pointer).collect();
        let mut results: Vec<String> = function.result_types(ir).iter().map(|&ty| c_type(ty)).collect();
        if results.len() > 1 {
            let fields: String = results.iter().enumerate().map(|(at, ty)| format!("{ty} result{at}; ")).collect();
            results = vec![format!("{}_results", name.trim_start_matches('_'))];
            let _ = writeln!(functions, "typedef struct {{ {fields}}} {};", results[0]);
        }
        if CSignature::of(ir, function)?.has_result_struct() {
            arguments.insert(0, results.remove(0) + " *result");
        }
        let (result, arguments) = (results.first().map_or("void", String::as_str), arguments.join(", "));
        let _ = writeln!(functions, "{result} {name}({});", if arguments.is_empty() { "void" } else { &arguments });
    }
    Ok(format!(
        "#pragma once\n#include <stdbool.h>\n#include <stdint.h>\n\n{}\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{functions}\n#ifdef __cplusplus\n}}\n#endif\n",
        String::from_iter(structs)
    ))
}
