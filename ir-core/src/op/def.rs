//! The static description of an op.

use std::any::Any;
use std::ops::Range;

use super::constraint::{ANY, TypeConstraint};
use super::format::{Directive, Slot};
use super::property::{AnyAttr, Property, PropertyKind};
use crate::text::{OpParser, OpPrinter};
use crate::{Attr, Caches, Context, Ir, Op, OpState, Result, Type, Types, Value};

bitflags::bitflags! {
    /// Facts about an op that need no code.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// Ends its block.
        const TERMINATOR = 1;
        /// A terminator that hands all its operands to its parent op, or to the parent's caller.
        const RETURN_LIKE = 1 << 1 | Self::TERMINATOR.bits();
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 2;
        /// A region of one block needs no terminator.
        const NO_TERMINATOR = 1 << 3;
        /// In its regions, a use may come before the definition.
        const GRAPH_REGIONS = 1 << 4;
        /// Defines the symbol in its `sym_name` property, if that is set.
        const SYMBOL = 1 << 5;
        /// The symbols directly in its region have distinct names.
        const SYMBOL_TABLE = 1 << 6;
        /// Its one result is the attribute in its first property.
        const CONSTANT = 1 << 7 | Self::PURE.bits();
        /// The order of its operands does not matter.
        const COMMUTATIVE = 1 << 8;
        /// Does not touch memory.
        const NO_EFFECTS = 1 << 9;
        /// Ends, with defined behaviour, on any operands.
        const SPECULATABLE = 1 << 10;
        /// Both `NO_EFFECTS` and `SPECULATABLE`.
        const PURE = Self::NO_EFFECTS.bits() | Self::SPECULATABLE.bits();
        /// Has the effects of the ops in its regions.
        const RECURSIVE_EFFECTS = 1 << 11;
        /// Is speculatable if the ops in its regions are.
        const RECURSIVELY_SPECULATABLE = 1 << 12;
        /// Applies a scalar operation to each element of vectors or tensors of one shape.
        const ELEMENTWISE = 1 << 13;
        /// `f(f(x))` is `f(x)`, or `f(x, x)` is `x`.
        const IDEMPOTENT = 1 << 14;
        /// `f(f(x))` is `x`.
        const INVOLUTION = 1 << 15;
        /// Values at the top level of its regions are affine symbols.
        const AFFINE_SCOPE = 1 << 16;
        /// Stack allocations in its regions end when control leaves them.
        const ALLOCATION_SCOPE = 1 << 17;
        /// Its regions' entry blocks have no arguments.
        const NO_REGION_ARGUMENTS = 1 << 18;
        /// The iterations of its region may run at the same time.
        const PARALLEL_REGION = 1 << 19;
    }
}

/// A trait that a dialect declares, as a `static`. Ops list theirs under `dialect_traits`.
#[derive(Debug)]
pub struct DialectTrait {
    /// What messages call it.
    pub name: &'static str,
    /// What the verifier checks of each op that has the trait, before the op's own checks.
    pub verify: fn(&Ir, Op) -> Result,
}

impl Op {
    /// Whether the op's declaration lists a dialect's trait.
    pub fn has_dialect_trait(self, ir: &Ir, wanted: &DialectTrait) -> bool {
        self.def(ir).hooks.dialect_traits.unwrap_or_default().iter().any(|own| std::ptr::eq(*own, wanted))
    }
}

/// How many values, regions or blocks one declared name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// How many of the declared operands, results, regions or successors have each [`Arity`].
#[derive(Clone, Copy, Debug)]
pub struct ArityCounts {
    /// Those that are [`Arity::One`].
    pub fixed: u8,
    /// Those that are [`Arity::Optional`].
    pub optional: u8,
    /// Those that are [`Arity::Variadic`].
    pub variadic: u8,
}

/// The positions of the `group`th name's items, when all names that are not [`Arity::One`] share the rest equally.
pub(crate) fn group_range(arities: impl Iterator<Item = Arity>, total: usize, group: usize) -> Range<usize> {
    let (mut fixed, mut open, mut open_before, mut is_open) = (0, 0, 0, false);
    for (position, arity) in arities.enumerate() {
        if arity == Arity::One {
            fixed += 1;
        } else {
            open += 1;
            open_before += usize::from(position < group);
            is_open |= position == group;
        }
    }
    let share = if open > 1 { total.saturating_sub(fixed) / open } else { total.saturating_sub(fixed) };
    let start = group - open_before + open_before * share;
    start..start + if is_open { share } else { 1 }
}

