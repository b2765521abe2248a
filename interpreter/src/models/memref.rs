//! The memref ops that allocate, free and touch memory.

use purlin_ir::number::Scalar;
use purlin_ir::{Attr, Context, Op, Value};
use purlin_memref::*;

use super::models;
use super::shared::{nothing, one, read_element, shape_query, write_element};
use crate::{Data, Datum, Machine, Place, Run};

pub fn register(ctx: &mut Context) {
    purlin_memref::register(ctx);
    models!(ctx, Dim | Rank => shape_query, Load => read_element, Store => write_element, Prefetch | DmaWait => nothing);
    models!(ctx, Allocation => allocate, Realloc => realloc, Dealloc => free, AllocaScope => scope, GetGlobal => global);
    models!(ctx, CopyBuffer => copy, DmaStart => transfer, AtomicRmw => atomic, GenericAtomicRmw => generic_atomic);
    super::memref_views::register(ctx);
}

fn allocate(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, ty) = (m.ir, op.result(m.ir, 0).ty(m.ir));
    let place = if op.is::<Alloca>(ir) { Place::Stack } else { Place::Heap };
    one(m.allocate(ty, &m.shape_with(ty, Allocation(op).dynamic_sizes(ir))?, place)?)
}

fn realloc(m: &mut Machine, op: Op) -> Run<Data> {
    let (ty, old) = (op.result(m.ir, 0).ty(m.ir), m.get(op.operand(m.ir, 0)).clone());
    let mut new: Datum = m.allocate(ty, &m.shape_with(ty, &op.operands(m.ir)[1..])?, Place::Heap)?.into();
    for index in 0..new.shape()[0].min(m.view_of(&old)?.sizes[0]) {
        m.read(&old, &[index]).and_then(|element| m.write(&mut new, &[index], element))?;
    }
    m.free(&old)?;
    one(new)
}

fn free(m: &mut Machine, op: Op) -> Run<Data> {
    m.free(&m.get(op.operand(m.ir, 0)).clone()).map(|()| Data::new())
}

fn scope(m: &mut Machine, op: Op) -> Run<Data> {
    m.in_stack_frame(|m| m.run_body(op.region(m.ir, 0), Data::new()))
}

fn global(m: &mut Machine, op: Op) -> Run<Data> {
    let ir = m.ir;
    let found = m.symbols.lookup(ir, op, GetGlobal(op).name(ir)).and_then(|global| global.cast::<Global>(ir));
    let global = found.ok_or_else(|| m.unsupported("names no global"))?;
    if !m.memory.globals.contains_key(&global.op()) {
        let (ty, tensor) = (global.r#type(ir), types::tensor_of(ir, global.r#type(ir)));
        let contents = match global.initial_value(ir) {
            Some(Attr::UNIT) => m.filled(ty.shape(ir), Datum::Undefined(global.op().location(ir)))?,
            Some(value) => m.constant(value, tensor)?,
            None => m.external_data(global.sym_name(ir), tensor)?,
        };
        let buffer = m.atomically(|m| {
            m.buffer_of(ty, &contents, if global.constant(ir) { Place::Constant } else { Place::Foreign })
        })?;
        let view = m.view_of(&buffer)?.clone();
        m.memory.allocations[view.allocation].is_global = true;
        m.memory.globals.insert(global.op(), view);
    }
    one(m.memory.globals[&global.op()].clone())
}

fn copy(m: &mut Machine, op: Op) -> Run<Data> {
    let [from, mut to] = [0, 1].map(|position| m.get(op.operand(m.ir, position)).clone());
    m.view_of(&from)?;
    m.copy(&from, &mut to, op.operand(m.ir, 0).ty(m.ir).element(m.ir)).map(|()| Data::new())
}

fn transfer(m: &mut Machine, op: Op) -> Run<Data> {
    let parts = DmaStart(op).parts(m.ir).ok_or_else(|| m.unsupported("has operands that do not add up"))?;
    let place = |place: &[Value]| Ok((place[0], m.ints(&place[1..])?));
    move_elements(m, [place(parts.source)?, place(parts.target)?], &m.ints(&[&[parts.count], parts.stride].concat())?)
}

/// Does a DMA at once. `counts` are the elements, and perhaps a stride that spaces out runs of them in the source.
pub(super) fn move_elements(m: &mut Machine, places: [(Value, purlin_ir::Shape); 2], counts: &[i64]) -> Run<Data> {
    let (source, target) = (m.view_of(m.get(places[0].0))?.clone(), m.view_of(m.get(places[1].0))?.clone());
    let (from, to, count) = (source.position(&places[0].1), target.position(&places[1].1), counts[0]);
    let (stride, run) = if let [_, stride, run] = *counts { (stride, run.max(1)) } else { (1, 1) };
    for number in 0..m.count(&[count])? as i64 {
        let element =
            m.load(&source, from.saturating_add((number / run).saturating_mul(stride)).saturating_add(number % run))?;
        m.store(&target, to.saturating_add(number), element)?;
    }
    Ok(Data::new())
}

/// What an atomic update or a reduction makes of the old value and an operand.
pub(super) fn combine(kind: AtomicRmwKind, old: &Datum, operand: &Datum) -> Datum {
    use AtomicRmwKind::*;
    match (kind, old.as_scalar(), operand.as_scalar()) {
        (Assign, ..) | (_, Some(_), None) => operand.clone(),
        (_, Some(Scalar::Int(a)), Some(Scalar::Int(b))) => Scalar::Int(match kind {
            AddI => a.add(b),
            MulI => a.mul(b),
            AndI => a.and(b),
            OrI => a.or(b),
            XOrI => a.xor(b),
            MaxS => a.smax(b),
            MaxU => a.umax(b),
            MinS => a.smin(b),
            _ => a.umin(b),
        })
        .into(),
        (_, Some(&Scalar::Float(a)), Some(&Scalar::Float(b))) => Scalar::Float(match kind {
            AddF => a + b,
            MulF => a * b,
            MaximumF => a.maximum(b),
            MinimumF => a.minimum(b),
            MaxNumF => a.max_num(b),
            _ => a.min_num(b),
        })
        .into(),
        _ => old.clone(),
    }
}

/// Replaces the element that the operands from `first` on name, and returns the old one.
fn update(m: &mut Machine, op: Op, first: usize, new: impl FnOnce(&mut Machine, &Datum) -> Run<Datum>) -> Run<Data> {
    let (mut buffer, index) = (m.get(op.operand(m.ir, first)).clone(), m.ints(&op.operands(m.ir)[first + 1..])?);
    m.atomically(|m| {
        let old = m.read(&buffer, &index)?;
        let new = new(m, &old)?;
        m.write(&mut buffer, &index, new)?;
        one(old)
    })
}

fn atomic(m: &mut Machine, op: Op) -> Run<Data> {
    update(m, op, 1, |m, old| Ok(combine(AtomicRmw(op).kind(m.ir), old, m.get(op.operand(m.ir, 0)))))
}

fn generic_atomic(m: &mut Machine, op: Op) -> Run<Data> {
    update(m, op, 0, |m, old| Ok(m.run_body(op.region(m.ir, 0), old.clone().into())?.remove(0)))
}
