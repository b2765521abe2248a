//! The scalar bodies that named ops imply.

use purlin_arith as arith;
use purlin_complex as complex;
use purlin_ir::property::Property;
use purlin_ir::{Attr, Ir, OpDef, OpState, Point, Region, Result, Rewriter, Type, Types, Value, bail, ensure};
use purlin_math as math;

use crate::attrs::{Function, TypeFn};
use crate::ops::Yield;
use crate::structured::{Form, indexed_element};

/// What a named op computes at each point. Inputs are converted to the output's type, except by `Apply`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scalar {
    /// `x`.
    Convert,
    /// `f(x, ...)`.
    Apply(Function),
    /// `out + x * y`.
    MultiplyAdd,
    /// `out + (x - x_zero) * (y - y_zero)`.
    QuantizedMultiplyAdd,
    /// `f(out, x)`. The second input only gives the window's shape.
    Pool(Function),
}

impl Scalar {
    /// The body of a named op. `attr` reads its properties, which may be invalid.
    pub(crate) fn of(ir: &Ir, def: &OpDef, attr: impl Fn(&str) -> Option<Attr>) -> Option<Self> {
        match Form::of(def) {
            Form::Pointwise(scalar) | Form::Fixed(_, scalar) => Some(scalar),
            Form::Contract => Some(Self::MultiplyAdd),
            Form::Elementwise => Function::read(ir, attr("kind")?).map(Self::Apply),
            Form::Transpose | Form::Broadcast => Some(Self::Convert),
            Form::Generic | Form::Map | Form::Reduce => None,
        }
    }

    pub(crate) fn num_inputs(self) -> usize {
        match self {
            Self::Convert => 1,
            Self::Apply(function) => function.arity(),
            Self::MultiplyAdd | Self::Pool(_) => 2,
            Self::QuantizedMultiplyAdd => 4,
        }
    }

    fn spell(self, body: &mut impl Body, inputs: &[Value], out: Value, cast: TypeFn) -> Result<Value> {
        let ty = out.ty(body.ir());
        let is_unsigned =
            cast == TypeFn::CastUnsigned || matches!(self, Self::Pool(Function::MaxUnsigned | Function::MinUnsigned));
        let input = |body: &mut _, position: usize| convert(body, inputs[position], ty, is_unsigned);
        let factor = |body: &mut _, position: usize| match self {
            Self::QuantizedMultiplyAdd => {
                let operands = [input(body, position)?, input(body, position + 2)?];
                apply(body, Function::Sub, &operands)
            }
            _ => input(body, position),
        };
        match self {
            Self::Convert => input(body, 0),
            Self::Apply(function) => apply(body, function, inputs),
            Self::Pool(function) => {
                let element = input(body, 0)?;
                apply(body, function, &[out, element])
            }
            Self::MultiplyAdd | Self::QuantizedMultiplyAdd => {
                let factors = [factor(body, 0)?, factor(body, 1)?];
                let product = apply(body, Function::Mul, &factors)?;
                apply(body, Function::Add, &[out, product])
            }
        }
    }
}

/// Takes the ops of an implied body in order, either to build them or to find them in a body that exists.
pub(crate) trait Body {
    fn ir(&self) -> &Ir;

    /// The result of the next op.
    fn op(&mut self, def: &'static OpDef, operands: &[Value], ty: Type) -> Result<Value>;

    /// A constant that the next op uses.
    fn float(&mut self, ty: Type, value: f64) -> Result<Value>;
}

impl Body for Rewriter<'_> {
    fn ir(&self) -> &Ir {
        self
    }

    fn op(&mut self, def: &'static OpDef, operands: &[Value], ty: Type) -> Result<Value> {
        let mut state = OpState::new(def);
        state.operands.extend_from_slice(operands);
        state.result_types.push(ty);
        Ok(self.create(state).result(self, 0))
    }

    fn float(&mut self, ty: Type, value: f64) -> Result<Value> {
        Ok(arith::Constant::float(self, ty, value))
    }
}

/// The body that the name and the properties of an op imply.
#[derive(Clone, Copy)]
pub(crate) struct Implied {
    scalar: Scalar,
    /// How inputs are converted. A `transpose` or a `broadcast` converts nothing.
    cast: Option<TypeFn>,
}

