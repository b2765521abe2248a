//! Creating ops.

use smallvec::{SmallVec, smallvec};

use crate::storage::{Extras, NO_EXTRAS, OpData, Span, ValueData};
use crate::{Arity, Attr, Block, Context, Ir, Location, Name, NamedAttr, Op, OpDef, Owner, Point, Region};
use crate::{Result, Rewriter, Shape, Type, Types, UNREGISTERED, Value, Values};

/// The parts of an op that is about to be created. Typed views' `build` functions fill one in.
#[derive(Clone, Debug)]
pub struct OpState {
    /// The declaration.
    pub def: &'static OpDef,
    /// The name of an unregistered op.
    pub(crate) name: Option<Name>,
    /// `None` takes the rewriter's location.
    pub location: Option<Location>,
    /// All operands. An op with several variadic operands needs [`OpState::add_operands`] instead.
    pub operands: Values,
    /// How many values each call of `add_operands` gave.
    segments: Shape,
    /// The types of the results.
    pub result_types: Types,
    /// Whether the declaration works out the result types, in place of `result_types`.
    pub infer_results: bool,
    /// One slot per declared property.
    pub properties: SmallVec<[Option<Attr>; 4]>,
    /// The discardable attributes.
    pub attrs: SmallVec<[NamedAttr; 2]>,
    /// Regions that belong to no op yet. Declared regions that are missing are created empty.
    pub regions: SmallVec<[Region; 4]>,
    /// The blocks that the op may branch to.
    pub successors: SmallVec<[Block; 4]>,
}

