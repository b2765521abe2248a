//! Structured control flow.

use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::{Context, Op, Shape};
use purlin_scf::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While};
use rustc_hash::FxHashSet;

use super::models;
use super::shared::insert_slice;
use crate::{Data, Machine, Run};

pub fn register(ctx: &mut Context) {
    purlin_scf::register(ctx);
    models!(ctx, For => run_for, While => run_while, If => run_if, IndexSwitch => switch, ExecuteRegion => execute_region);
    models!(ctx, Parallel => parallel, Forall => forall);
}

fn run_if(m: &mut Machine, op: Op) -> Run<Data> {
    m.run_body(op.region(m.ir, usize::from(!m.holds(op.operand(m.ir, 0))?)), Data::new())
}

fn execute_region(m: &mut Machine, op: Op) -> Run<Data> {
    m.run_body(op.region(m.ir, 0), Data::new())
}

fn switch(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, IndexSwitch(op));
    let value = m.int(op.argument(ir))?;
    let case = op.cases(ir).iter().position(|case| *case == value);
    m.run_body(case.map_or(op.default_region(ir), |case| op.case_regions(ir)[case]), Data::new())
}

fn run_for(m: &mut Machine, op: Op) -> Run<Data> {
    let (mut carried, is_unsigned) = (m.take_operands(op), For(op).unsigned_cmp(m.ir));
    let bounds: Vec<ApInt> = carried.drain(..3).map(|bound| m.int_of(&bound).cloned()).collect::<Run<_>>()?;
    let (mut next, end, step) = (Some(bounds[0].clone()), &bounds[1], &bounds[2]);
    m.require(
        if is_unsigned { !step.is_zero() } else { step.is_positive() },
        format_args!("has a step that is not positive"),
    )?;
    while let Some(index) = next.filter(|index| if is_unsigned { index.ucmp(end) } else { index.scmp(end) }.is_lt()) {
        next = if is_unsigned { index.checked_uadd(step) } else { index.checked_sadd(step) };
        // The lowerings guard a narrow counter, and take one of 64 bits or more not to overflow.
        m.require(next.is_some() || index.width() < 64, format_args!("has a counter that overflows"))?;
        carried.insert(0, Scalar::Int(index).into());
        carried = m.run_body(op.region(m.ir, 0), carried)?;
    }
    Ok(carried)
}

fn run_while(m: &mut Machine, op: Op) -> Run<Data> {
    let mut carried = m.take_operands(op);
    loop {
        carried = m.run_body(op.region(m.ir, 0), carried)?;
        if m.int_of(&carried.remove(0))?.is_zero() {
            return Ok(carried);
        }
        carried = m.run_body(op.region(m.ir, 1), carried)?;
    }
}

fn parallel(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, mut totals) = (m.ir, Parallel(op).inits(m.ir).iter().map(|init| m.get(*init).clone()).collect::<Data>());
    let [lower, upper, steps] = [0, 1, 2].map(|group| m.ints(op.operand_group(ir, group)));
    m.run_grid([&lower?, &upper?, &steps?], |m, indices| {
        let exit = m.run_region(op.region(ir, 0), indices)?;
        for ((total, value), combiner) in totals.iter_mut().zip(exit.operands).zip(exit.op.regions(ir)) {
            *total = m.run_body(*combiner, [std::mem::take(total), value].into())?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

/// Every iteration sees the shared outputs as they were before the loop.
fn forall(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, Forall(op));
    let before: Data = op.outputs(ir).iter().map(|output| m.get(*output).clone()).collect();
    let (mut after, mut written) = (before.clone(), FxHashSet::<(usize, Shape)>::default());
    let [lower, upper, steps] = op.bounds(ir).map(|bounds| m.mixed(&bounds));
    m.run_grid([&lower?, &upper?, &steps?], |m, mut arguments| {
        arguments.extend(before.iter().cloned());
        let exit = m.run_region(op.op().region(ir, 0), arguments)?;
        let mut own = FxHashSet::default();
        for insertion in exit.op.region(ir, 0).ops(ir) {
            m.current = insertion;
            let output = insertion
                .operands(ir)
                .get(1)
                .and_then(|dest| op.shared_outs(ir).iter().position(|shared| shared == dest));
            let output = output.ok_or_else(|| m.unsupported("does not insert into a shared output"))?;
            insert_slice(m, insertion, &mut after[output], |m, index| {
                own.insert((output, Shape::from_slice(index)));
                m.require(
                    !written.contains(&(output, index.into())),
                    format_args!("is in a race: another iteration writes element {index:?} too"),
                )
            })?;
        }
        written.extend(own);
        Ok(())
    })?;
    Ok(after)
}
