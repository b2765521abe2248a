//! Gives every tensor its memref type, before anything changes.

use std::ops::Deref;

use purlin_interfaces::{Function, Side};
use purlin_ir::{Attr, Block, DominatorTree, Ir, Op, Region, Result, Type, Types, Use, Value, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Moved;
use crate::emit::{contiguous_type, dynamic_type};
use crate::{Layout, MemorySpace, Options, Relation, Summaries};

/// What the rewrite needs to know of the IR as it was.
#[derive(Default)]
pub(super) struct Plan {
    pub types: FxHashMap<Value, Type>,
    /// For a view that is copied to a new buffer: the type of the view itself.
    pub view_types: FxHashMap<Value, Type>,
    /// The argument and result types of each function.
    pub signatures: FxHashMap<Function, [Types; 2]>,
    pub callees: FxHashMap<Op, Function>,
    /// Arguments of calls whose contents the callee does not need. Other writes may be under way in them.
    pub unread: FxHashSet<Use>,
    /// The ops to rewrite, each after those that define its operands.
    pub ops: Vec<Op>,
    /// Operands of ops that stay on tensors.
    pub foreign_uses: FxHashSet<Use>,
}

/// The memref types found so far, for [`Bufferizable::buffer_type`](crate::Bufferizable::buffer_type).
/// It dereferences to the [`Ir`].
pub struct BufferTypes<'a> {
    ir: &'a Ir,
    /// The options of this run.
    pub options: &'a Options,
    summaries: &'a Summaries,
    moved: &'a Moved,
    plan: Plan,
    /// For each value, a type that all operands that are passed to it fit.
    passed: FxHashMap<Value, Type>,
    /// Values that a back edge made more general; unlike `passed`, this outlasts a sweep.
    widened: FxHashMap<Value, Type>,
    is_stale: bool,
}

impl Deref for BufferTypes<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// The memory space of a buffer for a tensor that names none.
fn default_space(ir: &Ir, options: &Options, tensor: Type) -> Result<Option<Attr>> {
    match options.memory_space {
        MemorySpace::Default => Ok(None),
        MemorySpace::Encoding => Ok(tensor.encoding(ir)),
        MemorySpace::MustInfer => bail!("has a {} whose memory space cannot be inferred", tensor.display(ir)),
    }
}

/// The type of the buffer behind a tensor that stays a tensor, or that is in a signature.
pub(super) fn unseen_type(ir: &Ir, options: &Options, tensor: Type, layout: Layout) -> Result<Type> {
    let space = default_space(ir, options, tensor)?;
    Ok(if layout == Layout::Identity { contiguous_type(ir, tensor, space) } else { dynamic_type(ir, tensor, space) })
}

/// Only a strided buffer has views, and a type in common with other layouts.
fn require_strides(ir: &Ir, buffer: Type) -> Result {
    if buffer.is_ranked(ir) && buffer.strides_and_offset(ir).is_none() {
        bail!("needs a strided layout, which {} does not have", buffer.display(ir));
    }
    Ok(())
}

/// Whether an op gives a function that takes or returns tensors as a value, as `func.constant` does.
fn names_function_on_tensors(ir: &Ir, op: Op) -> bool {
    let signature = op.results(ir).first().and_then(|result| result.ty(ir).as_function(ir));
    signature.is_some_and(|(inputs, results)| inputs.iter().chain(results).any(|ty| ty.is_tensor(ir)))
        && op.has(ir, purlin_ir::Traits::CONSTANT)
}

/// For models.
impl BufferTypes<'_> {
    /// The type of the buffer that an operand will have when its op is rewritten.
    pub fn of_operand(&self, operand: Use) -> Result<Type> {
        let value = operand.value(self);
        let ty = match self.plan.types.get(&value) {
            Some(ty) => *ty,
            None => unseen_type(self, self.options, value.ty(self), self.options.unknown_layout)?,
        };
        let is_moved = self.moved.get(&operand).is_some_and(|moved| moved.view.is_none());
        Ok(if is_moved { contiguous_type(self, ty, ty.memory_space(self)) } else { ty })
    }

    /// The type of a new buffer for a tensor type.
    pub fn of_allocation(&self, tensor: Type) -> Result<Type> {
        Ok(contiguous_type(self, tensor, default_space(self, self.options, tensor)?))
    }

    /// The bufferized types of one side of a function's signature. Those of the results wait for its body.
    pub fn signature(&self, function: Function, side: Side) -> &[Type] {
        &self.plan.signatures[&function][side as usize]
    }

    /// The function that a call names.
    pub fn callee(&self, call: Op) -> Result<Function> {
        self.summaries.callee(call).ok_or_else(|| call.error(self, "calls a function that is not bufferized with it"))
    }
}

