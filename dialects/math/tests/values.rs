//! What each op computes, at every float width.

use purlin_interfaces::ScalarFunction;
use purlin_ir::{Context, Ir};

/// The one result of an op on constants, as text.
fn computed(operands: &[String], op: &str) -> Option<String> {
    let mut ctx = Context::new();
    purlin_math::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let constants = operands.iter().enumerate().map(|(at, value)| format!("%a{at} = arith.constant {value}\n"));
    let module = ir.parse(&format!("{}%r = math.{op}", constants.collect::<String>())).unwrap();
    let op = module.walk(&ir).last().unwrap();
    let inputs: Vec<_> =
        op.operands(&ir).iter().map(|it| it.constant(&ir).unwrap().as_scalar_or_splat(&ir).unwrap()).collect();
    let result = op.model::<dyn ScalarFunction>(&ir).unwrap().apply(&ir, op, &inputs)?.remove(0);
    let text = purlin_ir::Attr::scalar(&ir, op.result(&ir, 0).ty(&ir), result).display(&ir).to_string();
    text.split(' ').next().map(str::to_owned)
}

/// The results are those of Python's `math` module.
const REAL: &[(&str, &[f64], f64)] = &[
    ("absf", &[0.375], 0.375),
    ("acos", &[0.375], 1.1863995522992576),
    ("asin", &[0.375], 0.3843967744956391),
    ("asinh", &[0.375], 0.36672460423013675),
    ("atan", &[0.375], 0.35877067027057225),
    ("atanh", &[0.375], 0.3942286801821351),
    ("cbrt", &[0.375], 0.7211247851537042),
    ("cos", &[0.375], 0.9305076219123143),
    ("cosh", &[0.375], 1.0711403467045868),
    ("erf", &[0.375], 0.4041169094348223),
    ("erfc", &[0.375], 0.5958830905651777),
    ("exp", &[0.375], 1.4549914146182013),
    ("exp2", &[0.375], 1.2968395546510096),
    ("expm1", &[0.375], 0.45499141461820136),
    ("log", &[0.375], -0.9808292530117262),
    ("log10", &[0.375], -0.42596873227228116),
    ("log1p", &[0.375], 0.3184537311185346),
    ("log2", &[0.375], -1.415037499278844),
    ("rsqrt", &[0.375], 1.632993161855452),
    ("sin", &[0.375], 0.36627252908604757),
    ("sinh", &[0.375], 0.38385106791361456),
    ("sqrt", &[0.375], 0.6123724356957945),
    ("tan", &[0.375], 0.39362657592563277),
    ("tanh", &[0.375], 0.35835739835078595),
    ("acosh", &[1.5], 0.9624236501192069),
    ("ceil", &[-2.5], -2.0),
    ("floor", &[-2.5], -3.0),
    ("round", &[2.5], 3.0),
    ("roundeven", &[2.5], 2.0),
    ("trunc", &[-2.5], -2.0),
    ("atan2", &[1.0, -2.0], 2.677945044588987),
    ("powf", &[1.5, 2.5], 2.7556759606310752),
    ("copysign", &[1.5, -2.0], -1.5),
    ("fma", &[1.5, 2.0, 0.25], 3.25),
];

#[test]
fn functions_of_reals() {
    for &(op, inputs, wanted) in REAL {
        for (ty, tolerance) in [("f64", 1e-14), ("f32", 2e-7), ("f16", 1e-3), ("bf16", 8e-3)] {
            let operands: Vec<String> = inputs.iter().map(|input| format!("{input:?} : {ty}")).collect();
            let names: Vec<String> = (0..inputs.len()).map(|at| format!("%a{at}")).collect();
            let found: f64 =
                computed(&operands, &format!("{op} {} : {ty}", names.join(", "))).unwrap().parse().unwrap();
            assert!((found - wanted).abs() <= tolerance * wanted.abs(), "{op} at {ty} gives {found}, not {wanted}");
        }
    }
}

#[test]
fn other_functions() {
    let cases: &[(&[&str], &str, &str)] = &[
        (&["-7 : i8"], "absi %a0 : i8", "7"),
        (&["12 : i8"], "ctlz %a0 : i8", "4"),
        (&["12 : i8"], "cttz %a0 : i8", "2"),
        (&["-1 : i8"], "ctpop %a0 : i8", "8"),
        (&["3 : i8", "5 : i8"], "ipowi %a0, %a1 : i8", "-13"),
        (&["-1 : i8", "-3 : i8"], "ipowi %a0, %a1 : i8", "-1"),
        (&["2 : i8", "-3 : i8"], "ipowi %a0, %a1 : i8", "0"),
        (&["2.0 : f32", "-2 : i32"], "fpowi %a0, %a1 : f32, i32", "2.500000e-01"),
        (&["0x7FC00000 : f32"], "isnan %a0 : f32", "true"),
        (&["0x7F800000 : f32"], "isinf %a0 : f32", "true"),
        (&["0x7F800000 : f32"], "isfinite %a0 : f32", "false"),
        (&["0.0 : f32"], "isnormal %a0 : f32", "false"),
        (&["9.0 : f32", "1.0 : f32", "4.0 : f32"], "clampf %a0 to [%a1, %a2] : f32", "4.000000e+00"),
    ];
    for (operands, op, wanted) in cases {
        let operands: Vec<String> = operands.iter().map(|operand| operand.to_string()).collect();
        assert_eq!(computed(&operands, op).as_deref(), Some(*wanted), "{op}");
    }
    assert_eq!(computed(&["0 : i8".into(), "-1 : i8".into()], "ipowi %a0, %a1 : i8"), None);
}
