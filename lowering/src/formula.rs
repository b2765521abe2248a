//! Writes scalar formulas with Rust's operators. Each operator builds one op, on scalars, vectors or static tensors.

use std::cell::RefCell;

use purlin_arith::{self as arith, CmpFPredicate, CmpIPredicate};
use purlin_ir::number::{Float, FloatFormat};
use purlin_ir::{Attr, Op, OpDef, OpState, Rewriter, Type, Value, Values};
use purlin_math as math;

trait Builder {
    fn with(&self, build: &mut dyn FnMut(&mut Rewriter));
}

impl Builder for RefCell<&mut Rewriter<'_>> {
    fn with(&self, build: &mut dyn FnMut(&mut Rewriter)) {
        build(&mut self.borrow_mut());
    }
}

/// A value in a formula.
#[derive(Clone, Copy)]
pub(crate) struct Term<'b> {
    builder: &'b dyn Builder,
    pub value: Value,
}

/// A result in terms of operands.
pub(crate) type Formula = for<'b> fn(&[Term<'b>]) -> Term<'b>;

/// Replaces an op by a formula of its operands. `None` if its types can have no constants.
pub(crate) fn replace_by_formula(
    rw: &mut Rewriter,
    op: Op,
    formula: impl for<'b> FnOnce(&[Term<'b>]) -> Term<'b>,
) -> Option<()> {
    purlin_interfaces::require(op.operand_types(rw).iter().all(|ty| !ty.is_shaped(rw) || ty.has_static_shape(rw)))?;
    let operands = Values::from_slice(op.operands(rw));
    let builder = RefCell::new(&mut *rw);
    let terms: Vec<Term> = operands.iter().map(|&value| Term { builder: &builder, value }).collect();
    let result = formula(&terms).value;
    rw.replace_op(op, &[result]);
    Some(())
}

/// A term, or a number that becomes a constant of the type of the term beside it.
pub(crate) trait Operand<'b> {
    fn beside(self, other: Term<'b>) -> Term<'b>;
}

impl<'b> Operand<'b> for Term<'b> {
    fn beside(self, _: Term<'b>) -> Term<'b> {
        self
    }
}

impl<'b> Operand<'b> for f64 {
    fn beside(self, other: Term<'b>) -> Term<'b> {
        let number = Float::from_f64(other.format(), self).into();
        other.build(|rw| arith::Constant::of(rw, Attr::splat(rw, other.value.ty(rw), number)))
    }
}

impl<'b> Operand<'b> for i64 {
    fn beside(self, other: Term<'b>) -> Term<'b> {
        other.build(|rw| {
            arith::Constant::of(rw, Attr::splat_of(rw, other.value.ty(rw), self).expect("the shape is static"))
        })
    }
}

macro_rules! functions {
    ($($name:ident $op:ty),*; $($binary:ident $binary_op:ty),*) => {
        $(pub fn $name(self) -> Self {
            self.op(<$op>::DEF, &[], None)
        })*
        $(pub fn $binary(self, other: impl Operand<'b>) -> Self {
            self.op(<$binary_op>::DEF, &[other.beside(self)], None)
        })*
    };
}

impl<'b> Term<'b> {
    pub fn ask<T>(self, question: impl FnOnce(&mut Rewriter) -> T) -> T {
        let (mut question, mut answer) = (Some(question), None);
        self.builder.with(&mut |rw| answer = question.take().map(|question| question(rw)));
        answer.expect("the builder calls back")
    }

    pub fn build(self, build: impl FnOnce(&mut Rewriter) -> Value) -> Self {
        Self { value: self.ask(build), ..self }
    }

    /// An op on this term and others. Its result has this term's shape, and other elements if they are given.
    pub fn op(self, def: &'static OpDef, others: &[Self], element: Option<Type>) -> Self {
        self.build(|rw| {
            let (mut state, ty) = (OpState::new(def), self.value.ty(rw));
            state.operands.extend([self].iter().chain(others).map(|term| term.value));
            state.result_types.push(element.map_or(ty, |element| ty.with_element(rw, element)));
            rw.create(state).result(rw, 0)
        })
    }

    pub fn element(self) -> Type {
        self.ask(|rw| self.value.ty(rw).element(rw))
    }

