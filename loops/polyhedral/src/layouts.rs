//! `--normalize-memrefs`: moves the layout map of a memref into the subscripts of its accesses.
//!
//! ```mlir
//! affine.load %m[%i] : memref<16xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
//! // becomes
//! affine.load %m[%i floordiv 4, %i mod 4] : memref<4x4xf32>
//! ```
//!
//! Functions that call each other change together, and not at all if one has such a memref in an op that is not known.

use petgraph::unionfind::UnionFind;
use purlin_affine::{Access, AppliedMap, Apply, Roles};
use purlin_interfaces::{Branch, Call, CallGraph, Function, RegionBranch, Side, require};
use purlin_ir::affine::{AffineMap, Variable};
use purlin_ir::pass::{PassDef, from_fn};
use purlin_ir::{Ir, Op, Rewriter, Shape, Traits, Type, Value, Values};
use purlin_memref as memref;
use rustc_hash::FxHashMap;

pub(crate) static PASS: PassDef = PassDef {
    name: "normalize-memrefs",
    summary: "Give memrefs the identity layout, by moving their layout maps into their accesses",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_fn(|rw, root| {
            normalize_memrefs(rw, root);
            Ok(())
        })
    },
};

/// Gives the memrefs in `root` the identity layout, in each function where all their users allow it.
pub fn normalize_memrefs(rw: &mut Rewriter, root: Op) {
    let mut layouts = Layouts::default();
    for function in changeable_functions(rw, root, &mut layouts) {
        normalize(rw, function, &mut layouts);
    }
}

/// For each type that can be normalized, its map and its new type.
#[derive(Default)]
struct Layouts(FxHashMap<Type, Option<(AffineMap, Type)>>);

impl Layouts {
    fn of(&mut self, ir: &Ir, ty: Type) -> Option<&(AffineMap, Type)> {
        require(ty.is_memref(ir))?;
        self.0.entry(ty).or_insert_with(|| normalized(ir, ty)).as_ref()
    }

    fn new_type(&mut self, ir: &Ir, ty: Type) -> Type {
        self.of(ir, ty).map_or(ty, |(_, new)| *new)
    }

    fn changes(&mut self, ir: &Ir, values: &[Value]) -> bool {
        values.iter().any(|value| self.of(ir, value.ty(ir)).is_some())
    }
}

fn normalized(ir: &Ir, ty: Type) -> Option<(AffineMap, Type)> {
    let map = ty.layout(ir)?.as_map(ir).filter(|_| ty.has_static_shape(ir) && !ty.shape(ir).contains(&0))?;
    require(!map.used_inputs()[map.num_dims()..].contains(&true))?;
    let index_bound = |variable, is_upper| match variable {
        Variable::Dim(dim) => Some(if is_upper { ty.shape(ir)[dim] - 1 } else { 0 }),
        Variable::Symbol(_) => None,
    };
    let size = |result: &purlin_ir::affine::AffineExpr| {
        require(result.constant_bound(false, &index_bound)? >= 0)?;
        // A tile keeps its size, also where the memref is smaller.
        let tile = result.with_constant(purlin_ir::affine::BinaryKind::Mod).map(|(_, size)| size);
        tile.or(result.constant_bound(true, &index_bound)?.checked_add(1))
    };
    let shape: Shape = map.results().iter().map(size).collect::<Option<_>>()?;
    let plain = Type::memref(ir, &shape, ty.element(ir), None, ty.memory_space(ir));
    Some((AffineMap::new(map.num_dims(), 0, map.results().iter().cloned()), plain))
}

