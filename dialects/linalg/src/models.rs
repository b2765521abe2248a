//! The ops' models of the general interfaces.

use std::ops::Range;

use purlin_affine::apply;
use purlin_interfaces::*;
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, DYNAMIC, Ir, Op, OpView, Rewriter};
use purlin_shaped::sizes::known;

use crate::ops::*;
use crate::{Packing, Structured};

pub(crate) fn register(ctx: &mut Context) {
    let others = [Softmax::DEF, Pack::DEF, Unpack::DEF];
    ctx.attach::<dyn DestinationStyle, Structured>(&Model);
    ctx.attach_to::<dyn DestinationStyle>(&others, &Model);
    ctx.attach_to::<dyn MemoryEffects>(&[Structured::DEFS, &[Softmax::DEF]].concat(), &buffer_effects);
    ctx.attach::<dyn Speculation, Structured>(&|ir: &Ir, op: Op| !Structured(op).is_on_buffers(ir));
    ctx.attach_to::<dyn Speculation>(&[Pack::DEF, Unpack::DEF], &tiles_always_fit);
    ctx.attach::<dyn RegionBranch, Structured>(&RepeatedBody);
    ctx.attach_to::<dyn InBounds>(&[Structured::DEFS, &others].concat(), &has_static_shapes);
    ctx.attach::<dyn Placement, Index>(&TiedToRegion);
    ctx.attach::<dyn ReifyShape, Structured>(&Model);
    ctx.attach_to::<dyn ReifyShape>(&others, &OtherShapes);
}

fn buffer_effects(ir: &Ir, op: Op) -> Effects {
    let (mut effects, inits) = (Effects::new(), Model.inits(ir, op));
    for (position, &buffer) in op.operands(ir).iter().enumerate().filter(|(_, operand)| operand.ty(ir).is_memref(ir)) {
        let is_init = inits.contains(&position);
        if !is_init || op.cast::<Structured>(ir).is_none_or(|op| op.reads_operand(ir, position)) {
            effects.push(Effect::new(EffectKind::Read, buffer));
        }
        if is_init {
            effects.push(Effect::new(EffectKind::Write, buffer));
        }
    }
    effects
}

/// Whether the verifier could check that the tiles cover the plain tensor as the op requires.
fn tiles_always_fit(ir: &Ir, op: Op) -> bool {
    let packing = Packing::of(ir, op);
    let is_static = |&dim: &usize| known(packing.plain.ty(ir).shape(ir)[dim]).is_some();
    op.cast::<Pack>(ir).is_some_and(|pack| pack.padding_value(ir).is_some())
        || (packing.tiled_dims.iter().all(is_static) && packing.tiles.iter().all(|tile| tile.constant(ir).is_some()))
}

/// The verifier compares only the sizes that are static.
fn has_static_shapes(ir: &Ir, op: Op) -> bool {
    op.operands(ir).iter().all(|operand| !operand.ty(ir).shape(ir).contains(&DYNAMIC))
}

struct Model;

impl DestinationStyle for Model {
    fn inits(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.cast::<Structured>(ir).map_or(1..2, |structured| structured.num_inputs(ir)..op.operands(ir).len())
    }
}

impl ReifyShape for Model {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, result: usize, dim: usize) -> Option<Mixed> {
        let op = Structured(op);
        let init = op.inits(rw)[result];
        let walked = op.maps(rw)[op.num_inputs(rw) + result].results()[dim].as_dim();
        Some(match walked.filter(|_| known(init.ty(rw).shape(rw)[dim]).is_none()) {
            Some(walked) => op.extent(rw, walked),
            None => size_of(rw, init, dim),
        })
    }
}

struct OtherShapes;

impl ReifyShape for OtherShapes {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, _: usize, dim: usize) -> Option<Mixed> {
        let (source, dest) = (op.operand(rw, 0), op.operand(rw, 1));
        if op.is::<Unpack>(rw) || known(dest.ty(rw).shape(rw)[dim]).is_some() {
            return Some(size_of(rw, dest, dim));
        }
        if op.is::<Softmax>(rw) {
            return Some(size_of(rw, source, dim));
        }
        let packing = Packing::of(rw, op);
        let Some(&plain) = packing.outer_dims.get(dim) else {
            return Some(packing.tiles[dim - packing.outer_dims.len()]);
        };
        let size = size_of(rw, source, plain);
        let tiles_in = |tile| apply(rw, AffineExpr::Symbol(0).ceil_div(AffineExpr::Symbol(1)), &[size, tile]);
        Some(packing.tile_of(plain).map_or(size, tiles_in))
    }
}
