//! Folding: finding that an op's results are constants or values that exist already.

use purlin_ir::{Attr, Context, Ir, Op, Point, Rewriter, Traits, Type, Value, Values};
use smallvec::{SmallVec, smallvec};

/// What a result folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded {
    /// A value of the result's type that is available at the op.
    Value(Value),
    /// A constant of the result's type.
    Attr(Attr),
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Folded::Value(value)
    }
}

impl From<Attr> for Folded {
    fn from(attr: Attr) -> Self {
        Folded::Attr(attr)
    }
}

/// What each result folds to.
pub type FoldedResults = SmallVec<[Folded; 2]>;

/// Folds an op without changing the IR, so that analyses can fold too. A change in place is a pattern.
///
/// For an op with one result, a `fn(&Ir, Op, &[Option<Attr>]) -> Option<Folded>` is a model.
pub trait Fold: Sync {
    /// What all results fold to, given the constant that each operand is known to hold.
    fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FoldedResults>;
}

crate::interface!(Fold);

impl<F: Fn(&Ir, Op, &[Option<Attr>]) -> Option<Folded> + Sync> Fold for F {
    fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FoldedResults> {
        self(ir, op, constants).map(|folded| smallvec![folded])
    }
}

/// Folds with the op's model, or else by its traits.
pub fn fold_with(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FoldedResults> {
    fold_by(ir, op, |model| model.fold(ir, op, constants))
}

#[inline]
fn fold_by(ir: &Ir, op: Op, ask: impl FnOnce(&dyn Fold) -> Option<FoldedResults>) -> Option<FoldedResults> {
    if let Some(value) = op.constant(ir) {
        return Some(smallvec![value.into()]);
    }
    let folded = op.model::<dyn Fold>(ir).and_then(ask);
    let is_progress = |(folded, result): (&Folded, &Value)| match *folded {
        Folded::Value(value) => value != *result && value.ty(ir) == result.ty(ir),
        Folded::Attr(_) => true,
    };
    folded.or_else(|| fold_by_traits(ir, op)).filter(|folded| folded.iter().zip(op.results(ir)).all(is_progress))
}

fn fold_by_traits(ir: &Ir, op: Op) -> Option<FoldedResults> {
    let repeated = |operand: Value| operand.defining_op(ir).filter(|inner| inner.def(ir) == op.def(ir));
    let value = match *op.operands(ir) {
        [operand] if op.has(ir, Traits::INVOLUTION) => repeated(operand)?.operand(ir, 0),
        [operand] if op.has(ir, Traits::IDEMPOTENT) => repeated(operand).map(|_| operand)?,
        [left, right] if left == right && op.has(ir, Traits::IDEMPOTENT) => left,
        _ => return None,
    };
    Some(smallvec![value.into()])
}

/// Folds with the constants that define the operands.
pub fn fold(ir: &Ir, op: Op) -> Option<FoldedResults> {
    fold_by(ir, op, |model| {
        if let [left, right] = op.operands(ir) {
            return model.fold(ir, op, &[left.constant(ir), right.constant(ir)]);
        }
        let mut constants = SmallVec::<[Option<Attr>; 8]>::new();
        op.operands(ir).iter().for_each(|operand| constants.push(operand.constant(ir)));
        model.fold(ir, op, &constants)
    })
}

/// Builds the constant op for an attribute of a type, if the dialect has one.
pub type Materializer = fn(&mut Rewriter, Attr, Type) -> Option<Value>;

#[derive(Default)]
struct Materializers {
    by_dialect: Vec<(&'static str, Materializer)>,
    fallback: Option<Materializer>,
}

/// Says how a dialect builds the constants that its ops fold to.
pub fn register_materializer(ctx: &mut Context, dialect: &'static str, materializer: Materializer) {
    ctx.extension_mut::<Materializers>().by_dialect.push((dialect, materializer));
}

/// Says how to build constants for every dialect that has no way of its own, or whose own way fails.
pub fn register_fallback_materializer(ctx: &mut Context, materializer: Materializer) {
    ctx.extension_mut::<Materializers>().fallback = Some(materializer);
}

/// Whether some dialect builds the constants of those that have none of their own.
pub fn has_fallback_materializer(ctx: &Context) -> bool {
    ctx.extension::<Materializers>().is_some_and(|all| all.fallback.is_some())
}

/// Builds a constant at the insertion point, as the dialect of `like` would.
pub fn materialize(rw: &mut Rewriter, like: Option<Op>, value: Attr, ty: Type) -> Option<Value> {
    let all = rw.extension::<Materializers>()?;
    let own = like.and_then(|op| all.by_dialect.iter().find(|(dialect, _)| *dialect == op.dialect(rw)));
    [own.map(|(_, own)| *own), all.fallback].into_iter().flatten().find_map(|build| build(rw, value, ty))
}

/// Builds a constant of an integer or index type.
///
/// # Panics
/// If no dialect has registered a fallback that builds it.
pub fn int_constant(rw: &mut Rewriter, ty: Type, value: i64) -> Value {
    materialize(rw, None, Attr::int(rw, ty, value), ty).expect("a dialect with integer constants is registered")
}

/// Builds an `index` constant; see [`int_constant`].
pub fn index_constant(rw: &mut Rewriter, value: i64) -> Value {
    int_constant(rw, Type::INDEX, value)
}

/// Builds, just before an op, the values that it folds to. The op stays, and `None` means that nothing was built.
pub fn build_folded(rw: &mut Rewriter, op: Op) -> Option<Values> {
    let folded = fold(rw, op)?;
    if let [Folded::Value(only)] = folded[..] {
        return Some(Values::from_slice(&[only]));
    }
    rw.at(Point::Before(op), |rw| {
        rw.location = op.location(rw);
        let previous = op.prev(rw);
        let values = folded.iter().enumerate().map(|(position, folded)| match *folded {
            Folded::Value(value) => Some(value),
            Folded::Attr(attr) => materialize(rw, Some(op), attr, op.result(rw, position).ty(rw)),
        });
        let values: Option<Values> = values.collect();
        while let Some(unused) = op.prev(rw).filter(|made| values.is_none() && Some(*made) != previous) {
            rw.erase_op(unused);
        }
        values
    })
}

/// Replaces an op by what it folds to, and returns the replacements. A constant op stays.
pub fn try_fold(rw: &mut Rewriter, op: Op) -> Option<Values> {
    crate::require(!op.has(rw, Traits::CONSTANT))?;
    let values = build_folded(rw, op)?;
    rw.replace_op(op, &values);
    Some(values)
}

/// The one result of an op that was just built, or what that folds to.
pub fn folded(rw: &mut Rewriter, op: impl Into<Op>) -> Value {
    let op = op.into();
    try_fold(rw, op).map_or_else(|| op.result(rw, 0), |values| values[0])
}

/// Builds a value of any type that stands for "it does not matter".
pub type PoisonBuilder = fn(&mut Rewriter, Type) -> Value;

/// Says how [`build_poison`] works, and which attribute is [`poison`].
pub fn register_poison(ctx: &mut Context, attr: Attr, builder: PoisonBuilder) {
    *ctx.extension_mut() = Some((attr, builder));
}

/// The constant that an undefined result folds to, if a dialect has one.
pub fn poison(ctx: &Context) -> Option<Attr> {
    ctx.extension::<Option<(Attr, PoisonBuilder)>>()?.map(|(attr, _)| attr)
}

/// Builds a poison value at the insertion point, if a dialect has one.
pub fn build_poison(rw: &mut Rewriter, ty: Type) -> Option<Value> {
    (*rw.extension::<Option<(Attr, PoisonBuilder)>>()?).map(|(_, build)| build(rw, ty))
}
