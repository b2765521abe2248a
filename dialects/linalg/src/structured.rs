//! One view of all structured ops: loops, a map for each operand, and a scalar body.

use std::sync::LazyLock;

use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::property::Property;
use purlin_ir::{Attr, Block, Context, DYNAMIC, Ir, NameValue, Op, OpDef, OpState, OpView, Shape, Type, Value};
use smallvec::SmallVec;

use crate::attrs::{IteratorKind, Maps, WindowSteps};
use crate::body::Scalar;
use crate::indexing::Indexing;
use crate::ops::{self, Broadcast, Contraction, Generic, Index, Reduce, Transpose, Yield};

/// Where MLIR's generic form shows the maps of a named op that has no property for them.
pub(crate) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// How a kind of structured op gets its loops, maps and body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    /// They are spelled out.
    Generic,
    Map,
    Reduce,
    Transpose,
    Broadcast,
    Elementwise,
    Contract,
    /// A parallel loop for each dimension of the output. An input has that shape or is a scalar.
    Pointwise(Scalar),
    /// The iteration space is given in the notation of [`Indexing`].
    Fixed(&'static str, Scalar),
}

/// The identity on this many loops, and the map of a scalar in them.
fn pointwise_maps(rank: usize) -> [AffineMap; 2] {
    [AffineMap::projection(rank, 0..rank), AffineMap::new(rank, 0, [])]
}

/// Those of the usual ranks, which need not be built and interned at each question.
static POINTWISE_MAPS: LazyLock<[[AffineMap; 2]; 7]> = LazyLock::new(|| std::array::from_fn(pointwise_maps));

/// The map of each operand.
pub type IndexingMaps<'a> = SmallVec<[&'a AffineMap; 4]>;

/// Any op that runs a scalar body over a nest of loops: `linalg.generic`, and every op that generalizes to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structured(pub Op);

impl OpView for Structured {
    const DEFS: &'static [&'static OpDef] = ops::OPS;

    fn matches(def: &OpDef) -> bool {
        def.row::<Form>().is_some()
    }

    fn wrap(op: Op) -> Self {
        Self(op)
    }
}

impl From<Structured> for Op {
    fn from(op: Structured) -> Self {
        op.0
    }
}

impl Form {
    pub(crate) fn of(def: &OpDef) -> Self {
        *def.row().expect("a structured op has a form")
    }
}

/// The shape that an operand's map indexes. A scalar or a vector is a single element.
pub fn indexed_shape(ctx: &Context, ty: Type) -> &[i64] {
    if ty.is_vector(ctx) { &[] } else { ty.shape(ctx) }
}

/// The type in which the body sees an operand.
pub fn indexed_element(ctx: &Context, ty: Type) -> Type {
    if ty.is_vector(ctx) { ty } else { ty.element(ctx) }
}

impl Structured {
    /// The op behind the view.
    pub fn op(self) -> Op {
        self.0
    }

    pub(crate) fn form(self, ir: &Ir) -> Form {
        Form::of(self.0.def(ir))
    }

    /// The number of operands that are only read. The inits follow them.
    pub fn num_inputs(self, ir: &Ir) -> usize {
        if self.0.is::<Reduce>(ir) { self.0.operands(ir).len() / 2 } else { self.0.operand_range(ir, 0).len() }
    }

    /// The operands that are only read.
    pub fn inputs(self, ir: &Ir) -> &[Value] {
        &self.0.operands(ir)[..self.num_inputs(ir)]
    }

    /// The buffers that are written, or the tensors that the results start from.
    pub fn inits(self, ir: &Ir) -> &[Value] {
        &self.0.operands(ir)[self.num_inputs(ir)..]
    }

    /// The block that takes an element of each operand and yields one for each init.
    pub fn body(self, ir: &Ir) -> Block {
        self.0.region(ir, 0).entry(ir)
    }

    /// The values that the body yields.
    pub fn yielded(self, ir: &Ir) -> &[Value] {
        self.body(ir).last_op(ir).filter(|last| last.is::<Yield>(ir)).map_or(&[], |last| last.operands(ir))
    }

    /// Whether the body looks at the elements of the operand at `position`.
    pub fn reads_operand(self, ir: &Ir, position: usize) -> bool {
        !self.body(ir).argument(ir, position).is_unused(ir)
    }

