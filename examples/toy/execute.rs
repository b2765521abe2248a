//! What the ops mean, so that `--check-by-running` can check every pass. A residue is held as an index, and a
//! tuple as a `Vec<i64>`.

use purlin::interpreter::{Data, Datum, Execute, Inputs, Machine, MakeUp, Run};
use purlin::ir::number::ApInt;
use purlin::prelude::*;

use crate::dialect::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Execute, Constant>(&|m: &mut Machine, op| one(Constant(op).number(m.ir)));
    ctx.attach::<dyn Execute, Wrap>(&|m: &mut Machine, op| one(reduce(m.ir, op, m.int(Wrap(op).input(m.ir))?)));
    ctx.attach::<dyn Execute, Lift>(&|m: &mut Machine, op| Ok(m.take_operands(op)));
    ctx.attach::<dyn Execute, Binary>(&binary);
    ctx.attach::<dyn Execute, Repeat>(&repeat);
    ctx.attach::<dyn Execute, Tally>(&tally);
    ctx.attach::<dyn Execute, Pack>(&pack);
    ctx.attach::<dyn Execute, Unpack>(&unpack);
    ctx.attach_to_def::<dyn MakeUp>(Ring::DEF, &|inputs: &mut Inputs, ty| Ok(Datum::index(any_residue(inputs, ty))));
    ctx.attach_to_def::<dyn MakeUp>(Tuple::DEF, &any_tuple);
}

fn any_residue(inputs: &mut Inputs, ring: Type) -> i64 {
    inputs.below(Ring(ring).modulus(inputs.machine.ir) as u64)
}

fn any_tuple(inputs: &mut Inputs, tuple: Type) -> Run<Datum> {
    let rings = Tuple(tuple).items(inputs.machine.ir);
    Ok(Datum::custom(rings.into_iter().map(|ring| any_residue(inputs, ring)).collect::<Vec<i64>>()))
}

fn pack(m: &mut Machine, op: Op) -> Run<Data> {
    let numbers = op.operands(m.ir).iter().map(|&item| m.int(item)).collect::<Run<Vec<i64>>>()?;
    Ok(Datum::custom(numbers).into())
}

fn unpack(m: &mut Machine, op: Op) -> Run<Data> {
    let tuple = m.take(op.operand_use(m.ir, 0));
    Ok(m.custom::<Vec<i64>>(&tuple)?.iter().map(|&number| Datum::index(number)).collect())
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
