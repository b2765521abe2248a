//! Each mistake in a declaration gets its message.

use crate::{Expand, expand_ops, parametric, with_core};

/// The error is the macro's own, or else that of an assertion that it leaves to the compiler.
#[track_caller]
fn check(expand: Expand, declaration: &str, message: &str) {
    let outcome = with_core(format!("core {declaration}").parse().unwrap(), expand);
    let said = outcome.map_or_else(|error| error.to_string(), |output| output.to_string());
    assert!(said.contains(message), "{said}");
}

#[test]
fn formats_that_lose_something() {
    let op =
        |parts: &str, body: &str, message| check(expand_ops, &format!(r#"op A "t.a" {parts} {{ {body} }}"#), message);
    op("(lhs: ANY, rhs: ANY)", r#"format: "$lhs attr-dict type(operands)";"#, "leaves out the operand `rhs`");
    op("(lhs: ANY)", r#"format: "$lhs attr-dict";"#, "leaves out the type of `lhs`");
    op("(a: ANY = same(b)) -> (b: ANY = same(a))", r#"format: "$a attr-dict";"#, "leaves out the type of `b`");
    op("()", r#"properties: (axis: Int64); format: "";"#, "loses the property `axis`");
    op("()", r#"format: "";"#, "needs `attr-dict`");
    op("()", r#"regions: (body: block); format: "attr-dict";"#, "leaves out the region `body`");
    op("(a: INDEX?, b: INDEX)", r#"format: "($a^ $b)? attr-dict";"#, "the operand `b`, which is not optional");
    op("(a: INDEX?)", r#"properties: (n: Int64); format: "($a^ $n)? attr-dict";"#, "the property `n`, which is not");
    op("(lhs: ANY)", r#"format: "$lsh attr-dict";"#, "names `lsh`, which is not declared");
    op("(lhs: ANY = same(rsh))", "", "is named `rsh`");
    op("(value: ANY) -> (value: ANY)", "", "`value` is declared twice");
}

#[test]
fn traits_that_cannot_be_honoured() {
    let op =
        |parts: &str, body: &str, message| check(expand_ops, &format!(r#"op A "t.a" {parts} {{ {body} }}"#), message);
    op("() -> (result: ANY)", "traits: CONSTANT;", "`CONSTANT` needs a property that holds the value, so `A` cannot");
    op("(a: ANY) -> (result: ANY)", "traits: CONSTANT;", "no operand");
    op("(a: ANY) -> (result: ANY)", "traits: COMMUTATIVE;", "two operands");
    op("(a: ANY, b: ANY) -> (result: ANY)", "traits: INVOLUTION;", "one operand and one result");
    op("()", "traits: SYMBOL;", "`sym_name`");
    op("()", "traits: ISOLATED;", "needs a region");
    op("() -> (result: ANY)", "traits: RETURN_LIKE;", "no result");
    op("()", "successors: (next);", "the successor `next` needs the trait `TERMINATOR`");
}

#[test]
fn mistakes_in_types() {
    let ty = |rest: &str, message| check(parametric::expand, &format!(r#"type A "t.a" {rest}"#), message);
    ty(r#"(n: Int64, m: Int64) { format: "`<` $n `>`"; }"#, "leaves out the parameter `m`");
    ty(r#"(n: Int64) { format: "`<` $k `>`"; }"#, "names `k`");
    ty(r#"(n: Int64) { format: "(`<` $n^ `>`)?"; }"#, "which has a default");
    ty("(n: Int64?);", "give it a default");
}