    /// Whether the body does nothing but yield the first operand's element. A `fill`, `copy`, `transpose` or
    /// `broadcast` may not: it may convert the element, or have been given another body in the generic form.
    pub fn only_moves_input(self, ir: &Ir) -> bool {
        let body = self.body(ir);
        body.first_op(ir) == body.last_op(ir) && self.yielded(ir) == body.arguments(ir).get(..1).unwrap_or_default()
    }

    /// The `linalg.index` ops of the body.
    pub fn index_ops(self, ir: &Ir) -> impl Iterator<Item = Index> {
        self.body(ir).ops(ir).filter_map(|op| op.cast(ir))
    }

    /// Whether the op works on memrefs.
    pub fn is_on_buffers(self, ir: &Ir) -> bool {
        self.0.operands(ir).iter().any(|operand| operand.ty(ir).is_memref(ir))
    }

    /// The items of a property of `linalg.generic`. Unlike its typed getter, this does not look at them.
    #[inline(always)]
    fn spelled_out<'ir>(self, ir: &'ir Ir, property: &str) -> Option<&'ir [Attr]> {
        let slot = Generic::DEF.signature.property_slot(property).filter(|_| self.0.is::<Generic>(ir))?;
        self.0.properties(ir)[slot]?.as_array(ir)
    }

    fn output_rank(self, ir: &Ir) -> usize {
        self.0.operands(ir).last().map_or(0, |init| indexed_shape(ir, init.ty(ir)).len())
    }

    /// The kind of each loop, outermost first.
    pub fn iterators(self, ir: &Ir) -> Vec<IteratorKind> {
        match self.form(ir) {
            Form::Generic => Generic(self.0).iterator_types(ir),
            Form::Fixed(indexing, _) => Indexing(indexing).iterators(),
            Form::Reduce | Form::Contract => self.maps(ir).last().map_or(Vec::new(), |output| {
                (0..output.num_dims())
                    .map(|dim| IteratorKind::parallel_if(output.result_of_dim(dim).is_some()))
                    .collect()
            }),
            _ => vec![IteratorKind::Parallel; self.output_rank(ir)],
        }
    }

    /// The number of loops.
    pub fn num_loops(self, ir: &Ir) -> usize {
        self.spelled_out(ir, "iterator_types").map_or_else(|| self.iterators(ir).len(), <[Attr]>::len)
    }

    /// For each operand, the map from the loops to its subscripts.
    pub fn maps(self, ir: &Ir) -> IndexingMaps<'_> {
        let listed = |maps: &[Attr]| maps.iter().filter_map(|map| map.as_map(ir)).collect();
        let stored = |attr: Option<Attr>| listed(attr.and_then(|attr| attr.as_array(ir)).unwrap_or_default());
        let interned = |map| Attr::map(ir, map).as_map(ir).expect("a map was interned");
        let without = |rank: usize, dims: &[i64]| match POINTWISE_MAPS.get(rank) {
            Some([identity, _]) if dims.is_empty() => identity,
            _ => interned(AffineMap::projection(rank, (0..rank).filter(|&dim| !dims.contains(&(dim as i64))))),
        };
        if let Some(maps) = self.spelled_out(ir, "indexing_maps") {
            return listed(maps);
        }
        match self.form(ir) {
            Form::Fixed(..) if !self.0.is::<Contraction>(ir) => stored(self.0.attr(ir, MEMOIZED_MAPS)),
            Form::Generic | Form::Elementwise | Form::Contract | Form::Fixed(..) => {
                stored(self.0.attr(ir, "indexing_maps"))
            }
            Form::Map | Form::Pointwise(_) => {
                let rank = self.output_rank(ir);
                let [identity, scalar] = match POINTWISE_MAPS.get(rank) {
                    Some(maps) => maps.each_ref(),
                    None => pointwise_maps(rank).map(interned),
                };
                let map =
                    |operand: &Value| if indexed_shape(ir, operand.ty(ir)).is_empty() { scalar } else { identity };
                self.0.operands(ir).iter().map(map).collect()
            }
            Form::Reduce => {
                let rank = self.0.operand(ir, 0).ty(ir).rank(ir);
                let maps = [without(rank, &[]), without(rank, Reduce(self.0).dimensions(ir))];
                maps.into_iter().flat_map(|map| std::iter::repeat_n(map, self.num_inputs(ir))).collect()
            }
            Form::Transpose => {
                let (permutation, rank) = (Transpose(self.0).permutation(ir), self.output_rank(ir));
                let inverse = (0..rank as i64).filter_map(|dim| permutation.iter().position(|&from| from == dim));
                [interned(AffineMap::projection(rank, inverse)), without(rank, &[])].into_iter().collect()
            }
            Form::Broadcast => {
                let rank = self.output_rank(ir);
                [without(rank, Broadcast(self.0).dimensions(ir)), without(rank, &[])].into_iter().collect()
            }
        }
    }

    /// The map of one operand.
    pub fn map(self, ir: &Ir, position: usize) -> &AffineMap {
        let stored = self.spelled_out(ir, "indexing_maps").and_then(|maps| maps.get(position)?.as_map(ir));
        stored.unwrap_or_else(|| self.maps(ir)[position])
    }

    /// Whether no loop is a reduction.
    pub fn is_all_parallel(self, ir: &Ir) -> bool {
        match self.spelled_out(ir, "iterator_types") {
            Some([]) => true,
            Some([first, rest @ ..]) => {
                rest.iter().all(|kind| kind == first) && IteratorKind::read(ir, *first) == Some(IteratorKind::Parallel)
            }
            None if matches!(self.form(ir), Form::Pointwise(_) | Form::Transpose | Form::Broadcast) => true,
            None => self.iterators(ir).iter().all(|kind| *kind == IteratorKind::Parallel),
        }
    }

    /// For each loop, the first operand, and the dimension of it, that the loop indexes directly. That dimension's
    /// size is the loop's extent.
    pub fn loop_sources(self, ir: &Ir) -> SmallVec<[(Value, usize); 8]> {
        loop_sources(self.0.operands(ir), &self.maps(ir))
    }

    /// The extent of each loop, or [`DYNAMIC`].
    pub fn static_extents(self, ir: &Ir) -> Shape {
        self.loop_sources(ir).iter().map(|source| static_extent(ir, source)).collect()
    }
}

