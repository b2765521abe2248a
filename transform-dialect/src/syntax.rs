//! The custom forms that a format string cannot express.

use purlin_interfaces::Mixed;
use purlin_ir::format::{Custom, MIXED_LIST, Slot};
use purlin_ir::property::{Array, I64Array, Int64, Property, array_of, int_array_of};
use purlin_ir::text::{Draft, OpParser, OpPrinter, ParseLists, PrintLists, Token};
use purlin_ir::{
    Attr, Context, DYNAMIC, Ir, NameValue, Op, ParametricDef, Result, Shape, Type, Value, ensure, property_kinds,
};

use crate::ops::{ApplyRegisteredPass, ForeachMatch};

property_kinds! {
    /// `["a", "b"]`.
    pub Strings "an array of strings" -> &'static [Attr],
        |ctx, attr| array_of(ctx, attr, |item| item.as_str(ctx).is_some()), |ctx, items| Array::write(ctx, items);
    /// `[@a, @b]`.
    pub SymbolRefs "an array of symbol references" -> &'static [Attr],
        |ctx, attr| array_of(ctx, attr, |item| item.as_symbol_ref(ctx).is_some()),
        |ctx, items| Array::write(ctx, items);
    /// `[1, 2]`, stored as an array of integer attributes.
    pub Integers "an array of i64" -> Shape,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|&item| Int64::read(ctx, item)).collect(),
        |ctx, items| Attr::array(ctx, items.iter().map(|&item| Int64::write(ctx, item)));
    /// `array<i1: false, true>`. Zero is false.
    pub BoolArray "an array<i1>" -> &'static [i64],
        |ctx, attr| int_array_of(ctx, attr, Type::I1), |ctx, flags| Attr::int_array(ctx, Type::I1, flags);
}

/// Names the first result of each declared group after the group.
pub fn name_groups(ir: &Ir, op: Op, name: NameValue) {
    for (group, declared) in op.def(ir).signature.results.iter().enumerate() {
        op.result_group(ir, group).iter().take(1).for_each(|&result| name(result, declared.name));
    }
}

fn stored<'a>(p: &OpPrinter<'a>, op: Op, slot: Slot) -> &'a [i64] {
    op.properties(p.ir)[slot.index()].and_then(|attr| attr.as_int_array(p.ir)).unwrap_or_default()
}

/// `%root, %extra : (!a, !b)`, or nothing.
pub static SEQUENCE_OPERANDS: Custom = Custom {
    parse: |p, draft, slots| {
        let operands = p.operands()?;
        if operands.is_empty() {
            return Ok(());
        }
        p.expect(Token::Colon)?;
        let types = if p.at(Token::LParen) { p.function_results()? } else { p.type_list()? };
        ensure!(
            types.len() == operands.len(),
            "needs a type for each of its {} operands, found {}",
            operands.len(),
            types.len()
        );
        for (position, (operand, ty)) in operands.into_iter().zip(types).enumerate() {
            let group = 2 * position.min(1);
            draft.push_operand(slots[group], operand);
            draft.push_type(slots[group + 1], ty);
        }
        Ok(())
    },
    print: |p, op, _| match op.operands(p.ir) {
        operands @ ([] | [_]) => p.typed_values(operands),
        operands => {
            p.values(operands);
            p.write(" : (");
            p.value_types(operands);
            p.write(")");
        }
    },
};

/// `@matcher -> @action, ...`, one pair to a line.
pub static MATCHERS_AND_ACTIONS: Custom = Custom {
    parse: |p, draft, slots| {
        let (mut matchers, mut actions) = (Vec::new(), Vec::new());
        p.separated(|p| {
            matchers.push(Attr::symbol_ref(p.ctx, p.symbol_name()?));
            p.expect(Token::Arrow)?;
            actions.push(Attr::symbol_ref(p.ctx, p.symbol_name()?));
            Ok(())
        })?;
        draft.set_property(slots[0], Attr::array(p.ctx, matchers));
        draft.set_property(slots[1], Attr::array(p.ctx, actions));
        Ok(())
    },
    print: |p, op, _| {
        let pairs = ForeachMatch(op).matchers(p.ir).iter().zip(ForeachMatch(op).actions(p.ir));
        let print_pair = |p: &mut OpPrinter, (matcher, action): (&Attr, &Attr)| {
            p.newline();
            p.attr(*matcher);
            p.write(" -> ");
            p.attr(*action);
        };
        p.indented(|p| p.indented(|p| p.separated(pairs, print_pair)));
    },
};

