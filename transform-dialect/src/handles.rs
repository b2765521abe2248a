//! The types of handles: to payload ops, to payload values, and to parameters.

use purlin_ir::constraint::TypeConstraint;
use purlin_ir::text::Token;
use purlin_ir::{Attr, Context, Diagnostic, Ir, ParametricDef, Result, Type};

use crate::Entity;

/// What a handle holds a list of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    /// Payload ops.
    Op,
    /// Payload values.
    Value,
    /// Attributes.
    Param,
}

/// `!transform.any_op`.
static ANY_OP_TYPE: ParametricDef = ParametricDef::plain("transform.any_op");
/// `!transform.any_value`.
static ANY_VALUE_TYPE: ParametricDef = ParametricDef::plain("transform.any_value");
/// `!transform.any_param`.
static ANY_PARAM_TYPE: ParametricDef = ParametricDef::plain("transform.any_param");
/// `!transform.affine_map`, a parameter that holds affine maps.
static AFFINE_MAP_TYPE: ParametricDef = ParametricDef::plain("transform.affine_map");
/// `!transform.type`, a parameter that holds types.
static TYPE_TYPE: ParametricDef = ParametricDef::plain("transform.type");

/// `!transform.op<"name">`, a handle to ops of one name.
static NAMED_OP_TYPE: ParametricDef = ParametricDef {
    name: "transform.op",
    parse: |p| {
        p.expect(Token::Less)?;
        let name = p.string()?;
        p.expect(Token::Greater)?;
        Ok([Attr::string(p.ctx, name.as_str(p.ctx))].into_iter().collect())
    },
    print: print_parameter,
};

/// `!transform.param<i64>`, a parameter that holds integers of one type.
static PARAM_TYPE: ParametricDef = ParametricDef {
    name: "transform.param",
    parse: |p| {
        p.expect(Token::Less)?;
        let ty = p.ty()?;
        if !ty.is_int(p.ctx) || ty.bit_width(p.ctx) > Some(64) {
            return Err(p.error(format!("expected an integer type of at most 64 bits, found {}", ty.display(p.ctx))));
        }
        p.expect(Token::Greater)?;
        Ok([Attr::of_type(p.ctx, ty)].into_iter().collect())
    },
    print: print_parameter,
};

fn print_parameter(printer: &mut purlin_ir::text::Printer, params: &[Attr]) {
    printer.write("<");
    printer.attr(params[0]);
    printer.write(">");
}

/// Which items of its kind a type of handle can hold.
#[derive(Clone, Copy)]
pub enum Holds {
    /// The ops that pass the test, which is given the handle's type.
    Ops(fn(&Ir, Type, purlin_ir::Op) -> bool),
    /// Such values.
    Values(fn(&Ir, Type, purlin_ir::Value) -> bool),
    /// Such attributes.
    Params(fn(&Ir, Type, Attr) -> bool),
}

