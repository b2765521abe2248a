//! Two versions of some code, between which a test at run time chooses.
//!
//! A caller may pass one buffer as two arguments, or a stride of 0. A transformation that is right only without that
//! is applied to one version, behind a [`Guard`].

use purlin_affine::{Access, If, Yield, apply, max, min};
use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, IndexCastUI, OrI};
use purlin_dataflow::{Origin, view_root};
use purlin_interfaces::{Mixed, distinct_view_source, require};
use purlin_ir::affine::{AffineExpr, Constraint, IntegerSet};
use purlin_ir::{Block, Ir, Limit, Mapping, Op, Point, Rewriter, Type, Value, Values};
use purlin_memref::{ExtractAlignedPointerAsIndex, ExtractStridedMetadata};
use purlin_shaped::sizes::known;
use rustc_hash::FxHashMap;

use crate::dependence::doubtful_layout;

/// The pairs of buffers whose addresses are compared before a nest. Past it, the nest stays as it is.
const COMPARED_BUFFERS: Limit = Limit::new("compared-buffers", 256);

/// Puts adjacent ops on one side of a new `affine.if`, and returns copies of them on the side for `copy_if`. Only the
/// last may have results.
pub(crate) fn branch_with_copy(
    rw: &mut Rewriter,
    ops: &[Op],
    condition: &IntegerSet,
    operands: &[Value],
    copy_if: bool,
) -> Vec<Op> {
    let last = *ops.last().expect("there is an op to copy");
    rw.before(ops[0]);
    let branch = If::build(rw, &last.result_types(rw), operands, condition);
    for position in 0..last.results(rw).len() {
        rw.replace_all_uses(last.result(rw, position), branch.0.result(rw, position));
    }
    let sides = [0, 1].map(|side| rw.build_block(branch.0.region(rw, side), &[], |_, _| {}));
    let (own, other) = (sides[usize::from(copy_if)], sides[usize::from(!copy_if)]);
    ops.iter().for_each(|&op| rw.move_op(op, Point::End(own)));
    rw.at_end(own);
    let exit = Yield::build(rw, &Values::from_slice(last.results(rw))).op();
    rw.at_end(other);
    let mut mapping = Mapping::default();
    let copies = ops.iter().map(|&op| rw.clone_op(op, &mut mapping)).collect();
    rw.clone_op(exit, &mut mapping);
    copies
}

/// What [`Dependences::assuming_apart`](crate::Dependences::assuming_apart) takes for granted about some code.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Guard {
    /// Memrefs from the caller that must not overlap.
    pairs: Vec<[Value; 2]>,
    /// Memrefs whose dynamic strides must keep their elements distinct.
    layouts: Vec<Value>,
}

/// The outcome of each test that has been built in a block, for the guards after it that test the same.
pub(crate) type Outcomes = FxHashMap<(Option<Block>, Guard), Value>;

/// A memref that the guarded code uses, or that holds one which it does.
struct Tested {
    buffer: Value,
    origin: Origin,
    is_written: bool,
}

impl Guard {
    /// The test for the accesses in `parts`, which is to run just before `first`. `None` if there can be none.
    pub fn new(ir: &Ir, first: Op, parts: &[Op]) -> Option<Self> {
        let mut guard = Self::default();
        if ir.assume_no_overlap {
            return Some(guard);
        }
        let is_available = |buffer: Value| {
            !buffer.is_defined_inside(ir, first) && !parts.iter().any(|&part| buffer.is_defined_inside(ir, part))
        };
        let mut tested: Vec<Tested> = Vec::new();
        let mut positions = FxHashMap::default();
        for access in parts.iter().flat_map(|part| part.walk(ir)).filter_map(|op| Access::touching(ir, op)) {
            let used = access.memref(ir);
            let is_written = access.stored(ir).is_some();
            if let Some(layout) = doubtful_layout(ir, used).filter(|it| is_written && !guard.layouts.contains(it)) {
                require(is_available(layout) && has_addresses(ir, layout))?;
                guard.layouts.push(layout);
            }
            let origin = Origin::of(ir, used);
            if matches!(origin, Origin::Argument(_) | Origin::Global(_)) {
                let buffer = enclosing(ir, used, is_available)?;
                let position = *positions.entry(buffer).or_insert(tested.len());
                if position == tested.len() {
                    tested.push(Tested { buffer, origin, is_written });
                }
                tested[position].is_written |= is_written;
            }
        }
        guard.pairs = rivals(&tested)?;
        let can_test = |&buffer: &Value| is_available(buffer) && has_addresses(ir, buffer);
        guard.pairs.iter().flatten().all(can_test).then_some(guard)
    }

    pub fn tests_anything(&self) -> bool {
        !self.pairs.is_empty() || !self.layouts.is_empty()
    }

    /// Runs adjacent `ops` only if the test passes, and otherwise a copy of them. With nothing to test, nothing
    /// changes. Guards that share `outcomes` must come in the order of their ops.
    pub fn protect(self, rw: &mut Rewriter, ops: &[Op], outcomes: &mut Outcomes) {
        if !self.tests_anything() {
            return;
        }
        rw.before(ops[0]);
        let test = outcomes.entry((ops[0].parent_block(rw), self));
        let fails = *test.or_insert_with_key(|(_, guard)| guard.build_test(rw));
        let is_zero = IntegerSet::new(0, 1, [Constraint { expr: AffineExpr::Symbol(0), is_equality: true }]);
        branch_with_copy(rw, ops, &is_zero, &[fails], false);
    }

