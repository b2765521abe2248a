//! The `cf` dialect: branches between the blocks of a region.
//!
//! ```
//! use purlin_cf::CondBr;
//! use purlin_interfaces::Branch;
//! use purlin_ir::{Attr, Context, Ir};
//!
//! let mut ctx = Context::new();
//! ctx.allow_unregistered_dialects = true;
//! purlin_cf::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     r#""my.body"() ({
//!        ^head(%again: i1):
//!          cf.br ^test
//!        ^test:
//!          cf.cond_br %again, ^test, ^done
//!        ^done:
//!          "my.end"() : () -> ()
//!        }) : () -> ()"#,
//! )?;
//!
//! let branch: CondBr = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let model = branch.0.require::<dyn Branch>(&ir)?;
//! assert_eq!(model.taken(&ir, branch.0, &|_| None), None);
//! assert_eq!(model.taken(&ir, branch.0, &|_| Some(Attr::FALSE)), Some(1));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod bounds;
mod ops;
mod patterns;

use std::ops::Range;

pub use ops::*;
use purlin_interfaces::{Branch, EffectKind, EffectsOn, Known, MemoryEffects, register_jump_builder};
use purlin_ir::{Context, Ir, Op, Rewriter, Value, Values};

/// Adds the dialect, and `arith`, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("cf") {
        return;
    }
    purlin_arith::register(ctx);
    ctx.register_ops(OPS);
    bounds::register(ctx);
    ctx.attach::<dyn MemoryEffects, Assert>(&EffectsOn(&[(EffectKind::Write, "")]));
    ctx.attach::<dyn Branch, Br>(&BrModel);
    ctx.attach::<dyn Branch, CondBr>(&CondBrModel);
    ctx.attach::<dyn Branch, Switch>(&SwitchModel);
    register_jump_builder(ctx, |rw, block, arguments| Br::build(rw, arguments, block).0);
    patterns::register(ctx);
}

struct BrModel;

impl Branch for BrModel {
    fn forwarded(&self, ir: &Ir, op: Op, _: usize) -> Range<usize> {
        0..op.operands(ir).len()
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, _: usize, values: &[Value]) {
        rw.set_operands(op, values);
    }

    fn taken(&self, _: &Ir, _: Op, _: Known) -> Option<usize> {
        Some(0)
    }
}

struct CondBrModel;

impl Branch for CondBrModel {
    fn forwarded(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        op.operand_range(ir, successor + 1)
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        rw.set_operand_group(op, successor + 1, values);
    }

    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize> {
        Some(usize::from(!known(CondBr(op).condition(ir))?.as_bool()?))
    }
}

struct SwitchModel;

impl Branch for SwitchModel {
    fn forwarded(&self, ir: &Ir, op: Op, successor: usize) -> Range<usize> {
        match successor.checked_sub(1) {
            Some(case) => {
                let sizes = Switch(op).case_operand_segments(ir);
                let start = op.operand_range(ir, 2).start + sizes[..case].iter().sum::<i64>() as usize;
                start..start + sizes[case] as usize
            }
            None => op.operand_range(ir, 1),
        }
    }

    fn all_forwarded(&self, ir: &Ir, op: Op) -> smallvec::SmallVec<[Range<usize>; 2]> {
        [op.operand_range(ir, 1)].into_iter().chain(Switch(op).case_ranges(ir)).collect()
    }

    fn set_forwarded(&self, rw: &mut Rewriter, op: Op, successor: usize, values: &[Value]) {
        self.set_all_forwarded(rw, op, &[(successor, values.into())]);
    }

    fn set_all_forwarded(&self, rw: &mut Rewriter, op: Op, changes: &[(usize, Values)]) {
        let switch = Switch(op);
        let cases = switch.case_ranges(rw).map(|range| &op.operands(rw)[range]);
        let mut passed: Vec<&[Value]> = [switch.default_arguments(rw)].into_iter().chain(cases).collect();
        changes.iter().for_each(|(successor, values)| passed[*successor] = values);
        let sizes: Vec<i64> = passed[1..].iter().map(|values| values.len() as i64).collect();
        let (default, cases) = (passed[0].to_vec(), passed[1..].concat());
        switch.set_default_arguments(rw, &default);
        switch.set_case_arguments(rw, &cases);
        switch.set_case_operand_segments(rw, &sizes);
    }

    fn taken(&self, ir: &Ir, op: Op, known: Known) -> Option<usize> {
        if Switch(op).case_dests(ir).is_empty() {
            return Some(0);
        }
        let flag = known(Switch(op).flag(ir))?.as_int(ir)?;
        Some(Switch(op).values(ir).position(|value| value == *flag).map_or(0, |case| case + 1))
    }
}
