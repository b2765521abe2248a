//! Calling native code from Rust: values in and out, host functions, and each way in which a run can fail.

use purlin_codegen::{Array, Options, Program};
use purlin_ir::number::{Float, FloatFormat};
use purlin_ir::{Context, Ir, Result, Type};

fn compile<'a>(text: &str) -> Result<Program<'a>> {
    let mut ctx = Context::new();
    purlin_codegen::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let module = ir.parse(text)?;
    Program::compile(&ir, module, &Options::default())
}

fn call(text: &str, arguments: &mut [Array]) -> Result<Vec<Array<'static>>> {
    compile(text)?.function("f")?.call(arguments)
}

#[track_caller]
fn is_refused(text: &str, message: &str) {
    let Err(error) = compile(text) else { panic!("it was compiled") };
    assert!(error.message.contains(message), "{error}");
}

#[test]
fn each_undefined_step_is_an_error() {
    let numbers = [1i32, 2, 3];
    for (body, index, message) in [
        ("%r = memref.load %m[%i] : memref<?xi32>", 3, "'memref.load' op is out of bounds"),
        ("%r = memref.load %m[%i] : memref<?xi32>", -1, "is out of bounds"),
        (
            "%v = vector.load %m[%i] : memref<?xi32>, vector<2xi32>\nvector.print %v : vector<2xi32>",
            2,
            "is out of bounds",
        ),
        (
            "%s = memref.subview %m[0] [3] [%i] : memref<?xi32> to memref<3xi32, strided<[?]>>",
            i64::MIN,
            "out of bounds",
        ),
        ("%r = memref.cast %m : memref<?xi32> to memref<4xi32>", 0, "does not fit memref<4xi32>"),
        (
            "%b = memref.alloc() : memref<8xi8>
             %r = memref.view %b[%i][] : memref<8xi8> to memref<4294967296x1073741824xi64>",
            0,
            "'memref.view' op is out of bounds",
        ),
        ("%r = memref.alloc() : memref<4294967296x1073741824xi64>", 0, "runs out of memory"),
        ("%r = memref.alloca() : memref<4294967296x1073741824xi64>", 0, "runs out of memory"),
        ("%r = memref.alloc() : memref<4294967296x4294967296xi8>", 0, "too large for native code"),
        (
            "%r = memref.reinterpret_cast %m to offset: [0], sizes: [4294967297, 2], strides: [4294967296, 1]
               : memref<?xi32> to memref<4294967297x2xi32, strided<[4294967296, 1]>>",
            0,
            "is out of bounds",
        ),
        ("%r = arith.divsi %i, %i : index", 0, "divides by zero"),
        ("%k = arith.constant -1 : index\n%r = arith.divsi %i, %k : index", i64::MIN, "overflows"),
        ("%r = memref.alloc(%i) : memref<?xf64>", -2, "negative size"),
        ("%r = memref.alloc(%i) : memref<?xf64>", 1 << 61, "runs out of memory"),
        (
            "%r = memref.alloc() : memref<f64>\nmemref.dealloc %r : memref<f64>\nmemref.dealloc %r : memref<f64>",
            0,
            "not a live",
        ),
        (
            "%r = memref.alloc(%i) : memref<?xi32>\nmemref.copy %m, %r : memref<?xi32> to memref<?xi32>",
            2,
            "do not agree",
        ),
        ("%c = arith.index_cast %i : index to i1\ncf.assert %c, \"odd\"", 2, "fails: odd"),
        ("func.call @f(%m, %i) : (memref<?xi32>, index) -> ()", 0, "too many calls deep"),
    ] {
        let text = format!("func.func @f(%m: memref<?xi32>, %i: index) {{\n{body}\nreturn\n}}");
        let error = call(&text, &mut [Array::new(&[3], &numbers), Array::number(index)]).unwrap_err();
        assert!(error.message.contains(message) && error.location.is_some(), "{body}: {error}");
    }
}

#[test]
fn a_bitcast_of_a_memref_is_refused() {
    let text = "func.func @f(%m: memref<*xf32>) -> memref<*xi32> {
        %cast = arith.bitcast %m : memref<*xf32> to memref<*xi32>
        return %cast : memref<*xi32>
    }";
    is_refused(text, "cannot be compiled to native code");
}