    pub fn width(self) -> u32 {
        self.ask(|rw| self.value.ty(rw).element(rw).bit_width(rw).unwrap_or_default())
    }

    pub fn format(self) -> FloatFormat {
        self.ask(|rw| self.value.ty(rw).element(rw).float_format(rw)).expect("the term is a float")
    }

    /// A constant of this term's type.
    pub fn constant(self, number: impl Operand<'b>) -> Self {
        number.beside(self)
    }

    functions! {
        abs math::AbsF, sqrt math::Sqrt, exp math::Exp, exp_m1 math::ExpM1, ln math::Log, ln_1p math::Log1p,
        sin math::Sin, cos math::Cos, tan math::Tan, sinh math::Sinh, cosh math::Cosh, floor math::Floor;
        copy_sign math::CopySign, atan2 math::Atan2, maximum arith::MaximumF, minimum arith::MinimumF,
        div_unsigned arith::DivUI
    }

    pub fn compare(self, predicate: CmpFPredicate, other: impl Operand<'b>) -> Self {
        let other = other.beside(self).value;
        self.build(|rw| arith::CmpF::build(rw, self.value, other, predicate).result(rw))
    }

    pub fn compare_ints(self, predicate: CmpIPredicate, other: impl Operand<'b>) -> Self {
        let other = other.beside(self).value;
        self.build(|rw| arith::CmpI::build(rw, self.value, other, predicate).result(rw))
    }

    /// Equality of integers, or ordered equality of floats.
    pub fn equals(self, other: impl Operand<'b>) -> Self {
        let is_float = self.ask(|rw| self.value.ty(rw).element(rw).is_float(rw));
        if is_float { self.compare(CmpFPredicate::Oeq, other) } else { self.compare_ints(CmpIPredicate::Eq, other) }
    }

    pub fn is_nan(self) -> Self {
        self.compare(CmpFPredicate::Uno, self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().equals(f64::INFINITY)
    }

    /// `if_true` where this condition holds, and otherwise `if_false`.
    pub fn select(self, if_true: impl Operand<'b>, if_false: Self) -> Self {
        let if_true = if_true.beside(if_false).value;
        self.build(|rw| arith::Select::build(rw, self.value, if_true, if_false.value).result(rw))
    }

    /// The bits of a float, as an integer.
    pub fn bits(self) -> Self {
        let width = self.width();
        self.op(arith::Bitcast::DEF, &[], Some(self.ask(|rw| Type::int(rw, width))))
    }

    pub fn bitcast(self, element: Type) -> Self {
        self.op(arith::Bitcast::DEF, &[], Some(element))
    }

    /// An unsigned integer at another width.
    pub fn resized(self, width: u32) -> Self {
        let def = if width > self.width() { arith::ExtUI::DEF } else { arith::TruncI::DEF };
        if width == self.width() { self } else { self.op(def, &[], Some(self.ask(|rw| Type::int(rw, width)))) }
    }

    /// A float in another format. Two formats of one width meet in `f32`.
    pub fn converted(self, element: Type) -> Self {
        match self.ask(|rw| element.bit_width(rw)).cmp(&Some(self.width())) {
            _ if element == self.element() => self,
            std::cmp::Ordering::Greater => self.op(arith::ExtF::DEF, &[], Some(element)),
            std::cmp::Ordering::Less => self.op(arith::TruncF::DEF, &[], Some(element)),
            std::cmp::Ordering::Equal => self.converted(Type::F32).converted(element),
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $on_ints:ident $on_floats:ident),*) => {$(
        impl<'b, T: Operand<'b>> std::ops::$operator<T> for Term<'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let is_float = self.ask(|rw| self.value.ty(rw).element(rw).is_float(rw));
                self.op(if is_float { arith::$on_floats::DEF } else { arith::$on_ints::DEF }, &[other.beside(self)], None)
            }
        }
    )*};
}

operators! {
    Add add AddI AddF, Sub sub SubI SubF, Mul mul MulI MulF, Div div DivSI DivF,
    BitAnd bitand AndI AndI, BitOr bitor OrI OrI, BitXor bitxor XOrI XOrI, Shl shl ShLI ShLI, Shr shr ShRUI ShRUI
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.op(arith::NegF::DEF, &[], None)
    }
}