impl<'a> BufferTypes<'a> {
    pub(super) fn plan(
        ir: &'a Ir,
        scopes: &[Op],
        options: &'a Options,
        summaries: &'a Summaries,
        moved: &'a Moved,
    ) -> Result<Plan> {
        let (plan, passed, widened) = Default::default();
        let mut this = Self { ir, options, summaries, moved, plan, passed, widened, is_stale: false };
        let functions =
            || scopes.iter().filter_map(|op| Function::of(ir, *op)).filter(|f| options.model(ir, f.op()).is_some());
        for function in functions() {
            let signature = this.declared_signature(function).map_err(|error| function.op().blame(ir, error))?;
            this.plan.signatures.insert(function, signature);
        }
        for &scope in scopes {
            let first = this.plan.ops.len();
            this.is_stale = true;
            while std::mem::take(&mut this.is_stale) {
                this.plan.ops.truncate(first);
                this.passed = FxHashMap::default();
                this.op(scope)?;
            }
            Function::of(ir, scope).into_iter().try_for_each(|function| this.infer_results(function))?;
        }
        Ok(this.plan)
    }

    fn declared_signature(&self, function: Function) -> Result<[Types; 2]> {
        let ir = self.ir;
        let convert = |side: Side| -> Result<Types> {
            let entries = function.entries(ir, side).into_iter().map(|(ty, attrs)| {
                if !ty.is_tensor(ir) {
                    return Ok(ty);
                }
                let buffer = unseen_type(ir, self.options, ty, self.options.boundary_layout)?;
                let marked = attrs
                    .get(ir, "bufferization.buffer_layout")
                    .filter(|_| ty.is_ranked(ir) && side == Side::Arguments);
                if marked.is_some_and(|layout| layout.layout_rank(ir) != Some(ty.rank(ir))) {
                    let message =
                        format!("has a 'bufferization.buffer_layout' of another rank than {}", ty.display(ir));
                    return Err(function.op().error(ir, message));
                }
                Ok(marked.map_or(buffer, |layout| buffer.with_layout(ir, Some(layout))))
            });
            entries.collect()
        };
        Ok([convert(Side::Arguments)?, convert(Side::Results)?])
    }

    /// Where the layout is to be inferred, a result gets the type that all returns agree on.
    fn infer_results(&mut self, function: Function) -> Result {
        let ir = self.ir;
        let Some(mut results) = self.plan.signatures.get(&function).map(|signature| signature[1].clone()) else {
            return Ok(());
        };
        if self.options.boundary_layout != Layout::Infer || self.summaries.is_recursive(function) {
            return Ok(());
        }
        for (position, result) in
            results.iter_mut().enumerate().filter(|(at, _)| function.types(ir, Side::Results)[*at].is_tensor(ir))
        {
            let returned = function
                .returns(ir)
                .map(|exit| self.of_operand(exit.operand_use(ir, position)))
                .collect::<Result<Types>>()?;
            *result =
                returned.first().copied().filter(|first| returned.iter().all(|ty| ty == first)).unwrap_or(*result);
        }
        self.plan.signatures.entry(function).and_modify(|signature| signature[1] = results);
        Ok(())
    }

    fn region(&mut self, region: Region) -> Result {
        match region.only_block(self.ir) {
            Some(block) => self.block(block),
            None => DominatorTree::new(self.ir, region).reverse_post_order().try_for_each(|block| self.block(block)),
        }
    }

    fn block(&mut self, block: Block) -> Result {
        let ir = self.ir;
        let parent = block.parent_op(ir).expect("the block is in an op");
        if block.arguments(ir).iter().any(|argument| argument.ty(ir).is_tensor(ir))
            && self.owns_arguments(parent, block)
        {
            self.define(parent, block.arguments(ir))?;
        }
        block.ops(ir).filter(|op| !self.options.is_own_scope(ir, *op)).try_for_each(|op| self.op(op))
    }

    /// Whether a block's arguments become buffers: those of an entry block follow their op, and others their branches.
    fn owns_arguments(&self, parent: Op, block: Block) -> bool {
        let is_modelled = |op: &Op| self.options.model(self.ir, *op).is_some();
        is_modelled(&parent) && block.incoming_branches(self.ir).iter().all(is_modelled)
    }

