//! A large module is read, changed and printed in parts. Nothing of that may show in the outcome.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use purlin_ir::constraint::ANY;
use purlin_ir::pass::{Pipeline, Streamed, from_fn, from_local_fn, per_function};
use purlin_ir::property::{FlatSymbolRef, SymbolName};
use purlin_ir::text::PrintOptions;
use purlin_ir::{Attr, Context, Diagnostic, Ir, Op, Result, Rewriter, Severity, SymbolTables, Type, bail, ensure};

purlin_ir::ops! {
    /// A function.
    op Define "toy.define" () {
        traits: SYMBOL | ISOLATED | NO_TERMINATOR;
        properties: (sym_name: SymbolName);
        regions: (body: block);
        format: "$sym_name attr-dict-with-keyword $body";
    }
    /// Names one.
    op Invoke "toy.invoke" () {
        properties: (callee: FlatSymbolRef);
        format: "$callee attr-dict";
        verify_symbols: |ir, op, symbols| {
            ensure!(symbols.lookup(ir, op, Invoke(op).callee(ir)).is_some(), "names nothing");
            Ok(())
        };
    }
    /// Some value.
    op Make "toy.make" () -> (result: ANY) { format: "attr-dict `:` type($result)"; }
}

const FUNCTIONS: usize = 700;

/// A module of about 700 KB and 21,000 ops, in which each function starts with what `first` gives.
fn functions(first: impl Fn(usize) -> String) -> String {
    let filler: String = (0..30).map(|line| format!("    %value{line} = toy.make : i32\n")).collect();
    (0..FUNCTIONS).map(|number| format!("  toy.define @f{number} {{\n    {}\n{filler}  }}\n", first(number))).collect()
}

fn in_one(number: usize, text: &str) -> String {
    functions(|own| if own == number { text.to_owned() } else { String::new() })
}

/// Copies each callee's `size` to its calls, gives a remark at each op marked `tell`, and fails at one marked `fail`.
fn annotate(rw: &mut Rewriter, root: Op) -> Result {
    let mut symbols = SymbolTables::default();
    for op in root.walk(rw).collect::<Vec<_>>() {
        if let Some(callee) = op.cast::<Invoke>(rw).and_then(|call| symbols.lookup(rw, op, call.callee(rw))) {
            rw.set_attr(op, "callee_size", callee.attr(rw, "size"));
        }
        if op.attr(rw, "tell").is_some() {
            rw.report(Diagnostic::new(Severity::Remark, op.location(rw), "told"));
        }
        if op.attr(rw, "fail").is_some() {
            return Err(op.error(rw, "fails"));
        }
    }
    Ok(())
}

fn annotating_twice() -> Pipeline {
    let mut pipeline = Pipeline::new(Some("builtin.module"));
    pipeline.push("first", per_function(annotate).unwrap());
    let mut nested = Pipeline::new(Some("toy.define"));
    nested.push("second", per_function(annotate).unwrap());
    pipeline.nest(nested);
    pipeline
}

fn arena(use_threads: bool) -> Ir {
    let mut ctx = Context::new();
    ctx.register_dialect("toy");
    ctx.register_ops(OPS);
    ctx.use_threads = use_threads;
    Ir::new(ctx)
}

/// The output or the error, after all remarks; and whether the module was streamed.
fn run(text: &str, pipeline: &Pipeline, options: PrintOptions, streams: bool, use_threads: bool) -> (String, bool) {
    let ir = &mut arena(use_threads);
    let (source, range) = (ir.add_source("input", text.to_owned()), 0..text.len());
    let start = if streams {
        pipeline.stream(ir, source, range, options)
    } else {
        ir.parse_source(source, range, true).map(Streamed::Parsed)
    };
    let was_streamed = matches!(start, Ok(Streamed::Printed(_)));
    let outcome = start.and_then(|start| match start {
        Streamed::Printed(text) => Ok(text),
        Streamed::Parsed(root) => {
            purlin_ir::verify(ir, root)?;
            pipeline.run(ir, root, &mut ())?;
            Ok(root.print(ir, options))
        }
    });
    let remarks: String = ir.take_diagnostics().iter().map(|remark| remark.render(ir, false)).collect();
    (remarks + &outcome.map_or_else(|error| error.render(ir, false), |text| text.to_string()), was_streamed)
}

/// Every way to run gives one outcome, which has `wanted` in it.
#[track_caller]
fn check_with(text: &str, pipeline: &Pipeline, options: PrintOptions, wanted: &str, must_stream: bool) {
    let (whole, _) = run(text, pipeline, options, false, false);
    assert!(whole.contains(wanted), "{:.600}", whole);
    assert!(run(text, pipeline, options, false, true).0 == whole, "threads change the outcome");
    for use_threads in [false, true] {
        let (outcome, was_streamed) = run(text, pipeline, options, true, use_threads);
        assert!(outcome == whole, "streaming changes the outcome");
        assert_eq!(was_streamed, must_stream);
    }
}

#[track_caller]
fn check(text: &str, wanted: &str, must_stream: bool) {
    check_with(text, &annotating_twice(), PrintOptions::default(), wanted, must_stream);
}

#[test]
fn a_module_is_streamed_with_or_without_its_own_op() {
    let plain = in_one(0, "");
    check(&plain, "@f699", true);
    check(&format!("\u{feff}module @m attributes {{a.b}} {{\r\n{}}}", plain.replace('\n', "\r\n")), "module @m", true);
}

