//! Compiling and calling native code, for each kind of kernel in `kernels/`.
#![allow(missing_docs, reason = "criterion declares the entry points")]

use criterion::{Criterion, criterion_group, criterion_main};
use purlin_benches::settings;
use purlin_codegen::{Array, Options, Program};
use purlin_interfaces::{Function, Side};
use purlin_ir::{Attr, Ir, Type};

/// Small numbers, which also serve as indices.
fn argument(ir: &Ir, ty: Type) -> Array<'static> {
    let (element, mut bytes) = (ty.element(ir), Vec::new());
    let number =
        |n| if element.is_float(ir) { Attr::float(ir, element, n as f64 / 64.0) } else { Attr::int(ir, element, n) };
    for position in 0..ty.element_count(ir).unwrap() {
        number(position * 37 % 101).as_scalar(ir).unwrap().write_le_bytes(&mut bytes);
    }
    Array::from_bytes(ir, ty, ty.shape(ir), &bytes)
}

fn suite(c: &mut Criterion) {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        let (name, mut ir) = (path.file_stem().unwrap().to_string_lossy(), Ir::new(purlin_tools::context()));
        let module = ir.parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let compile = || Program::compile(&ir, module, &Options::default()).unwrap();
        c.bench_function(&format!("compile {name}"), |b| b.iter(compile));

        let types = Function::all_in(&ir, module)[0].types(&ir, Side::Arguments);
        let (mut program, mut arguments) = (compile(), Vec::from_iter(types.iter().map(|&ty| argument(&ir, ty))));
        let mut function = program.function("main").unwrap();
        c.bench_function(&format!("call {name}"), |b| b.iter(|| function.call(&mut arguments).unwrap()));
    }
}

criterion_group!(name = benches; config = settings(); targets = suite);
criterion_main!(benches);
