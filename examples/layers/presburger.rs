//! Integer reasoning with no IR: do two iterations of a loop touch the same element?

use purlin::presburger::{Budget, Linear, OutOfBudget, System};

/// Iterations `i < j`, both below 100, of which the first writes `a[4 * i + offset]` and the second reads `a[2 * j]`.
fn conflict(offset: i64) -> Result<Option<String>, OutOfBudget> {
    let mut system = System::default();
    let (i, j) = (system.add_variable(), system.add_variable());
    system.require_at_most(0, i);
    system.require_less(i, j);
    system.require_less(j, 100);
    system.require_equal(Linear::from(i) * 4 + offset, Linear::from(j) * 2);
    let point = system.sample(&mut Budget::default())?;
    Ok(point.map(|point| format!("i = {}, j = {}", point.0[i.0], point.0[j.0])))
}

fn main() -> Result<(), OutOfBudget> {
    for offset in [6, 7, 200] {
        println!("offset {offset}: {}", conflict(offset)?.as_deref().unwrap_or("independent"));
    }
    Ok(())
}

#[test]
fn odd_and_far_offsets_are_independent() {
    assert_eq!([6, 7, 200].map(|offset| conflict(offset).unwrap().is_some()), [true, false, false]);
}