    /// Builds an index that is 0 if the test passes.
    fn build_test(&self, rw: &mut Rewriter) -> Value {
        let mut ranges = FxHashMap::default();
        let mut failures = Vec::new();
        for pair in &self.pairs {
            let [a, b] = pair.map(|buffer| *ranges.entry(buffer).or_insert_with(|| addresses(rw, buffer)));
            let [one, other] = [(a[0], b[1]), (b[0], a[1])]
                .map(|(start, end)| CmpI::build(rw, start, end, CmpIPredicate::Ult).result(rw));
            failures.push(AndI::build(rw, one, other).result(rw));
        }
        for &buffer in &self.layouts {
            failures.extend(short_strides(rw, buffer));
        }
        match failures.into_iter().reduce(|a, b| OrI::build(rw, a, b).result(rw)) {
            Some(fails) => IndexCastUI::build(rw, Type::INDEX, fails).result(rw),
            None => Constant::index(rw, 0),
        }
    }
}

/// A memref that holds all elements of `used`: the nearest that is available, or else a global.
fn enclosing(ir: &Ir, used: Value, is_available: impl Fn(Value) -> bool) -> Option<Value> {
    let mut sources = std::iter::successors(Some(used), |&view| distinct_view_source(ir, view));
    sources.find(|&source| is_available(source) || view_root(ir, source) == source)
}

/// The pairs of which one is written, and which a caller could make overlap.
fn rivals(tested: &[Tested]) -> Option<Vec<[Value; 2]>> {
    let (written, read): (Vec<&Tested>, Vec<&Tested>) = tested.iter().partition(|it| it.is_written);
    if !tested.iter().any(|it| matches!(it.origin, Origin::Argument(_))) {
        return Some(Vec::new());
    }
    let mut pairs = Vec::new();
    for (position, a) in written.iter().enumerate() {
        for b in written[..position].iter().chain(&read) {
            if a.origin != b.origin && [a, b].iter().any(|it| matches!(it.origin, Origin::Argument(_))) {
                pairs.push([a.buffer, b.buffer]);
                require(COMPARED_BUFFERS.allows(pairs.len()))?;
            }
        }
    }
    Some(pairs)
}

/// Builds, for each dimension, whether its stride fails to step over all of the next dimension.
fn short_strides(rw: &mut Rewriter, buffer: Value) -> Values {
    let Layout { sizes, strides, .. } = Layout::of(rw, buffer);
    let [s0, s1] = [0, 1].map(AffineExpr::symbol);
    let is_short = |dim: usize| {
        let least = match strides.get(dim + 1) {
            Some(&inner) => max(rw, [&s0 * &s1, 1.into()], &[sizes[dim + 1], inner]),
            None => Mixed::Static(1),
        };
        let [stride, least] = [strides[dim], least].map(|number| number.materialize(rw));
        CmpI::build(rw, stride, least, CmpIPredicate::Slt).result(rw)
    };
    (0..strides.len()).map(is_short).collect()
}

/// Whether the type of a buffer says where its elements are.
fn has_addresses(ir: &Ir, buffer: Value) -> bool {
    buffer.ty(ir).strides_and_offset(ir).is_some() && buffer.ty(ir).element(ir).byte_size(ir).is_some()
}

/// Where the elements of a buffer are, counted from its pointer.
struct Layout {
    offset: Mixed,
    sizes: Vec<Mixed>,
    strides: Vec<Mixed>,
}

impl Layout {
    fn of(rw: &mut Rewriter, buffer: Value) -> Self {
        let ty = buffer.ty(rw);
        let (strides, offset) = ty.strides_and_offset(rw).unwrap_or_default();
        // The offset, the sizes and the strides, in the order of the results that give the dynamic ones.
        let typed = [&[offset], ty.shape(rw), &strides].concat();
        let mut metadata = None;
        let part = |(position, typed): (usize, i64)| match known(typed) {
            Some(constant) => Mixed::Static(constant),
            None => {
                let metadata = metadata.get_or_insert_with(|| ExtractStridedMetadata::build(rw, buffer));
                metadata.0.result(rw, position + 1).into()
            }
        };
        let parts: Vec<Mixed> = typed.into_iter().enumerate().map(part).collect();
        let (sizes, strides) = parts[1..].split_at(strides.len());
        Self { offset: parts[0], sizes: sizes.to_vec(), strides: strides.to_vec() }
    }
}

/// Builds the address of the first byte of a buffer, and that of the one after its last.
fn addresses(rw: &mut Rewriter, buffer: Value) -> [Value; 2] {
    let ty = buffer.ty(rw);
    let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    let Layout { offset, sizes, strides } = Layout::of(rw, buffer);
    let (mut first, mut last) = (offset, offset);
    for (&size, &stride) in sizes.iter().zip(&strides) {
        // A negative stride reaches below the offset.
        let ends = [s0.clone(), &s0 + (&s1 - 1) * &s2];
        first = min(rw, ends.clone(), &[first, size, stride]);
        last = max(rw, ends, &[last, size, stride]);
    }
    let bytes = ty.element(rw).byte_size(rw).map_or(1, |bytes| bytes as i64);
    let pointer = ExtractAlignedPointerAsIndex::build(rw, buffer).pointer(rw).into();
    [(first, 0), (last, 1)]
        .map(|(index, past)| apply(rw, &s0 + (&s1 + past) * bytes, &[pointer, index]).materialize(rw))
}
