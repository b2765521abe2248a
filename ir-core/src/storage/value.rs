//! Reading a value and its uses.

use crate::{Attr, Block, Entity, Ir, Location, Op, OpView, Owner, Region, Type, Use, Value};

impl Value {
    /// The value's type.
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.value(self).ty
    }

    /// Whether the value's op or block has been erased. No other question may be asked of an erased value.
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.values[self].owner.is_none()
    }

    /// The op or block that defines the value.
    #[inline]
    pub fn owner(self, ir: &Ir) -> Owner {
        ir.value(self).owner.expect("a live value has an owner")
    }

    /// Which of its owner's results or arguments the value is.
    #[inline]
    pub fn position(self, ir: &Ir) -> usize {
        ir.value(self).position as usize
    }

    /// The op that the value is a result of.
    #[inline]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        match self.owner(ir) {
            Owner::Op(op) => Some(op),
            Owner::Block(_) => None,
        }
    }

    /// The op that the value is a result of, if that is a `V`.
    #[inline]
    pub fn defined_by<V: OpView>(self, ir: &Ir) -> Option<V> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block that the value is an argument of.
    #[inline]
    pub fn argument_of(self, ir: &Ir) -> Option<Block> {
        match self.owner(ir) {
            Owner::Op(_) => None,
            Owner::Block(block) => Some(block),
        }
    }

    /// The op that the value is a result of, or whose block it is an argument of.
    #[inline]
    pub fn owner_op(self, ir: &Ir) -> Option<Op> {
        match self.owner(ir) {
            Owner::Op(op) => Some(op),
            Owner::Block(block) => block.parent_op(ir),
        }
    }

    /// The block in which the value is defined.
    #[inline]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        match self.owner(ir) {
            Owner::Op(op) => op.parent_block(ir),
            Owner::Block(block) => Some(block),
        }
    }

    /// The region in which the value is defined.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// Whether the value is defined in one of `op`'s regions, at any depth.
    pub fn is_defined_inside(self, ir: &Ir, op: Op) -> bool {
        self.parent_block(ir).and_then(|block| block.parent_op(ir)).is_some_and(|parent| op.contains(ir, parent))
    }

    /// Where the value came from.
    pub fn location(self, ir: &Ir) -> Location {
        match self.owner(ir) {
            Owner::Op(op) => op.location(ir),
            Owner::Block(block) => ir.block(block).argument_locations[self.position(ir)],
        }
    }

    /// The attribute of the constant op that defines the value.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        self.defining_op(ir)?.constant(ir)
    }

    /// The value of a scalar integer constant, as [`Attr::as_i64`] reads it.
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64(ir)
    }

    /// The operands that use the value, latest first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        std::iter::successors(ir.value(self).first_use, |operand| ir.links[*operand].next)
    }

    /// The op of each use.
    #[inline]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.uses(ir).map(|operand| operand.user(ir))
    }

    /// Whether nothing uses the value.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.value(self).first_use.is_none()
    }

    /// The use of a value that has exactly one.
    #[inline]
    pub fn only_use(self, ir: &Ir) -> Option<Use> {
        ir.value(self).first_use.filter(|first| ir.links[*first].next.is_none())
    }
}

impl Use {
    /// The value that is used.
    #[inline]
    pub fn value(self, ir: &Ir) -> Value {
        debug_assert!(!self.user(ir).is_erased(ir), "the op of {self:?} was erased");
        ir.operand_pool[self]
    }

    /// The op that has this operand.
    #[inline]
    pub fn user(self, ir: &Ir) -> Op {
        ir.links[self].user
    }

    /// Which of its op's operands this is.
    #[inline]
    pub fn position(self, ir: &Ir) -> usize {
        self.index() - ir.op(self.user(ir)).operands.start as usize
    }
}