    fn op(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let is_tensor = |value: &Value| value.ty(ir).is_tensor(ir);
        let has_tensors = op.operands(ir).iter().any(is_tensor)
            || op.results(ir).iter().any(is_tensor)
            || op.has(ir, purlin_ir::Traits::SYMBOL)
                && op.attr(ir, "type").and_then(|ty| ty.as_type(ir)).is_some_and(|ty| ty.is_tensor(ir))
            || !op.regions(ir).is_empty()
                && (op.blocks(ir).any(|block| block.arguments(ir).iter().any(is_tensor))
                    || Function::of(ir, op).is_some_and(|function| self.plan.signatures.contains_key(&function)));
        if !self.plan.signatures.is_empty() && names_function_on_tensors(ir, op) {
            let message =
                "takes the address of a function on tensors, whose signature is to be bufferized; call it by name";
            return Err(op.error(ir, message));
        }
        let model = if has_tensors { crate::interface::model_to_rewrite(ir, self.options, op)? } else { None };
        let tensor_operands = || op.operand_uses(ir).filter(|operand| is_tensor(&operand.value(ir)));
        if let Some(model) = model {
            self.plan.ops.push(op);
            self.plan.callees.extend(self.summaries.callee(op).map(|callee| (op, callee)));
            for operand in tensor_operands() {
                let role = model.operand_role(ir, self.summaries, operand);
                if !role.reads && self.plan.callees.contains_key(&op) {
                    self.plan.unread.insert(operand);
                }
                let is_viewed = role.part.is_some()
                    || role
                        .aliases
                        .iter()
                        .any(|(_, relation)| matches!(relation, Relation::Slice(_) | Relation::Reshape));
                if is_viewed {
                    self.of_operand(operand)
                        .and_then(|ty| require_strides(ir, ty))
                        .map_err(|error| op.blame(ir, error))?;
                }
                let same_shape =
                    role.aliases.iter().filter(|(_, relation)| matches!(relation, Relation::Same | Relation::Choice));
                for target in same_shape.map(|(alias, _)| *alias).chain(role.carried_to) {
                    self.of_operand(operand)
                        .and_then(|ty| self.pass(ty, target))
                        .map_err(|error| op.blame(ir, error))?;
                }
            }
        } else if has_tensors {
            if !self.options.allow_unknown_ops && self.options.allows(ir, op) {
                return Err(op.error(
                    ir,
                    "cannot be bufferized: it works on tensors and has no model of the Bufferizable interface",
                ));
            }
            self.plan.foreign_uses.extend(tensor_operands());
        }
        op.regions(ir).iter().try_for_each(|region| self.region(*region))?;
        if model.is_some() { self.define(op, op.results(ir)) } else { Ok(()) }
    }

    /// Makes room for a buffer of type `ty` in the type of `target`.
    fn pass(&mut self, ty: Type, target: Value) -> Result {
        let ir = self.ir;
        let Some(&known) = self.passed.get(&target).or(self.widened.get(&target)) else {
            self.passed.insert(target, ty);
            return Ok(());
        };
        if known.memory_space(ir) != ty.memory_space(ir) {
            bail!("mixes memory spaces: {} and {} reach one value", known.display(ir), ty.display(ir));
        }
        if known != ty {
            require_strides(ir, known).and(require_strides(ir, ty))?;
        }
        let joined = if known == ty { ty } else { dynamic_type(ir, target.ty(ir), ty.memory_space(ir)) };
        self.passed.insert(target, joined);
        if joined != known && target.argument_of(ir).is_some() && self.plan.types.get(&target) == Some(&known) {
            self.widened.insert(target, joined);
            self.is_stale = true;
        }
        Ok(())
    }

    fn define(&mut self, op: Op, values: &[Value]) -> Result {
        let ir = self.ir;
        let model = op.require::<dyn crate::Bufferizable>(ir)?;
        let moved_views: FxHashSet<Value> =
            op.operand_uses(ir).filter_map(|operand| self.moved.get(&operand)?.view).collect();
        for &value in values.iter().filter(|value| value.ty(ir).is_tensor(ir)) {
            let known = model.buffer_type(self, value).map(|own| own.or(self.passed.get(&value).copied()));
            let ty = known
                .and_then(|ty| ty.map_or_else(|| self.of_allocation(value.ty(ir)), Ok))
                .map_err(|error| op.blame(ir, error))?;
            if moved_views.contains(&value) {
                self.plan.view_types.insert(value, ty);
                self.plan.types.insert(value, contiguous_type(ir, ty, ty.memory_space(ir)));
            } else {
                self.plan.types.insert(value, ty);
            }
        }
        Ok(())
    }
}
