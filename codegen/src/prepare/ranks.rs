//! Ops on unranked memrefs, as one case for each rank that native code can hold.

use purlin_arith::{CmpIPredicate, Constant};
use purlin_ir::{DYNAMIC, Rewriter, Type, Value, Values};
use purlin_linalg::CopyElements;
use purlin_memref::{self as memref, Cast, types};

use crate::emit::layout::UNRANKED_RANK;
use crate::indices::compare;

type Case<'a> = &'a dyn Fn(&mut Rewriter, usize) -> Values;

/// Builds `case` for each rank from `least` on, and runs the one for `rank`.
fn switch(rw: &mut Rewriter, rank: Value, least: usize, results: &[Type], case: Case) -> Values {
    let is_this = compare(rw, rank.into(), CmpIPredicate::Eq, (least as i64).into());
    if least == UNRANKED_RANK.get() {
        purlin_cf::Assert::build(rw, is_this, "the rank is too high for native code");
        return case(rw, least);
    }
    let sides = purlin_scf::If::create(rw, results, is_this, |rw, is_this| {
        if is_this { case(rw, least) } else { switch(rw, rank, least + 1, results, case) }
    });
    Values::from_slice(sides.0.results(rw))
}

/// A memref as one of a rank, with any layout.
fn ranked(rw: &mut Rewriter, buffer: Value, rank: usize) -> Value {
    let (ty, open) = (buffer.ty(rw), vec![DYNAMIC; rank]);
    if ty.is_ranked(rw) { buffer } else { Cast::to(rw, types::strided(rw, ty, &open, &open, DYNAMIC), buffer) }
}

/// Builds code for a memref whose rank is then known.
pub(super) fn with_rank(rw: &mut Rewriter, buffer: Value, build: &dyn Fn(&mut Rewriter, Value)) {
    if buffer.ty(rw).is_ranked(rw) {
        return build(rw, buffer);
    }
    let rank = memref::Rank::build(rw, buffer).0.result(rw, 0);
    switch(rw, rank, 0, &[], &|rw, rank| {
        let buffer = ranked(rw, buffer, rank);
        build(rw, buffer);
        Values::new()
    });
}

pub(super) fn copy(rw: &mut Rewriter, source: Value, target: Value) {
    let known = if source.ty(rw).is_ranked(rw) { source } else { target };
    with_rank(rw, known, &|rw, known| {
        let [source, target] = [source, target].map(|buffer| ranked(rw, buffer, known.ty(rw).rank(rw)));
        CopyElements::of(rw, source, target);
    });
}

pub(super) fn reshape(rw: &mut Rewriter, source: Value, shape: Value, ty: Type) -> Value {
    let dense = |rw: &Rewriter, like: Type, rank: usize| types::contiguous(rw, like, &vec![DYNAMIC; rank]);
    if !source.ty(rw).is_ranked(rw) {
        let rank = memref::Rank::build(rw, source).0.result(rw, 0);
        return switch(rw, rank, 0, &[ty], &|rw, rank| {
            let source = Cast::to(rw, dense(rw, source.ty(rw), rank), source);
            Values::from_elem(reshape(rw, source, shape, ty), 1)
        })[0];
    }
    if ty.is_ranked(rw) {
        return memref::Reshape::build(rw, ty, source, shape).result(rw);
    }
    let rank = match shape.ty(rw).shape(rw)[0] {
        DYNAMIC => memref::Dim::of(rw, shape, 0),
        known => Constant::index(rw, known),
    };
    let any_length = Cast::to(rw, dense(rw, shape.ty(rw), 1), shape);
    switch(rw, rank, 0, &[ty], &|rw, rank| {
        let shape = Cast::to(rw, types::contiguous(rw, shape.ty(rw), &[rank as i64]), any_length);
        let reshaped = reshape(rw, source, shape, dense(rw, ty, rank));
        Values::from_elem(Cast::to(rw, ty, reshaped), 1)
    })[0]
}