#[test]
fn symbols_of_other_parts_are_found() {
    let calls = functions(|number| format!("toy.invoke @f{}", (number + 350) % FUNCTIONS));
    check(&calls.replace("@f3 {", "@f3 attributes {size = 7} {"), "toy.invoke @f3 {callee_size = 7 : i64}", true);
    check(&in_one(300, "toy.invoke @nowhere"), "names nothing", false);
    check(&in_one(0, "").replace("@f500 ", "@f100 "), "@f100 is defined twice", false);
}

#[test]
fn aliases_are_numbered_in_the_order_of_the_whole() {
    let maps = functions(|number| {
        let map = format!("affine_map<(d0) -> (d0 + {})>", number * 7 % 300 + 1);
        format!("%m = toy.make {{a = #given, b = dense_resource<blob> : tensor<1xi8>}} : memref<4xf32, {map}>")
    });
    let resources = r#"{-# dialect_resources: { builtin: { blob: "0x0100000007" } } #-}"#;
    check(&format!("#given = affine_set<(d0) : (d0 >= 0)>\n{maps}{resources}"), "#map299 = ", true);
    check(&format!("{}#late = 1", in_one(300, "toy.make {a = #late} : i1")), "the alias '#late' is not defined", false);
}

#[test]
fn locations_may_be_defined_at_the_end() {
    let located = functions(|number| format!("toy.make : i1 loc(#place{})", number % 3));
    let places = r#"#place0 = loc("a":1:2) #place1 = loc("b") #place2 = loc(callsite(#place0 at #place1))"#;
    let options = PrintOptions { debug_info: true, ..PrintOptions::default() };
    check_with(&(located + places), &annotating_twice(), options, "callsite(#loc", true);
}

#[test]
fn a_distinct_attribute_is_one_in_all_parts() {
    let distinct = functions(|number| format!("toy.make {{a = distinct[{}]<1>}} : i1", number % 2));
    let (outcome, _) = run(&distinct, &annotating_twice(), PrintOptions::default(), true, true);
    assert!(outcome.contains("distinct[1]") && !outcome.contains("distinct[2]"));
}

#[test]
fn remarks_and_the_first_error_keep_their_order() {
    let marked = |mark: &str| functions(|number| if number % 200 == 99 { mark.to_owned() } else { String::new() });
    check(&marked("toy.make {tell} : i1"), "input:3269:5: remark: told", true);
    check(&marked("toy.make {fail} : i1"), "input:3269:5: error", false);
    check(&(marked("toy.make : ?") + "?"), "input:3269:16: error", false);
}

#[test]
fn a_wrong_guess_at_the_start_of_an_op_does_no_harm() {
    let inner = in_one(0, "");
    check(&format!("module {{\n{inner}}}\nmodule {{\n{inner}}}"), "@f699", false);
    check(
        &inner
            .replace("  toy.define @f200", "module {\n  toy.define @f200")
            .replace("  toy.define @f600", "}\n  toy.define @f600"),
        "@f699",
        false,
    );
    check(&format!("%value3 = toy.make : i1\n{inner}"), "%value3 is defined twice", false);
}

#[test]
fn a_pass_that_may_need_more_than_a_part_gets_the_whole() {
    let count_callee = |rw: &mut Rewriter, function: Op| {
        for call in function.walk(rw).filter_map(|op| op.cast::<Invoke>(rw)).collect::<Vec<_>>() {
            let Some(callee) = SymbolTables::default().lookup(rw, call.0, call.callee(rw)) else { bail!("no callee") };
            rw.set_attr(call.0, "ops", Attr::int(rw, Type::I64, callee.walk(rw).count() as i64));
        }
        Ok(())
    };
    let (mut local, mut nested) = (Pipeline::new(None), Pipeline::new(Some("toy.define")));
    nested.push("count", from_local_fn(count_callee).unwrap());
    local.nest(nested);
    check_with(&in_one(300, "toy.invoke @f500"), &local, PrintOptions::default(), "ops = 31", false);

    let (mut global, runs) = (Pipeline::new(None), Arc::new(AtomicUsize::new(0)));
    let counter = runs.clone();
    global.push("count", from_fn(move |_, _| Ok(_ = counter.fetch_add(1, Ordering::Relaxed))).unwrap());
    check_with(&in_one(0, ""), &global, PrintOptions::default(), "@f699", false);
    assert_eq!(runs.load(Ordering::Relaxed), 4);
}

#[test]
fn functions_keep_their_handles() {
    let ir = &mut arena(true);
    let root = ir.parse(&in_one(300, "toy.invoke @f5")).unwrap();
    let functions: Vec<Op> = root.region(ir, 0).ops(ir).collect();
    let mark = |rw: &mut Rewriter, part: Op| {
        part.region(rw, 0).ops(rw).collect::<Vec<_>>().into_iter().for_each(|op| rw.set_attr(op, "seen", Attr::UNIT));
        Ok(())
    };
    ir.rewriter().per_function(root, mark).unwrap();
    purlin_ir::verify(ir, root).unwrap();
    assert!(root.region(ir, 0).ops(ir).eq(functions.iter().copied()));
    assert!(functions.iter().all(|function| function.attr(ir, "seen").is_some() && function.walk(ir).count() > 30));
}
