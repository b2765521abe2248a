//! Printing and parsing are inverses, and no text makes the reader panic.

use proptest::prelude::*;
use purlin_ir::text::PrintOptions;
use purlin_ir::{Attr, Ir, Op, Traits};

use crate::generate::{Kind, Program, programs};
use crate::harness::{for_all, parse};

fn any_program() -> impl Strategy<Value = Program> {
    prop_oneof![programs(Kind::Integers), programs(Kind::Tensors), programs(Kind::Buffers), programs(Kind::Affine)]
}

#[test]
fn printing_then_parsing_changes_nothing() {
    for_all((any_program(), any::<[bool; 3]>()), |(program, [generic, local_scope, debug_info])| {
        let (ir, root) = parse(&program.0)?;
        let printed =
            root.print(&ir, PrintOptions { generic, local_scope, debug_info, elide_elements_above: None }).to_string();
        let (read_back, new_root) = parse(&printed)?;
        (new_root.to_text(&read_back) == root.to_text(&ir)).then_some(()).ok_or(printed)
    });
}

/// The ops that a custom form always spells out: no terminator, and nothing in the body of a linalg op.
fn spelled_ops(ir: &Ir, root: Op) -> impl Iterator<Item = Op> {
    let is_in_body = |op: Op| op.parent_op(ir).is_some_and(|parent| parent.name(ir).starts_with("linalg."));
    root.walk(ir).filter(move |&op| !op.has(ir, Traits::TERMINATOR) && !is_in_body(op))
}

#[test]
fn custom_forms_keep_an_attribute_on_any_op() {
    for_all(any_program(), |program| {
        let (mut ir, root) = parse(&program.0)?;
        let ops: Vec<Op> = root.walk(&ir).collect();
        let mut rw = ir.rewriter();
        for &op in &ops {
            rw.set_attr(op, "user.mark", Attr::bool(true));
        }
        let printed = root.to_text(&ir);
        let (read_back, new_root) = parse(&printed)?;
        let is_marked = |op: Op| op.attr(&read_back, "user.mark").is_some();
        spelled_ops(&read_back, new_root).all(is_marked).then_some(()).ok_or(printed)
    });
}

#[test]
fn mutated_text_gives_a_module_or_a_located_error() {
    let edits = prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..4), 32);
    for_all((any_program(), any::<bool>(), edits), |(program, generic, edits)| {
        let (ir, root) = parse(&program.0)?;
        let text = root.print(&ir, PrintOptions { generic, ..PrintOptions::default() }).to_string();
        let tokens: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric() && !"%_.".contains(c)).collect();
        for (at, other, kind) in edits {
            let (mut mutated, at) = (tokens.clone(), at.index(tokens.len()));
            match kind {
                0 => mutated[at] = "",
                1 => mutated[at] = tokens[other.index(tokens.len())],
                2 => mutated.insert(at, *other.get(&["-", "0", "?", "9223372036854775807", "é", "\"", "[", "<"])),
                _ => mutated.truncate(at),
            }
            match parse(&mutated.concat()) {
                Ok((ir, root)) => parse(&root.to_text(&ir)).map(drop)?,
                Err(error) => error.starts_with("<text>:").then_some(()).ok_or(error)?,
            }
        }
        Ok(())
    });
}
