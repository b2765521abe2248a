//! Arithmetic on sizes, strides and offsets, any of which may be [`DYNAMIC`]. A result that overflows is dynamic too.

use purlin_ir::{DYNAMIC, Shape};
pub use purlin_ir::{known_size as known, size_product as product};

/// How many of `sizes` are dynamic.
pub fn count_dynamic(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size == DYNAMIC).count()
}

/// Whether two sizes may be equal at run time.
pub fn compatible(lhs: i64, rhs: i64) -> bool {
    lhs == rhs || lhs == DYNAMIC || rhs == DYNAMIC
}

/// Whether `refined` is static wherever `shape` is.
pub fn is_at_least_as_static(refined: &[i64], shape: &[i64]) -> bool {
    refined.len() == shape.len() && refined.iter().zip(shape).all(|(&new, &old)| new != DYNAMIC || old == DYNAMIC)
}

/// All that two shapes say, or `None` if they disagree.
pub fn join(lhs: &[i64], rhs: &[i64]) -> Option<Shape> {
    let sizes = lhs.iter().zip(rhs).map(|(&lhs, &rhs)| compatible(lhs, rhs).then(|| known(lhs).unwrap_or(rhs)));
    if lhs.len() == rhs.len() { sizes.collect() } else { None }
}

/// For each of `sizes`, whether it is a unit dimension that `reduced` leaves out; `None` if `reduced` is not `sizes`
/// without some units. Where there is a choice, the later units go. With `loose`, a dynamic size matches any but 1.
pub fn dropped_units(sizes: &[i64], reduced: &[i64], loose: bool) -> Option<Vec<bool>> {
    let mut reduced = reduced.iter().peekable();
    let dropped = sizes.iter().map(|&size| {
        let kept = reduced.next_if(|&&next| next == size || (loose && size != 1 && compatible(size, next)));
        (kept.is_some() || size == 1).then_some(kept.is_none())
    });
    dropped.collect::<Option<_>>().filter(|_| reduced.peek().is_none())
}

/// The `items` whose flag in `dropped` is clear.
pub fn without_dropped<T: Copy, C: FromIterator<T>>(items: &[T], dropped: &[bool]) -> C {
    items.iter().zip(dropped).filter(|pair| !pair.1).map(|pair| *pair.0).collect()
}

/// A size as it is written in a type.
pub fn spell(size: i64) -> String {
    known(size).map_or_else(|| "?".to_owned(), |size| size.to_string())
}
