//! The dialect's type and attribute, and the custom forms that a format string cannot express.

use purlin_ir::format::Custom;
use purlin_ir::text::Token;
use purlin_ir::{Attr, ParametricDef, Params};

/// `!ml_program.token`, which orders the accesses in a graph.
pub(crate) static TOKEN: ParametricDef = ParametricDef::plain("ml_program.token");

/// `#ml_program.extern`, with an optional `: type`. Exporters write `<type>`, which MLIR reads and drops.
pub(crate) static EXTERN: ParametricDef = ParametricDef {
    name: "ml_program.extern",
    parse: |p| {
        if p.eat(Token::Less) {
            p.ty()?;
            p.expect(Token::Greater)?;
        }
        Ok(if p.eat(Token::Colon) { Params::from_elem(Attr::of_type(p.ctx, p.ty()?), 1) } else { Params::new() })
    },
    print: |p, params| {
        for &ty in params {
            p.write(" : ");
            p.attr(ty);
        }
    },
};

/// `public`, `private` or `nested`.
pub(crate) static VISIBILITY: Custom = Custom {
    parse: |p, draft, slots| {
        if !["public", "private", "nested"].iter().any(|keyword| p.at_keyword(keyword)) {
            return Err(p.expected("'public', 'private' or 'nested'"));
        }
        draft.set_property(slots[0], Attr::string(p.ctx, p.bump()));
        Ok(())
    },
    print: |p, op, slots| {
        let visibility = op.properties(p.ir)[slots[0].index()].and_then(|visibility| visibility.as_str(p.ir));
        p.write(visibility.unwrap_or("public"));
    },
};

/// ` ordering(%a, %b -> !ml_program.token)`, with `()` for no operand.
pub(crate) static ORDERING: Custom = Custom {
    parse: |p, draft, slots| {
        p.expect_keyword("ordering")?;
        p.expect(Token::LParen)?;
        let tokens = if p.at(Token::LParen) { p.operand_list(Token::LParen)? } else { p.operands()? };
        for token in tokens {
            draft.push_operand(slots[0], token);
            draft.push_type(slots[1], purlin_ir::Type::dialect(p.ctx, &TOKEN, &[]));
        }
        p.expect(Token::Arrow)?;
        draft.push_type(slots[2], p.ty()?);
        p.expect(Token::RParen).map(drop)
    },
    print: |p, op, slots| {
        let (consumed, produced) = (op.slot_values(p.ir, slots[0]), op.slot_values(p.ir, slots[2]));
        p.write(if consumed.is_empty() { "ordering(()" } else { "ordering(" });
        p.values(consumed);
        p.write(" -> ");
        p.value_types(produced);
        p.write(")");
    },
};
