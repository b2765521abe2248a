//! Native code gives what the interpreter gives.

use std::cell::Cell;

use purlin::codegen::{Array, Options, Program};
use purlin_interfaces::{Function, Side};
use purlin_interpreter::{Budget, Data, Datum, Machine, Place};
use purlin_ir::number::Scalar;
use purlin_ir::{Attr, DYNAMIC, Ir, Op, Result, Type, Visibility};

use crate::generate::{Kind, programs};
use crate::harness::{for_all, keep_meaning, parse};
use crate::linked::{Linked, Output};

/// How a function gets to run. `None` is in this process.
type Route = Option<Output>;

/// Small numbers, in which every open size is `size`.
fn argument(ir: &Ir, ty: Type, size: i64, seed: &mut i64) -> Array<'static> {
    let shape: Vec<i64> = ty.shape(ir).iter().map(|&own| if own == DYNAMIC { size } else { own }).collect();
    let (element, mut bytes) = (ty.element(ir), Vec::new());
    for _ in 0..shape.iter().product() {
        *seed = (*seed * 37 + 11) % 1009;
        let number = match element {
            Type::INDEX => Attr::int(ir, element, *seed % (size + 1)),
            _ if element.is_float(ir) => Attr::float(ir, element, (*seed % 23 - 11) as f64 / 4.0),
            _ => Attr::int(ir, element, *seed % 23 - 11),
        };
        number.as_scalar(ir).unwrap().write_le_bytes(&mut bytes);
    }
    Array::from_bytes(ir, ty, &shape, &bytes)
}

/// Anything may stand for what is undefined. Floats may have been summed in another order.
fn agrees(wanted: &Datum, found: &Datum) -> bool {
    match (wanted, found) {
        (Datum::Undefined(_), _) => true,
        (Datum::Array(a), Datum::Array(b)) => {
            a.shape == b.shape && a.elements.iter().zip(&b.elements).all(|(a, b)| agrees(a, b))
        }
        (Datum::Scalar(Scalar::Float(a)), Datum::Scalar(Scalar::Float(b))) => {
            let (a, b) = (a.to_f64(), b.to_f64());
            a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= 1e-4 * a.abs().max(1.0)
        }
        _ => wanted.as_scalar() == found.as_scalar(),
    }
}

/// The results, and then what the arguments hold afterwards.
fn interpret(ir: &Ir, function: Function, arguments: &[Array]) -> Result<(Data, String)> {
    let (mut machine, mut data) =
        (Machine::new(ir, function.op(), Budget { steps: 5_000_000, elements: 1 << 22 }), Data::new());
    for (array, &ty) in arguments.iter().zip(function.types(ir, Side::Arguments)) {
        let contents = array.to_datum(ir, ty)?;
        data.push(if ty.is_memref(ir) { machine.buffer_of(ty, &contents, Place::Foreign)? } else { contents });
    }
    let results = machine.call(function, data.clone())?;
    let all = results.into_iter().chain(data).map(|datum| machine.contents(datum)).collect::<Result<_, _>>()?;
    Ok((all, machine.take_printed()))
}

/// Returns on how many inputs the two were compared.
fn compare(ir: &Ir, module: Op, sizes: &[i64], route: Route) -> Result<usize> {
    let mut compared = 0;
    for function in Function::all_in(ir, module).into_iter().filter(|it| it.op().visibility(ir) == Visibility::Public) {
        let (given, wanted) = (function.types(ir, Side::Arguments), function.types(ir, Side::Results));
        let mut program = Program::compile(ir, module, &Options::default())?;
        let linked = route.map(|output| Linked::build(ir, module, &[function], output)).transpose()?;
        for (mut seed, &size) in (1..).zip(sizes) {
            let mut arguments: Vec<Array> = given.iter().map(|&ty| argument(ir, ty, size, &mut seed)).collect();
            let Ok((expected, _)) = interpret(ir, function, &arguments) else { continue };
            let results = match &linked {
                Some(linked) => linked.call(ir, function, &mut arguments)?.0,
                None => program.function(function.name(ir))?.call(&mut arguments)?,
            };
            for ((array, &ty), expected) in
                results.iter().chain(&arguments).zip(wanted.iter().chain(given)).zip(&expected)
            {
                let found = array.to_datum(ir, ty)?;
                if !agrees(expected, &found) {
                    return Err(function
                        .op()
                        .error(ir, format!("gives {found:?} at size {size}, and not {expected:?}")));
                }
            }
            compared += 1;
        }
    }
    Ok(compared)
}

fn check(text: &str, sizes: &[i64], route: Route) -> Result<usize, String> {
    let (ir, module) = parse(text)?;
    compare(&ir, module, sizes, route).map_err(|error| error.render(&ir, false))
}

fn agrees_on(kind: Kind, route: Route) {
    let compared = Cell::new(0);
    for_all(programs(kind), |program| {
        check(&program.0, &[0, 1, 3, 4, 19], route).map(|count| compared.set(compared.get() + count))
    });
    assert!(compared.get() > 0);
}

/// Declares each property for each route. Those through a C compiler take a minute each.
macro_rules! on_all_routes {
    ($($name:ident: $property:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn in_process() {
                $property(None);
            }

            #[test]
            #[ignore = "is slow, and needs cc"]
            fn as_object() {
                $property(Some(Output::Object));
            }

            #[test]
            #[ignore = "is slow, and needs clang"]
            fn as_llvm_ir() {
                $property(Some(Output::LlvmIr(None)));
            }
        }
    )*};
}

