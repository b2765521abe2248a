//! `memref.dma_start`, whose operands are one list that the ranks of its memrefs divide.

use purlin_ir::text::{OpParser, OpPrinter, ParseLists, PrintLists, Token};
use purlin_ir::{Ir, Op, OpState, Result, Type, Value, bail, ensure};
use purlin_shaped::verify::expected_type;

use crate::ops::DmaStart;

/// The operands of a [`DmaStart`]. Each memref is followed by its indices.
#[derive(Clone, Copy, Debug)]
pub struct DmaParts<'a> {
    /// Where the transfer reads.
    pub source: &'a [Value],
    /// Where it writes.
    pub target: &'a [Value],
    /// How many elements it moves.
    pub count: Value,
    /// What a `dma_wait` names it by.
    pub tag: &'a [Value],
    /// The stride and the elements per stride, or nothing.
    pub stride: &'a [Value],
}

impl DmaStart {
    /// Splits the operands. It succeeds on a verified op.
    pub fn parts<'a>(self, ir: &'a Ir) -> Option<DmaParts<'a>> {
        let indexed = |operands: &'a [Value]| {
            let ty = operands.first().map(|memref| memref.ty(ir)).filter(|ty| ty.is_memref(ir))?;
            operands.split_at_checked(1 + ty.ranked_shape(ir)?.len())
        };
        let (source, rest) = indexed(self.arguments(ir))?;
        let (target, rest) = indexed(rest)?;
        let (&count, rest) = rest.split_first()?;
        let (tag, stride) = indexed(rest)?;
        Some(DmaParts { source, target, count, tag, stride })
    }
}

pub(crate) fn parse(p: &mut OpParser, state: &mut OpState) -> Result {
    let mut operands = Vec::new();
    p.separated(|p| {
        let operand = p.operand()?;
        operands.push((operand, p.at(Token::LBracket).then(|| p.operand_list(Token::LBracket)).transpose()?));
        Ok(())
    })?;
    p.attr_dict(state)?;
    p.expect(Token::Colon)?;
    let mut types = p.type_list()?.into_iter();
    for (operand, indices) in operands {
        let ty = if indices.is_some() { types.next() } else { Some(Type::INDEX) };
        state.operands.push(p.resolve(operand, ty.ok_or_else(|| p.expected("a type for each memref"))?)?);
        state.operands.extend(p.resolve_as(&indices.unwrap_or_default(), Type::INDEX)?);
    }
    ensure!(types.next().is_none(), "has more types than memrefs");
    Ok(())
}

pub(crate) fn print(p: &mut OpPrinter, op: Op) {
    let Some(parts) = DmaStart(op).parts(p.ir) else { return };
    let indexed = |p: &mut OpPrinter, prefix: &str, operands: &[Value]| {
        p.write(prefix);
        p.value(operands[0]);
        p.delimited("[", &operands[1..], "]", |p, index| p.value(*index));
    };
    indexed(p, " ", parts.source);
    indexed(p, ", ", parts.target);
    p.write(", ");
    p.value(parts.count);
    indexed(p, ", ", parts.tag);
    p.write(if parts.stride.is_empty() { "" } else { ", " });
    p.values(parts.stride);
    p.attr_dict(op, &[]);
    p.write(" : ");
    p.value_types(&[parts.source[0], parts.target[0], parts.tag[0]]);
}

pub(crate) fn verify(ir: &Ir, op: Op) -> Result {
    let Some(parts) = DmaStart(op).parts(ir) else {
        bail!("needs a source, a target, an element count and a tag, and after each memref its indices");
    };
    ensure!(matches!(parts.stride.len(), 0 | 2), "needs both a stride and the elements per stride, or neither");
    let indices = [&parts.source[1..], &parts.target[1..], &parts.tag[1..], &[parts.count], parts.stride].concat();
    indices.iter().try_for_each(|index| expected_type(ir, "indices and counts", Type::INDEX, index.ty(ir)))
}
