//! Affine maps, integer sets, and affine expressions over SSA values.

use rustc_hash::FxHashMap;

use super::{ParseLists, Parser};
use crate::affine::{AffineExpr, AffineMap, BinaryKind, Constraint, IntegerSet};
use crate::text::lexer::Token;
use crate::{Diagnostic, Location, MAX_NESTING, Result};

/// Reads an SSA operand, which is a symbol if the flag is set, and gives the variable that stands for it.
pub type AffineOperandReader<'r, 'a> = dyn FnMut(&mut Parser<'a>, bool) -> Result<AffineExpr> + 'r;

/// The declared dimensions and symbols of a map or set.
#[derive(Default)]
struct Inputs<'a> {
    names: FxHashMap<&'a str, AffineExpr>,
    num_dims: usize,
    num_symbols: usize,
}

/// The unfinished operations inside one pair of parentheses.
#[derive(Default)]
struct Group {
    /// The sum so far, and whether the term being read is subtracted from it.
    sum: Option<(AffineExpr, bool)>,
    /// The term so far, and the operator that waits for the operand being read.
    term: Option<(AffineExpr, BinaryKind, Location)>,
    /// The minus signs before the operand being read.
    negations: usize,
}

impl<'a> Parser<'a> {
    /// Reads `(i)[n] -> (i + n)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let inputs = self.affine_inputs()?;
        self.expect(Token::Arrow)?;
        let results: Vec<_> = self.list(Token::LParen, |parser| parser.declared_affine_expr(&inputs))?;
        Ok(AffineMap::new(inputs.num_dims, inputs.num_symbols, results))
    }

    /// Reads `(i)[n] : (i >= 0, i <= n)`.
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let inputs = self.affine_inputs()?;
        self.expect(Token::Colon)?;
        let constraints: Vec<_> = self.list(Token::LParen, |parser| parser.affine_constraint(&inputs))?;
        Ok(IntegerSet::new(inputs.num_dims, inputs.num_symbols, constraints))
    }

    /// Reads a bracketed list of [`affine_expr_with`](Self::affine_expr_with).
    pub fn affine_exprs_with(
        &mut self,
        open: Token,
        operand: &mut AffineOperandReader<'_, 'a>,
    ) -> Result<Vec<AffineExpr>> {
        self.list(open, |parser| parser.affine_expr_with(operand))
    }

    /// Reads an expression such as `%i * 2 + symbol(%n)`. `operand` is called at each SSA name.
    pub fn affine_expr_with(&mut self, operand: &mut AffineOperandReader<'_, 'a>) -> Result<AffineExpr> {
        self.affine_expr(&mut |parser| {
            let is_symbol = parser.eat_keyword("symbol");
            if is_symbol {
                parser.expect(Token::LParen)?;
            }
            if !parser.at(Token::ValueName) {
                return Err(parser.expected(if is_symbol { "a value" } else { "an affine expression of values" }));
            }
            let variable = operand(parser, is_symbol)?;
            if is_symbol {
                parser.expect(Token::RParen)?;
            }
            Ok(variable)
        })
    }

    fn affine_inputs(&mut self) -> Result<Inputs<'a>> {
        let mut names = FxHashMap::default();
        let mut declare = |parser: &mut Self, open, variable: fn(usize) -> AffineExpr| {
            let first = names.len();
            parser.delimited(open, |parser| {
                let (at, name) = (parser.here(), parser.spelling());
                if !parser.eat(Token::Word) {
                    return Err(parser.expected("the name of a dimension or symbol"));
                }
                match names.insert(name, variable(names.len() - first)) {
                    Some(_) => Err(Diagnostic::error(at, format!("'{name}' is declared twice"))),
                    None => Ok(()),
                }
            })?;
            Ok::<_, Diagnostic>(names.len() - first)
        };
        let num_dims = declare(self, Token::LParen, AffineExpr::dim)?;
        let num_symbols =
            if self.at(Token::LBracket) { declare(self, Token::LBracket, AffineExpr::symbol)? } else { 0 };
        Ok(Inputs { names, num_dims, num_symbols })
    }

    fn declared_affine_expr(&mut self, inputs: &Inputs<'a>) -> Result<AffineExpr> {
        self.affine_expr(&mut |parser| match inputs.names.get(parser.spelling()) {
            Some(variable) => {
                parser.bump();
                Ok(variable.clone())
            }
            None if parser.at(Token::Word) => {
                Err(parser.error(format!("{} is not a declared dimension or symbol", parser.found())))
            }
            None => Err(parser.expected("an affine expression")),
        })
    }

    fn affine_constraint(&mut self, inputs: &Inputs<'a>) -> Result<Constraint> {
        let lhs = self.declared_affine_expr(inputs)?;
        let relation = self.peek();
        if !(matches!(relation, Token::Greater | Token::Less | Token::Equal)
            && self.eat(relation)
            && self.eat(Token::Equal))
        {
            return Err(self.error(format!("expected '==', '>=' or '<=' in a constraint, found {}", self.found())));
        }
        let rhs = self.declared_affine_expr(inputs)?;
        let expr = if relation == Token::Less { rhs - lhs } else { lhs - rhs };
        Ok(Constraint { expr, is_equality: relation == Token::Equal })
    }

    /// Reads an expression whose variables `variable` reads. Open parentheses are kept on a stack.
    fn affine_expr(&mut self, variable: &mut dyn FnMut(&mut Self) -> Result<AffineExpr>) -> Result<AffineExpr> {
        let (mut group, mut enclosing) = (Group::default(), Vec::new());
        loop {
            while self.eat(Token::Minus) {
                group.negations += 1;
            }
            if self.at(Token::LParen) {
                self.check_affine_depth(enclosing.len() + 1)?;
                self.bump();
                enclosing.push(std::mem::take(&mut group));
                continue;
            }
            let mut operand = if self.at(Token::Integer) { self.integer()?.into() } else { variable(self)? };
            while let Some(complete) = self.continue_affine_group(&mut group, operand)? {
                let Some(outer) = enclosing.pop() else { return Ok(complete) };
                self.expect(Token::RParen)?;
                (group, operand) = (outer, complete);
            }
        }
    }

    /// Adds `operand` to `group` and reads the next operator. If there is none, it returns the group's value.
    fn continue_affine_group(&mut self, group: &mut Group, mut operand: AffineExpr) -> Result<Option<AffineExpr>> {
        if std::mem::take(&mut group.negations) % 2 == 1 {
            operand = -operand;
        }
        if let Some((lhs, kind, at)) = group.term.take() {
            if !(operand.is_symbolic_or_constant() || kind == BinaryKind::Mul && lhs.is_symbolic_or_constant()) {
                let (operator, culprit) = (kind.spelling(), if kind == BinaryKind::Mul { "one" } else { "the right" });
                let message = format!("this is not affine: {culprit} operand of '{operator}' must have no dimensions");
                return Err(Diagnostic::error(at, message));
            }
            operand = AffineExpr::binary(kind, lhs, operand);
        }
        self.check_affine_depth(operand.depth())?;
        let tight = [BinaryKind::Mul, BinaryKind::Mod, BinaryKind::FloorDiv, BinaryKind::CeilDiv];
        if let Some(kind) = tight.into_iter().find(|kind| kind.spelling() == self.spelling()) {
            group.term = Some((operand, kind, self.here()));
            self.bump();
            return Ok(None);
        }
        if let Some((sum, subtracts)) = group.sum.take() {
            operand = if subtracts { sum - operand } else { sum + operand };
            self.check_affine_depth(operand.depth())?;
        }
        let subtracts = self.eat(Token::Minus);
        if subtracts || self.eat(Token::Plus) {
            group.sum = Some((operand, subtracts));
            return Ok(None);
        }
        Ok(Some(operand))
    }

    fn check_affine_depth(&self, depth: usize) -> Result {
        if depth > MAX_NESTING {
            return Err(self.error(format!("this affine expression nests more than {MAX_NESTING} levels deep")));
        }
        Ok(())
    }
}
