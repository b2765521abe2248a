//! MLIR's spelling of expressions, maps and sets.

use std::fmt::{self, Debug, Display, Formatter, Write};

use super::BinaryKind::{Add, Mul};
use super::{AffineExpr, AffineMap, IntegerSet, Variable};

const LEAST_NEGATABLE: i64 = i64::MIN + 1;

/// An expression that displays with the caller's names for its variables. See [`AffineExpr::named`].
pub struct Named<'a, F> {
    expr: &'a AffineExpr,
    name: F,
}

impl<F: Fn(&mut Formatter<'_>, Variable) -> fmt::Result> Display for Named<'_, F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.expr.write_with(f, &mut |f, variable| (self.name)(f, variable))
    }
}

impl AffineExpr {
    /// Displays the expression with `name` writing each dimension and symbol.
    pub fn named<F: Fn(&mut Formatter<'_>, Variable) -> fmt::Result>(&self, name: F) -> Named<'_, F> {
        Named { expr: self, name }
    }

    /// Writes the expression to `out`, which `name` gets back to write each dimension and symbol.
    pub fn write_with<W: Write>(
        &self,
        out: &mut W,
        name: &mut impl FnMut(&mut W, Variable) -> fmt::Result,
    ) -> fmt::Result {
        let (kind, lhs, rhs) = match self {
            Self::Dim(position) => return name(out, Variable::Dim(*position as usize)),
            Self::Symbol(position) => return name(out, Variable::Symbol(*position as usize)),
            // The digits of the least integer are too large to be read and then negated.
            Self::Const(i64::MIN) => return write!(out, "({} - 1)", i64::MIN + 1),
            Self::Const(value) => return out.write_str(itoa::Buffer::new().format(*value)),
            Self::Binary(node) => (node.kind(), node.lhs(), node.rhs()),
        };
        if kind == Mul && *rhs == Self::Const(-1) {
            out.write_char('-')?;
            return lhs.write_operand(out, name);
        }
        if kind != Add {
            lhs.write_operand(out, name)?;
            write!(out, " {} ", kind.spelling())?;
            return rhs.write_operand(out, name);
        }
        lhs.write_with(out, name)?;
        match (rhs.with_constant(Mul), rhs.as_const()) {
            (Some((term, -1)), _) => {
                out.write_str(" - ")?;
                if term.operands_of(Add).is_some() { term.write_operand(out, name) } else { term.write_with(out, name) }
            }
            (Some((term, factor @ LEAST_NEGATABLE..0)), _) => {
                out.write_str(" - ")?;
                term.write_operand(out, name)?;
                write!(out, " * {}", factor.unsigned_abs())
            }
            (_, Some(value @ LEAST_NEGATABLE..0)) => write!(out, " - {}", value.unsigned_abs()),
            _ => {
                out.write_str(" + ")?;
                rhs.write_with(out, name)
            }
        }
    }

    /// Writes the expression, in parentheses unless it is a leaf.
    fn write_operand<W: Write>(
        &self,
        out: &mut W,
        name: &mut impl FnMut(&mut W, Variable) -> fmt::Result,
    ) -> fmt::Result {
        if self.as_binary().is_none() {
            return self.write_with(out, name);
        }
        out.write_char('(')?;
        self.write_with(out, name)?;
        out.write_char(')')
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dim(position) => write!(f, "d{position}"),
            Self::Symbol(position) => write!(f, "s{position}"),
        }
    }
}

impl Display for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_with(f, &mut |f, variable| Display::fmt(&variable, f))
    }
}

impl Debug for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

fn write_list(f: &mut Formatter<'_>, open: char, items: impl Iterator<Item: Display>, close: char) -> fmt::Result {
    f.write_char(open)?;
    for (index, item) in items.enumerate() {
        if index > 0 {
            f.write_str(", ")?;
        }
        Display::fmt(&item, f)?;
    }
    f.write_char(close)
}

fn write_inputs(f: &mut Formatter<'_>, dims: usize, symbols: usize) -> fmt::Result {
    write_list(f, '(', (0..dims).map(Variable::Dim), ')')?;
    if symbols > 0 { write_list(f, '[', (0..symbols).map(Variable::Symbol), ']') } else { Ok(()) }
}

impl Display for AffineMap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.num_dims(), self.num_symbols())?;
        f.write_str(" -> ")?;
        write_list(f, '(', self.results().iter(), ')')
    }
}

impl Display for super::Constraint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} 0", self.expr, if self.is_equality { "==" } else { ">=" })
    }
}

impl Display for IntegerSet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.num_dims(), self.num_symbols())?;
        f.write_str(" : ")?;
        write_list(f, '(', self.constraints().iter(), ')')
    }
}