on_all_routes! {
    integers: |route| agrees_on(Kind::Integers, route);
    tensors: |route| agrees_on(Kind::Tensors, route);
    networks: |route| agrees_on(Kind::Networks, route);
    buffers: |route| agrees_on(Kind::Buffers, route);
    affine_loops: |route| agrees_on(Kind::Affine, route);
    contractions: contractions_of_any_layout;
    windows: convolutions;
}

/// Each operand gets any order of the loops that it uses, and the second may be a constant.
fn contractions_of_any_layout(route: Route) {
    use proptest::prelude::*;
    let extents = prop::array::uniform4(prop::sample::select(vec![1usize, 2, 3, 7, 16, 17, 70]));
    let orders = prop::array::uniform3(Just(vec![0usize, 1, 2]).prop_shuffle());
    for_all(
        (extents, orders, any::<bool>(), prop::sample::select(vec!["f32", "f64"])),
        |(mut extents, orders, is_constant, float)| {
            extents[0] = extents[0].min(2);
            let uses = [[0, 1, 3], [0, 2, 3], [0, 1, 2]];
            let dims = |operand: usize| orders[operand].iter().map(move |&at| uses[operand][at]);
            let [a, b, c] = [0, 1, 2].map(|operand| {
                format!("tensor<{}{float}>", dims(operand).map(|dim| format!("{}x", extents[dim])).collect::<String>())
            });
            let maps = [0, 1, 2].map(|operand| {
                format!(
                    "affine_map<(d0, d1, d2, d3) -> ({})>",
                    dims(operand).map(|dim| format!("d{dim}")).collect::<Vec<_>>().join(", ")
                )
            });
            let bytes: String = (0..extents[0] * extents[2] * extents[3])
                .flat_map(|at| match float {
                    "f32" => ((at % 13) as f32).to_le_bytes().to_vec(),
                    _ => ((at % 13) as f64).to_le_bytes().to_vec(),
                })
                .map(|byte| format!("{byte:02X}"))
                .collect();
            let text = format!(
                "func.func @f(%a: {a}, %given: {b}, %c: {c}) -> {c} {{
               %fixed = arith.constant dense<\"0x{bytes}\"> : {b}
               %r = linalg.contract indexing_maps = [{}] ins(%a, %{} : {a}, {b}) outs(%c : {c}) -> {c}
               return %r : {c}
             }}",
                maps.join(", "),
                if is_constant { "fixed" } else { "given" }
            );
            check(&text, &[1], route).map(|compared| assert_eq!(compared, 1))
        },
    );
}

/// In both layouts, with strides and dilations, into the middle of a padded result.
fn convolutions(route: Route) {
    let sizes = (1..6usize, 1..20usize, 1..11usize, 1..4usize, 1..3usize, 1..3usize);
    for_all((sizes, 0..3usize), |((channels, filters, side, window, stride, dilation), form)| {
        let wide = (side - 1) * stride + (window - 1) * dilation + 1;
        let (name, input, weights, output, padded, padding) = match form {
            0 => (
                "conv_2d_nchw_fchw",
                [2, channels, wide, wide].to_vec(),
                vec![filters, channels, window, window],
                [2, filters, side, side],
                [2, filters, side + 2, side + 2],
                "[0, 0, 1, 1]",
            ),
            1 => (
                "conv_2d_nhwc_fhwc",
                [2, wide, wide, channels].to_vec(),
                vec![filters, window, window, channels],
                [2, side, side, filters],
                [2, side + 2, side + 2, filters],
                "[0, 1, 1, 0]",
            ),
            _ => (
                "depthwise_conv_2d_nchw_chw",
                [2, channels, wide, wide].to_vec(),
                vec![channels, window, window],
                [2, channels, side, side],
                [2, channels, side + 2, side + 2],
                "[0, 0, 1, 1]",
            ),
        };
        let [x, w, y, z] = [&input[..], &weights, &output, &padded]
            .map(|shape| format!("tensor<{}f32>", shape.iter().map(|size| format!("{size}x")).collect::<String>()));
        let text = format!(
            "func.func @f(%x: {x}, %w: {w}) -> {z} {{
               %zero = arith.constant 0.0 : f32
               %empty = tensor.empty() : {y}
               %zeros = linalg.fill ins(%zero : f32) outs(%empty : {y}) -> {y}
               %y = linalg.{name} {{strides = dense<{stride}> : tensor<2xi64>, dilations = dense<{dilation}> : tensor<2xi64>}}
                    ins(%x, %w : {x}, {w}) outs(%zeros : {y}) -> {y}
               %z = tensor.pad %y low{padding} high{padding} {{
               ^bb0(%i: index, %j: index, %k: index, %l: index):
                 tensor.yield %zero : f32
               }} : {y} to {z}
               return %z : {z}
             }}"
        );
        check(&text, &[1], route).map(|compared| assert_eq!(compared, 1))
    });
}

keep_meaning! {
    preparing_tensors: Tensors, "tensors-to-buffers, prepare-for-native";
    preparing_buffers: Buffers, "prepare-for-native";
}
