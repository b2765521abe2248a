//! Readers and builders that see an op's maps together with their operands.

use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::affine::{AffineExpr, AffineMap, IntegerSet};
use purlin_ir::{Block, Ir, Op, Rewriter, Shape, Type, Types, Value};

use crate::ops::*;
use crate::{AppliedMap, AtomicRmwKind};

purlin_ir::union_view! {
    /// Any op that has a memref and affine subscripts: a load, a store or a prefetch.
    pub Access = Load | Store | VectorLoad | VectorStore | Prefetch
}

impl Access {
    /// The value that a store writes.
    pub fn stored(self, ir: &Ir) -> Option<Value> {
        (self.0.is::<Store>(ir) || self.0.is::<VectorStore>(ir)).then(|| self.0.operand(ir, 0))
    }

    /// The value that a load reads.
    pub fn loaded(self, ir: &Ir) -> Option<Value> {
        self.0.results(ir).first().copied()
    }

    /// The view of a load or a store. A prefetch touches nothing.
    pub fn touching(ir: &Ir, op: Op) -> Option<Self> {
        op.cast(ir).filter(|_| !op.is::<Prefetch>(ir))
    }

    /// The type of what is read or written.
    pub fn value_type(self, ir: &Ir) -> Option<Type> {
        self.stored(ir).or(self.loaded(ir)).map(|value| value.ty(ir))
    }

    /// How many adjacent elements it touches along each of the last dimensions; nothing for a single element.
    pub fn vector_shape(self, ir: &Ir) -> &[i64] {
        let element = self.memref(ir).ty(ir).element(ir);
        self.value_type(ir).filter(|&ty| ty != element).map_or(&[], |vector| vector.shape(ir))
    }

    /// The position of the memref among the operands.
    pub fn memref_position(self, ir: &Ir) -> usize {
        usize::from(self.stored(ir).is_some())
    }

    /// The buffer.
    pub fn memref(self, ir: &Ir) -> Value {
        self.0.operand(ir, self.memref_position(ir))
    }

    /// The map from the operands to the subscripts.
    pub fn map(self, ir: &Ir) -> &AffineMap {
        self.0.properties(ir)[0].and_then(|attr| attr.as_map(ir)).expect("an access has a map")
    }

    /// The operands of the map.
    pub fn indices(self, ir: &Ir) -> &[Value] {
        &self.0.operands(ir)[self.memref_position(ir) + 1..]
    }

    /// The subscripts.
    pub fn subscripts(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.map(ir), self.indices(ir))
    }

    /// Sets the subscripts.
    pub fn set_subscripts(self, rw: &mut Rewriter, subscripts: &AppliedMap) {
        rw.set_operand_group(self.0, self.memref_position(rw) + 1, &subscripts.operands);
        rw.set_property(self.0, 0, Some(purlin_ir::Attr::map(rw, subscripts.map.clone())));
    }
}

impl MapOp {
    /// The map with its operands.
    pub fn applied(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.map(ir), self.arguments(ir))
    }

    /// Sets the map and its operands.
    pub fn set_applied(self, rw: &mut Rewriter, applied: &AppliedMap) {
        self.set_map(rw, &applied.map);
        self.set_arguments(rw, &applied.operands);
    }
}

impl For {
    /// Builds a loop whose body yields its carried values unchanged.
    pub fn over(rw: &mut Rewriter, lower: &AppliedMap, upper: &AppliedMap, step: i64, inits: &[Value]) -> Self {
        let carried = rw.types_of(inits);
        let op = Self::build(rw, &carried, &lower.operands, &upper.operands, inits, &lower.map, &upper.map, step);
        let arguments: Types = [Type::INDEX].into_iter().chain(carried).collect();
        rw.build_block(op.region(rw), &arguments, |rw, arguments| _ = Yield::build(rw, &arguments[1..]));
        op
    }

