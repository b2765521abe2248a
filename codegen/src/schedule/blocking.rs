//! Kernels that work on several rows at once.
//!
//! One kind is a reduction that reads the same input for many results, as a contraction or a convolution does:
//!
//! ```text
//! for columns, a vector at a time:
//!   panel[terms] = b[terms, columns]
//!   for rows, several at a time:
//!     for terms: c[rows, columns] += a[rows, terms] * panel[terms]
//! ```
//!
//! The sums of a block of rows stay in registers, and share each vector that is read. The panel has no gaps, whatever the
//! layout of `b`, and stays in the cache for all rows.
//!
//! The other kind reads an input across its rows. It reads square tiles of that as vectors, and transposes them.

use purlin_interfaces::Mixed;
use purlin_ir::Ir;
use purlin_linalg::Structured;

use super::nest::{Loop, Nest};
use crate::Target;

/// With fewer rows, or fewer terms, too little is shared.
const FEWEST: i64 = 4;

/// Up to so many terms stay in the cache without a panel, whatever their stride.
const FEW_TERMS: i64 = 32;

/// The side of a tile that is transposed.
pub(super) const TILE: i64 = 4;

/// What an extent that is not known counts as.
const LARGE: i64 = 1 << 10;

#[derive(Clone, Copy)]
pub(super) struct Blocking {
    /// The position of the input that is copied to a panel, if one is.
    pub packed: Option<usize>,
    /// The position of the loop of which a trip takes several rows, and how many.
    pub rows: (usize, i64),
    /// The lanes of the columns' loop.
    pub lanes: i64,
}

fn extent(it: &Loop) -> i64 {
    if let Mixed::Static(extent) = it.extent { extent } else { LARGE }
}

impl Blocking {
    /// Reorders the loops, if blocking pays.
    pub fn plan(ir: &Ir, op: Structured, nest: &mut Nest, target: Target) -> Option<Self> {
        if nest.loops.iter().any(|it| it.is_reduction) {
            Self::contraction(ir, op, nest, target)
        } else {
            Self::transposition(ir, op, nest)
        }
    }

    fn transposition(ir: &Ir, op: Structured, nest: &mut Nest) -> Option<Self> {
        let across = nest.across?;
        let is_scattered = |&input: &usize| {
            let is_word = op.0.operand(ir, input).ty(ir).element(ir).bit_width(ir) == Some(32);
            is_word && op.reads_operand(ir, input) && !matches!(nest.loops[across].strides[input], Mixed::Static(0..=2))
        };
        let input = (0..op.num_inputs(ir)).find(is_scattered).filter(|_| extent(&nest.loops[across]) >= TILE)?;
        let rows = nest.loops.iter().position(|it| it.strides[input] == 1.into() && extent(it) >= TILE)?;
        nest.loops[rows..across].rotate_left(1);
        let tiles = if super::body::weight(ir, op) <= 4 { 2 } else { 1 };
        Some(Self { packed: None, rows: (across - 1, tiles * TILE), lanes: TILE })
    }

    fn contraction(ir: &Ir, op: Structured, nest: &mut Nest, target: Target) -> Option<Self> {
        let (&[_, _], &[init]) = (op.inputs(ir), op.inits(ir)) else { return None };
        let moves = |it: &Loop, position: usize| it.strides[position] != 0.into();
        let size = |test: &dyn Fn(&Loop) -> bool| {
            nest.loops.iter().filter(|it| test(it)).map(extent).fold(1, i64::saturating_mul)
        };
        let bits = init.ty(ir).element(ir).bit_width(ir).filter(|bits| matches!(bits, 32 | 64))?;
        // Each row has two vectors of sums. Of 16 registers, Cranelift needs half for the inputs and for its moves.
        let lanes = i64::from(2 * target.vector_bits / bits);
        let rows = match target.vector_bits {
            128 if cfg!(target_arch = "x86_64") => 4,
            256 => 6,
            _ => 8,
        };

        let packed_for = |columns: &Loop| {
            let packed = (0..2).find(|&packed| moves(columns, packed) && !moves(columns, 1 - packed))?;
            let is_read_often = size(&|it| !it.is_reduction && !moves(it, packed)) >= FEWEST;
            let has_terms = size(&|it| it.is_reduction && moves(it, packed)) >= FEWEST;
            (!columns.is_reduction && is_read_often && has_terms && op.reads_operand(ir, packed)).then_some(packed)
        };
        let cost = |columns: &Loop| {
            let has_idle_lanes = extent(columns) % lanes != 0 && extent(columns) < 4 * lanes;
            (has_idle_lanes, extent(columns) < lanes, columns.strides[2] != 1.into())
        };
        let candidates = nest.loops.iter().filter_map(|it| Some((cost(it), it.dim, packed_for(it)?)));
        let (_, columns, packed) = candidates.min().filter(|_| super::body::has_lanes(ir, op))?;

        let has_no_gaps = nest.loops.iter().any(|it| it.dim == columns && it.strides[packed] == 1.into());
        let has_panel = !has_no_gaps || size(&|it| it.is_reduction) > FEW_TERMS;
        let is_row = |it: &Loop| !it.is_reduction && !moves(it, packed);
        let longest = nest.loops.iter().filter(|it| is_row(it)).max_by_key(|it| extent(it).min(4 * rows))?.dim;
        nest.loops.sort_by_key(|it| (it.is_reduction, is_row(it), it.dim == columns || it.dim == longest));
        let position = |dim: usize| nest.loops.iter().position(|it| it.dim == dim);
        let rows = (position(longest)?, rows);
        nest.across = position(columns);
        Some(Self { packed: has_panel.then_some(packed), rows, lanes })
    }
}