impl Implied {
    /// `attr` reads the op's properties, which may be invalid.
    pub(crate) fn of(ir: &Ir, def: &OpDef, attr: impl Fn(&str) -> Option<Attr>) -> Option<Self> {
        let converts = !matches!(Form::of(def), Form::Transpose | Form::Broadcast);
        let cast = attr("cast").and_then(|attr| TypeFn::read(ir, attr)).unwrap_or(TypeFn::CastSigned);
        Some(Self { scalar: Scalar::of(ir, def, attr)?, cast: converts.then_some(cast) })
    }

    /// The number of operands, and so of the body's arguments.
    pub(crate) fn num_operands(self) -> usize {
        self.scalar.num_inputs() + 1
    }

    /// Gives `body` each op, and returns the value to yield.
    pub(crate) fn spell(self, body: &mut impl Body, arguments: &[Value]) -> Result<Value> {
        let (inputs, out) = arguments.split_at(self.scalar.num_inputs());
        self.cast.map_or(Ok(inputs[0]), |cast| self.scalar.spell(body, inputs, out[0], cast))
    }
}

/// A region whose block takes an element of each of `operands` and yields what `build` makes of them.
pub(crate) fn region_over(
    rw: &mut Rewriter,
    operands: &[Value],
    build: impl FnOnce(&mut Rewriter, &[Value]) -> Result<purlin_ir::Values>,
) -> Result<Region> {
    let types: Types = operands.iter().map(|operand| indexed_element(rw, operand.ty(rw))).collect();
    let region = rw.new_region();
    let block = rw.new_block(region, &types);
    let arguments = purlin_ir::Values::from_slice(block.arguments(rw));
    rw.at(Point::End(block), |rw| build(rw, &arguments).map(|yielded| Yield::build(rw, &yielded)))?;
    Ok(region)
}

/// Gives the named op that `state` describes its body.
pub(crate) fn add_implied_body(rw: &mut Rewriter, state: &mut OpState) -> Result {
    let Some(implied) = Implied::of(rw, state.def, |name| state.attr(rw, name)) else { bail!("needs a body") };
    let (wanted, found) = (implied.num_operands(), state.operands.len());
    ensure!(wanted == found, "needs {wanted} operands, the last of them an output, found {found}");
    let body = region_over(rw, &state.operands, |rw, arguments| Ok([implied.spell(rw, arguments)?][..].into()))?;
    state.regions.push(body);
    Ok(())
}

/// `value` as a `to`. It is left as it is where no conversion exists, which the verifier then reports.
fn convert(body: &mut impl Body, value: Value, to: Type, is_unsigned: bool) -> Result<Value> {
    let ir = body.ir();
    let from = value.ty(ir);
    if from == to {
        return Ok(value);
    }
    if let Some(part) = complex::part_type(ir, to).filter(|part| part.is_float(ir)) {
        return convert_to_complex(body, value, to, part, is_unsigned);
    }
    let by_sign = |unsigned, signed| if is_unsigned { unsigned } else { signed };
    let def = match (from.bit_width(ir).cmp(&to.bit_width(ir)), from.is_float(ir), to.is_float(ir)) {
        _ if from == Type::INDEX && to.is_int(ir) => arith::IndexCast::DEF,
        _ if ![from, to].iter().all(|ty| ty.is_int(ir) || ty.is_float(ir)) => return Ok(value),
        (_, true, false) => by_sign(arith::FPToUI::DEF, arith::FPToSI::DEF),
        (_, false, true) => by_sign(arith::UIToFP::DEF, arith::SIToFP::DEF),
        (std::cmp::Ordering::Less, false, _) => by_sign(arith::ExtUI::DEF, arith::ExtSI::DEF),
        (std::cmp::Ordering::Less, true, _) => arith::ExtF::DEF,
        (std::cmp::Ordering::Greater, false, _) => arith::TruncI::DEF,
        (std::cmp::Ordering::Greater, true, _) => arith::TruncF::DEF,
        (std::cmp::Ordering::Equal, ..) => return Ok(value),
    };
    body.op(def, &[value], to)
}