    /// The loop whose variable is `value`.
    pub fn of_variable(ir: &Ir, value: Value) -> Option<Self> {
        value.argument_of(ir).filter(|_| value.position(ir) == 0)?.parent_op(ir)?.cast(ir)
    }

    /// The one block.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir)
    }

    /// The `affine.yield` that ends the body.
    pub fn terminator(self, ir: &Ir) -> Op {
        self.body(ir).last_op(ir).expect("a loop's body has a terminator")
    }

    /// The loop variable.
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }

    /// The arguments that hold the carried values.
    pub fn carried_arguments(self, ir: &Ir) -> &[Value] {
        &self.body(ir).arguments(ir)[1..]
    }

    /// The expressions whose maximum starts the loop.
    pub fn lower(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.lower_bound_map(ir), self.lower_operands(ir))
    }

    /// The expressions whose minimum ends the loop.
    pub fn upper(self, ir: &Ir) -> AppliedMap {
        AppliedMap::new(self.upper_bound_map(ir), self.upper_operands(ir))
    }

    /// Sets the lower bound.
    pub fn set_lower(self, rw: &mut Rewriter, bound: &AppliedMap) {
        self.set_lower_bound_map(rw, &bound.map);
        self.set_lower_operands(rw, &bound.operands);
    }

    /// Sets the upper bound.
    pub fn set_upper(self, rw: &mut Rewriter, bound: &AppliedMap) {
        self.set_upper_bound_map(rw, &bound.map);
        self.set_upper_operands(rw, &bound.operands);
    }

    /// The results of the upper and then of the lower bound, composed, if they and the step are far enough from the ends
    /// of `index` to compute with.
    pub fn bounds_with_room(self, ir: &Ir) -> Option<AppliedMap> {
        let bounds = AppliedMap::concat([&self.upper(ir), &self.lower(ir)]).composed(ir, &mut Default::default());
        (!bounds.has_huge_constant() && !AppliedMap::constant(self.step(ir)).has_huge_constant()).then_some(bounds)
    }

    /// The expressions whose minimum, unless it is negative, is the number of iterations. It is `None` if the lower
    /// bound has several results, or if they might overflow.
    pub fn trip_counts(self, ir: &Ir) -> Option<AppliedMap> {
        let bounds = self.bounds_with_room(ir)?;
        let (lower, uppers) =
            bounds.map.results().split_last().filter(|_| self.lower_bound_map(ir).num_results() == 1)?;
        let spans = bounds.with_results(uppers.iter().map(|upper| upper - lower)).simplified();
        Some(spans.with_results(spans.map.results().iter().map(|span| span.ceil_div(self.step(ir)))))
    }

    /// The lower and the upper bound, if both are written as constants.
    pub fn constant_bounds(self, ir: &Ir) -> Option<(i64, i64)> {
        self.lower_bound_map(ir).as_single_constant().zip(self.upper_bound_map(ir).as_single_constant())
    }

    /// The number of iterations, if both bounds are written as constants.
    pub fn plain_trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = self.constant_bounds(ir)?;
        Some(upper.max(lower).abs_diff(lower).div_ceil(self.step(ir).max(1) as u64))
    }

    /// The number of iterations, if it is a constant.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        if let Some(count) = self.plain_trip_count(ir) {
            return Some(count);
        }
        let counts = self.trip_counts(ir)?.evaluate(ir)?;
        Some(counts.into_iter().min()?.max(0) as u64)
    }

    /// Whether the number of iterations is known to be a multiple of `factor`.
    pub fn runs_a_multiple_of(self, ir: &Ir, factor: u64) -> bool {
        let divides = |count: &AffineExpr| count.largest_known_divisor().is_multiple_of(factor);
        match self.trip_count(ir) {
            Some(trips) => trips.is_multiple_of(factor),
            None => self.trip_counts(ir).is_some_and(|counts| counts.map.results().iter().all(divides)),
        }
    }
}