impl OpState {
    /// An op with nothing in it yet.
    #[inline]
    pub fn new(def: &'static OpDef) -> Self {
        let slots = def.signature.properties.len();
        Self {
            def,
            name: None,
            location: None,
            operands: Values::new(),
            segments: Shape::new(),
            result_types: Types::new(),
            infer_results: false,
            properties: if slots <= 4 { SmallVec::from_buf_and_len([None; 4], slots) } else { smallvec![None; slots] },
            attrs: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// An op of an unknown dialect.
    pub fn unregistered(name: Name) -> Self {
        Self { name: Some(name), ..Self::new(&UNREGISTERED) }
    }

    /// Everything of `op` but its regions.
    pub fn like(ir: &Ir, op: Op) -> Self {
        Self {
            name: Some(op.interned_name(ir)).filter(|_| !op.is_registered(ir)),
            location: Some(op.location(ir)),
            operands: Values::from_slice(op.operands(ir)),
            result_types: op.result_types(ir),
            properties: SmallVec::from_slice(op.properties(ir)),
            attrs: SmallVec::from_slice(op.discardable_attrs(ir)),
            successors: SmallVec::from_slice(op.successors(ir)),
            ..Self::new(op.def(ir))
        }
    }

    /// Adds the values of the next declared operand. Call it once for each, in order, also when there is no value.
    #[inline]
    pub fn add_operands(&mut self, values: &[Value]) {
        match values {
            [only] => self.operands.push(*only),
            _ => self.operands.extend_from_slice(values),
        }
        if self.def.signature.segments_slot.is_some() {
            self.segments.push(values.len() as i64);
        }
    }

    /// Sets the property of this name, or else a discardable attribute.
    pub fn set_attr(&mut self, ctx: &Context, name: &str, value: Attr) {
        match self.def.signature.property_slot(name) {
            Some(slot) => self.properties[slot] = Some(value),
            None => self.attrs.push((ctx.name(name), value)),
        }
    }

    /// The property or discardable attribute of this name.
    pub fn attr(&self, ctx: &Context, name: &str) -> Option<Attr> {
        match self.def.signature.property_slot(name) {
            Some(slot) => self.properties[slot],
            None => self.attrs.iter().rfind(|(key, _)| key.as_str(ctx) == name).map(|(_, value)| *value),
        }
    }
}

impl Rewriter<'_> {
    /// Creates an op at the insertion point.
    ///
    /// # Panics
    /// If its dialect is not registered, or its result types are to be inferred from operands that do not suit it.
    #[track_caller]
    pub fn create(&mut self, mut state: OpState) -> Op {
        self.add_missing_regions(&mut state);
        self.prepare(&mut state);
        let op = self.allocate(&mut state);
        if state.infer_results {
            self.infer_results(op).unwrap_or_else(|error| panic!("cannot build '{}': {error}", state.def.name));
        }
        self.ir.link_op(op, self.point);
        op
    }

    /// Like [`Rewriter::create`], but fails, and creates nothing, if the parts do not suit the op. The checks of an op
    /// with regions wait for the verifier, as those may still be empty.
    pub fn try_create(&mut self, mut state: OpState) -> Result<Op> {
        if self.kind_of(state.def).is_none() {
            let message = format!("register the dialect of '{}' before building it", state.def.name);
            return Err(crate::Diagnostic::error(state.location.unwrap_or(self.location), message).resolved(self));
        }
        self.add_missing_regions(&mut state);
        self.prepare(&mut state);
        let op = self.allocate(&mut state);
        let mut check = || {
            crate::verify::check_inputs(self, op)?;
            if state.infer_results {
                self.infer_results(op)?;
            }
            crate::verify::check_result_count(self, op)?;
            crate::verify::check_types(self, op)?;
            self.ir.link_op(op, self.point);
            if op.regions(self).is_empty() { crate::verify::check_own(self, op) } else { Ok(()) }
        };
        check().map(|()| op).map_err(|error| {
            let error = op.blame(self, error);
            self.erase_op(op);
            error
        })
    }

    #[inline]
    pub(crate) fn add_missing_regions(&mut self, state: &mut OpState) {
        for _ in state.def.signature.regions.iter().filter(|def| def.arity == Arity::One).skip(state.regions.len()) {
            state.regions.push(self.new_region());
        }
    }

    /// Creates an op from untrusted parts, and checks that its typed accessors are safe to call.
    pub fn create_checked(&mut self, state: &mut OpState, point: Point) -> Result<Op> {
        self.prepare(state);
        let op = self.allocate(state);
        crate::verify::check_inputs(self, op)
            .and_then(|()| if state.infer_results { self.infer_results(op) } else { Ok(()) })
            .and_then(|()| crate::verify::check_result_count(self, op))
            .map_err(|error| op.blame(self, error))?;
        self.ir.link_op(op, point);
        Ok(op)
    }

    /// Creates an op from parts that need no completing.
    pub(super) fn create_as_given(&mut self, mut state: OpState, point: Point) -> Op {
        let op = self.allocate(&mut state);
        self.ir.link_op(op, point);
        op
    }

    fn prepare(&self, state: &mut OpState) {
        if let Some(slot) = state.def.signature.segments_slot.filter(|_| !state.segments.is_empty()) {
            state.properties[slot] = Some(Attr::int_array(self, Type::I32, &state.segments));
        }
        if let Some(prepare) = state.def.hooks.prepare {
            prepare(self, state);
        }
    }

    fn infer_results(&mut self, op: Op) -> Result {
        let types = crate::op::infer_result_types(self, op)?;
        self.add_results(op, &types);
        Ok(())
    }

    #[track_caller]
    fn allocate(&mut self, state: &mut OpState) -> Op {
        let ir = &mut *self.ir;
        let def = state.def;
        let Some(kind) = ir.kind_of(def) else { panic!("register the dialect of '{}' before building it", def.name) };
        let info = ir.kind_info(kind);
        for ((slot, default), property) in state.properties.iter_mut().zip(&info.defaults).zip(def.signature.properties)
        {
            *slot = slot.or(default.filter(|_| !property.optional));
        }
        let op = ir.ops.next_key();
        let data = OpData {
            def,
            kind,
            location: state.location.unwrap_or(self.location),
            order: 0,
            parent: None,
            prev: None,
            next: None,
            operands: ir.push_operands(op, &state.operands),
            results: ir.push_results(op, 0, if state.infer_results { &[] } else { &state.result_types }),
            properties: Span::push(&mut ir.property_pool, state.properties.iter().copied()).start,
            extras: ir.allocate_extras(op, state),
            erased: false,
        };
        ir.ops.push(data);
        op
    }

    /// Adds results after the existing ones, and returns the new values.
    pub fn add_results(&mut self, op: Op, types: &[Type]) -> &[Value] {
        let ir = &mut *self.ir;
        let mut span = ir.op(op).results;
        if span.range().end != ir.result_pool.len() {
            let start = ir.result_pool.len() as u32;
            ir.result_pool.extend_from_within(span.range());
            span.start = start;
        }
        let added = ir.push_results(op, span.len, types);
        ir.ops[op].results = Span { start: span.start, len: span.len + added.len };
        ir.note_modified(op);
        &ir.result_pool[added.range()]
    }
}

impl Ir {
    #[inline]
    fn allocate_extras(&mut self, op: Op, state: &mut OpState) -> u32 {
        if state.regions.is_empty() && state.successors.is_empty() && state.attrs.is_empty() && state.name.is_none() {
            return NO_EXTRAS;
        }
        for (position, region) in state.regions.iter().enumerate() {
            let data = &mut self.regions[*region];
            assert!(data.parent.replace(op).is_none(), "{region:?} already belongs to an op");
            data.position = position as u32;
        }
        let mut extras = Extras { name: state.name, ..Extras::NONE };
        extras.regions = Span::push(&mut self.region_pool, state.regions.iter().copied());
        extras.successors = self.push_successors(op, &state.successors);
        if !state.attrs.is_empty() {
            extras.attrs = Attr::dictionary(self, state.attrs.drain(..));
        }
        self.push_extras(extras)
    }

    /// The values get consecutive handles, which the parser relies on.
    #[inline]
    fn push_results(&mut self, op: Op, first_position: u32, types: &[Type]) -> Span {
        let values = (first_position..).zip(types).map(|(position, &ty)| {
            self.values.push(ValueData { ty, first_use: None, owner: Some(Owner::Op(op)), position })
        });
        Span::push(&mut self.result_pool, values)
    }
}