/// How the type of an operand or result follows from the rest of the op.
#[derive(Clone, Copy, Debug)]
pub enum TypeRule {
    /// It does not.
    Free,
    /// It is the only type that its constraint accepts, or else what [`Hooks::infer`] says.
    Inferred,
    /// It is a function of another type; `None` if that other type does not suit the op.
    Derived(Slot, fn(&Context, Type) -> Option<Type>),
}

/// A declared operand or result.
#[derive(Debug)]
pub struct ValueDef {
    /// The name in the declaration.
    pub name: &'static str,
    /// How many values it stands for.
    pub arity: Arity,
    /// The types that it may have.
    pub constraint: TypeConstraint,
    /// How its type follows from others.
    pub rule: TypeRule,
}

/// A declared property: an attribute that is part of the op's meaning.
#[derive(Debug)]
pub struct PropertyDef {
    /// The name in the generic form.
    pub name: &'static str,
    /// The attributes that it may hold, and their syntax.
    pub kind: PropertyKind,
    /// Whether it may be unset. Otherwise an unset property takes its default when the op is created.
    pub optional: bool,
    /// The value that the custom form leaves out.
    pub default: Option<fn(&Context) -> Attr>,
}

/// How many blocks a region may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Any number.
    Any,
    /// Exactly one.
    One,
    /// None or one.
    AtMostOne,
}

/// A declared region.
#[derive(Debug)]
pub struct RegionDef {
    /// The name in the declaration.
    pub name: &'static str,
    /// How many regions it stands for.
    pub arity: Arity,
    /// How many blocks each may have.
    pub blocks: Blocks,
}

/// The parts and the custom syntax that all ops of a family share.
#[derive(Debug)]
pub struct Signature {
    /// The operands, in order.
    pub operands: &'static [ValueDef],
    /// The results, in order.
    pub results: &'static [ValueDef],
    /// The properties, in the order of their slots.
    pub properties: &'static [PropertyDef],
    /// The slot of `operandSegmentSizes`, which an op has if several operands are not [`Arity::One`].
    pub segments_slot: Option<usize>,
    /// The regions, in order.
    pub regions: &'static [RegionDef],
    /// The successors, in order.
    pub successors: &'static [Arity],
    /// The custom syntax, unless hooks provide it.
    pub format: Option<&'static [Directive]>,
    /// For each property, whether the format spells it outside the attribute dictionary; empty with no format.
    pub formatted_properties: &'static [bool],
    /// How many operands there can be.
    pub operand_counts: ArityCounts,
    /// How many results there can be.
    pub result_counts: ArityCounts,
    /// How many regions there can be.
    pub region_counts: ArityCounts,
    /// How many successors there can be.
    pub successor_counts: ArityCounts,
}

impl Signature {
    /// The positions of the `group`th operand's values, if at most one operand is not [`Arity::One`].
    #[inline]
    pub(crate) fn operand_range(&self, total: usize, group: usize) -> Range<usize> {
        if total == self.operands.len() {
            return group..group + 1;
        }
        group_range(self.operands.iter().map(|def| def.arity), total, group)
    }

    /// The slot of the property of this name.
    #[inline]
    pub fn property_slot(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| property.name == name)
    }
}

/// Receives a suggested name, without the `%`, for a result or a region's argument.
pub type NameValue<'a> = &'a mut dyn FnMut(Value, &str);

/// The parts of a declaration that are code or refer to other ops. An error with no location is shown at the op.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::type_complexity)]
pub struct Hooks {
    /// Reads the custom form after the op's name.
    pub parse: Option<fn(&mut OpParser, &mut OpState) -> Result>,
    /// Prints the custom form after the op's name, with its leading space.
    pub print: Option<fn(&mut OpPrinter, Op)>,
    /// Whether the custom form can spell this op, if it leaves out a part that is usually implied. An op for which it
    /// cannot is printed in the generic form.
    pub fits_custom_form: Option<fn(&Ir, Op) -> bool>,
    /// Checks the op after its declared constraints hold, and before the ops in its regions are checked.
    pub verify: Option<fn(&Ir, Op) -> Result>,
    /// Runs right after `verify`, with analyses that last for the whole verification.
    pub verify_cached: Option<fn(&Ir, Op, &mut Caches) -> Result>,
    /// Checks the op after the ops in its regions.
    pub verify_regions: Option<fn(&Ir, Op) -> Result>,
    /// Checks the op's symbol references, after all ops of the enclosing symbol table.
    pub verify_symbols: Option<fn(&Ir, Op, &mut crate::SymbolTables) -> Result>,
    /// All result types, from an op that may have no results yet and whose operand types are unchecked.
    pub infer: Option<fn(&Ir, Op) -> Result<Types>>,
    /// Completes the unchecked parts of an op before it is created, such as a default that depends on operands.
    pub prepare: Option<fn(&Ir, &mut OpState)>,
    /// The name to print for the first result.
    pub result_name: Option<&'static str>,
    /// Suggests names for results and for the arguments of the op's regions.
    pub name_values: Option<fn(&Ir, Op, NameValue)>,
    /// The dialect whose prefix may be left out directly in the op's regions.
    pub default_dialect: Option<&'static str>,
    /// The op that ends each of this op's blocks, which the custom form leaves out when it is empty.
    pub terminator: Option<&'static OpDef>,
    /// The names of the ops that this one may be directly in.
    pub parents: Option<&'static [&'static str]>,
    /// The traits that dialects have declared for themselves.
    pub dialect_traits: Option<&'static [&'static DialectTrait]>,
    /// This op's row of its family's table; see [`OpDef::row`].
    pub row: Option<&'static (dyn Any + Send + Sync)>,
}