/// Where the extents of the loops come from, up to the first loop that has no such place.
pub(crate) fn loop_sources(operands: &[Value], maps: &[&AffineMap]) -> SmallVec<[(Value, usize); 8]> {
    let mut sources = SmallVec::new();
    for dim in 0..maps.first().map_or(0, |map| map.num_dims()) {
        match operands.iter().zip(maps).find_map(|(&operand, map)| Some((operand, map.result_of_dim(dim)?))) {
            Some(source) => sources.push(source),
            None => break,
        }
    }
    sources
}

pub(crate) fn static_extent(ir: &Ir, &(operand, dim): &(Value, usize)) -> i64 {
    operand.ty(ir).shape(ir).get(dim).copied().unwrap_or(DYNAMIC)
}

/// The maps that a named op has unless it says otherwise. `attr` reads its properties, which may be invalid.
pub(crate) fn default_maps(
    ir: &Ir,
    def: &OpDef,
    operands: &[Value],
    attr: impl Fn(&str) -> Option<Attr>,
) -> Option<Attr> {
    let maps = match Form::of(def) {
        Form::Fixed(indexing, _) => {
            let steps = ["strides", "dilations"].map(|name| attr(name).and_then(|attr| WindowSteps::read(ir, attr)));
            let step =
                |list: &Option<Shape>, window| list.as_ref().and_then(|list| list.get(window).copied()).unwrap_or(1);
            Indexing(indexing).maps(|window| (step(&steps[0], window), step(&steps[1], window)))
        }
        Form::Elementwise => {
            let rank = operands.last()?.ty(ir).rank(ir);
            vec![AffineMap::new(rank, 0, (0..rank).map(AffineExpr::dim)); operands.len()]
        }
        _ => return None,
    };
    Some(Maps::write(ir, &maps.into_iter().map(|map| Attr::map(ir, map)).collect::<SmallVec<[_; 5]>>()))
}

/// Gives a new named op its maps.
pub(crate) fn prepare(ir: &Ir, state: &mut OpState) {
    let name =
        if state.def.signature.property_slot("indexing_maps").is_some() { "indexing_maps" } else { MEMOIZED_MAPS };
    if state.attr(ir, name).is_none()
        && let Some(maps) = default_maps(ir, state.def, &state.operands, |name| state.attr(ir, name))
    {
        state.set_attr(ir, name, maps);
    }
}

pub(crate) fn name_arguments(ir: &Ir, op: Op, name: NameValue) {
    let (num_inputs, output) = (Structured(op).num_inputs(ir), if op.is::<Generic>(ir) { "out" } else { "init" });
    for (position, &argument) in op.region(ir, 0).arguments(ir).iter().enumerate() {
        name(argument, if position < num_inputs { "in" } else { output });
    }
}