#[derive(Default)]
struct HandleTypes(Vec<(&'static ParametricDef, Holds)>);

/// Adds a type of handle to a context.
pub fn register_handle_type(ctx: &mut Context, def: &'static ParametricDef, holds: Holds) {
    ctx.register_type(def);
    ctx.extension_mut::<HandleTypes>().0.push((def, holds));
}

pub(crate) fn register(ctx: &mut Context) {
    let types = [
        (&ANY_OP_TYPE, Holds::Ops(|_, _, _| true)),
        (&NAMED_OP_TYPE, Holds::Ops(|ir, ty, op| required_op_name(ir, ty) == Some(op.name(ir)))),
        (&ANY_VALUE_TYPE, Holds::Values(|_, _, _| true)),
        (&ANY_PARAM_TYPE, Holds::Params(|_, _, _| true)),
        (&PARAM_TYPE, Holds::Params(|ir, ty, it| it.as_int(ir).is_some() && it.ty(ir) == param_element(ir, ty))),
        (&AFFINE_MAP_TYPE, Holds::Params(|ir, _, it| it.as_map(ir).is_some())),
        (&TYPE_TYPE, Holds::Params(|ir, _, it| it.as_type(ir).is_some())),
    ];
    types.into_iter().for_each(|(def, holds)| register_handle_type(ctx, def, holds));
}

fn holds(ctx: &Context, ty: Type) -> Option<Holds> {
    ctx.extension::<HandleTypes>()?.0.iter().find(|(def, _)| ty.params(ctx, def).is_some()).map(|(_, holds)| *holds)
}

/// Checks that a handle of this type can hold these items.
pub(crate) fn check_items(ir: &Ir, ty: Type, items: &[Entity]) -> Result {
    let holds = holds(ir, ty);
    let suits = |item: &&Entity| match (holds, **item) {
        (Some(Holds::Ops(test)), Entity::Op(op)) => test(ir, ty, op),
        (Some(Holds::Values(test)), Entity::Value(value)) => test(ir, ty, value),
        (Some(Holds::Params(test)), Entity::Param(param)) => test(ir, ty, param),
        _ => false,
    };
    let Some(&item) = items.iter().find(|item| !suits(item)) else { return Ok(()) };
    let found = match item {
        Entity::Op(op) => format!("a '{}'", op.name(ir)),
        Entity::Value(value) => format!("a value of type {}", value.ty(ir).display(ir)),
        Entity::Param(param) => param.display(ir).to_string(),
    };
    let error = Diagnostic::unlocated(format!("needs what a {} can hold, found {found}", ty.display(ir)));
    Err(item.location(ir).into_iter().fold(error, |error, at| error.with_note(at, "this is the payload")))
}

impl HandleKind {
    /// What handles of this type hold, if it is a type of handle.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        holds(ctx, ty).map(|holds| match holds {
            Holds::Ops(_) => Self::Op,
            Holds::Values(_) => Self::Value,
            Holds::Params(_) => Self::Param,
        })
    }
}

/// `!transform.any_op`.
pub(crate) fn any_op_type(ctx: &Context) -> Type {
    Type::dialect(ctx, &ANY_OP_TYPE, &[])
}

/// `!transform.any_value`.
pub(crate) fn any_value_type(ctx: &Context) -> Type {
    Type::dialect(ctx, &ANY_VALUE_TYPE, &[])
}

/// Declares constraints that each accept only the `!transform.op<"name">` of one name.
macro_rules! handles_to {
    ($($constant:ident $name:literal),* $(,)?) => {$(
        const $constant: purlin_ir::constraint::TypeConstraint =
            purlin_ir::constraint::TypeConstraint::new(concat!("!transform.op<\"", $name, "\">"), |ctx, ty| {
                $crate::required_op_name(ctx, ty) == Some($name)
            });
    )*};
}
pub(crate) use handles_to;

/// The name that a `!transform.op<"name">` requires.
pub fn required_op_name(ctx: &Context, ty: Type) -> Option<&str> {
    ty.params(ctx, &NAMED_OP_TYPE)?[0].as_str(ctx)
}

/// The integer type of a `!transform.param<type>`.
pub(crate) fn param_element(ctx: &Context, ty: Type) -> Option<Type> {
    ty.params(ctx, &PARAM_TYPE)?[0].as_type(ctx)
}

/// Accepts any handle.
pub const HANDLE: TypeConstraint =
    TypeConstraint::new("a transform handle", |ctx, ty| HandleKind::of(ctx, ty).is_some());
/// Accepts a handle to ops.
pub const OP_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to ops", |ctx, ty| HandleKind::of(ctx, ty) == Some(HandleKind::Op));
/// Accepts a handle to values.
pub const VALUE_HANDLE: TypeConstraint =
    TypeConstraint::new("a handle to values", |ctx, ty| HandleKind::of(ctx, ty) == Some(HandleKind::Value));
/// Accepts a parameter.
pub const PARAM: TypeConstraint =
    TypeConstraint::new("a transform parameter", |ctx, ty| HandleKind::of(ctx, ty) == Some(HandleKind::Param));
/// Accepts a handle to ops or to values.
pub const PAYLOAD_HANDLE: TypeConstraint = TypeConstraint::new("a handle to ops or values", |ctx, ty| {
    matches!(HandleKind::of(ctx, ty), Some(HandleKind::Op | HandleKind::Value))
});
/// Accepts what can give a number: a parameter, or a handle to ops that produce an index.
pub const SIZE_HANDLE: TypeConstraint = TypeConstraint::new("a parameter or a handle to ops", |ctx, ty| {
    matches!(HandleKind::of(ctx, ty), Some(HandleKind::Op | HandleKind::Param))
});
