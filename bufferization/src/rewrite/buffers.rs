//! The rewrite itself, and what it offers to each op's model.

use purlin_bufferization_ops::{ToBuffer, ToTensor};
use purlin_interfaces::{Function, Mixed, Side};
use purlin_ir::{Attr, Ir, Location, Name, Op, Point, Result, Rewriter, SymbolTables, Type, Use, Value};
use purlin_memref::{Cast, Global};
use rustc_hash::FxHashMap;

use super::Moved;
use super::types::{Plan, unseen_type};
use crate::explain::{conflict_location, give_reason};
use crate::{Bufferizable, Options, OutOfPlace, emit};

/// What [`Bufferizable::bufferize`] works with. When that is called, the op's tensor operands are buffers already,
/// and its results and block arguments are still tensors.
pub struct Buffers<'a> {
    /// The options of this run.
    pub options: &'a Options,
    plan: Plan,
    moved: Moved,
    /// Worked out while the values that they speak of still exist.
    reasons: FxHashMap<Use, Location>,
    /// The views that the current op makes and that are to be copied.
    moved_views: FxHashMap<Value, OutOfPlace>,
    allocations: Vec<Value>,
    /// A model that replaces a symbol records the new one here.
    pub(crate) symbols: SymbolTables,
    globals: FxHashMap<Op, FxHashMap<(Attr, Type), Name>>,
    /// The name that a global of each type asks for.
    global_names: FxHashMap<Type, Name>,
}

