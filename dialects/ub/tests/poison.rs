//! Poison as an attribute, and what it makes of the ops that use it.

use purlin_ir::{Attr, Context, Ir, Type};
use purlin_ub::{Poison, fold_poison, is_poison, materialize, poison};

#[test]
fn only_poison_is_materialized_and_spreads() {
    let mut ctx = Context::new();
    purlin_ub::register(&mut ctx);
    let mut ir = Ir::new(ctx);
    let module = ir.parse("%0 = ub.poison : i32").unwrap();
    let op = module.walk(&ir).find(|op| op.is::<Poison>(&ir)).unwrap();
    assert!(is_poison(&ir, op.constant(&ir).unwrap()));

    let (bad, good) = (poison(&ir), Attr::int(&ir, Type::I32, 1));
    assert_eq!(fold_poison(&ir, op, &[Some(good), None, Some(bad)]).map(|results| results.len()), Some(1));
    assert!(fold_poison(&ir, op, &[Some(good), None]).is_none());

    let rw = &mut ir.rewriter();
    rw.before(op);
    assert_eq!(materialize(rw, bad, Type::F32).map(|value| value.ty(rw)), Some(Type::F32));
    assert!(materialize(rw, good, Type::I32).is_none());
}
