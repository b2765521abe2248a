//! `affine.dma_start` and `affine.dma_wait`. Their operands are one list, which their maps divide.

use purlin_ir::text::{OpParser, OpPrinter, Token};
use purlin_ir::{Attr, Caches, Ir, Op, OpState, Result, Type, Value, bail, ensure};

use crate::syntax::{parse_subscripts, print_subscripts};
use crate::{AppliedMap, DmaStart, DmaWait};

purlin_ir::union_view! {
    /// A view of either op.
    pub Dma = DmaStart | DmaWait
}

/// The operands of a [`Dma`].
#[derive(Clone, Debug)]
pub struct DmaOperands<'a> {
    /// The source, the target and the tag, or for a wait only the tag, each with its subscripts.
    pub places: Vec<(Value, AppliedMap)>,
    /// The number of elements, and perhaps a stride and the elements per stride.
    pub counts: &'a [Value],
}

/// The attributes that hold the maps. MLIR keeps them among the discardable ones.
fn map_names(is_start: bool) -> &'static [&'static str] {
    if is_start { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

impl Dma {
    /// Splits the operands. It succeeds on a verified op.
    pub fn operands<'a>(self, ir: &'a Ir) -> Option<DmaOperands<'a>> {
        let (mut places, mut rest) = (Vec::new(), self.0.operands(ir));
        for name in map_names(self.0.is::<DmaStart>(ir)) {
            let (map, memref) = (self.0.attr(ir, name)?.as_map(ir)?, *rest.split_off_first()?);
            places.push((memref, AppliedMap::new(map, rest.split_off(..map.num_inputs())?)));
        }
        Some(DmaOperands { places, counts: rest })
    }
}

pub(crate) fn parse(p: &mut OpParser, state: &mut OpState) -> Result {
    let mut places = Vec::new();
    for name in map_names(state.def == DmaStart::DEF) {
        let (memref, (map, indices)) = (p.operand()?, parse_subscripts(p)?);
        state.set_attr(p.ctx, name, Attr::map(p.ctx, map));
        places.push((memref, indices));
        p.expect(Token::Comma)?;
    }
    let counts = p.operands()?;
    p.attr_dict(state)?;
    p.expect(Token::Colon)?;
    let types = p.type_list()?;
    ensure!(types.len() == places.len(), "needs {} types, found {}", places.len(), types.len());
    for ((memref, indices), ty) in places.into_iter().zip(types) {
        state.operands.push(p.resolve(memref, ty)?);
        state.operands.extend(p.resolve_as(&indices, Type::INDEX)?);
    }
    state.operands.extend(p.resolve_as(&counts, Type::INDEX)?);
    Ok(())
}

pub(crate) fn print(p: &mut OpPrinter, op: Op) {
    let Some(DmaOperands { places, counts }) = Dma(op).operands(p.ir) else { return };
    p.write(" ");
    for (memref, subscripts) in &places {
        p.value(*memref);
        print_subscripts(p, &subscripts.map, &subscripts.operands);
        p.write(", ");
    }
    p.values(counts);
    p.attr_dict(op, map_names(true));
    p.write(" : ");
    p.value_types(&places.iter().map(|(memref, _)| *memref).collect::<Vec<_>>());
}

pub(crate) fn verify(ir: &Ir, op: Op, caches: &mut Caches) -> Result {
    let Some(DmaOperands { places, counts }) = Dma(op).operands(ir) else {
        bail!("needs a map for each memref, and after the memref the operands of that map");
    };
    let has_counts = counts.len() == 1 || counts.len() == 3 && op.is::<DmaStart>(ir);
    ensure!(has_counts, "needs a number of elements, and then both a stride and the elements per stride or neither");
    let mut indices = places.iter().flat_map(|(_, subscripts)| &subscripts.operands).chain(counts);
    ensure!(indices.all(|index| index.ty(ir) == Type::INDEX), "needs indices as its subscripts and counts");
    for (memref, AppliedMap { map, operands }) in &places {
        let ty = memref.ty(ir);
        let fits = ty.is_memref(ir) && ty.is_ranked(ir) && ty.rank(ir) == map.num_results();
        ensure!(fits, "needs a memref of rank {}, found {}", map.num_results(), ty.display(ir));
        crate::verify::map_operands(ir, op, caches, map, operands)?;
    }
    Ok(())
}