/// For models.
impl Buffers<'_> {
    /// The memref type of a result or a block argument. Any other type stays what it is.
    pub fn ty(&self, ir: &Ir, value: Value) -> Type {
        self.plan.view_types.get(&value).or(self.plan.types.get(&value)).copied().unwrap_or(value.ty(ir))
    }

    /// The bufferized types of one side of a function's signature.
    pub fn signature(&self, function: Function, side: Side) -> &[Type] {
        &self.plan.signatures[&function][side as usize]
    }

    /// The function that a call names.
    pub fn callee(&self, call: Op) -> Option<Function> {
        self.plan.callees.get(&call).copied()
    }

    /// A new buffer for a result. `size` gives each size that its type leaves open.
    pub fn allocate(
        &mut self,
        rw: &mut Rewriter,
        result: Value,
        size: impl FnMut(&mut Rewriter, usize) -> Mixed,
    ) -> Value {
        let buffer = emit::allocate(rw, self.ty(rw, result), self.options.alignment, size);
        self.allocations.push(buffer);
        buffer
    }

    /// The buffer under another type of its shape: cast if it is known to fit, and otherwise copied.
    pub fn convert(&mut self, rw: &mut Rewriter, buffer: Value, ty: Type) -> Value {
        if emit::always_fits(rw, buffer.ty(rw), ty) {
            return Cast::to(rw, ty, buffer);
        }
        let (converted, copy) = emit::duplicate(rw, buffer, ty, self.options.alignment);
        give_reason(rw, copy, "it is needed in another layout or memory space");
        converted
    }

    /// Converts each operand that is passed on to the type of the value that receives it.
    pub fn convert_operands(&mut self, rw: &mut Rewriter, flows: impl IntoIterator<Item = (Use, Type)>) {
        for (operand, ty) in flows {
            let buffer = operand.value(rw);
            let needs_only_room = self.plan.unread.contains(&operand) && !emit::always_fits(rw, buffer.ty(rw), ty);
            let room = needs_only_room.then(|| emit::allocate_for(rw, buffer, ty, self.options.alignment)).flatten();
            let converted = self.convert(rw, room.unwrap_or(buffer), ty);
            rw.set_use(operand, converted);
        }
    }

    /// Makes every use of a tensor use a buffer, which is ready at the insertion point.
    pub fn replace_value(&mut self, rw: &mut Rewriter, tensor: Value, mut buffer: Value) -> Result {
        if let Some(moved) = self.moved_views.remove(&tensor) {
            buffer = self.move_out(rw, buffer, moved);
        }
        if tensor.ty(rw).is_tensor(rw) {
            self.keep_for_foreign_ops(rw, tensor, tensor.ty(rw), buffer);
        }
        rw.replace_all_uses(tensor, buffer);
        Ok(())
    }

    /// Replaces an op's results by buffers, and by other values where they are not tensors, and erases it.
    pub fn replace(&mut self, rw: &mut Rewriter, op: Op, values: &[Value]) -> Result {
        self.replace_results(rw, op, values)?;
        rw.replace_op(op, values);
        Ok(())
    }

    /// For an op that now writes to its operands: replaces its results by those, and removes the results.
    pub fn drop_results(&mut self, rw: &mut Rewriter, op: Op, buffers: &[Value]) -> Result {
        rw.after(op);
        self.replace_results(rw, op, buffers)?;
        rw.erase_results(op, |_| true);
        Ok(())
    }

    /// Gives an op's tensor results, and the tensor arguments of its blocks, their memref types in place.
    pub fn retype(&mut self, rw: &mut Rewriter, op: Op) -> Result {
        let values = op.blocks(rw).flat_map(|block| block.arguments(rw)).chain(op.results(rw));
        for value in values.copied().filter(|value| self.plan.types.contains_key(value)).collect::<Vec<_>>() {
            let tensor = value.ty(rw);
            rw.set_type(value, self.ty(rw, value));
            rw.point = Point::after_definition(rw, value);
            let mut buffer = value;
            if let Some(moved) = self.moved_views.remove(&value) {
                let users: Vec<Use> = value.uses(rw).collect();
                buffer = self.move_out(rw, value, moved);
                users.into_iter().for_each(|operand| rw.set_use(operand, buffer));
            }
            self.keep_for_foreign_ops(rw, buffer, tensor, buffer);
        }
        Ok(())
    }

    /// The name of a constant global that holds `value`, in the symbol table around `user`.
    pub fn constant_global(&mut self, rw: &mut Rewriter, user: Op, value: Attr, ty: Type) -> Result<Name> {
        let Some(table) = user.symbol_scope(rw) else { purlin_ir::bail!("needs a module around it to hold its data") };
        purlin_ir::ensure!(ty.has_static_shape(rw), "has no static shape, which a global for its data needs");
        let alignment = (self.options.alignment > 0).then_some(self.options.alignment as i64);
        let known = self.globals.entry(table).or_insert_with(|| {
            let globals = table.region(rw, 0).ops(rw).filter_map(|op| op.cast::<Global>(rw));
            let usable = globals.filter(|global| global.constant(rw) && global.alignment(rw) == alignment);
            usable
                .filter_map(|global| Some(((global.initial_value(rw)?, global.r#type(rw)), global.sym_name(rw))))
                .collect()
        });
        if let Some(name) = known.get(&(value, ty)) {
            return Ok(*name);
        }
        let name = *self.global_names.entry(ty).or_insert_with(|| {
            let sizes: Vec<String> = ty.shape(rw).iter().map(i64::to_string).collect();
            rw.name(&format!("__constant_{}x{}", sizes.join("x"), ty.element(rw).display(rw)))
        });
        let global = rw.at(Point::start(rw, table.region(rw, 0).entry(rw)), |rw| Global::build(rw, name, ty));
        global.set_sym_visibility(rw, Some("private"));
        global.set_initial_value(rw, Some(value));
        global.set_constant(rw, true);
        global.set_alignment(rw, alignment);
        let name = self.symbols.insert(rw, global.op());
        known.insert((value, ty), name);
        Ok(name)
    }
}

impl<'a> Buffers<'a> {
    pub(super) fn new(ir: &Ir, options: &'a Options, plan: Plan, moved: Moved) -> Self {
        let copied = moved.values().filter(|moved| moved.needs_copy);
        let reasons = copied
            .map(|moved| (moved.operand, conflict_location(ir, moved.operand.user(ir), moved.conflict)))
            .collect();
        let (moved_views, allocations, symbols, globals, global_names) = Default::default();
        Self { options, plan, moved, reasons, moved_views, allocations, symbols, globals, global_names }
    }

    pub(super) fn rewrite_all(mut self, rw: &mut Rewriter) -> Result {
        for op in std::mem::take(&mut self.plan.ops) {
            if !op.is_erased(rw) {
                self.rewrite(rw, op).map_err(|error| if op.is_erased(rw) { error } else { op.blame(rw, error) })?;
            }
        }
        for buffer in self.allocations.into_iter().rev() {
            if let Some(allocation) = buffer.defining_op(rw).filter(|_| buffer.is_unused(rw)) {
                rw.erase_op(allocation);
            }
        }
        Ok(())
    }

    fn rewrite(&mut self, rw: &mut Rewriter, op: Op) -> Result {
        rw.before(op);
        for operand in op.operand_uses(rw) {
            let mut buffer = operand.value(rw);
            if buffer.ty(rw).is_tensor(rw) {
                let ty = unseen_type(rw, self.options, buffer.ty(rw), self.options.unknown_layout)?;
                buffer = rw.at(Point::after_definition(rw, buffer), |rw| ToBuffer::build(rw, ty, buffer).buffer(rw));
            }
            match self.moved.remove(&operand) {
                Some(moved @ OutOfPlace { view: Some(view), .. }) => drop(self.moved_views.insert(view, moved)),
                Some(moved) => buffer = self.move_out(rw, buffer, moved),
                None => {}
            }
            rw.set_use(operand, buffer);
        }
        op.require::<dyn Bufferizable>(rw)?.bufferize(rw, self, op)
    }

    fn replace_results(&mut self, rw: &mut Rewriter, op: Op, values: &[Value]) -> Result {
        (0..values.len()).try_for_each(|position| self.replace_value(rw, op.result(rw, position), values[position]))
    }

    /// The new buffer of an operand that is out of place.
    fn move_out(&mut self, rw: &mut Rewriter, buffer: Value, moved: OutOfPlace) -> Value {
        let new = emit::allocate_like(rw, buffer, self.options.alignment);
        if let Some(reason) = self.reasons.remove(&moved.operand) {
            let copy = emit::copy(rw, buffer, new);
            rw.set_location(copy, reason);
            rw.count("copies for conflicts", 1);
        }
        new
    }

    /// Ops that stay on tensors get one that is read from the buffer.
    fn keep_for_foreign_ops(&mut self, rw: &mut Rewriter, value: Value, tensor: Type, buffer: Value) {
        let foreign = &self.plan.foreign_uses;
        if !foreign.is_empty() && value.uses(rw).any(|operand| foreign.contains(&operand)) {
            let read = ToTensor::build(rw, tensor, buffer).result(rw);
            // A later bufferization needs the promises of the op that this one stands for.
            if let Some((old, new)) = value.defined_by::<ToTensor>(rw).zip(read.defining_op(rw)) {
                ["restrict", "writable"].into_iter().for_each(|name| rw.set_attr(new, name, old.0.attr(rw, name)));
            }
            rw.replace_uses_if(value, read, |_, operand| foreign.contains(&operand));
        }
    }
}
