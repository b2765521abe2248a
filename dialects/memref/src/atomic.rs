//! The `arith` ops behind atomic updates and parallel reductions.

pub use purlin_affine::AtomicRmwKind;
use purlin_arith as arith;
use purlin_ir::OpDef;

/// The `arith` op that combines the values; `None` for an assignment.
pub fn combiner(kind: AtomicRmwKind) -> Option<&'static OpDef> {
    use AtomicRmwKind::*;
    Some(match kind {
        AddF => arith::AddF::DEF,
        AddI => arith::AddI::DEF,
        AndI => arith::AndI::DEF,
        MaximumF => arith::MaximumF::DEF,
        MaxNumF => arith::MaxNumF::DEF,
        MaxS => arith::MaxSI::DEF,
        MaxU => arith::MaxUI::DEF,
        MinimumF => arith::MinimumF::DEF,
        MinNumF => arith::MinNumF::DEF,
        MinS => arith::MinSI::DEF,
        MinU => arith::MinUI::DEF,
        MulF => arith::MulF::DEF,
        MulI => arith::MulI::DEF,
        OrI => arith::OrI::DEF,
        XOrI => arith::XOrI::DEF,
        Assign => return None,
    })
}

/// The kind whose [`combiner`] is `def`.
pub fn kind_of_combiner(def: &OpDef) -> Option<AtomicRmwKind> {
    (0..).map_while(AtomicRmwKind::from_bits).find(|&kind| combiner(kind) == Some(def))
}