/// `0, -1`, `except(0)` or `all`.
pub static POSITIONS: Custom = Custom {
    parse: |p, draft, slots| {
        let mut positions = Shape::new();
        if p.eat_keyword("all") {
            draft.set_property(slots[2], Attr::UNIT);
        } else if p.eat_keyword("except") {
            draft.set_property(slots[1], Attr::UNIT);
            positions = p.list(Token::LParen, |p| p.integer())?;
        } else {
            p.separated(|p| p.integer().map(|position| positions.push(position)))?;
        }
        draft.set_property(slots[0], I64Array::write(p.ctx, &positions));
        Ok(())
    },
    print: |p, op, slots| {
        let (open, close) = match (op.attr(p.ir, "is_all").is_some(), op.attr(p.ir, "is_inverted").is_some()) {
            (true, _) => ("all", ""),
            (_, true) => ("except(", ")"),
            _ => ("", ""),
        };
        p.delimited(open, stored(p, op, slots[0]), close, |p, position| p.integer(*position));
    },
};

/// `[4, [8], %n]`, where brackets mark a multiple of the machine's vector scale.
pub static SCALABLE_SIZES: Custom = Custom {
    parse: |p, draft, slots| {
        let (sizes, flags): (Shape, Shape) = p.list(Token::LBracket, |p| {
            let is_scalable = p.eat(Token::LBracket);
            let size = if p.at(Token::ValueName) {
                p.operand().map(|size| draft.push_operand(slots[0], size)).map(|()| DYNAMIC)
            } else {
                p.integer()
            }?;
            if is_scalable {
                p.expect(Token::RBracket)?;
            }
            Ok((size, i64::from(is_scalable)))
        })?;
        draft.set_property(slots[1], I64Array::write(p.ctx, &sizes));
        draft.set_property(slots[2], BoolArray::write(p.ctx, &flags));
        Ok(())
    },
    print: |p, op, slots| {
        let sizes = Mixed::join(stored(p, op, slots[1]), op.slot_values(p.ir, slots[0]));
        p.delimited("[", sizes.into_iter().zip(stored(p, op, slots[2])), "]", |p, (size, &flag)| {
            let (open, close) = if flag == 0 { ("", "") } else { ("[", "]") };
            purlin_ir::format::print_mixed_list(p, open, &[size.or_dynamic()], size.as_value().as_slice(), close);
        });
    },
};

/// `[4, %n]`, or `*(%all)` for one handle that holds all sizes.
pub static PACKED_SIZES: Custom = Custom {
    parse: |p, draft, slots| {
        if !p.eat(Token::Star) {
            return (MIXED_LIST.parse)(p, draft, slots);
        }
        p.expect(Token::LParen)?;
        draft.push_operand(slots[2], p.operand()?);
        p.expect(Token::RParen)?;
        draft.set_property(slots[1], I64Array::write(p.ctx, &[]));
        Ok(())
    },
    print: |p, op, slots| match op.slot_values(p.ir, slots[2]) {
        [] => (MIXED_LIST.print)(p, op, slots),
        packed => p.delimited("*(", packed, ")", |p, handle| p.value(*handle)),
    },
};

/// `#transform.param_operand<index=0>`: stands in a pass's options for one of the op's parameters.
pub static PARAM_OPERAND: ParametricDef = ParametricDef {
    name: "transform.param_operand",
    parse: |p| {
        p.expect(Token::Less)?;
        p.expect_keyword("index")?;
        p.expect(Token::Equal)?;
        let index = p.attr()?;
        p.expect(Token::Greater)?;
        if index.as_i64(p.ctx).is_some() {
            Ok([index].into_iter().collect())
        } else {
            Err(p.error("expected an integer as the index"))
        }
    },
    print: |p, params| {
        p.write("<index = ");
        p.attr(params[0]);
        p.write(">");
    },
};

