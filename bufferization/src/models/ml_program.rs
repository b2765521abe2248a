//! A global that holds a tensor becomes a `memref.global`. A store copies into it, and a load is a view of it.

use purlin_interfaces::{Call, DestinationStyle};
use purlin_ir::{Attr, Context, Ir, Limit, Name, Op, Result, Rewriter, Traits, Type, Value, bail, ensure};
use purlin_memref::GetGlobal;
use purlin_ml_program::{Global, GlobalAccess, GlobalLoad, GlobalStore, Load, is_extern};

use super::Reader;
use crate::explain::give_reason;
use crate::{BufferRoles, Bufferizable, Buffers, Summaries, ValueRole, emit};

/// The ops after the load of a global that are searched for a store to it. Past it, the load copies.
const GLOBAL_STORE_SEARCH: Limit = Limit::new("global-store-search", 1 << 14);

pub fn register(ctx: &mut Context) {
    purlin_ml_program::register(ctx);
    ctx.attach::<dyn Bufferizable, Global>(&Reader(global));
    ctx.attach::<dyn Bufferizable, GlobalStore>(&Reader(store));
    ctx.attach::<dyn Bufferizable, Load>(&LoadModel);
}

fn buffer_type(ir: &Ir, tensor: Type) -> Result<Type> {
    ensure!(
        tensor.has_static_shape(ir),
        "needs a static shape to become a 'memref.global', found {}",
        tensor.display(ir)
    );
    Ok(emit::contiguous_type(ir, tensor, None))
}

fn global(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let old = Global(op);
    let ty = buffer_type(rw, old.r#type(rw))?;
    let plain = purlin_memref::types::tensor_of(rw, ty);
    let value = match old.value(rw) {
        None => Some(Attr::UNIT),
        Some(value) if is_extern(rw, value) => None,
        Some(value) if value.ty(rw) == Some(plain) => Some(value),
        Some(value) => bail!("needs a value of type {}, found {}", plain.display(rw), value.display(rw)),
    };
    let new = purlin_memref::Global::build(rw, old.sym_name(rw), ty);
    rw.set_attr(new.0, "sym_visibility", op.attr(rw, "sym_visibility"));
    new.set_initial_value(rw, value);
    new.set_constant(rw, !old.is_mutable(rw));
    rw.erase_op(op);
    buffers.symbols.insert(rw, new.0);
    Ok(())
}

fn global_name(ir: &Ir, buffers: &mut Buffers, access: Op) -> Result<Name> {
    match GlobalAccess(access).reference(ir).as_symbol_ref(ir) {
        Some(&[name]) if buffers.symbols.lookup(ir, access, name).is_some() => Ok(name),
        _ => bail!("names a global of another module, which 'memref.get_global' cannot do"),
    }
}

fn store(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    let (value, name) = (op.operand(rw, 0), global_name(rw, buffers, op)?);
    let global = GetGlobal::build(rw, buffer_type(rw, value.ty(rw))?, name).result(rw);
    let copy = emit::copy(rw, value, global);
    give_reason(rw, copy, "it is stored in a global");
    rw.erase_op(op);
    Ok(())
}

struct LoadModel;

impl BufferRoles for LoadModel {
    fn value_role(&self, _: &Ir, _: &Summaries, _: Value) -> ValueRole {
        ValueRole { read_only: true, ..ValueRole::default() }
    }
}

impl Bufferizable for LoadModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (ty, name) = (buffers.ty(rw, op.result(rw, 0)), global_name(rw, buffers, op)?);
        let needs_copy = op.is::<GlobalLoad>(rw) && may_outlive_contents(rw, op);
        let mut buffer = GetGlobal::build(rw, buffer_type(rw, op.result(rw, 0).ty(rw))?, name).result(rw);
        if needs_copy {
            let copy;
            (buffer, copy) = emit::duplicate(rw, buffer, ty, buffers.options.alignment);
            give_reason(rw, copy, "its global may change while it is in use");
        }
        let buffer = buffers.convert(rw, buffer, ty);
        buffers.replace(rw, op, &[buffer])
    }
}

/// Whether a loaded tensor, or a view of it, may be used after its global is written:
///
/// ```mlir
/// %old = ml_program.global_load @state : tensor<4xf32>
/// ml_program.global_store @state = %new : tensor<4xf32>
/// %first = tensor.extract %old[%c0] : tensor<4xf32>
/// ```
fn may_outlive_contents(ir: &Ir, load: Op) -> bool {
    let Some(block) = load.parent_block(ir) else { return true };
    let (mut views, mut seen, mut last_user) = (vec![load.result(ir, 0)], rustc_hash::FxHashSet::default(), load);
    while let Some(view) = views.pop() {
        for user in view.users(ir).filter(|&user| seen.insert(user)) {
            let Some(top) = block.ancestor_of(ir, user).filter(|top| !top.might_have(ir, Traits::TERMINATOR)) else {
                return true;
            };
            if last_user.is_before(ir, top) {
                last_user = top;
            }
            // The global is read-only here, so an op that writes to its operand gets a new buffer.
            if top != user || user.model::<dyn DestinationStyle>(ir).is_none() {
                views.extend(
                    top.results(ir).iter().filter(|result| result.ty(ir).is_tensor(ir) || result.ty(ir).is_memref(ir)),
                );
            }
        }
    }
    let reference = GlobalAccess(load).reference(ir);
    let may_store = |op: Op| match op.cast::<GlobalAccess>(ir) {
        // The last user may be the store, which is done with its operand when it is done.
        Some(access) => access.stored(ir).is_some() && access.reference(ir) == reference && op != last_user,
        None => !op.is_registered(ir) || op.model::<dyn Call>(ir).is_some(),
    };
    let until_last_use = std::iter::successors(Some(load), |&op| op.next(ir).filter(|_| op != last_user));
    let mut searched = until_last_use.flat_map(|op| op.walk(ir)).enumerate();
    searched.any(|(count, op)| !GLOBAL_STORE_SEARCH.allows(count) || may_store(op))
}
