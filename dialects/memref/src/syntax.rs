//! The custom forms that a format string cannot express.

use purlin_ir::format::Custom;
use purlin_ir::property::{Int64, Map};
use purlin_ir::text::{OpParser, OpPrinter, PrintLists, RegionStyle, Token};
use purlin_ir::{Attr, AttrData, Op, OpState, Result, property_kinds};

use crate::ops::AllocaScopeReturn;
use crate::types::tensor_of;

property_kinds! {
    /// A number of bytes.
    pub Alignment "an i64 that is a power of two" -> i64,
        |ctx, attr| Int64::read(ctx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1), |ctx, bytes| Int64::write(ctx, bytes);
    /// A map that is spelled without `affine_map<>`.
    pub BareMap "an affine map" -> &'static purlin_ir::affine::AffineMap,
        |ctx, attr| Map::read(ctx, attr), |ctx, map| Map::write(ctx, map),
        {
            parse: |p| p.affine_map().map(|map| Attr::map(p.ctx, map)),
            print: |p, attr| attr.as_map(p.ctx).into_iter().for_each(|map| write!(p, "{map}")),
        };
    /// The elements of a global, or the unit attribute if it is uninitialized.
    pub InitialValue "elements or a unit attribute" -> Attr,
        |ctx, attr| {
            use AttrData::*;
            matches!(attr.data(ctx), Unit | Dense { .. } | DenseStrings { .. } | DenseResource { .. } | Sparse { .. })
                .then_some(attr)
        },
        |_, attr| attr;
}

/// ` = dense<...>` with the type left implicit, ` = uninitialized`, or nothing.
pub(crate) static INITIAL_VALUE: Custom = Custom {
    parse: |p, draft, slots| {
        let ty = draft.state.properties[slots[0].index()].and_then(|attr| attr.as_type(p.ctx));
        let Some(ty) = ty.filter(|ty| ty.is_memref(p.ctx) && ty.has_static_shape(p.ctx)) else {
            purlin_ir::bail!("needs a memref of static shape");
        };
        if p.eat(Token::Equal) {
            let tensor = tensor_of(p.ctx, ty);
            draft.set_property(
                slots[1],
                if p.eat_keyword("uninitialized") { Attr::UNIT } else { p.attr_with_type(tensor)? },
            );
        }
        Ok(())
    },
    print: |p, op, slots| match op.properties(p.ir)[slots[1].index()] {
        Some(Attr::UNIT) => p.write(" = uninitialized"),
        Some(elements) => {
            p.write(" = ");
            p.attr_without_type(elements);
        }
        None => {}
    },
};

pub(crate) fn parse_alloca_scope(p: &mut OpParser, state: &mut OpState) -> Result {
    state.result_types = p.optional_arrow_types()?;
    let body = p.region(&[])?;
    p.rw.ensure_terminator(body, AllocaScopeReturn::DEF);
    state.regions.push(body);
    p.attr_dict(state)
}

pub(crate) fn print_alloca_scope(p: &mut OpPrinter, op: Op) {
    let (ir, results) = (p.ir, op.results(p.ir));
    p.write(" ");
    if !results.is_empty() {
        p.delimited(" -> (", results, ")", |p, result| p.ty(result.ty(ir)));
    }
    p.write(" ");
    p.region(op.region(ir, 0), RegionStyle::BODY.with_terminator(!results.is_empty()));
    p.attr_dict(op, &[]);
}
