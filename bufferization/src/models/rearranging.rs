//! Ops that rearrange elements and have no form on buffers, and so become loops.

use purlin_arith::{self as arith, CmpIPredicate};
use purlin_interfaces::{folded, index_constant};
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Type, Use, Value, Values, ensure};
use purlin_linalg::{Pack, Packing, Unpack};
use purlin_memref::Store;
use purlin_scf::If;
use purlin_tensor::{Bitcast, Gather, Scatter};

use super::Reader;
use super::elements::{load, map_elements};
use super::scf::for_each_index;
use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Summaries, emit};

pub fn register(ctx: &mut Context) {
    ctx.attach::<dyn Bufferizable, Bitcast>(&Reader(bitcast));
    ctx.attach::<dyn Bufferizable, Gather>(&Reader(gather));
    ctx.attach::<dyn Bufferizable, Scatter>(&IntoSecond { keeps_rest: true, write: scatter });
    ctx.attach_to::<dyn Bufferizable>(&[Pack::DEF, Unpack::DEF], &IntoSecond { keeps_rest: false, write: repack });
}

/// An op whose result is its second operand, updated.
struct IntoSecond {
    keeps_rest: bool,
    write: fn(&mut Rewriter, Op),
}

impl BufferRoles for IntoSecond {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        match operand.position(ir) {
            1 => OperandRole::destination(operand.user(ir).result(ir, 0), self.keeps_rest),
            _ => OperandRole::read(),
        }
    }
}

impl Bufferizable for IntoSecond {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        (self.write)(rw, op);
        buffers.replace(rw, op, &[op.operand(rw, 1)])
    }
}

fn bitcast(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let is_plain = |value: Value| value.ty(rw).element(rw).is_float(rw) || value.ty(rw).element(rw).is_signless_int(rw);
    ensure!(
        is_plain(op.operand(rw, 0)) && is_plain(op.result(rw, 0)),
        "needs floats or signless integers to be bufferized"
    );
    map_elements(rw, buffers, op, |rw, state| arith::Bitcast::build(rw, state.result_types[0], state.operands[0]).op())
}

/// The index in the whole tensor of one gathered or scattered element. `dims` may be left out of `index`, or be 1s.
fn picked(rw: &mut Rewriter, coordinates: Value, dims: &[i64], rank: usize, index: &[Value]) -> Values {
    let (batch, rest) = index.split_at(coordinates.ty(rw).rank(rw) - 1);
    let mut others = rest.iter().copied();
    let coordinate = |rw: &mut Rewriter, position: usize| {
        let position = index_constant(rw, position as i64);
        let value = load(rw, coordinates, &[batch, &[position]].concat());
        if value.ty(rw) == Type::INDEX { value } else { arith::IndexCast::build(rw, Type::INDEX, value).result(rw) }
    };
    let along = |dim: i64| match dims.iter().position(|other| *other == dim) {
        Some(position) => {
            if rest.len() == rank {
                others.next();
            }
            Some(coordinate(rw, position))
        }
        None => others.next(),
    };
    (0..rank as i64).filter_map(along).collect()
}

fn gather(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let (source, coordinates, dims) = (op.operand(rw, 0), op.operand(rw, 1), Gather(op).gather_dims(rw).to_vec());
    let (batch, rank) = (coordinates.ty(rw).rank(rw) - 1, source.ty(rw).rank(rw));
    let keeps_units = op.result(rw, 0).ty(rw).rank(rw) == batch + rank;
    let kept: Vec<usize> = (0..rank).filter(|dim| keeps_units || !dims.contains(&(*dim as i64))).collect();
    let size = |rw: &mut Rewriter, dim: usize| {
        if dim < batch { emit::size(rw, coordinates, dim) } else { emit::size(rw, source, kept[dim - batch]) }
    };
    let output = buffers.allocate(rw, op.result(rw, 0), size);
    for_each_index(rw, output, &mut Vec::new(), &mut |rw, index| {
        let from = picked(rw, coordinates, &dims, rank, index);
        let element = load(rw, source, &from);
        Store::build(rw, element, output, index);
    });
    buffers.replace(rw, op, &[output])
}

fn scatter(rw: &mut Rewriter, op: Op) {
    let ([source, dest, coordinates], dims) =
        ([0, 1, 2].map(|position| op.operand(rw, position)), Scatter(op).scatter_dims(rw).to_vec());
    for_each_index(rw, source, &mut Vec::new(), &mut |rw, index| {
        let (element, to) = (load(rw, source, index), picked(rw, coordinates, &dims, dest.ty(rw).rank(rw), index));
        Store::build(rw, element, dest, &to);
    });
}

/// Goes over the packed side, of which the part that is past the plain side's end is padding.
fn repack(rw: &mut Rewriter, op: Op) {
    let Packing { plain, packed, outer_dims, tiled_dims, tiles } = Packing::of(rw, op);
    let padding = op.cast::<Pack>(rw).and_then(|pack| pack.padding_value(rw));
    for_each_index(rw, packed, &mut Vec::new(), &mut |rw, index| {
        let (mut source, mut is_inside) =
            (Values::from_slice(&index[..outer_dims.len()]), arith::Constant::bool(rw, true));
        outer_dims.iter().zip(index).for_each(|(dim, at)| source[*dim] = *at);
        for ((&dim, tile), within) in tiled_dims.iter().zip(&tiles).zip(&index[outer_dims.len()..]) {
            let (tile, size) = (tile.materialize(rw), emit::size(rw, plain, dim).materialize(rw));
            let start = arith::MulI::build(rw, source[dim], tile).result(rw);
            source[dim] = arith::AddI::build(rw, start, *within).result(rw);
            let fits = arith::CmpI::build(rw, source[dim], size, CmpIPredicate::Slt).result(rw);
            let all = arith::AndI::build(rw, fits, is_inside);
            is_inside = folded(rw, all);
        }
        If::create(rw, &[], is_inside, |rw, is_inside| {
            let moved = match (is_inside, op.is::<Pack>(rw)) {
                (true, true) => Some((load(rw, plain, &source), packed, index)),
                (true, false) => Some((load(rw, packed, index), plain, &source[..])),
                (false, _) => padding.map(|padding| (padding, packed, index)),
            };
            if let Some((element, buffer, at)) = moved {
                Store::build(rw, element, buffer, at);
            }
            Values::new()
        });
    });
}
