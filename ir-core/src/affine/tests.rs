use proptest::prelude::*;
use proptest::test_runner::Config;

use super::AffineExpr::{Const, Dim, Symbol};
use super::BinaryKind::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::*;

/// Trees that no rewrite has touched. Divisors are positive constants or symbols.
fn raw_tree(constant: BoxedStrategy<i64>) -> impl Strategy<Value = AffineExpr> {
    let leaf = prop_oneof![(0..2u32).prop_map(Dim), (0..2u32).prop_map(Symbol), constant.clone().prop_map(Const)];
    leaf.prop_recursive(5, 32, 2, move |tree| {
        let divisor = || prop_oneof![(1..9i64).prop_map(Const), (0..2u32).prop_map(Symbol)];
        let division = prop_oneof![Just(Mod), Just(FloorDiv), Just(CeilDiv)];
        let factor = prop_oneof![constant.clone().prop_map(Const), divisor()];
        prop_oneof![
            3 => (tree.clone(), tree.clone()).prop_map(|(lhs, rhs)| AffineExpr::node(Add, lhs, rhs)),
            2 => (tree.clone(), factor).prop_map(|(lhs, rhs)| AffineExpr::node(Mul, lhs, rhs)),
            2 => (division, tree, divisor()).prop_map(|(kind, lhs, rhs)| AffineExpr::node(kind, lhs, rhs)),
        ]
    })
}

fn small_tree() -> impl Strategy<Value = AffineExpr> {
    raw_tree((-8..9i64).boxed())
}

fn built_by_operators(raw: &AffineExpr) -> AffineExpr {
    match raw.as_binary() {
        Some((kind, lhs, rhs)) => AffineExpr::binary(kind, built_by_operators(lhs), built_by_operators(rhs)),
        None => raw.clone(),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 3000, failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn rewrites_keep_values(raw in small_tree(), dims in [-20..20i64, -20..20], symbols in [1..7i64, 1..7]) {
        let expected = raw.evaluate(&dims, &symbols);
        let built = built_by_operators(&raw);
        prop_assert_eq!(built.evaluate(&dims, &symbols), expected);
        prop_assert_eq!(built.simplify(2, 2).evaluate(&dims, &symbols), expected);
        prop_assert!(expected.unwrap().unsigned_abs().is_multiple_of(built.largest_known_divisor()));
    }

    #[test]
    fn huge_constants_never_wrap(raw in raw_tree(prop_oneof![Just(i64::MIN), Just(i64::MAX), -2..3i64].boxed())) {
        let simplified = built_by_operators(&raw).simplify(2, 2);
        if let (Some(before), Some(after)) = (raw.evaluate(&[1, 0], &[1, 2]), simplified.evaluate(&[1, 0], &[1, 2])) {
            prop_assert_eq!(before, after);
        }
    }

    #[test]
    fn constant_bounds_hold(raw in small_tree(), point in [1..6i64, 1..6, 1..6, 1..6]) {
        let value = raw.evaluate(&point[..2], &point[2..]).unwrap();
        let bound = |upper| raw.constant_bound(upper, &|_, upper| Some(if upper { 5 } else { 1 }));
        prop_assert!(bound(false).is_none_or(|low| low <= value) && bound(true).is_none_or(|high| value <= high));
    }

    #[test]
    fn composing_is_applying_in_turn(outer in small_tree(), inner in [small_tree(), small_tree()], x in -9..9i64) {
        let (outer, inner) = (AffineMap::new(2, 2, [outer]), AffineMap::new(2, 2, inner));
        let middle = inner.evaluate(&[x, 2, 3, 4]).unwrap();
        let in_turn = outer.evaluate(&[middle[0], middle[1], 1, 5]);
        prop_assert_eq!(outer.compose(&inner).evaluate(&[x, 2, 1, 5, 3, 4]), in_turn);
    }
}

#[test]
fn normal_forms_print_as_in_mlir() {
    let (x, y, n) = (&Dim(0), &Dim(1), &Symbol(0));
    let cases = [
        (y + x, "d0 + d1"),
        (n + 2 + x * 3, "d0 * 3 + s0 + 2"),
        (x - (y + n), "d0 - (d1 + s0)"),
        (x - y * 4 - 1, "d0 - d1 * 4 - 1"),
        (x - x.floor_div(4) * 4, "d0 mod 4"),
        (x - x.floor_div(n) * n, "d0 mod s0"),
        (x + (x.floor_div(n) * n - 1), "d0 + (d0 floordiv s0) * s0 - 1"),
        ((x * 8 + y).floor_div(4), "d0 * 2 + d1 floordiv 4"),
        ((x - (x + 3)).floor_div(4).modulo(4).simplify(1, 0), "3"),
        ((x * n + n * 2).floor_div(n).simplify(1, 1), "d0 + 2"),
    ];
    for (expr, text) in cases {
        assert_eq!(expr.to_string(), text);
    }
}

#[test]
fn permutations_invert() {
    let map = AffineMap::permutation(&[2, 0, 1]);
    assert!(map.compose(&map.inverse_permutation().unwrap()).is_identity());
    assert_eq!(AffineMap::minor_identity(3, 2).inverse_permutation(), None);
}