fn apply(body: &mut impl Body, function: Function, arguments: &[Value]) -> Result<Value> {
    let ir = body.ir();
    let ty = arguments[arguments.len() - 1].ty(ir);
    let all = |is: fn(Type, &purlin_ir::Context) -> bool| arguments.iter().all(|argument| is(argument.ty(ir), ir));
    let def = match function {
        Function::Select => Some(arith::Select::DEF),
        _ if all(Type::is_float) => on_floats(function),
        _ if all(|ty, ctx| ty.is_int(ctx) || ty == Type::INDEX) => on_integers(function, ty.bit_width(ir) == Some(1)),
        _ if all(|ty, ctx| complex::part_type(ctx, ty).is_some()) => on_complex_numbers(function),
        _ => None,
    };
    let Some(def) = def else {
        bail!("cannot compute '{}' of {}", function.keyword(), ir.display_types(&ir.types_of(arguments)));
    };
    match function {
        Function::Square => body.op(def, &[arguments[0]; 2], ty),
        Function::Reciprocal => {
            let one = body.float(ty, 1.0)?;
            body.op(def, &[one, arguments[0]], ty)
        }
        _ => body.op(def, arguments, ty),
    }
}

fn on_floats(function: Function) -> Option<&'static OpDef> {
    Some(match function {
        Function::Exp => math::Exp::DEF,
        Function::Log => math::Log::DEF,
        Function::Abs => math::AbsF::DEF,
        Function::Ceil => math::Ceil::DEF,
        Function::Floor => math::Floor::DEF,
        Function::Negf => arith::NegF::DEF,
        Function::Round => math::Round::DEF,
        Function::Sqrt => math::Sqrt::DEF,
        Function::Rsqrt => math::Rsqrt::DEF,
        Function::Tanh => math::Tanh::DEF,
        Function::Erf => math::Erf::DEF,
        Function::Add => arith::AddF::DEF,
        Function::Sub => arith::SubF::DEF,
        Function::Mul | Function::Square => arith::MulF::DEF,
        Function::Div | Function::Reciprocal => arith::DivF::DEF,
        Function::MaxSigned => arith::MaximumF::DEF,
        Function::MinSigned => arith::MinimumF::DEF,
        Function::Powf => math::PowF::DEF,
        Function::DivUnsigned | Function::MaxUnsigned | Function::MinUnsigned | Function::Select => return None,
    })
}

fn on_integers(function: Function, is_bool: bool) -> Option<&'static OpDef> {
    Some(match (function, is_bool) {
        (Function::Add, true) => arith::OrI::DEF,
        (Function::Mul, true) => arith::AndI::DEF,
        (Function::Add, false) => arith::AddI::DEF,
        (Function::Sub, false) => arith::SubI::DEF,
        (Function::Mul, false) => arith::MulI::DEF,
        (Function::Div, false) => arith::DivSI::DEF,
        (Function::DivUnsigned, false) => arith::DivUI::DEF,
        (Function::MaxSigned, _) => arith::MaxSI::DEF,
        (Function::MinSigned, _) => arith::MinSI::DEF,
        (Function::MaxUnsigned, _) => arith::MaxUI::DEF,
        (Function::MinUnsigned, _) => arith::MinUI::DEF,
        _ => return None,
    })
}

fn on_complex_numbers(function: Function) -> Option<&'static OpDef> {
    Some(match function {
        Function::Add => complex::Add::DEF,
        Function::Sub => complex::Sub::DEF,
        Function::Mul => complex::Mul::DEF,
        Function::Div => complex::Div::DEF,
        _ => return None,
    })
}

fn convert_to_complex(body: &mut impl Body, value: Value, to: Type, part: Type, is_unsigned: bool) -> Result<Value> {
    let from = value.ty(body.ir());
    let parts = match complex::part_type(body.ir(), from) {
        Some(own) if own.is_float(body.ir()) => {
            let real = body.op(complex::Re::DEF, &[value], own)?;
            let imaginary = body.op(complex::Im::DEF, &[value], own)?;
            [convert(body, real, part, is_unsigned)?, convert(body, imaginary, part, is_unsigned)?]
        }
        None if from.is_int(body.ir()) || from.is_float(body.ir()) => {
            [convert(body, value, part, is_unsigned)?, body.float(part, 0.0)?]
        }
        _ => return Ok(value),
    };
    body.op(complex::Create::DEF, &parts, to)
}
