//! Reading an op.

use std::ops::Range;

use super::{Handle, Span};
use crate::op::group_range;
use crate::{Attr, Block, Diagnostic, Interface, Ir, Location, Name, NamedAttr, Op, OpDef, OpKind, OpView};
use crate::{Region, Traits, Type, Types, UNREGISTERED, Use, Value};

/// Identity.
impl Op {
    /// The declaration; [`UNREGISTERED`] for an op of an unknown dialect.
    #[inline]
    pub fn def(self, ir: &Ir) -> &'static OpDef {
        ir.op(self).def
    }

    /// The dense number of the declaration in this context.
    #[inline]
    pub fn kind(self, ir: &Ir) -> OpKind {
        ir.op(self).kind
    }

    /// The name with its dialect.
    pub fn name(self, ir: &Ir) -> &str {
        ir.extras(self).name.map_or(self.def(ir).name, |name| name.as_str(ir))
    }

    /// The name with its dialect, as a handle.
    pub fn interned_name(self, ir: &Ir) -> Name {
        ir.extras(self).name.unwrap_or_else(|| ir.kind_info(self.kind(ir)).name)
    }

    /// The part of the name before the first dot.
    pub fn dialect(self, ir: &Ir) -> &str {
        let name = self.name(ir);
        &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
    }

    /// Whether a dialect declares this op.
    #[inline]
    pub fn is_registered(self, ir: &Ir) -> bool {
        self.def(ir) != &UNREGISTERED
    }

    /// Whether the op has been erased. No other question may be asked of an erased op.
    #[inline]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.ops[self].erased
    }

    /// Whether the op has all of these traits.
    #[inline]
    pub fn has(self, ir: &Ir, traits: Traits) -> bool {
        self.def(ir).traits.contains(traits)
    }

    /// Whether the op has these traits or is unregistered, so that it might.
    #[inline]
    pub fn might_have(self, ir: &Ir, traits: Traits) -> bool {
        self.has(ir, traits) || !self.is_registered(ir)
    }

    /// Whether the op is a `V`.
    #[inline]
    pub fn is<V: OpView>(self, ir: &Ir) -> bool {
        V::matches(self.def(ir))
    }

    /// The typed view of the op, if it is a `V`.
    #[inline]
    pub fn cast<V: OpView>(self, ir: &Ir) -> Option<V> {
        self.is::<V>(ir).then(|| V::wrap(self))
    }

    /// The op's model of an interface, such as `op.model::<dyn LoopLike>(ir)`.
    #[inline(always)]
    pub fn model<I: Interface + ?Sized>(self, ir: &Ir) -> Option<&'static I> {
        ir.model_of(self.kind(ir))
    }

    /// Like [`Op::model`], with an error that names the op and the interface.
    pub fn require<I: Interface + ?Sized>(self, ir: &Ir) -> crate::Result<&'static I> {
        self.model(ir).ok_or_else(|| self.error(ir, format!("has no model of the {} interface", I::NAME)))
    }

    /// Where the op came from.
    #[inline]
    pub fn location(self, ir: &Ir) -> Location {
        ir.op(self).location
    }

    /// An error at this op, which begins with the op's name.
    #[cold]
    pub fn error(self, ir: &Ir, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.location(ir), format!("'{}' op {message}", self.name(ir))).resolved(ir)
    }

    /// Gives an error that has no location this op's location and name.
    #[cold]
    pub fn blame(self, ir: &Ir, mut error: Diagnostic) -> Diagnostic {
        if error.location.is_none() {
            error.message = format!("'{}' op {}", self.name(ir), error.message);
        }
        error.or_at(self.location(ir)).resolved(ir)
    }
}

/// Operands, results, regions and successors.
impl Op {
    /// All operands.
    #[inline]
    pub fn operands(self, ir: &Ir) -> &[Value] {
        &ir.operand_pool.entries[ir.op(self).operands.range()]
    }

    /// One operand.
    #[inline]
    pub fn operand(self, ir: &Ir, position: usize) -> Value {
        self.operands(ir)[position]
    }

    /// The operands as uses of their values.
    #[inline]
    pub fn operand_uses(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Use> + ExactSizeIterator + Clone + use<> {
        ir.links.keys(ir.op(self).operands.range())
    }

    /// One operand as a use of its value.
    #[inline]
    pub fn operand_use(self, ir: &Ir, position: usize) -> Use {
        let operands = ir.op(self).operands;
        assert!(position < operands.len as usize, "no such operand");
        Use::new(self.arena(), operands.start as usize + position)
    }

    /// The positions of the operands of the declaration's `group`th operand.
    #[inline]
    pub fn operand_range(self, ir: &Ir, group: usize) -> Range<usize> {
        let Some(sizes) = self.segment_sizes(ir) else {
            return self.def(ir).signature.operand_range(self.operands(ir).len(), group);
        };
        let start = match sizes[..group] {
            [] => 0,
            [first] => first,
            ref earlier => earlier.iter().sum(),
        };
        start as usize..(start + sizes[group]) as usize
    }

    /// How many values each declared operand has, if the op lists that.
    #[inline(always)]
    pub(crate) fn segment_sizes(self, ir: &Ir) -> Option<&[i64]> {
        let data = ir.op(self);
        ir.property_pool[data.properties as usize + data.def.signature.segments_slot?]?.as_int_array(ir)
    }

    /// The values of the declaration's `group`th operand.
    #[inline]
    pub fn operand_group(self, ir: &Ir, group: usize) -> &[Value] {
        &self.operands(ir)[self.operand_range(ir, group)]
    }

    /// All results.
    #[inline]
    pub fn results(self, ir: &Ir) -> &[Value] {
        &ir.result_pool[ir.op(self).results.range()]
    }

    /// One result.
    #[inline]
    pub fn result(self, ir: &Ir, position: usize) -> Value {
        self.results(ir)[position]
    }

    /// The values of the declaration's `group`th result.
    #[inline]
    pub fn result_group(self, ir: &Ir, group: usize) -> &[Value] {
        let results = self.results(ir);
        if self.def(ir).signature.results.len() == 1 {
            return results;
        }
        &results[group_range(self.def(ir).signature.results.iter().map(|def| def.arity), results.len(), group)]
    }

    /// Whether no result is used.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).iter().all(|result| result.is_unused(ir))
    }