/// Whether an op stays right when its memrefs change, once its subscripts have.
fn can_change(ir: &Ir, op: Op, calls: &CallGraph) -> bool {
    let is_scalar_access = op.cast::<Access>(ir).is_some_and(|access| access.vector_shape(ir).is_empty());
    let has_no_effect = || purlin_interfaces::own_effects(ir, op).is_some_and(|effects| effects.is_empty());
    let is_control =
        op.model::<dyn RegionBranch>(ir).is_some() && op.model::<dyn purlin_interfaces::DestinationStyle>(ir).is_none();
    let only_passes_on = (is_control && has_no_effect())
        || op.model::<dyn Branch>(ir).is_some()
        || (op.has(ir, Traits::RETURN_LIKE) && op.parent_op(ir).is_some_and(|parent| parent.is_registered(ir)))
        || (op.model::<dyn Call>(ir).is_some() && calls.callee(op).is_some());
    let is_known =
        [memref::Load::DEF, memref::Store::DEF, memref::Alloc::DEF, memref::Alloca::DEF, memref::Dealloc::DEF];
    let stores_memref = op.operands(ir).iter().any(|operand| operand.ty(ir).element(ir).is_memref(ir));
    !stores_memref && (is_scalar_access || only_passes_on || is_known.contains(&op.def(ir)))
}

fn changeable_functions(ir: &Ir, root: Op, layouts: &mut Layouts) -> Vec<Function> {
    let calls = CallGraph::new(ir, root);
    let functions: Vec<Function> = calls.nodes().map(|node| node.function).collect();
    let numbers: FxHashMap<Function, usize> = functions.iter().copied().zip(0..).collect();
    let mut groups = UnionFind::<usize>::new(functions.len());
    let mut fixed = Vec::new();
    for (number, node) in calls.nodes().enumerate() {
        for caller in node.calls.iter().filter_map(|&call| numbers.get(&Function::around(ir, call)?)) {
            groups.union(number, *caller);
        }
        let is_obstacle = |op: Op| {
            let receives = op.blocks(ir).any(|block| layouts.changes(ir, block.arguments(ir)));
            (receives || layouts.changes(ir, op.operands(ir)) || layouts.changes(ir, op.results(ir)))
                && !can_change(ir, op, &calls)
        };
        if node.address_taken || node.function.op().walk(ir).skip(1).any(is_obstacle) {
            fixed.push(number);
        }
    }
    let fixed: rustc_hash::FxHashSet<usize> = fixed.into_iter().map(|number| groups.find(number)).collect();
    functions.into_iter().filter(|function| !fixed.contains(&groups.find(numbers[function]))).collect()
}

fn normalize(rw: &mut Rewriter, function: Function, layouts: &mut Layouts) {
    let ops: Vec<Op> = function.op().walk(rw).collect();
    ops.iter().for_each(|&op| _ = remap_subscripts(rw, op, layouts));
    for op in ops {
        if op.is::<memref::Allocation>(rw) && layouts.changes(rw, op.results(rw)) {
            rw.set_operand_group(op, 1, &[]);
        }
        let defined: Values =
            op.blocks(rw).flat_map(|block| block.arguments(rw)).chain(op.results(rw)).copied().collect();
        for value in defined {
            if let Some(&(_, ty)) = layouts.of(rw, value.ty(rw)) {
                rw.set_type(value, ty);
            }
        }
    }
    for side in [Side::Arguments, Side::Results] {
        let types: Vec<Type> = function.types(rw, side).iter().map(|&ty| layouts.new_type(rw, ty)).collect();
        function.set_types(rw, side, &types);
    }
}

fn remap_subscripts(rw: &mut Rewriter, op: Op, layouts: &mut Layouts) -> Option<()> {
    if let Some(access) = op.cast::<Access>(rw) {
        let (layout, _) = layouts.of(rw, access.memref(rw).ty(rw))?;
        let old = access.subscripts(rw);
        let new = AppliedMap::new(&layout.compose(&old.map), &old.operands);
        let roles = &mut Roles::default();
        access.set_subscripts(rw, &new.composed(rw, roles).simplified().canonical(rw, roles));
        return Some(());
    }
    require(op.is::<memref::Load>(rw) || op.is::<memref::Store>(rw))?;
    let first_index = 1 + usize::from(op.is::<memref::Store>(rw));
    let (layout, _) = layouts.of(rw, op.operand(rw, first_index - 1).ty(rw))?;
    let old = AppliedMap::new(&layout.simplify(), &op.operands(rw)[first_index..]);
    rw.before(op);
    let index = |result: &purlin_ir::affine::AffineExpr| old.with_results([result.clone()]).build(rw, Apply::DEF);
    let indices: Values = old.map.results().iter().map(index).collect();
    rw.set_operand_group(op, first_index, &indices);
    Some(())
}
