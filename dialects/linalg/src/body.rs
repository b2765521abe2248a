//! The scalar bodies that named ops imply.

use purlin_arith as arith;
use purlin_complex as complex;
use purlin_ir::property::Property;
use purlin_ir::{Attr, OpDef, OpState, Point, Region, Result, Rewriter, Type, Types, Value, bail, ensure};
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
    pub(crate) fn of(rw: &purlin_ir::Ir, def: &OpDef, attr: impl Fn(&str) -> Option<Attr>) -> Option<Self> {
        match Form::of(def) {
            Form::Pointwise(scalar) | Form::Fixed(_, scalar) => Some(scalar),
            Form::Contract => Some(Self::MultiplyAdd),
            Form::Elementwise => Function::read(rw, attr("kind")?).map(Self::Apply),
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

    fn build(self, rw: &mut Rewriter, inputs: &[Value], out: Value, cast: TypeFn) -> Result<Value> {
        let ty = out.ty(rw);
        let is_unsigned =
            cast == TypeFn::CastUnsigned || matches!(self, Self::Pool(Function::MaxUnsigned | Function::MinUnsigned));
        let input = |rw: &mut Rewriter, position: usize| convert(rw, inputs[position], ty, is_unsigned);
        let factor = |rw: &mut Rewriter, position: usize| match self {
            Self::QuantizedMultiplyAdd => {
                let operands = [input(rw, position), input(rw, position + 2)];
                apply(rw, Function::Sub, &operands)
            }
            _ => Ok(input(rw, position)),
        };
        match self {
            Self::Convert => Ok(input(rw, 0)),
            Self::Apply(function) => apply(rw, function, inputs),
            Self::Pool(function) => {
                let element = input(rw, 0);
                apply(rw, function, &[out, element])
            }
            Self::MultiplyAdd | Self::QuantizedMultiplyAdd => {
                let factors = [factor(rw, 0)?, factor(rw, 1)?];
                let product = apply(rw, Function::Mul, &factors)?;
                apply(rw, Function::Add, &[out, product])
            }
        }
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
    let Some(scalar) = Scalar::of(rw, state.def, |name| state.attr(rw, name)) else { bail!("needs a body") };
    let (wanted, found) = (scalar.num_inputs() + 1, state.operands.len());
    ensure!(wanted == found, "needs {wanted} operands, the last of them an output, found {found}");
    let cast = state.attr(rw, "cast").and_then(|attr| TypeFn::read(rw, attr)).unwrap_or(TypeFn::CastSigned);
    let keeps_type = matches!(Form::of(state.def), Form::Transpose | Form::Broadcast);
    let body = region_over(rw, &state.operands, |rw, arguments| {
        let (inputs, out) = (&arguments[..wanted - 1], arguments[wanted - 1]);
        Ok([if keeps_type { inputs[0] } else { scalar.build(rw, inputs, out, cast)? }].into_iter().collect())
    })?;
    state.regions.push(body);
    Ok(())
}

fn create(rw: &mut Rewriter, def: &'static OpDef, operands: &[Value], ty: Type) -> Value {
    let mut state = OpState::new(def);
    state.operands.extend_from_slice(operands);
    state.result_types.push(ty);
    rw.create(state).result(rw, 0)
}

/// `value` as a `to`. It is left as it is where no conversion exists, which the verifier then reports.
fn convert(rw: &mut Rewriter, value: Value, to: Type, is_unsigned: bool) -> Value {
    let from = value.ty(rw);
    if let Some(part) = complex::part_type(rw, to).filter(|part| from != to && part.is_float(rw)) {
        return convert_to_complex(rw, value, to, part, is_unsigned);
    }
    let by_sign = |unsigned, signed| if is_unsigned { unsigned } else { signed };
    let def = match (from.bit_width(rw).cmp(&to.bit_width(rw)), from.is_float(rw), to.is_float(rw)) {
        _ if from == Type::INDEX && to.is_int(rw) => arith::IndexCast::DEF,
        _ if ![from, to].iter().all(|ty| ty.is_int(rw) || ty.is_float(rw)) => return value,
        (_, true, false) => by_sign(arith::FPToUI::DEF, arith::FPToSI::DEF),
        (_, false, true) => by_sign(arith::UIToFP::DEF, arith::SIToFP::DEF),
        (std::cmp::Ordering::Less, false, _) => by_sign(arith::ExtUI::DEF, arith::ExtSI::DEF),
        (std::cmp::Ordering::Less, true, _) => arith::ExtF::DEF,
        (std::cmp::Ordering::Greater, false, _) => arith::TruncI::DEF,
        (std::cmp::Ordering::Greater, true, _) => arith::TruncF::DEF,
        (std::cmp::Ordering::Equal, ..) => return value,
    };
    create(rw, def, &[value], to)
}

fn apply(rw: &mut Rewriter, function: Function, arguments: &[Value]) -> Result<Value> {
    let ty = arguments[arguments.len() - 1].ty(rw);
    let all = |is: fn(Type, &purlin_ir::Context) -> bool| arguments.iter().all(|argument| is(argument.ty(rw), rw));
    let def = match function {
        Function::Select => Some(arith::Select::DEF),
        _ if all(Type::is_float) => on_floats(function),
        _ if all(|ty, ctx| ty.is_int(ctx) || ty == Type::INDEX) => on_integers(function, ty.bit_width(rw) == Some(1)),
        _ if all(|ty, ctx| complex::part_type(ctx, ty).is_some()) => on_complex_numbers(function),
        _ => None,
    };
    let Some(def) = def else {
        bail!("cannot compute '{}' of {}", function.keyword(), rw.display_types(&rw.types_of(arguments)));
    };
    Ok(match function {
        Function::Square => create(rw, def, &[arguments[0]; 2], ty),
        Function::Reciprocal => {
            let one = arith::Constant::float(rw, ty, 1.0);
            create(rw, def, &[one, arguments[0]], ty)
        }
        _ => create(rw, def, arguments, ty),
    })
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

fn convert_to_complex(rw: &mut Rewriter, value: Value, to: Type, part: Type, is_unsigned: bool) -> Value {
    let from = value.ty(rw);
    let [real, imaginary] = match complex::part_type(rw, from) {
        Some(own) if own.is_float(rw) => {
            let parts = [complex::Re::DEF, complex::Im::DEF].map(|def| create(rw, def, &[value], own));
            parts.map(|own| convert(rw, own, part, is_unsigned))
        }
        None if from.is_int(rw) || from.is_float(rw) => {
            [convert(rw, value, part, is_unsigned), arith::Constant::float(rw, part, 0.0)]
        }
        _ => return value,
    };
    create(rw, complex::Create::DEF, &[real, imaginary], to)
}