    /// The types of the operands.
    pub fn operand_types(self, ir: &Ir) -> Types {
        ir.types_of(self.operands(ir))
    }

    /// The types of the results.
    pub fn result_types(self, ir: &Ir) -> Types {
        ir.types_of(self.results(ir))
    }

    /// All regions.
    #[inline]
    pub fn regions(self, ir: &Ir) -> &[Region] {
        &ir.region_pool[ir.extras(self).regions.range()]
    }

    /// One region.
    #[inline]
    pub fn region(self, ir: &Ir, position: usize) -> Region {
        self.regions(ir)[position]
    }

    /// The blocks that the op may branch to.
    #[inline]
    pub fn successors(self, ir: &Ir) -> &[Block] {
        &ir.successor_pool[ir.extras(self).successors.range()]
    }
}

impl Ir {
    /// The type of each value.
    pub fn types_of(&self, values: &[Value]) -> Types {
        let mut types = Types::new();
        values.iter().for_each(|value| types.push(value.ty(self)));
        types
    }

    /// Types in parentheses, for messages.
    pub fn display_types(&self, types: &[Type]) -> String {
        crate::text::Printer::to_text(self, |printer| {
            crate::text::PrintLists::delimited(printer, "(", types, ")", |printer, ty| printer.ty(*ty));
        })
    }
}

/// Properties and attributes.
impl Op {
    /// One slot per declared property, in the declaration's order.
    #[inline]
    pub fn properties(self, ir: &Ir) -> &[Option<Attr>] {
        let data = ir.op(self);
        &ir.property_pool[Span { start: data.properties, len: data.def.signature.properties.len() as u32 }.range()]
    }

    /// The attributes that the declaration does not know, as a dictionary.
    #[inline]
    pub fn discardable_dictionary(self, ir: &Ir) -> Attr {
        ir.extras(self).attrs
    }

    /// The attributes that the declaration does not know, sorted by name.
    #[inline]
    pub fn discardable_attrs(self, ir: &Ir) -> &[NamedAttr] {
        match ir.extras(self).attrs {
            Attr::EMPTY_DICTIONARY => &[],
            attrs => attrs.as_dictionary(ir).unwrap_or_default(),
        }
    }

    /// A property or a discardable attribute, by name.
    #[inline]
    pub fn attr(self, ir: &Ir, name: &str) -> Option<Attr> {
        match self.def(ir).signature.property_slot(name) {
            Some(slot) => self.properties(ir)[slot],
            None if ir.extras(self).attrs == Attr::EMPTY_DICTIONARY => None,
            None => ir.extras(self).attrs.get(ir, name),
        }
    }

    /// The properties that are set and the discardable attributes, sorted by name.
    pub fn attrs(self, ir: &Ir) -> Vec<NamedAttr> {
        let names = &ir.kind_info(self.kind(ir)).property_names;
        let properties = names.iter().zip(self.properties(ir)).filter_map(|(name, value)| Some((*name, (*value)?)));
        let mut all: Vec<_> = properties.filter(|_| self.is_registered(ir)).collect();
        all.extend(self.discardable_attrs(ir));
        all.sort_by_key(|(name, _)| name.as_str(ir));
        all
    }

    /// The value of an op that has [`Traits::CONSTANT`].
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        if self.has(ir, Traits::CONSTANT) { self.properties(ir)[0] } else { None }
    }
}

/// Place in the IR.
impl Op {
    /// The block that holds the op, unless the op is detached.
    #[inline]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        ir.op(self).parent
    }

    /// The region that holds the op.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The op whose region holds this one.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_block(ir)?.parent_op(ir)
    }

    /// This op, its parent, and so on outwards.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(Some(self), |op| op.parent_op(ir))
    }

    /// The nearest `V` strictly around this op.
    pub fn enclosing<V: OpView>(self, ir: &Ir) -> Option<V> {
        self.ancestors(ir).skip(1).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op or is nested in it.
    pub fn contains(self, ir: &Ir, other: Op) -> bool {
        other.ancestors(ir).any(|op| op == self)
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev(self, ir: &Ir) -> Option<Op> {
        ir.op(self).prev
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        ir.op(self).next
    }

    /// Whether this op comes strictly before `other`, which is in the same block. Takes constant time.
    #[inline]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        debug_assert_eq!(self.parent_block(ir), other.parent_block(ir), "ops of different blocks have no order");
        ir.op(self).order < ir.op(other).order
    }
}
