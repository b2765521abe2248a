//! What the author of a compiler relies on, and the message that each of their mistakes gets.

mod analyses;
mod conversion;
mod declarations;
mod patterns;
mod running;

use purlin::prelude::*;

fn parse_in(ctx: Context, text: &str) -> (Ir, Op) {
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text).unwrap_or_else(|error| panic!("{error}"));
    (ir, module)
}

fn parse(text: &str) -> (Ir, Op) {
    parse_in(purlin::context(), text)
}

fn find(ir: &Ir, root: Op, name: &str) -> Op {
    root.walk(ir).find(|op| op.name(ir) == name).unwrap()
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no '{part}' in:\n{text}");
    }
}
