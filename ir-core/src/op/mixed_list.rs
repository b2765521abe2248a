//! The syntax of a list of indices, each of which is a number or an operand.
//!
//! An op stores such a list as an array with [`DYNAMIC`] wherever the next of some operands stands.

use super::format::{Custom, Slot};
use crate::text::{Draft, OpParser, OpPrinter, OperandRef, ParseLists, PrintLists, Token};
use crate::{Attr, DYNAMIC, Diagnostic, Op, Result, Shape, Type, Value};

/// `custom<MIXED_LIST>($values, $statics)` spells `[1, %a]`.
pub static MIXED_LIST: Custom = Custom {
    parse: |p, draft, slots| parse_slots(p, draft, slots, Token::LBracket),
    print: |p, op, slots| print_slots(p, op, slots, "[", "]"),
};

/// `custom<MIXED_TUPLE>($values, $statics)` spells `(1, %a)`.
pub static MIXED_TUPLE: Custom = Custom {
    parse: |p, draft, slots| parse_slots(p, draft, slots, Token::LParen),
    print: |p, op, slots| print_slots(p, op, slots, "(", ")"),
};

fn print_slots(p: &mut OpPrinter, op: Op, slots: &[Slot], open: &str, close: &str) {
    let statics = op.properties(p.ir)[slots[1].index()].and_then(|statics| statics.as_int_array(p.ir));
    print_mixed_list(p, open, statics.unwrap_or_default(), op.slot_values(p.ir, slots[0]), close);
}

fn parse_slots(p: &mut OpParser, draft: &mut Draft, slots: &[Slot], open: Token) -> Result {
    let statics = parse_mixed_list(p, open, |operand| draft.push_operand(slots[0], operand))?;
    draft.set_property(slots[1], Attr::int_array(p.ctx, Type::I64, &statics));
    Ok(())
}

/// Reads integers and operands in the brackets that `open` starts, and returns the numbers that the op stores.
pub fn parse_mixed_list(p: &mut OpParser, open: Token, mut operand: impl FnMut(OperandRef)) -> Result<Shape> {
    p.list(open, |p| match (p.here(), p.peek()) {
        (_, Token::ValueName) => p.operand().map(&mut operand).map(|()| DYNAMIC),
        (at, Token::Integer | Token::Minus) => match p.integer()? {
            DYNAMIC => Err(Diagnostic::error(at, "this index is too far below zero")),
            number => Ok(number),
        },
        _ => Err(p.expected("an integer or a value")),
    })
}

/// Prints what [`parse_mixed_list`] reads.
pub fn print_mixed_list(p: &mut OpPrinter, open: &str, statics: &[i64], values: &[Value], close: &str) {
    let mut values = values.iter();
    p.delimited(open, statics, close, |p, &number| match number {
        DYNAMIC => values.next().into_iter().for_each(|&value| p.value(value)),
        _ => p.integer(number),
    });
}