#[test]
fn a_vector_with_too_many_lanes_to_count_is_refused() {
    let ty = "vector<4294967296x4294967296xf32>";
    let text = format!(
        "func.func @f(%v: {ty}) -> f32 {{
           %same = vector.shape_cast %v : {ty} to vector<4294967296x1x4294967296xf32>
           %first = vector.extract %v[0, 0] : f32 from {ty}
           return %first : f32
         }}"
    );
    is_refused(&text, "too large for native code");
}

#[test]
fn a_global_with_a_layout_is_refused() {
    let ty = "memref<2xi32, strided<[?]>>";
    let text = format!(
        "memref.global @g : {ty} = dense<1>
         func.func @f(%i: index) -> i32 {{
           %g = memref.get_global @g : {ty}
           %r = memref.load %g[%i] : {ty}
           return %r : i32
         }}"
    );
    is_refused(&text, "a global with a layout");
}

#[test]
fn arguments_must_fit() {
    let text = "func.func @f(%t: tensor<2x?xf32>) { return }";
    let error = |array| call(text, &mut [array]).unwrap_err().to_string();
    assert!(error(Array::new(&[3, 1], &[0f32; 3])).contains("found [3, 1]"));
    assert!(error(Array::new(&[2, 2], &[0f32; 3])).contains("does not match the 12 bytes"));
    assert!(error(Array::new(&[2, 1], &[0i32; 2])).contains("found integers of 32 bits"));
    assert!(call(text, &mut []).unwrap_err().message.contains("takes 1 arguments"));
}

#[test]
fn host_functions_globals_and_printing_last_from_call_to_call() -> Result {
    let (mut seen, mut printed, mut numbers) = (Vec::new(), Vec::new(), [1i64, 2]);
    let mut program = compile(
        "memref.global @total : memref<i64> = dense<10>
         func.func private @visit(memref<2xi64>) -> i64
         func.func @f(%m: memref<2xi64>) {
           %given = call @visit(%m) : (memref<2xi64>) -> i64
           %total = memref.get_global @total : memref<i64>
           %old = memref.atomic_rmw addi %given, %total[] : (i64, memref<i64>) -> i64
           vector.print %old : i64
           return
         }",
    )?;
    program.print_to(&mut printed);
    program.define("visit", |arguments| {
        let numbers = arguments[0].numbers_mut::<i64>().unwrap();
        numbers.reverse();
        seen.push(numbers[0]);
        Ok(vec![Array::number(numbers[0])])
    });
    for _ in 0..3 {
        program.function("f")?.call(&mut [Array::mutable(&[2], &mut numbers)])?;
    }
    drop(program);
    assert_eq!((seen, numbers, &printed[..]), (vec![2, 1, 2], [2, 1], &b"10\n12\n13\n"[..]));
    Ok(())
}

#[test]
fn overlapping_views_are_updated_in_order() -> Result {
    let text = "func.func @f(%m: memref<41xf32>) {
      %from = memref.subview %m[0] [40] [1] : memref<41xf32> to memref<40xf32, strided<[1]>>
      %to = memref.subview %m[1] [40] [1] : memref<41xf32> to memref<40xf32, strided<[1], offset: 1>>
      linalg.add ins(%from, %to : memref<40xf32, strided<[1]>>, memref<40xf32, strided<[1], offset: 1>>)
                 outs(%to : memref<40xf32, strided<[1], offset: 1>>)
      return
    }";
    let mut numbers = [1f32; 41];
    call(text, &mut [Array::mutable(&[41], &mut numbers)])?;
    assert_eq!(numbers[40], 41.0);
    Ok(())
}

/// Floats of every size and sign, with the special ones.
fn samples() -> Vec<f32> {
    let specials = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, 1.0, 88.7, 88.8, -87.5, -103.0, 65519.9, 65520.0];
    (0..1 << 16).map(|step: u32| f32::from_bits(step * 65_521 + (step & 1) * 15)).chain(specials).collect()
}

