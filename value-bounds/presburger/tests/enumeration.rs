//! Every answer is compared with enumeration of a small box.

use proptest::prelude::*;
use proptest::test_runner::Config;
use purlin_presburger::{Budget, Extremum, Int, Linear, OutOfBudget, Point, Quotient, System, Var};

const RADIUS: i64 = 4;

fn form() -> impl Strategy<Value = Linear> {
    ([-7..8i64, -7..8, -7..8], -12..20i64)
        .prop_map(|(factors, constant)| Linear::new((0..3).map(Var).zip(factors), constant))
}

/// Random constraints on three variables in the box, and perhaps one on a remainder.
fn system() -> impl Strategy<Value = System> {
    let remainder = prop::option::of((form(), 2..6i64, 0..3i64));
    (prop::collection::vec(form(), 0..5), prop::option::weighted(0.3, form()), remainder).prop_map(
        |(inequalities, equality, remainder)| {
            let mut system = System::new(3);
            for var in (0..3).map(Var) {
                system.require_at_most(-RADIUS, var);
                system.require_at_most(var, RADIUS);
            }
            inequalities.into_iter().for_each(|form| system.add_inequality(form));
            equality.into_iter().for_each(|form| system.add_equality(form));
            if let Some((dividend, divisor, limit)) = remainder {
                let remainder = system.modulo(dividend, divisor);
                system.require_at_most(remainder, limit);
            }
            system
        },
    )
}

/// The points of `system` in a box slightly wider than the one that confines it.
fn points(system: &System) -> Vec<Point> {
    let range = || -RADIUS - 1..=RADIUS + 1;
    let grid = range().flat_map(|x| range().flat_map(move |y| range().map(move |z| [x, y, z])));
    let with_locals = grid.map(|coordinates| {
        let mut point = Point(coordinates.map(Int::from).into());
        for division in system.divisions() {
            point.0.push(division.dividend.evaluate(&point).floor_div(&division.divisor));
        }
        point
    });
    with_locals.filter(|point| system.contains(point)).collect()
}

fn ample() -> Budget {
    Budget::new(1 << 32)
}

proptest! {
    #![proptest_config(Config {
        cases: 300, failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn samples_exist_exactly_when_points_do(system in system()) {
        let sample = system.sample(&mut ample()).unwrap();
        prop_assert_eq!(sample.is_none(), points(&system).is_empty());
        prop_assert!(sample.is_none_or(|point| system.contains(&point)));
    }

    #[test]
    fn extrema_are_exact(system in system(), form in form()) {
        let least = points(&system).iter().map(|point| form.evaluate(point)).min();
        prop_assert_eq!(system.minimum(&form, &mut ample()).unwrap(), least.map_or(Extremum::Empty, Extremum::Finite));
    }

    #[test]
    fn projections_keep_every_point(system in system()) {
        let projection = system.project(|var| var.0 < 2, &mut ample()).unwrap();
        let original = points(&system);
        prop_assert!(original.iter().all(|point| projection.system.contains(point)));
        if projection.is_exact {
            let extends = |shadow: &Point| original.iter().any(|point| point.0[..2] == shadow.0[..2]);
            prop_assert!(points(&projection.system).iter().all(extends));
        }
    }

    #[test]
    fn symbolic_bounds_hold(system in system(), form in form()) {
        let bounds = system.symbolic_bounds(&form, |var| var == Var(0), &mut ample()).unwrap();
        for point in points(&system) {
            let value = form.evaluate(&point);
            let compare = |bound: &Quotient| bound.numerator.evaluate(&point).cmp(&(&value * &bound.denominator));
            prop_assert!(bounds.equal.iter().all(|bound| compare(bound).is_eq()));
            prop_assert!(bounds.lower.iter().all(|bound| compare(bound).is_le()));
            prop_assert!(bounds.upper.iter().all(|bound| compare(bound).is_ge()));
        }
    }

    #[test]
    fn removing_redundant_rows_keeps_the_points(system in system()) {
        let mut reduced = system.clone();
        reduced.remove_redundant(&mut ample()).unwrap();
        prop_assert_eq!(points(&reduced), points(&system));
    }
}

#[test]
fn an_implied_row_is_removed() {
    let mut system = System::new(2);
    system.require_at_most(0, Var(0));
    system.require_at_most(-3, Var(1));
    system.require_at_most(Var(0), Var(1));
    system.remove_redundant(&mut ample()).unwrap();
    assert_eq!(system.to_string(), "x0 >= 0\n-x0 + x1 >= 0\n");
}

#[test]
fn an_unbounded_strip_can_miss_every_integer() {
    let mut system = System::new(2);
    let across = Linear::new([(Var(0), 3), (Var(1), -6)], 0);
    system.require_at_most(1, &across);
    assert_eq!(system.maximum(&across, &mut ample()), Ok(Extremum::Unbounded));
    system.require_at_most(&across, 2);
    assert_eq!(system.is_empty(&mut ample()), Ok(true));
    assert_eq!(system.is_empty(&mut Budget::new(1)), Err(OutOfBudget));
}

#[test]
fn coefficients_grow_past_machine_words() {
    let mut system = System::new(3);
    system.require_at_most(Var(0), i64::MAX);
    system.require_at_most(Var(1), Linear::from(Var(0)) * i64::MAX);
    let square = &Int::from(i64::MAX) * &Int::from(i64::MAX);
    assert_eq!(system.maximum(&Var(1).into(), &mut ample()), Ok(Extremum::Finite(square)));
}
