//! What is written reads back the same, and no damage to a file makes the reader panic.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::Config;
use purlin_ir::constraint::ANY;
use purlin_ir::property::{Int64, Str, Unit};
use purlin_ir::text::PrintOptions;
use purlin_ir::{Context, Ir, Op, Result};

purlin_ir::ops! {
    /// Has each way in which a property is stored.
    op Mixed "own.mixed" (first: [ANY], second: [ANY]) {
        properties: (size: Int64, label: Str?, count: Int64 = 3, fast: Unit);
    }
}

const SAMPLE: &str = r#"
module @sample attributes {
  a.numbers = [1 : i1, -3 : i8, -70000 : i32, 18446744073709551615 : ui64, -5 : i130, 7 : si9, 9 : index, 1.5 : f16,
               -0.0 : f64, 2.5 : f80, 1.0 : f128, 0.5 : f8E5M2, 3.0 : bf16],
  a.names = ["naïve", "\FF\00", "typed" : i8, @f, @f::@g, unit, distinct[0]<1>, distinct[0]<1>, #other.thing<1>],
  a.arrays = [array<i1: true, false>, array<i32: -1, 2>, array<f32: 1.5>, array<i64>],
  a.elements = [dense<[true, false, true]> : tensor<3xi1>, dense<true> : vector<9xi1>, dense<[1, -2]> : tensor<2xi4>,
                dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, dense<> : tensor<0xf32>, dense<["a", "b"]> : tensor<2x!other.s>,
                sparse<[[1]], [2.0]> : tensor<4xf32>, dense_resource<weights> : tensor<2xi8>, dense_resource<absent> : tensor<2xi8>],
  a.types = [(index, none) -> tuple<f32, i3>, tensor<?x2xf32, "code">, tensor<*xf32>, vector<2x[4]xi8>, memref<*xi8, 2>,
             memref<*xi8>, memref<?xf32, strided<[2], offset: ?>, 1>, memref<f32>, !quant.uniform<i8:f32, 0.5>],
  a.maps = [affine_map<(d0)[s0] -> (d0 + s0)>, affine_set<(d0) : (d0 >= 0)>]
} {
  %x:2 = "other.pair"() <{p = 1}> : () -> (i32, i32) loc(callsite("f" at fused<"why">["a":1:2, "b":1:2 to :9, "c":1:2 to 3:4]))
  "other.graph"(%x#0) ({
  ^entry(%a: i32 loc(unknown), %b: i32):
    "other.jump"(%x#0, %a)[^last] : (i32, i32) -> ()
  ^middle:
    "own.mixed"(%late, %a, %x#0) <{size = 2, label = "l", fast, operandSegmentSizes = array<i32: 1, 2>}> : (f32, i32, i32) -> ()
    "nameless"() : () -> ()
  ^last:
    %late = "other.value"(%a) : (i32) -> f32
    "other.jump"()[^middle] : () -> ()
  }, {}) : (i32) -> ()
  module { "own.mixed"() <{size = 0, operandSegmentSizes = array<i32: 0, 0>}> : () -> () }
}
{-#
  dialect_resources: {builtin: {weights: "0x400000000102"}},
  external_resources: {tool: {flag: true, text: "t", data: "0x0200000009"}}
#-}"#;

fn new_ir() -> Ir {
    let mut ctx = Context::new();
    ctx.register_dialect("own");
    ctx.register_ops(OPS);
    ctx.allow_unregistered_dialects = true;
    Ir::new(ctx)
}

fn read(bytes: Vec<u8>) -> Result<(Ir, Op)> {
    let mut ir = new_ir();
    let root = purlin_bytecode::read(&mut ir.rewriter(), "file", Arc::new(bytes))?;
    purlin_ir::verify(&ir, root).map(|()| (ir, root))
}

fn sample() -> (Ir, Op, Vec<u8>) {
    let mut ir = new_ir();
    let root = ir.parse(SAMPLE).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
    let bytes = purlin_bytecode::write(&ir, root).to_vec();
    (ir, root, bytes)
}

fn text(ir: &Ir, root: Op) -> String {
    root.print(ir, PrintOptions { debug_info: true, ..PrintOptions::default() }).to_string()
}

/// For each operand, the users of its value in their order.
fn use_orders(ir: &Ir, root: Op) -> Vec<Vec<String>> {
    let operands = root.walk(ir).flat_map(|op| op.operands(ir));
    operands.map(|value| value.users(ir).map(|user| user.name(ir).to_owned()).collect()).collect()
}

#[test]
fn everything_reads_back() {
    let (ir, root, bytes) = sample();
    let (copy, copied_root) = read(bytes.clone()).unwrap();
    assert_eq!(text(&copy, copied_root), text(&ir, root));
    assert_eq!(use_orders(&copy, copied_root), use_orders(&ir, root));
    assert_eq!(purlin_bytecode::write(&copy, copied_root).to_vec(), bytes);
}

#[test]
fn a_newer_version_names_its_producer() {
    let Err(error) = read(b"ML\xEFR\x0FMLIR99\0".to_vec()) else { panic!("version 7 was read") };
    assert!(error.message.contains("\"MLIR99\" wrote it in version 7"), "{error}");
}

#[test]
fn only_a_newer_producer_is_told_to_write_text() {
    for (producer, is_newer) in [("MLIR24.0.0git", true), ("MLIR22.1.8", false), ("other 99", false)] {
        let Err(error) = read([b"ML\xEFR\x0D", producer.as_bytes(), b"\0"].concat()) else { panic!("it was read") };
        assert!(error.message.contains(producer) && error.message.contains("as text") == is_newer, "{error}");
    }
}

#[test]
fn every_truncation_is_an_error() {
    let (.., bytes) = sample();
    for length in 0..bytes.len() {
        assert!(read(bytes[..length].to_vec()).is_err(), "{length} bytes were read");
    }
}

#[test]
fn sharing_cannot_make_an_attribute_huge() {
    let mut ir = new_ir();
    let root = ir.parse("module {}").unwrap();
    let doubled = (0..60).fold(purlin_ir::Attr::UNIT, |half, _| purlin_ir::Attr::array(&ir, [half, half]));
    ir.rewriter().set_attr(root, "a.huge", doubled);
    let Err(error) = read(purlin_bytecode::write(&ir, root).to_vec()) else { panic!("it was read") };
    assert!(error.message.contains("spelled out"), "{error}");
}

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(3000, |cases| cases.parse().unwrap());
    Config { cases, failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damage_is_an_error_or_a_module(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>(), any::<bool>()), 1..4)) {
        static BYTES: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| sample().2);
        let mut bytes = BYTES.clone();
        for (at, value, is_small) in edits {
            *at.get_mut(&mut bytes) = if is_small { (value % 48) | 1 } else { value };
        }
        if let Ok((ir, root)) = read(bytes) {
            let (copy, copied_root) = read(purlin_bytecode::write(&ir, root).to_vec()).unwrap();
            prop_assert_eq!(text(&copy, copied_root).lines().count(), text(&ir, root).lines().count());
        }
    }
}
