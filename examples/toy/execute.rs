//! What the ops mean, so that `--check-by-running` can check every pass. A residue is held as an index.

use purlin_interpreter::{Data, Datum, Execute, Machine, Run};
use purlin_ir::number::ApInt;
use purlin_ir::{Context, Op};

use crate::dialect::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Execute, Constant>(&|m: &mut Machine, op| one(Constant(op).value(m.ir)));
    ctx.attach::<dyn Execute, Wrap>(&|m: &mut Machine, op| one(reduce(m.ir, op, m.int(Wrap(op).input(m.ir))?)));
    ctx.attach::<dyn Execute, Lift>(&|m: &mut Machine, op| Ok(m.take_operands(op)));
    ctx.attach::<dyn Execute, Binary>(&binary);
    ctx.attach::<dyn Execute, Repeat>(&repeat);
    ctx.attach::<dyn Execute, Tally>(&tally);
}

fn one(number: i64) -> Run<Data> {
    Ok(Datum::index(number).into())
}

fn binary(m: &mut Machine, op: Op) -> Run<Data> {
    let op = Binary(op);
    one(op.compute(m.ir, m.int(op.lhs(m.ir))?, m.int(op.rhs(m.ir))?))
}

fn repeat(m: &mut Machine, op: Op) -> Run<Data> {
    let count = m.int(Repeat(op).count(m.ir))?;
    let mut carried: Data = m.take_operands(op).into_iter().skip(1).collect();
    for round in 0..count {
        carried.insert(0, Datum::index(round));
        carried = m.run_body(Repeat(op).body(m.ir), carried)?;
    }
    Ok(carried)
}

fn tally(m: &mut Machine, op: Op) -> Run<Data> {
    let bucket = [m.int(Tally(op).bucket(m.ir))?];
    let mut counts = m.take(op.operand_use(m.ir, 1));
    let old = m.read(&counts, &bucket)?;
    let new = m.int_of(&old)?.add(&ApInt::new(32, 1));
    m.write(&mut counts, &bucket, Datum::Scalar(new.into()))?;
    Ok(Tally(op).updated(m.ir).map(|_| counts).into_iter().collect())
}
