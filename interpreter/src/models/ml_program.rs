//! Globals that hold values. Each is kept in a buffer, so that it compares with the `memref.global` that it becomes.

use purlin_ir::{Context, Op, Type};
use purlin_ml_program::*;

use super::models;
use super::shared::one;
use crate::{Data, Datum, Machine, Place, Run};

pub fn register(ctx: &mut Context) {
    purlin_ml_program::register(ctx);
    models!(ctx, GlobalAccess => access, Token => token);
}

fn token(_: &mut Machine, _: Op) -> Run<Data> {
    one(Datum::Opaque(0))
}

fn access(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, access) = (m.ir, GlobalAccess(op));
    let global = access.global(ir, &mut m.symbols).and_then(|global| global.cast::<Global>(ir));
    let global = global.ok_or_else(|| m.unsupported("names no global"))?;
    let (ty, mut results) = (global.r#type(ir), Data::new());
    if let Some(stored) = access.stored(ir) {
        set(m, global, m.get(stored).clone())?;
    } else {
        if !m.memory.globals.contains_key(&global.op()) {
            let initial = match global.value(ir) {
                Some(value) if is_extern(ir, value) => m.external_data(global.sym_name(ir), ty)?,
                Some(value) => m.constant(value, value.ty(ir).unwrap_or(ty))?,
                None if ty.has_static_shape(ir) => m.filled(ty.shape(ir), m.poison())?,
                None => m.poison(),
            };
            set(m, global, initial)?;
        }
        let buffer: Datum = m.memory.globals[&global.op()].clone().into();
        results.push(if ty.is_tensor(ir) { m.contents(buffer)? } else { m.read(&buffer, &[])? });
    }
    results.resize(op.results(ir).len(), Datum::Opaque(0));
    Ok(results)
}

fn set(m: &mut Machine, global: Global, value: Datum) -> Run {
    let (ir, ty) = (m.ir, global.r#type(m.ir));
    let (element, contents) = if ty.is_tensor(ir) { (ty.element(ir), value) } else { (ty, m.filled(&[], value)?) };
    if !contents.is_shaped() {
        return Err(m.not_a_number(&contents));
    }
    let old = m.memory.globals.get(&global.op()).cloned();
    if let Some(old) = old.filter(|old| old.sizes[..] == *contents.shape()) {
        return m.assign(&contents, &mut old.into());
    }
    let ty = Type::memref(ir, contents.shape(), element, None, None);
    let place = if global.is_mutable(ir) { Place::Foreign } else { Place::Constant };
    let buffer = m.atomically(|m| m.buffer_of(ty, &contents, place))?;
    let view = m.view_of(&buffer)?.clone();
    m.memory.allocations[view.allocation].is_global = true;
    m.memory.globals.insert(global.op(), view);
    Ok(())
}
