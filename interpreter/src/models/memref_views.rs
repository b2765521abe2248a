//! The memref ops that only compute another view of an allocation, or tell about one.

use purlin_ir::{Context, Op, Shape, row_major_strides};
use purlin_memref::{self as memref, CollapseShape, ExpandShape, ReinterpretCast, SubView, Transpose};

use super::models;
use super::shared::{Part, one, read_sizes};
use crate::{Data, Datum, Machine, Run, View};

pub fn register(ctx: &mut Context) {
    models!(ctx, memref::Cast | memref::MemorySpaceCast | memref::AssumeAlignment => cast, memref::DistinctObjects => distinct);
    models!(ctx, SubView => subview, ReinterpretCast => reinterpret, memref::Reshape => reshape, memref::View => view_bytes);
    models!(ctx, ExpandShape => expand, CollapseShape => collapse, Transpose => transpose);
    models!(ctx, memref::ExtractStridedMetadata => metadata, memref::ExtractAlignedPointerAsIndex => address);
}

fn source(m: &Machine, op: Op) -> Run<View> {
    m.view_of(m.get(op.operand(m.ir, 0))).cloned()
}

/// The one result, which must be what its type promises.
fn checked(m: &Machine, op: Op, view: View) -> Run<Data> {
    m.require(view.sizes.iter().all(|size| *size >= 0), format_args!("has a negative size"))?;
    m.require_layout(&view, op.result(m.ir, 0).ty(m.ir))?;
    one(view)
}

fn cast(m: &mut Machine, op: Op) -> Run<Data> {
    checked(m, op, source(m, op)?)
}

/// Views of one allocation must have no element in common. Those that regroup its cells are not compared.
fn distinct(m: &mut Machine, op: Op) -> Run<Data> {
    let (buffers, mut owners) = (m.take_operands(op), rustc_hash::FxHashMap::default());
    let views: Vec<&View> = buffers.iter().filter_map(Datum::as_view).filter(|it| it.reinterpreted.is_none()).collect();
    for (operand, view) in views.iter().enumerate() {
        if views.iter().filter(|other| other.allocation == view.allocation).count() > 1 {
            m.count(&view.sizes)?;
            crate::for_each_index(&view.sizes, |index| {
                let owner = *owners.entry((view.allocation, view.position(index))).or_insert(operand);
                m.require(owner == operand, format_args!("has operands that overlap"))
            })?;
        }
    }
    Ok(buffers)
}

fn subview(m: &mut Machine, op: Op) -> Run<Data> {
    let whole = source(m, op)?;
    let (part, dropped) = (Part::of(m, &SubView(op).slice(m.ir), &whole.sizes)?, SubView(op).dropped_dims(m.ir));
    let kept = || (0..dropped.len()).filter(|dim| !dropped[*dim]);
    let offset = whole.position(&part.offsets);
    let strides = kept().map(|dim| part.strides[dim].saturating_mul(whole.strides[dim])).collect();
    checked(m, op, View { offset, strides, sizes: kept().map(|dim| part.sizes[dim]).collect(), ..whole })
}

fn reinterpret(m: &mut Machine, op: Op) -> Run<Data> {
    let layout = ReinterpretCast(op).layout(m.ir);
    let (offset, sizes, strides) = (m.mixed(&layout.offsets)?[0], m.mixed(&layout.sizes)?, m.mixed(&layout.strides)?);
    checked(m, op, View { offset, sizes, strides, ..source(m, op)? })
}

fn reshape(m: &mut Machine, op: Op) -> Run<Data> {
    let (old, sizes) = (source(m, op)?, read_sizes(m, &m.get(op.operand(m.ir, 1)).clone())?);
    let counts = (m.count(&old.sizes)?, m.count(&sizes)?);
    m.require(counts.0 == counts.1, format_args!("turns the sizes {:?} into {sizes:?}", old.sizes))?;
    checked(m, op, View { strides: row_major_strides(&sizes), sizes, ..old })
}

