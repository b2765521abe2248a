//! `--affine-raise-from-memref`.

use purlin_affine::{AppliedMap, Load, Role, Roles, Store, scope_of};
use purlin_arith::{AddI, MulI, SubI};
use purlin_interfaces::require;
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Limit, Op, Region, Rewriter, Value, Values};
use purlin_memref as memref;

/// The values that one access's subscripts are computed from. Past it, the access stays.
const RAISED_VALUES: Limit = Limit::new("raised-values", 64);

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-raise-from-memref",
    summary: "Turn memref.load and memref.store with affine subscripts into affine accesses",
    anchor: Some("func.func"),
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            let roles = &mut Roles::default();
            let is_access = |op: &Op| op.is::<memref::Load>(rw) || op.is::<memref::Store>(rw);
            for op in root.walk(rw).filter(is_access).collect::<Vec<_>>() {
                raise(rw, op, roles);
            }
            Ok(())
        })
    },
};

fn raise(rw: &mut Rewriter, op: Op, roles: &mut Roles) -> Option<()> {
    let position = usize::from(op.is::<memref::Store>(rw));
    let mut inputs = Inputs { scope: scope_of(rw, op), roles, dims: Values::new(), symbols: Values::new(), seen: 0 };
    let indices = &op.operands(rw)[position + 1..];
    let subscripts: Vec<AffineExpr> =
        indices.iter().map(|&index| inputs.expression(rw, index)).collect::<Option<_>>()?;
    let map = AffineMap::new(inputs.dims.len(), inputs.symbols.len(), subscripts);
    let AppliedMap { map, operands } = AppliedMap::new(&map, &[&inputs.dims[..], &inputs.symbols].concat());
    let (buffer, first) = (op.operand(rw, position), op.operand(rw, 0));
    rw.before(op);
    let new = if position == 0 {
        Load::build(rw, buffer, &operands, &map).op()
    } else {
        Store::build(rw, first, buffer, &operands, &map).op()
    };
    rw.replace_op_with(op, new);
    Some(())
}

struct Inputs<'a> {
    scope: Option<Region>,
    roles: &'a mut Roles,
    dims: Values,
    symbols: Values,
    seen: usize,
}

impl Inputs<'_> {
    fn expression(&mut self, ir: &Ir, index: Value) -> Option<AffineExpr> {
        self.seen += 1;
        require(RAISED_VALUES.allows(self.seen))?;
        if let Some(constant) = index.constant_int(ir) {
            return Some(constant.into());
        }
        let is_arithmetic = |op: &Op| op.is::<AddI>(ir) || op.is::<SubI>(ir) || op.is::<MulI>(ir);
        let role = self.roles.role(ir, index, self.scope);
        let is_outside = purlin_affine::is_top_level(ir, index, self.scope);
        match index.defining_op(ir).filter(|op| is_arithmetic(op) && !is_outside) {
            Some(op) => self.arithmetic(ir, op),
            None if role == Role::Symbol => Some(AffineExpr::symbol(position_in(&mut self.symbols, index))),
            None => (role == Role::Dim).then(|| AffineExpr::dim(position_in(&mut self.dims, index))),
        }
    }

    fn arithmetic(&mut self, ir: &Ir, op: Op) -> Option<AffineExpr> {
        let lhs = self.expression(ir, op.operand(ir, 0))?;
        let rhs = self.expression(ir, op.operand(ir, 1))?;
        if op.is::<MulI>(ir) {
            return (lhs.is_symbolic_or_constant() || rhs.is_symbolic_or_constant()).then(|| lhs * rhs);
        }
        Some(if op.is::<AddI>(ir) { lhs + rhs } else { lhs - rhs })
    }
}

fn position_in(values: &mut Values, value: Value) -> usize {
    values.iter().position(|&known| known == value).unwrap_or_else(|| {
        values.push(value);
        values.len() - 1
    })
}
