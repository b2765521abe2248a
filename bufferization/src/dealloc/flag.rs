//! Conditions that are known now or only at run time, and the ops that combine them.

use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, OrI, XOrI};
use purlin_ir::{Ir, Rewriter, Value};
use purlin_scf::If;

use super::address::Addresses;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Flag {
    Known(bool),
    Computed(Value),
}

use Flag::{Computed, Known};

impl Flag {
    pub fn of(ir: &Ir, value: Value) -> Flag {
        value.constant(ir).and_then(|constant| constant.as_bool()).map_or(Computed(value), Known)
    }

    /// Whether two buffers are views of one allocation.
    pub fn same_allocation(rw: &mut Rewriter, addresses: &Addresses, a: Value, b: Value) -> Flag {
        let [a, b] = [a, b].map(|buffer| addresses.of(rw, buffer));
        Computed(CmpI::build(rw, a, b, CmpIPredicate::Eq).result(rw))
    }

    pub fn value(self, rw: &mut Rewriter) -> Value {
        match self {
            Known(known) => Constant::bool(rw, known),
            Computed(value) => value,
        }
    }

    pub fn and(self, rw: &mut Rewriter, other: Flag) -> Flag {
        match (self, other) {
            (Known(true), flag) | (flag, Known(true)) => flag,
            (Computed(a), Computed(b)) => Computed(AndI::build(rw, a, b).result(rw)),
            _ => Known(false),
        }
    }

    pub fn or(self, rw: &mut Rewriter, other: Flag) -> Flag {
        match (self, other) {
            (Known(false), flag) | (flag, Known(false)) => flag,
            (Computed(a), Computed(b)) => Computed(OrI::build(rw, a, b).result(rw)),
            _ => Known(true),
        }
    }

    pub fn and_not(self, rw: &mut Rewriter, other: Flag) -> Flag {
        let negated = match other {
            Known(known) => Known(!known),
            Computed(value) => {
                let all = Constant::bool(rw, true);
                Computed(XOrI::build(rw, value, all).result(rw))
            }
        };
        self.and(rw, negated)
    }

    /// Builds `then` so that it runs only if the flag holds.
    pub fn when(self, rw: &mut Rewriter, then: impl FnOnce(&mut Rewriter)) {
        match self {
            Known(false) => {}
            Known(true) => then(rw),
            Computed(condition) => _ = If::when(rw, condition, then),
        }
    }
}