fn view_bytes(m: &mut Machine, op: Op) -> Run<Data> {
    let (bytes, ty) = (source(m, op)?, op.result(m.ir, 0).ty(m.ir));
    let (shift, sizes) = (m.int(op.operand(m.ir, 1))?, m.shape_with(ty, &op.operands(m.ir)[2..])?);
    let length = (m.count(&sizes)? as u64).saturating_mul(ty.element(m.ir).byte_size(m.ir).unwrap_or(1));
    m.require(
        shift >= 0 && length.saturating_add(shift as u64) <= bytes.sizes[0] as u64,
        format_args!("reaches past the end of its bytes"),
    )?;
    let start = bytes.reinterpreted.map_or(0, |(_, start)| start) + bytes.offset + shift;
    let reinterpreted = Some((ty.element(m.ir), start));
    checked(m, op, View { reinterpreted, offset: 0, strides: row_major_strides(&sizes), sizes, ..bytes })
}

fn expand(m: &mut Machine, op: Op) -> Run<Data> {
    let (old, sizes, groups) =
        (source(m, op)?, m.mixed(&ExpandShape(op).result_sizes(m.ir))?, ExpandShape(op).groups(m.ir));
    m.count(&sizes)?;
    m.require(groups.collapse(&sizes) == old.sizes, format_args!("splits the sizes {:?} into {sizes:?}", old.sizes))?;
    let mut strides = Shape::from_elem(1, sizes.len());
    for (group, stride) in groups.iter().zip(&old.strides) {
        let within = row_major_strides(&sizes[group.clone()]);
        group.clone().zip(within).for_each(|(dim, within)| strides[dim] = within.saturating_mul(*stride));
    }
    checked(m, op, View { sizes, strides, ..old })
}

fn collapse(m: &mut Machine, op: Op) -> Run<Data> {
    let (old, groups, mut strides) = (source(m, op)?, CollapseShape(op).groups(m.ir), Shape::new());
    for group in groups.iter() {
        let long: Vec<usize> = group.clone().filter(|dim| old.sizes[*dim] != 1).collect();
        let is_adjacent =
            long.windows(2).all(|dims| old.strides[dims[0]] == old.strides[dims[1]].saturating_mul(old.sizes[dims[1]]));
        m.require(
            is_adjacent || old.sizes.contains(&0),
            format_args!("joins dimensions that are not adjacent in memory"),
        )?;
        strides.push(old.strides[long.last().copied().unwrap_or(group.end - 1)]);
    }
    checked(m, op, View { sizes: groups.collapse(&old.sizes), strides, ..old })
}

fn transpose(m: &mut Machine, op: Op) -> Run<Data> {
    let (old, order) = (source(m, op)?, Transpose(op).permutation(m.ir).dim_positions().unwrap_or_default());
    let [sizes, strides] = [&old.sizes, &old.strides].map(|list| order.iter().map(|dim| list[*dim]).collect());
    checked(m, op, View { sizes, strides, ..old })
}

fn metadata(m: &mut Machine, op: Op) -> Run<Data> {
    let view = source(m, op)?;
    let numbers = [view.offset].into_iter().chain(view.sizes.clone()).chain(view.strides.clone()).map(Datum::index);
    let base = View { offset: 0, sizes: Shape::new(), strides: Shape::new(), ..view };
    Ok([base.into()].into_iter().chain(numbers).collect())
}

/// Allocations are far apart, and a view of bytes starts at its own address.
fn address(m: &mut Machine, op: Op) -> Run<Data> {
    let view = source(m, op)?;
    let compares = |user: Op| user.operands(m.ir).len() == 2 && *user.result_types(m.ir) == [purlin_ir::Type::I1];
    if m.world.is_baseline && !op.result(m.ir, 0).users(m.ir).all(compares) {
        return Err(m.unsupported("gives an address, which may change with any pass"));
    }
    one(Datum::index(((view.allocation as i64 + 1) << 32) + view.reinterpreted.map_or(0, |(_, start)| start)))
}