#[test]
fn vector_maths_is_within_a_few_units_of_the_last_place() -> Result {
    let inputs = samples();
    for (name, exact) in
        [("exp", f64::exp as fn(f64) -> f64), ("log", f64::ln), ("tanh", f64::tanh), ("erf", libm::erf)]
    {
        let ty = format!("tensor<{}xf32>", inputs.len());
        let text = format!("func.func @f(%t: {ty}) -> {ty} {{\n%r = math.{name} %t : {ty}\nreturn %r : {ty}\n}}");
        let results = call(&text, &mut [Array::new(&[inputs.len() as i64], &inputs)])?;
        for (&x, &found) in inputs.iter().zip(results[0].numbers::<f32>().unwrap()) {
            let wanted = exact(x.into()) as f32;
            let is_close = found.to_bits().abs_diff(wanted.to_bits()) <= 6 || found.is_nan() && wanted.is_nan();
            assert!(is_close, "{name}({x:e}) is {wanted:e}, and not {found:e}");
        }
    }
    Ok(())
}

#[test]
fn narrow_floats_round_exactly() -> Result {
    let inputs = samples();
    for (narrow, format) in [(Type::F16, FloatFormat::F16), (Type::BF16, FloatFormat::BF16)] {
        let narrow = narrow.display(&Context::new()).to_string();
        let text = format!(
            "func.func @f(%t: tensor<?xf32>) -> tensor<?xf32> {{
               %n = arith.truncf %t : tensor<?xf32> to tensor<?x{narrow}>
               %r = arith.extf %n : tensor<?x{narrow}> to tensor<?xf32>
               return %r : tensor<?xf32>
             }}"
        );
        let results = call(&text, &mut [Array::new(&[inputs.len() as i64], &inputs)])?;
        for (&x, &found) in inputs.iter().zip(results[0].numbers::<f32>().unwrap()) {
            let wanted = Float::from_f64(format, x.into()).to_f64() as f32;
            assert!(
                found.to_bits() == wanted.to_bits() || x.is_nan() && found.is_nan(),
                "{x:e} as {narrow} is {found:e}"
            );
        }
    }
    Ok(())
}

#[test]
fn wide_integers_and_complex_numbers() -> Result {
    let text = "func.func @f(%a: i128, %z: complex<f64>) -> (i128, i128, complex<f64>) {
      %three = arith.constant 3 : i128
      %product = arith.muli %a, %three : i128
      %quotient = arith.divsi %a, %three : i128
      %square = complex.mul %z, %z : complex<f64>
      return %product, %quotient, %square : i128, i128, complex<f64>
    }";
    let results = call(text, &mut [Array::number(-1i128 << 100), Array::new(&[2], &[1.0f64, 2.0])])?;
    assert_eq!(results[0].numbers::<i128>().unwrap(), [-3 << 100]);
    assert_eq!(results[1].numbers::<i128>().unwrap(), [(-1 << 100) / 3]);
    assert_eq!(results[2].numbers::<f64>().unwrap(), [-3.0, 4.0]);
    Ok(())
}

/// Each of these is large enough to be shared among threads, where there are several.
#[test]
fn large_kernels_give_every_element_and_their_failures() -> Result {
    let text = "func.func @f(%table: tensor<?xi32>, %places: tensor<?x1001xi32>) -> tensor<?x1001xi32> {
      %r = linalg.map ins(%places : tensor<?x1001xi32>) outs(%places : tensor<?x1001xi32>) (%place: i32, %old: i32) {
        %index = arith.index_cast %place : i32 to index
        %found = tensor.extract %table[%index] : tensor<?xi32>
        linalg.yield %found : i32
      }
      return %r : tensor<?x1001xi32>
    }";
    let (mut program, table) = (compile(text)?, [10, 20, 30]);
    let mut places: Vec<i32> = (0..301 * 1001).map(|position| position % 3).collect();
    let mut look_up =
        |places: &[i32]| program.function("f")?.call(&mut [Array::new(&[3], &table), Array::new(&[301, 1001], places)]);
    let expected: Vec<i32> = places.iter().map(|&place| table[place as usize]).collect();
    assert!(look_up(&places)?[0].numbers::<i32>().unwrap() == expected);
    places[300_000] = 3;
    assert!(look_up(&places).unwrap_err().message.contains("is out of bounds"));
    Ok(())
}

