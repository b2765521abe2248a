//! Modules that try each op of a kind, on each type that has its own machine form.

use std::fmt::Write;

const INTEGERS: &str = "[0, 1, -1, 7, -7, 15, -16, 3]";
/// No divisor is 0 or -1, and no amount is a width.
const SMALL: &str = "[1, 2, 3, 4, 2, 1, 3, 2]";
const BITS: &str = "[0, 1, 1, 0, 0, 1, 0, 1]";
const FLOATS: &str = "[0.0, -0.0, 2.5, -3.5, 0.375, 100.0, -0.5, 1.0]";
const OTHER_FLOATS: &str = "[-0.0, 0.0, 2.5, 1.25, -7.0, 0.0, 3.0, -1.0]";
/// Rounding these first to `f32`, or to `f64`, would make a tie of what is none.
const NEAR_TIES: &str = "[1.00390625001, 1.01171874999, -1.00048828125001, 1.00390625, 1.0e300, 1.0e-300, -0.0, 3.0]";
const WHOLE_NEAR_TIES: &str = "[1077936129, -1077936129, 1086324735, 1077936128, 0, -1, 257, 259]";
const HUGE_NEAR_TIES: &str =
    "[0x4040000000000001, -4629700416936869889, 0x40BFFFFFFFFFFFFF, 0x4040000000000000, 0, -1, 5, 7]";
const POSITIVE: &str = "[0.25, 0.5, 2.5, 3.5, 0.375, 15.0, 0.75, 1.0]";

/// A function that applies an op to whole vectors, and then lane by lane. In `op`, `T` and `R` are the types of the
/// operands and the result, and `%nan` has a NaN in some lanes.
fn function(text: &mut String, op: &str, [from, to]: [&str; 2], [a, b]: [&str; 2]) {
    let name = format!("{op} {from} {to}").replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    let typed = |from: &str, to: &str| {
        let nan =
            if op.contains("%nan") { "%ratio = arith.divf %b, %b : T\n%nan = arith.mulf %ratio, %b : T" } else { "" };
        // C cannot print so many bits.
        let shown = match to.contains("i128") {
            true => {
                format!("%short = arith.trunci %r : R to {0}\nvector.print %short : {0}", to.replace("i128", "i64"))
            }
            false => "vector.print %r : R".to_owned(),
        };
        let low = if op.contains("_extended") { "%low, " } else { "" };
        format!("{nan}\n{low}%r = {op}\n{shown}").replace('T', from).replace('R', to)
    };
    let (vectors, numbers) = (typed(&format!("vector<8x{from}>"), &format!("vector<8x{to}>")), typed(from, to));
    let _ = writeln!(
        text,
        "func.func @{name}() {{
           %as = arith.constant dense<{a}> : vector<8x{from}>
           %bs = arith.constant dense<{b}> : vector<8x{from}>
           scf.execute_region {{
             %a, %b = scf.execute_region -> (vector<8x{from}>, vector<8x{from}>) {{
               scf.yield %as, %bs : vector<8x{from}>, vector<8x{from}>
             }}
             {vectors}
             scf.yield
           }}
           affine.for %i = 0 to 8 {{
             %a = vector.extract %as[%i] : {from} from vector<8x{from}>
             %b = vector.extract %bs[%i] : {from} from vector<8x{from}>
             {numbers}
           }}
           return
         }}"
    );
}

