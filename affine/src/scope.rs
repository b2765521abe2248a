//! Affine scopes, and which values may be dimensions and symbols in them.

use purlin_interfaces::{Mixed, SizeQuery, buffer_definition, is_pure, queried_dim};
use purlin_ir::{Ir, Op, Region, Traits, Type, Value, Values};
use rustc_hash::FxHashMap;

use crate::ops::*;

/// What a value may be in the maps of one scope. Each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Neither a dimension nor a symbol.
    Other,
    /// A dimension: affine in the scope's loop variables and symbols.
    Dim,
    /// A symbol: fixed while the scope runs.
    Symbol,
}

/// The region, around `op`, of the nearest op that starts an affine scope.
pub fn scope_of(ir: &Ir, op: Op) -> Option<Region> {
    op.parent_region(ir)?.ancestors(ir).find(|region| starts_scope(ir, *region))
}

fn starts_scope(ir: &Ir, region: Region) -> bool {
    region.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::AFFINE_SCOPE))
}

/// MLIR wants every value on the way to a symbol to be an index. The verifier also accepts a pure computation on
/// constants of other types, but rewrites do not rely on that, so that `mlir-opt` reads what they make.
#[derive(Clone, Copy)]
struct Finding {
    portable: Role,
    verified: Role,
}

impl Finding {
    fn both(role: Role) -> Self {
        Self { portable: role, verified: role }
    }
}

/// The roles of values, remembered so that all questions together take linear time. The answers hold until a
/// definition that they looked at changes or moves.
#[derive(Default)]
pub struct Roles {
    known: FxHashMap<(Value, Option<Region>), Finding>,
}

/// How the role of a value follows from those of others.
enum Rule {
    Given(Finding),
    /// It is a symbol if all of these are. With the flag, it is also a dimension if all are.
    Derived(Values, bool),
}

impl Roles {
    /// The role that a rewrite may give `value` in `scope`.
    pub fn role(&mut self, ir: &Ir, value: Value, scope: Option<Region>) -> Role {
        self.find(ir, value, scope).portable
    }

    /// The role of `value` in the scope that defines it.
    pub fn own_role(&mut self, ir: &Ir, value: Value) -> Role {
        if is_loop_variable(ir, value) {
            return Role::Dim;
        }
        let scope =
            value.parent_region(ir).and_then(|region| region.ancestors(ir).find(|region| starts_scope(ir, *region)));
        self.role(ir, value, scope)
    }

    pub(crate) fn verified_role(&mut self, ir: &Ir, value: Value, scope: Option<Region>) -> Role {
        self.find(ir, value, scope).verified
    }

    fn find(&mut self, ir: &Ir, value: Value, scope: Option<Region>) -> Finding {
        if let Some(&finding) = self.known.get(&(value, scope)) {
            return finding;
        }
        if let Rule::Given(finding) = rule(ir, value, scope) {
            return finding;
        }
        // A value that is being worked on counts as `Other`, which ends any cycle in a graph region.
        let mut pending = vec![(value, false)];
        while let Some((current, is_ready)) = pending.pop() {
            if !is_ready && self.known.contains_key(&(current, scope)) {
                continue;
            }
            let finding = match rule(ir, current, scope) {
                Rule::Given(finding) => finding,
                Rule::Derived(inputs, is_affine) if is_ready => {
                    let findings = inputs.iter().map(|&input| self.known[&(input, scope)]);
                    let weakest = |role: fn(Finding) -> Role| {
                        findings.clone().map(role).min().filter(|&role| is_affine || role == Role::Symbol)
                    };
                    let or_default =
                        |role: Option<Role>| role.unwrap_or(if inputs.is_empty() { Role::Symbol } else { Role::Other });
                    let portable =
                        if current.ty(ir) == Type::INDEX { or_default(weakest(|f| f.portable)) } else { Role::Other };
                    Finding { portable, verified: or_default(weakest(|f| f.verified)) }
                }
                Rule::Derived(inputs, _) => {
                    pending.push((current, true));
                    pending.extend(inputs.into_iter().map(|input| (input, false)));
                    Finding::both(Role::Other)
                }
            };
            self.known.insert((current, scope), finding);
        }
        self.known[&(value, scope)]
    }
}

/// Whether `value` is defined at the top level of `scope`, or outside it.
pub fn is_top_level(ir: &Ir, value: Value, scope: Option<Region>) -> bool {
    scope.zip(value.parent_region(ir)).is_some_and(|(scope, region)| region == scope || region.contains(ir, scope))
}

pub(crate) fn is_loop_variable(ir: &Ir, value: Value) -> bool {
    let counts = |owner: Op| owner.is::<Parallel>(ir) || (owner.is::<For>(ir) && value.position(ir) == 0);
    value.argument_of(ir).and_then(|block| block.parent_op(ir)).is_some_and(counts)
}

fn rule(ir: &Ir, value: Value, scope: Option<Region>) -> Rule {
    let given = |role| Rule::Given(Finding::both(role));
    if value.ty(ir) == Type::INDEX && is_top_level(ir, value, scope) {
        return given(Role::Symbol);
    }
    let Some(op) = value.defining_op(ir) else {
        return given(if is_loop_variable(ir, value) { Role::Dim } else { Role::Other });
    };
    if op.model::<dyn SizeQuery>(ir).is_some() {
        return match size_operand(ir, op) {
            _ if is_top_level(ir, op.operand(ir, 0), scope) => given(Role::Symbol),
            Some(size) => Rule::Derived(size.as_value().into_iter().collect(), false),
            None => given(Role::Other),
        };
    }
    if !op.regions(ir).is_empty() || !(op.is::<MapOp>(ir) || is_pure(ir, op)) {
        return given(Role::Other);
    }
    Rule::Derived(
        op.operands(ir).into(),
        op.is::<Apply>(ir) || op.is::<LinearizeIndex>(ir) || op.is::<DelinearizeIndex>(ir),
    )
}

/// The size that an allocation or a view was given, for a `dim` op that asks for it.
fn size_operand(ir: &Ir, query: Op) -> Option<Mixed> {
    let (mut source, dim) = queried_dim(ir, query)?;
    loop {
        let (definition, model) = buffer_definition(ir, source)?;
        match model.uncast(ir, definition) {
            // In a graph region, casts can form a cycle.
            Some(inner) if inner != query.operand(ir, 0) => source = inner,
            _ => return model.given_size(ir, definition, dim),
        }
    }
}