/// With inputs of one, each result is the sum of its filter.
#[test]
fn large_convolutions_in_each_layout() -> Result {
    for (op, input, filter, output, terms) in [
        ("conv_2d_nchw_fchw", "2x24x22x22", "70x24x3x3", "2x70x20x20", 216),
        ("conv_2d_nhwc_hwcf", "2x22x22x24", "3x3x24x70", "2x20x20x70", 216),
        ("depthwise_conv_2d_nchw_chw", "2x70x44x44", "70x5x5", "2x70x40x40", 25),
    ] {
        let [x, w, y] = [input, filter, output].map(|shape| format!("tensor<{shape}xf32>"));
        let shape = |sizes: &str| sizes.split('x').map(|size| size.parse().unwrap()).collect::<Vec<i64>>();
        let count = |sizes: &str| shape(sizes).iter().product::<i64>() as usize;
        // One weight differs, so that the constant is no splat.
        let weights = format!("00000040{}", "0000803F".repeat(count(filter) - 1));
        let text = format!(
            "func.func @f(%x: {x}, %y: {y}) -> {y} {{
               %w = arith.constant dense<\"0x{weights}\"> : {w}
               %r = linalg.{op} ins(%x, %w : {x}, {w}) outs(%y : {y}) -> {y}
               return %r : {y}
             }}"
        );
        let (ones, halves) = (vec![1f32; count(input)], vec![0.5f32; count(output)]);
        let results = call(&text, &mut [Array::new(&shape(input), &ones), Array::new(&shape(output), &halves)])?;
        let with = |sum: i32| results[0].numbers::<f32>().unwrap().iter().filter(|&&it| it == sum as f32 + 0.5).count();
        assert_eq!([with(terms), with(terms + 1)], [count(output) / 70 * 69, count(output) / 70], "{op}");
    }
    Ok(())
}

/// A small weight is transposed when compiling, and a large one is read where it is.
#[test]
fn transposed_weights_of_each_size_and_width() -> Result {
    for (element, rows, columns) in [("f32", 33, 70), ("f32", 131, 150), ("f64", 65, 31), ("i16", 1, 97), ("i8", 40, 3)]
    {
        let weight = |row: usize, column: usize| (row * 7 + column * 3) % 101;
        let point = if element.starts_with('f') { ".0" } else { "" };
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let row = |row| list((0..columns).map(|column| format!("{}{point}", weight(row, column))).collect());
        let weights = list((0..rows).map(row).collect());
        let [w, t] = [[rows, columns], [columns, rows]].map(|[m, n]| format!("tensor<{m}x{n}x{element}>"));
        let [x, y] = [columns, rows].map(|n| format!("tensor<2x{n}xf32>"));
        let text = format!(
            "func.func @f(%x: {x}, %y: {y}) -> {y} {{
               %w = arith.constant dense<{weights}> : {w}
               %empty = tensor.empty() : {t}
               %t = linalg.transpose ins(%w : {w}) outs(%empty : {t}) permutation = [1, 0]
               %r = linalg.matmul ins(%x, %t : {x}, {t}) outs(%y : {y}) -> {y}
               return %r : {y}
             }}"
        );
        let inputs: Vec<f32> = (0..2 * columns).map(|position| (position % 5) as f32).collect();
        let zeros = vec![0f32; 2 * rows];
        let mut arguments = [Array::new(&[2, columns as i64], &inputs), Array::new(&[2, rows as i64], &zeros)];
        let dot = |input: &[f32], row| input.iter().enumerate().map(|(at, x)| x * weight(row, at) as f32).sum();
        let expected: Vec<f32> = inputs.chunks(columns).flat_map(|x| (0..rows).map(|row| dot(x, row))).collect();
        assert_eq!(call(&text, &mut arguments)?[0].numbers::<f32>().unwrap(), expected, "{w}");
    }
    Ok(())
}