pub fn elementwise_ops() -> String {
    let mut text = String::new();
    let mut add = |ops: &str, form: &str, types: &[[&str; 2]], operands| {
        for (op, &types) in ops.split_whitespace().flat_map(|op| types.iter().map(move |types| (op, types))) {
            function(&mut text, &form.replace("OP", op), types, operands);
        }
    };
    let (integers, floats) = ([["i5"; 2], ["i32"; 2]], [["f32"; 2], ["f16"; 2]]);
    add("addi subi muli andi ori xori minsi maxsi minui maxui", "arith.OP %a, %b : T", &integers, [INTEGERS, SMALL]);
    add(
        "divsi divui remsi remui ceildivsi ceildivui floordivsi",
        "arith.OP %a, %b : T",
        &integers[..1],
        [INTEGERS, SMALL],
    );
    add("shli shrsi shrui", "arith.OP %a, %b : T", &[["i5"; 2], ["i64"; 2]], [INTEGERS, SMALL]);
    add("eq ne slt sle sgt sge ult ule ugt uge", "arith.cmpi OP, %a, %b : T", &[["i32", "i1"]], [INTEGERS, SMALL]);
    add("muli xori minsi maxsi minui maxui shli shrsi", "arith.OP %a, %b : T", &[["i128"; 2]], [INTEGERS, SMALL]);
    add("absi ctlz cttz ctpop", "math.OP %a : T", &[["i16"; 2]], [INTEGERS, SMALL]);
    add("extsi extui", "arith.OP %a : T to R", &[["i5", "i32"]], [INTEGERS, SMALL]);
    add("trunci", "arith.OP %a : T to R", &[["i64", "i3"]], [INTEGERS, SMALL]);
    add("sitofp uitofp", "arith.OP %a : T to R", &[["i32", "f32"], ["i8", "f64"]], [INTEGERS, SMALL]);
    add("fptosi fptoui", "arith.OP %a : T to R", &[["f32", "i8"]], [POSITIVE, POSITIVE]);
    add("extf", "arith.OP %a : T to R", &[["f32", "f64"], ["bf16", "f32"]], [FLOATS, FLOATS]);
    add("truncf", "arith.OP %a : T to R", &[["f64", "f32"], ["f32", "bf16"]], [FLOATS, FLOATS]);
    add("truncf", "arith.OP %a : T to R", &[["f64", "bf16"], ["f64", "f16"]], [NEAR_TIES, FLOATS]);
    add("sitofp uitofp", "arith.OP %a : T to R", &[["i32", "bf16"]], [WHOLE_NEAR_TIES, SMALL]);
    add("sitofp uitofp", "arith.OP %a : T to R", &[["i64", "bf16"], ["i64", "f32"]], [HUGE_NEAR_TIES, SMALL]);
    add("extsi extui", "arith.OP %a : T to R", &[["i8", "i16"], ["i1", "i8"]], [BITS, BITS]);
    add("sitofp uitofp", "arith.OP %a : T to R", &[["i1", "f16"]], [BITS, BITS]);
    add("mulsi_extended mului_extended", "arith.OP %a, %b : T", &[["i5"; 2], ["i64"; 2]], [INTEGERS, SMALL]);
    add("addui_extended", "arith.OP %a, %b : T, R", &[["i5", "i1"], ["i64", "i1"]], [INTEGERS, SMALL]);
    add("bitcast", "arith.OP %a : T to R", &[["f32", "i32"]], [FLOATS, FLOATS]);
    add("addf subf mulf divf remf minimumf maximumf", "arith.OP %a, %b : T", &floats, [FLOATS, OTHER_FLOATS]);
    add("minimumf maximumf minnumf maxnumf", "arith.OP %a, %nan : T", &[["f64"; 2]], [FLOATS, OTHER_FLOATS]);
    let predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
    add(predicates, "arith.cmpf OP, %a, %nan : T", &[["f32", "i1"]], [FLOATS, OTHER_FLOATS]);
    add("isnan isinf isfinite isnormal", "math.OP %nan : T", &[["f32", "i1"]], [FLOATS, OTHER_FLOATS]);
    add(
        "arith.negf math.absf math.floor math.ceil math.trunc math.roundeven math.round",
        "OP %a : T",
        &floats[..1],
        [FLOATS, FLOATS],
    );
    add("sqrt rsqrt exp log1p sin atan cbrt", "math.OP %a : T", &[["f64"; 2]], [POSITIVE, POSITIVE]);
    add("copysign atan2", "math.OP %a, %b : T", &[["f64"; 2]], [POSITIVE, OTHER_FLOATS]);
    add("clampf", "math.OP %a to [%a, %b] : T", &floats[..1], [POSITIVE, "16.0"]);
    add("fma", "math.OP %a, %b, %a : T", &floats[..1], [FLOATS, OTHER_FLOATS]);
    text
}