impl Hooks {
    /// No hook at all.
    pub const NONE: Hooks = Hooks {
        parse: None,
        print: None,
        fits_custom_form: None,
        verify: None,
        verify_cached: None,
        verify_regions: None,
        verify_symbols: None,
        infer: None,
        prepare: None,
        result_name: None,
        name_values: None,
        default_dialect: None,
        terminator: None,
        parents: None,
        dialect_traits: None,
        row: None,
    };
}

/// All that the core knows of one kind of op.
pub struct OpDef {
    /// The name with its dialect.
    pub name: &'static str,
    /// The declaration's doc comment.
    pub doc: &'static str,
    /// Operands, results, properties, regions and syntax.
    pub signature: &'static Signature,
    /// Facts that need no code.
    pub traits: Traits,
    /// Everything else.
    pub hooks: Hooks,
}

crate::builtin::parametric::identified_by_address!(OpDef);

impl std::fmt::Debug for OpDef {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl OpDef {
    /// The op's row of its family's table, if that is a `T`.
    pub fn row<T: Any>(&self) -> Option<&'static T> {
        self.hooks.row?.downcast_ref()
    }
}

const ANY_NUMBER: ArityCounts = ArityCounts { fixed: 0, optional: 0, variadic: 1 };
const ANY_VALUES: &[ValueDef] =
    &[ValueDef { name: "value", arity: Arity::Variadic, constraint: ANY, rule: TypeRule::Free }];

/// The declaration of every op of an unknown dialect. Its one property holds whatever stood between `<` and `>`.
pub static UNREGISTERED: OpDef = OpDef {
    name: "<unregistered>",
    doc: "",
    signature: &Signature {
        operands: ANY_VALUES,
        results: ANY_VALUES,
        properties: &[PropertyDef { name: "<properties>", kind: AnyAttr::KIND, optional: true, default: None }],
        segments_slot: None,
        regions: &[RegionDef { name: "region", arity: Arity::Variadic, blocks: Blocks::Any }],
        successors: &[Arity::Variadic],
        format: None,
        formatted_properties: &[],
        operand_counts: ANY_NUMBER,
        result_counts: ANY_NUMBER,
        region_counts: ANY_NUMBER,
        successor_counts: ANY_NUMBER,
    },
    traits: Traits::empty(),
    hooks: Hooks::NONE,
};

/// A typed view of an op or of a family of ops, which [`ops!`](crate::ops) declares.
pub trait OpView: Copy + Into<Op> {
    /// The declarations that the view covers.
    const DEFS: &'static [&'static OpDef];

    /// Whether ops of this declaration have this view.
    fn matches(def: &OpDef) -> bool;

    /// The view of an op that is known to match.
    fn wrap(op: Op) -> Self;
}

/// Declares one view of several kinds of op that are not a family: `union_view! { pub Access = Load | Store }`.
#[macro_export]
macro_rules! union_view {
    ($(#[$doc:meta])* $visibility:vis $name:ident = $($member:ty)|+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility struct $name(pub $crate::Op);

        impl $crate::OpView for $name {
            const DEFS: &'static [&'static $crate::OpDef] = &[$(<$member>::DEF),+];

            fn matches(def: &$crate::OpDef) -> bool {
                $(def == <$member>::DEF)||+
            }

            fn wrap(op: $crate::Op) -> Self {
                Self(op)
            }
        }

        impl From<$name> for $crate::Op {
            fn from(view: $name) -> Self {
                view.0
            }
        }
    };
}
