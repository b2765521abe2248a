//! Builtin types and attributes read and print back.

use purlin_ir::text::{Parser, PrintOptions, Printer, Token};
use purlin_ir::{Attr, Context, MAX_NESTING, Result};

fn parse(ctx: &Context, text: &str) -> Result<Attr> {
    let mut parser = Parser::new(ctx, ctx.add_source("test", text.to_owned()), 0..text.len());
    let attr = parser.attr()?;
    parser.expect(Token::End).map(|_| attr)
}

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.allow_unregistered_dialects = true;
    ctx
}

#[track_caller]
fn check(input: &str, expected: &str) {
    let ctx = context();
    let attr = parse(&ctx, input).unwrap_or_else(|error| panic!("{input}: {}", error.message));
    let printed = Printer::to_text(&ctx, |printer| {
        printer.options = PrintOptions { local_scope: true, ..PrintOptions::default() };
        printer.attr(attr);
    });
    assert_eq!(printed, expected);
}

#[test]
fn canonical_spellings_print_back() {
    for text in [
        "tensor<0x?x4xcomplex<f8E4M3FN>, \"tiled\">",
        "memref<?x2xvector<[4]x2xsi7>, strided<[?, -1], offset: 3>, 2>",
        "memref<*xindex, {bank}>",
        "(tuple<>, none) -> (() -> ())",
        "[1, 2 : i8, 1.500000e+00, 0x7FF0000000000000 : f64, true, unit, @a::@\"b c\"]",
        "340282366920938463463374607431768211455 : ui128",
        "array<i1: true, false>",
        "array<i128: -170141183460469231731687303715884105728>",
        "dense<[[(1,2)], [(3,-4)]]> : tensor<2x1xcomplex<i8>>",
        "dense<[\"a\", \"\\FF\"]> : tensor<2x!other.text>",
        "sparse<[[0, 1], [1, 1]], [3, 4]> : tensor<2x2xi16>",
        "#other<\"a>b\" (->)> : i32",
        "loc(callsite(\"f\"(\"a.py\":1:2 to :9) at fused<1 : i8>[\"b\", \"c\":3:4 to 5:6]))",
    ] {
        check(text, text);
    }
}

#[test]
fn other_spellings_become_canonical() {
    check("255 : i8", "-1 : i8");
    check("memref<4 x f32, affine_map<(i) -> (i)>, 0>", "memref<4xf32>");
    let twice = "sparse<[[0, 0], [0, 0]], [1, 2]> : tensor<2x2xi8>";
    check(twice, twice);
    check("dense<[7, 7]> : vector<2xi4>", "dense<7> : vector<2xi4>");
    check("dense<\"0x03\"> : tensor<4294967296x4294967296xi8>", "dense<3> : tensor<4294967296x4294967296xi8>");
    check("dense<\"0x05\"> : tensor<3xi1>", "dense<[true, false, true]> : tensor<3xi1>");
    check("dense<\"0xF1F2\"> : tensor<2xi4>", "dense<[1, 2]> : tensor<2xi4>");
    check("{b = distinct[7]<>, a = #other<name<1>>}", "{a = #other.name<1>, b = distinct[0]<>}");
}

#[test]
fn mistakes_are_named() {
    let deep = "[".repeat(MAX_NESTING + 1);
    for (text, cause) in [
        ("128 : si8", "out of range"),
        ("1 : f32", "decimal point"),
        ("dense<[1, 2]> : tensor<3xi8>", "shape [2]"),
        ("dense<\"0x010203\"> : tensor<2xi8>", "expected 2 bytes"),
        ("dense<> : tensor<4294967296x4294967296xi8>", "found 0"),
        ("strided<[-9223372036854775808]>", "too far below zero"),
        ("sparse<[[2]], [1]> : tensor<2xi8>", "outside"),
        ("memref<2xf32, strided<[1, 1]>>", "rank 2"),
        ("{a, a}", "already has"),
        (&deep, "nests more than"),
    ] {
        let message = &parse(&context(), text).expect_err(text).message;
        assert!(message.contains(cause), "{text}: {message}");
    }
}