/// The position of the parameter that an option's value stands for.
pub fn param_operand(ctx: &Context, value: Attr) -> Option<i64> {
    value.params(ctx, &PARAM_OPERAND)?[0].as_i64(ctx)
}

/// `{"name" = value, "other" = [%param, 1]}`.
pub static PASS_OPTIONS: Custom = Custom {
    parse: parse_pass_options,
    print: |p, op, slots| {
        let (ir, params) = (p.ir, op.slot_values(p.ir, slots[1]));
        let options = ApplyRegisteredPass(op).options(ir).as_dictionary(ir).unwrap_or_default();
        p.delimited("{", options, "}", |p, (name, value)| {
            p.string(name.as_str(ir));
            p.write(" = ");
            match value.as_array(ir) {
                Some(items) => p.delimited("[", items, "]", |p, item| print_option_item(p, *item, params)),
                None => print_option_item(p, *value, params),
            }
        });
    },
};

fn print_option_item(p: &mut OpPrinter, item: Attr, params: &[Value]) {
    match param_operand(p.ctx, item).and_then(|position| params.get(position as usize)) {
        Some(param) => p.value(*param),
        None => p.attr(item),
    }
}

fn parse_pass_options(p: &mut OpParser, draft: &mut Draft, slots: &[Slot]) -> Result {
    let mut num_params = 0;
    let mut item = |p: &mut OpParser| {
        if !p.at(Token::ValueName) {
            let value = p.attr()?;
            ensure!(param_operand(p.ctx, value).is_none(), "names a parameter by its position; write its SSA name");
            return Ok(value);
        }
        draft.push_operand(slots[1], p.operand()?);
        num_params += 1;
        Ok(Attr::dialect(p.ctx, &PARAM_OPERAND, &[Attr::int(p.ctx, Type::I64, num_params - 1)]))
    };
    let (at, mut options) = (p.here(), Vec::new());
    p.delimited(Token::LBrace, |p| {
        let name = p.keyword_or_string()?;
        p.expect(Token::Equal)?;
        if options.iter().any(|(other, _)| *other == name) {
            return Err(purlin_ir::Diagnostic::error(at, format!("the option '{}' is set twice", name.as_str(p.ctx))));
        }
        let value = if p.at(Token::LBracket) {
            Attr::array(p.ctx, p.list::<_, Vec<_>>(Token::LBracket, &mut item)?)
        } else {
            item(p)?
        };
        options.push((name, value));
        Ok(())
    })?;
    draft.set_property(slots[0], Attr::dictionary(p.ctx, options));
    Ok(())
}

/// `!a` for an op with no result, and otherwise `(!a) -> !b`.
pub static SEMI_FUNCTION_TYPE: Custom = Custom {
    parse: |p, draft, slots| {
        let (inputs, results) =
            if p.at(Token::LParen) { p.signature()? } else { ([p.ty()?][..].into(), Default::default()) };
        inputs.into_iter().for_each(|ty| draft.push_type(slots[0], ty));
        results.into_iter().for_each(|ty| draft.push_type(slots[1], ty));
        Ok(())
    },
    print: |p, op, _| {
        let (inputs, results) = (op.operand_types(p.ir), op.result_types(p.ir));
        if results.is_empty() { p.types(inputs) } else { p.function_type(&inputs, &results) }
    },
};

/// `16` or `%size`.
pub static ONE_SIZE: Custom = Custom {
    parse: |p, draft, slots| {
        let size = if p.at(Token::ValueName) {
            draft.push_operand(slots[0], p.operand()?);
            DYNAMIC
        } else {
            p.integer()?
        };
        draft.set_property(slots[1], Int64::write(p.ctx, size));
        Ok(())
    },
    print: |p, op, slots| match op.slot_values(p.ir, slots[0]) {
        [] => op.properties(p.ir)[slots[1].index()].into_iter().for_each(|size| p.attr_without_type(size)),
        size => p.values(size),
    },
};
