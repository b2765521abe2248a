//! Reading types.

use smallvec::SmallVec;

use super::{ParseLists, Parser};
use crate::number::FloatFormat;
use crate::text::Token;
use crate::{Attr, AttrData, DYNAMIC, Diagnostic, Location, Result, Shape, Signedness, Type, TypeData, Types};

/// The widest integer type.
const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The signedness and the digits of `i32`, `si32` or `ui32`.
fn integer_keyword(word: &str) -> Option<(Signedness, &str)> {
    let (signedness, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some((signedness, digits))
}

impl<'a> Parser<'a> {
    /// Reads a type.
    pub fn ty(&mut self) -> Result<Type> {
        self.optional_ty()?.ok_or_else(|| self.expected("a type"))
    }

    /// Reads a type if one starts here.
    pub fn optional_ty(&mut self) -> Result<Option<Type>> {
        match self.peek() {
            Token::Word => self.keyword_type(),
            Token::LParen => self.part(Self::function_type).map(Some),
            Token::BangName => self.dialect_type().map(Some),
            _ => Ok(None),
        }
    }

    /// Reads `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(Token::Colon)?;
        self.ty()
    }

    /// Reads one or more types with commas between them.
    pub fn type_list(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads what follows an arrow: `(a, b)` or one type.
    pub fn function_results(&mut self) -> Result<Types> {
        if self.at(Token::LParen) { self.list(Token::LParen, Self::ty) } else { Ok(Types::from_slice(&[self.ty()?])) }
    }

    /// Reads `-> results` if there is an arrow.
    pub fn optional_arrow_types(&mut self) -> Result<Types> {
        if self.eat(Token::Arrow) { self.function_results() } else { Ok(Types::new()) }
    }

    /// Reads `(inputs) -> results` without interning it as a type.
    pub fn signature(&mut self) -> Result<(Types, Types)> {
        let inputs = self.list(Token::LParen, Self::ty)?;
        self.expect(Token::Arrow)?;
        Ok((inputs, self.function_results()?))
    }

    fn function_type(&mut self) -> Result<Type> {
        let (inputs, results) = self.signature()?;
        Ok(self.ctx.intern_type(TypeData::Function { inputs, results }))
    }

    fn keyword_type(&mut self) -> Result<Option<Type>> {
        let ty = match self.spelling() {
            "index" => Type::INDEX,
            "f32" => Type::F32,
            "i32" => Type::I32,
            "i64" => Type::I64,
            "i1" => Type::I1,
            "none" => Type::NONE,
            "tensor" => return self.shaped_type(Self::tensor_type).map(Some),
            "memref" => return self.shaped_type(Self::memref_type).map(Some),
            "vector" => return self.shaped_type(Self::vector_type).map(Some),
            "complex" => return self.angled_type(Self::complex_type).map(Some),
            "tuple" => {
                self.bump();
                let types = self.part(|parser| parser.list(Token::Less, Self::ty))?;
                return Ok(Some(self.ctx.intern_type(TypeData::Tuple(types))));
            }
            word => match (integer_keyword(word), FloatFormat::from_name(word)) {
                (Some((signedness, digits)), _) => {
                    let width = digits.parse().ok().filter(|&width| width <= MAX_INTEGER_WIDTH);
                    let too_wide = || self.error(format!("an integer type has at most {MAX_INTEGER_WIDTH} bits"));
                    self.ctx.intern_type(TypeData::Integer { width: width.ok_or_else(too_wide)?, signedness })
                }
                (_, Some(format)) => Type::float(self.ctx, format),
                _ => return Ok(None),
            },
        };
        self.bump();
        Ok(Some(ty))
    }

    /// Reads `keyword<...>`, with `body` for the inside.
    fn angled_type(&mut self, body: fn(&mut Self, Location) -> Result<Type>) -> Result<Type> {
        let at = self.here();
        self.bump();
        self.expect(Token::Less)?;
        let ty = self.part(|parser| body(parser, at))?;
        self.expect(Token::Greater)?;
        Ok(ty)
    }

    /// [`Parser::angled_type`], unless the same text was read before.
    fn shaped_type(&mut self, body: fn(&mut Self, Location) -> Result<Type>) -> Result<Type> {
        self.read_once(*b"<>", |state| &mut state.shaped_types, |parser| parser.angled_type(body))
    }

    fn element_type(&mut self, container: &str, allowed: fn(&TypeData) -> bool) -> Result<Type> {
        let at = self.here();
        let element = self.ty()?;
        if allowed(element.data(self.ctx)) {
            return Ok(element);
        }
        Err(Diagnostic::error(at, format!("{container} cannot have elements of type {}", element.display(self.ctx))))
    }

    fn complex_type(&mut self, _: Location) -> Result<Type> {
        let is_number = |data: &TypeData| matches!(data, TypeData::Integer { .. } | TypeData::Float(_));
        let part = self.element_type("a complex number", is_number)?;
        Ok(self.ctx.intern_type(TypeData::Complex(part)))
    }

    /// Consumes `length` bytes of the next token, and the `x` after them, which the lexer takes as part of a word.
    fn skip_to_next_dimension(&mut self, length: usize) -> Result {
        let mut x = self.offset() + length;
        if !self.text[x..].starts_with('x') {
            self.reset_to(x);
            if !self.spelling().starts_with('x') {
                return Err(self.expected("'x' after a dimension"));
            }
            x = self.offset();
        }
        self.reset_to(x + 1);
        Ok(())
    }

    /// The size that the next token starts with and its length. In `0xf32` that is `0`, whatever the lexer thinks.
    fn static_size(&self) -> Result<(i64, usize)> {
        let digits = if self.spelling().starts_with("0x") { "0" } else { self.spelling() };
        let size = digits.parse().map_err(|_| self.error("a dimension must fit in 63 bits"))?;
        Ok((size, digits.len()))
    }

    /// Reads `4x?x`, or `*x` for no rank.
    fn dimensions(&mut self) -> Result<Option<Shape>> {
        if self.at(Token::Star) {
            return self.skip_to_next_dimension(1).map(|()| None);
        }
        let mut shape = Shape::new();
        loop {
            let (size, length) = match self.peek() {
                Token::Question => (DYNAMIC, 1),
                Token::Integer => self.static_size()?,
                _ => return Ok(Some(shape)),
            };
            shape.push(size);
            self.skip_to_next_dimension(length)?;
        }
    }

    fn vector_type(&mut self, at: Location) -> Result<Type> {
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::new());
        while matches!(self.peek(), Token::Integer | Token::LBracket) {
            let is_scalable = self.eat(Token::LBracket);
            if !self.at(Token::Integer) {
                return Err(self.expected("the size of a scalable dimension"));
            }
            let (size, mut length) = self.static_size()?;
            if is_scalable {
                self.bump();
                length = if self.at(Token::RBracket) { 1 } else { return Err(self.expected("']'")) };
            }
            self.skip_to_next_dimension(length)?;
            shape.push(size);
            scalable.push(is_scalable);
        }
        let element = self.element_type("a vector", |data| {
            matches!(data, TypeData::Index | TypeData::Integer { .. } | TypeData::Float(_) | TypeData::Opaque { .. })
        })?;
        if shape.contains(&0) {
            return Err(Diagnostic::error(at, "the sizes of a vector must be positive"));
        }
        Ok(self.ctx.intern_type(TypeData::Vector { shape, scalable, element }))
    }

    fn tensor_type(&mut self, _: Location) -> Result<Type> {
        use TypeData::*;
        let shape = self.dimensions()?;
        let element = self.element_type("a tensor", |data| {
            matches!(
                data,
                Index | Integer { .. } | Float(_) | Complex(_) | Vector { .. } | Dialect { .. } | Opaque { .. }
            )
        })?;
        let encoding = if self.eat(Token::Comma) { self.optional_attr()? } else { Option::None };
        Ok(self.ctx.intern_type(match shape {
            Some(shape) => Tensor { shape, element, encoding },
            _ if encoding.is_some() => return Err(self.error("an unranked tensor cannot have an encoding")),
            _ => UnrankedTensor { element },
        }))
    }

    fn memref_type(&mut self, at: Location) -> Result<Type> {
        let ctx = self.ctx;
        let shape = self.dimensions()?;
        let element = self.element_type("a memref", |data| {
            use TypeData::*;
            !matches!(data, None | Tuple(_) | Function { .. } | Tensor { .. } | UnrankedTensor { .. })
        })?;
        let (mut layout, mut space) = (None, None);
        while self.eat(Token::Comma) {
            let attr = self.attr()?;
            if space.is_some() {
                return Err(self.error("a memref has one memory space, which comes last"));
            }
            match (attr.layout_rank(ctx), &shape) {
                (None, _) => space = Some(attr),
                (Some(_), None) => return Err(self.error("an unranked memref cannot have a layout")),
                (Some(rank), Some(shape)) if rank == shape.len() => layout = Some(attr),
                (Some(rank), Some(shape)) => {
                    let message = format!("this memref has rank {}, but its layout has rank {rank}", shape.len());
                    return Err(Diagnostic::error(at, message));
                }
            }
        }
        if let Some(space) = space.filter(|space| !can_be_memory_space(space.data(ctx))) {
            let found = Attr::display(space, ctx);
            let message =
                format!("a memory space is an integer, a string, a dictionary or a dialect's attribute, not {found}");
            return Err(Diagnostic::error(at, message));
        }
        Ok(match shape {
            Some(shape) => Type::memref(ctx, &shape, element, layout, space),
            None => Type::unranked_memref(ctx, element, space),
        })
    }
}

fn can_be_memory_space(attr: &AttrData) -> bool {
    use AttrData::*;
    matches!(attr, Integer { .. } | String { .. } | Dictionary(_) | Enum { .. } | Dialect { .. } | Opaque { .. })
}
