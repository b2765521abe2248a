//! The printing functions of MLIR's runner library, in terms of `vector.print`, for code that has no run time.

use purlin_arith::{CmpIPredicate, Constant, IndexCast};
use purlin_func::{Func, Return};
use purlin_interfaces::Mixed;
use purlin_ir::{Attr, Op, Rewriter, Type, Value, Values};
use purlin_lowering::StridedLayout;
use purlin_vector::{Print, Punctuation};

use crate::indices::compare;

/// Gives a body to each of them that a module declares.
pub(super) fn define_printers(rw: &mut Rewriter, module: Op) {
    for function in module.region(rw, 0).ops(rw).filter_map(|op| op.cast::<Func>(rw)).collect::<Vec<_>>() {
        let name = function.0.symbol_name(rw).and_then(|name| name.as_str(rw).strip_prefix("print"));
        let types = function.argument_types(rw).to_vec();
        let print: fn(&mut Rewriter, &[Value]) = match (name.unwrap_or_default(), &types[..]) {
            _ if function.entry(rw).is_some() || !function.result_types(rw).is_empty() => continue,
            ("Newline", []) => |rw, _| text(rw, "\n"),
            ("Comma", []) => |rw, _| text(rw, ", "),
            ("Open", []) => |rw, _| text(rw, "( "),
            ("Close", []) => |rw, _| text(rw, " )"),
            ("I64" | "F16" | "BF16" | "F32" | "F64", [_]) => |rw, arguments| number(rw, arguments[0]),
            // An index is printed without a sign.
            ("U64", [Type::I64]) => |rw, arguments| {
                let unsigned = IndexCast::build(rw, Type::INDEX, arguments[0]).result(rw);
                number(rw, unsigned)
            },
            (kind, [ty]) if kind.starts_with("Memref") && !kind.starts_with("MemrefShape") && ty.is_memref(rw) => {
                |rw, arguments| super::ranks::with_rank(rw, arguments[0], &memref)
            }
            _ => continue,
        };
        rw.location = function.0.location(rw);
        let entry = rw.new_block(function.body(rw), &types);
        rw.at_end(entry);
        print(rw, &Values::from_slice(entry.arguments(rw)));
        Return::build(rw, &[]);
    }
}

fn text(rw: &mut Rewriter, text: &str) {
    let op = Print::build(rw, None);
    rw.set_attr(op.0, "stringLiteral", Attr::string(rw, text));
}

fn number(rw: &mut Rewriter, number: Value) {
    Print::build(rw, Some(number)).set_punctuation(rw, Punctuation::None);
}

/// Some indices with their signs, after a label.
fn list(rw: &mut Rewriter, label: &str, indices: &[Mixed]) {
    text(rw, label);
    for (position, index) in indices.iter().enumerate() {
        if position > 0 {
            text(rw, ", ");
        }
        let index = index.materialize(rw);
        let signed = IndexCast::build(rw, Type::I64, index).result(rw);
        number(rw, signed);
    }
}

fn memref(rw: &mut Rewriter, buffer: Value) {
    let layout = StridedLayout::of(rw, buffer);
    list(rw, &format!("Unranked Memref base@ = 0x0 rank = {} offset = ", layout.sizes.len()), &[layout.offset]);
    list(rw, " sizes = [", &layout.sizes);
    list(rw, "] strides = [", &layout.strides);
    let (open, close) = if layout.sizes.is_empty() { ("[", "]") } else { ("", "") };
    text(rw, &format!("] data = \n{open}"));
    rows(rw, buffer, &layout.sizes, &[]);
    text(rw, &format!("{close}\n"));
}

/// The elements whose index starts with `outer`.
fn rows(rw: &mut Rewriter, buffer: Value, sizes: &[Mixed], outer: &[Value]) {
    let Some(size) = sizes.get(outer.len()) else {
        let element = purlin_memref::Load::build(rw, buffer, outer).result(rw);
        return number(rw, element);
    };
    let between = purlin_interpreter::memref_separator(outer.len(), sizes.len());
    let bounds = [Constant::index(rw, 0), size.materialize(rw), Constant::index(rw, 1)];
    text(rw, "[");
    purlin_scf::For::create(rw, bounds, &[], |rw, index, _| {
        let is_later = compare(rw, index.into(), CmpIPredicate::Ne, 0.into());
        purlin_scf::If::when(rw, is_later, |rw| text(rw, &between));
        rows(rw, buffer, sizes, &[outer, &[index]].concat());
        Values::new()
    });
    text(rw, "]");
}