impl If {
    /// The expressions that the condition compares with zero, with their operands.
    pub fn tested(self, ir: &Ir) -> AppliedMap {
        AppliedMap { map: self.condition(ir).to_map(), operands: self.arguments(ir).into() }
    }

    /// Makes the condition compare other expressions in the same ways.
    pub fn set_tested(self, rw: &mut Rewriter, tested: &AppliedMap) {
        let condition: IntegerSet = self.condition(rw).with_map(&tested.map);
        self.set_condition(rw, &condition);
        self.set_arguments(rw, &tested.operands);
    }
}

impl Parallel {
    /// Builds a nest with an empty region. `reductions` gives the type and kind of each result.
    pub fn over(
        rw: &mut Rewriter,
        [lower, upper]: [&[AppliedMap]; 2],
        steps: &[i64],
        reductions: &[(Type, AtomicRmwKind)],
    ) -> Self {
        let (types, kinds): (Types, _) = reductions.iter().copied().unzip();
        let groups =
            |bounds: &[AppliedMap]| bounds.iter().map(|bound| bound.map.num_results() as i64).collect::<Shape>();
        let (from, to) = (AppliedMap::concat(lower), AppliedMap::concat(upper));
        let operands = [&from.operands[..], &to.operands].concat();
        Self::build(rw, &types, &operands, kinds, &from.map, groups(lower), &to.map, groups(upper), steps.into())
    }

    /// The lower bounds of all loops, and then the upper ones, as one map each.
    pub fn joined_bounds(self, ir: &Ir) -> [AppliedMap; 2] {
        let (lower, upper) = self.arguments(ir).split_at(self.lower_bounds_map(ir).num_inputs());
        [AppliedMap::new(self.lower_bounds_map(ir), lower), AppliedMap::new(self.upper_bounds_map(ir), upper)]
    }

    /// Sets what [`joined_bounds`](Self::joined_bounds) gives.
    pub fn set_joined_bounds(self, rw: &mut Rewriter, [lower, upper]: &[AppliedMap; 2]) {
        self.set_lower_bounds_map(rw, &lower.map);
        self.set_upper_bounds_map(rw, &upper.map);
        self.set_arguments(rw, &[&lower.operands[..], &upper.operands].concat());
    }

    /// For each loop, the expressions whose maximum starts it.
    pub fn lower_bounds(self, ir: &Ir) -> Vec<AppliedMap> {
        split_groups(&self.joined_bounds(ir)[0], &self.lower_bounds_groups(ir))
    }

    /// For each loop, the expressions whose minimum ends it.
    pub fn upper_bounds(self, ir: &Ir) -> Vec<AppliedMap> {
        split_groups(&self.joined_bounds(ir)[1], &self.upper_bounds_groups(ir))
    }
}

fn split_groups(joined: &AppliedMap, sizes: &[i64]) -> Vec<AppliedMap> {
    let mut results = joined.map.results().iter().cloned();
    sizes.iter().map(|&size| joined.with_results(results.by_ref().take(size as usize))).collect()
}

impl DelinearizeIndex {
    /// Builds the op with `count` results.
    pub fn with_basis(rw: &mut Rewriter, index: Value, basis: &[Mixed], count: usize) -> Self {
        let (sizes, operands) = Mixed::split(basis);
        Self::build(rw, &vec![Type::INDEX; count], index, &operands, &sizes)
    }

    /// The sizes as they are written, with or without the outermost.
    pub fn basis(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_basis(ir), self.dynamic_basis(ir))
    }
}

impl LinearizeIndex {
    /// Builds the op.
    pub fn with_basis(rw: &mut Rewriter, indices: &[Value], basis: &[Mixed], disjoint: bool) -> Self {
        let (sizes, operands) = Mixed::split(basis);
        let op = Self::build(rw, indices, &operands, &sizes);
        op.set_disjoint(rw, disjoint);
        op
    }

    /// The sizes as they are written, with or without the outermost.
    pub fn basis(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_basis(ir), self.dynamic_basis(ir))
    }
}