/// The name, the types of the operands and of the init, and the op, in which `INS` stands for those.
const KERNELS: &[(&str, &[&str], &str, &str)] = &[
    ("matmul", &["13x9xf32", "9x37xf32"], "13x37xf32", "linalg.matmul INS -> OUT"),
    ("dynamic_matmul", &["?x?xf64", "?x?xf64"], "?x?xf64", "linalg.matmul INS -> OUT"),
    ("integer_matmul", &["7x8xi8", "8x9xi8"], "7x9xi32", "linalg.matmul INS -> OUT"),
    ("narrow_matmul", &["9x33xf16", "33x21xf16"], "9x21xf32", "linalg.matmul INS -> OUT"),
    ("narrow_sums", &["3x23xbf16", "3x23xbf16"], "3x23xbf16", "linalg.add INS -> OUT"),
    ("byte_products", &["3x23xi8", "3x23xi8"], "3x23xi8", "linalg.mul INS -> OUT"),
    ("bits", &["3x23xi1", "3x23xi16", "3x23xi16"], "3x23xi16", "linalg.select INS -> OUT"),
    ("filter", &["40xf64", "5xf64"], "36xf64", "linalg.conv_1d INS -> OUT"),
    ("matvec", &["9x70xf32", "70xf32"], "9xf32", "linalg.matvec INS -> OUT"),
    ("batches", &["2x7x9xf32", "2x9x17xf32"], "2x7x17xf32", "linalg.batch_matmul INS -> OUT"),
    ("convolution", &["1x2x5x9xf32", "7x2x3x3xf32"], "1x7x3x7xf32", "linalg.conv_2d_nchw_fchw INS -> OUT"),
    (
        "depthwise",
        &["1x2x7x19xf32", "2x3x3xf32"],
        "1x2x3x9xf32",
        "linalg.depthwise_conv_2d_nchw_chw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} INS -> OUT",
    ),
    ("pooling", &["1x4x4x5xf32", "2x2xf32"], "1x3x3x5xf32", "linalg.pooling_nhwc_max INS -> OUT"),
    ("transposition", &["9x21xf32"], "21x9xf32", "linalg.transpose INS permutation = [1, 0]"),
    ("row_sums", &["?x?xf32"], "?xf32", "linalg.reduce { arith.addf } INS dimensions = [1]"),
    ("column_maxima", &["5x19xi64"], "19xi64", "linalg.reduce { arith.maxsi } INS dimensions = [0]"),
];

/// Structured ops of odd sizes, on small whole numbers, whose sums are exact in any order.
pub fn kernels() -> String {
    let mut text = String::new();
    for (name, inputs, init, op) in KERNELS {
        let _ = writeln!(text, "func.func @{name}() -> tensor<{init}> {{\n%three = arith.constant 3 : index");
        // The size comes out of a loop, so that it stays open.
        text += "%size = affine.for %i = 0 to 5 iter_args(%sum = %three) -> index {
                   %next = arith.addi %sum, %i : index
                   affine.yield %next : index
                 }\n";
        for (position, ty) in inputs.iter().chain([init]).enumerate() {
            let (rank, element) = (ty.matches('x').count(), ty.rsplit('x').next().unwrap());
            let list =
                |item: &dyn Fn(usize) -> String, between: &str| (0..rank).map(item).collect::<Vec<_>>().join(between);
            let (dims, sum) =
                (list(&|dim| format!("d{dim}"), ", "), list(&|dim| format!("{} * d{dim}", 2 * dim + 3), " + "));
            let (conversion, wide) = if element.contains('f') { ("sitofp", "i32") } else { ("trunci", "i128") };
            let _ = writeln!(
                text,
                "%t{position} = tensor.generate {} {{
                 ^bb0({}):
                   %index = affine.apply affine_map<({dims}) -> (({sum} + {position}) mod 11 - 4)>({})
                   %wide = arith.index_cast %index : index to {wide}
                   %number = arith.{conversion} %wide : {wide} to {element}
                   tensor.yield %number : {element}
                 }} : tensor<{ty}>",
                vec!["%size"; ty.matches('?').count()].join(", "),
                list(&|dim| format!("%d{dim}: index"), ", "),
                list(&|dim| format!("%d{dim}"), ", "),
            );
        }
        let names: Vec<_> = (0..inputs.len()).map(|position| format!("%t{position}")).collect();
        let types: Vec<_> = inputs.iter().map(|ty| format!("tensor<{ty}>")).collect();
        let operands = format!("ins({} : {}) outs(%t{} : OUT)", names.join(", "), types.join(", "), inputs.len());
        let op = op.replace("INS", &operands).replace("OUT", &format!("tensor<{init}>"));
        let _ = writeln!(text, "%r = {op}\nreturn %r : tensor<{init}>\n}}");
    }
    text
}
