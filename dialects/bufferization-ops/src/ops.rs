//! The ops' declarations and verifiers.

use purlin_ir::constraint::*;
use purlin_ir::property::*;
use purlin_ir::{Ir, Op, Result, Type, Types, ensure, ops};
use purlin_shaped::verify;

ops! {
    /// A tensor that bufferizes to a new allocation, with the contents of `copy` or unspecified ones.
    op AllocTensor "bufferization.alloc_tensor"
        (dynamic_sizes: [INDEX], copy: RANKED_TENSOR? = same(result), size_hint: INDEX?) -> (result: RANKED_TENSOR)
    {
        properties: (memory_space: AnyAttr?);
        format: "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict
                 `:` type($result)";
        verify: verify_alloc_tensor;
    }

    /// Frees the storage of a tensor.
    op DeallocTensor "bufferization.dealloc_tensor" (tensor: TENSOR) {
        format: "$tensor attr-dict `:` type($tensor)";
    }

    /// A buffer with the contents of another, neither of which is written afterwards.
    op CloneBuffer "bufferization.clone" (input: MEMREF) -> (output: MEMREF) {
        format: "$input attr-dict `:` type($input) `to` type($output)";
    }

    /// Frees each of `memrefs` whose condition holds, once, unless it shares an allocation with a retained value. Each
    /// result says whether a retained value took over the ownership of such a buffer.
    op Dealloc "bufferization.dealloc" (memrefs: [MEMREF], conditions: [I1], retained: [MEMREF])
        -> (updated_conditions: [I1] = _)
    {
        format: "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
                 (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict";
        infer: |ir, op| Ok(Types::from_elem(Type::I1, Dealloc(op).retained(ir).len()));
        verify: verify_dealloc;
    }

    /// Guarantees that the contents of the source end up in the buffer of the destination.
    op MaterializeInDestination "bufferization.materialize_in_destination" (source: TENSOR, dest: TENSOR_OR_MEMREF)
        -> (result: TENSOR?)
    {
        properties: (restrict: Unit, writable: Unit);
        format: "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict
                 `:` functional-type(operands, results)";
        verify: verify_materialize;
    }

    /// The contents of a buffer as a tensor. `restrict` promises that no other such tensor aliases the buffer.
    op ToTensor "bufferization.to_tensor" (buffer: MEMREF) -> (result: TENSOR) {
        properties: (restrict: Unit, writable: Unit);
        format: "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict
                 `:` type($buffer) `to` type($result)";
        verify: verify_conversion;
    }

    /// The future buffer of a tensor.
    op ToBuffer "bufferization.to_buffer" (tensor: TENSOR) -> (buffer: MEMREF) {
        traits: SPECULATABLE;
        properties: (read_only: Unit);
        format: "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)";
        verify: verify_conversion;
    }
}

fn verify_alloc_tensor(ir: &Ir, op: Op) -> Result {
    let op = AllocTensor(op);
    if op.copy(ir).is_none() {
        return verify::dynamic_sizes(ir, op.result(ir), op.dynamic_sizes(ir));
    }
    ensure!(op.dynamic_sizes(ir).is_empty(), "takes its sizes from the tensor that it copies, so it needs none");
    Ok(())
}

fn verify_dealloc(ir: &Ir, op: Op) -> Result {
    let (memrefs, conditions) = (Dealloc(op).memrefs(ir).len(), Dealloc(op).conditions(ir).len());
    ensure!(memrefs == conditions, "needs a condition for each of its {memrefs} memrefs, found {conditions}");
    Ok(())
}

fn verify_materialize(ir: &Ir, op: Op) -> Result {
    let op = MaterializeInDestination(op);
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    if dest.is_tensor(ir) {
        ensure!(
            op.result(ir).is_some_and(|result| result.ty(ir) == dest),
            "needs a result of type {}",
            dest.display(ir)
        );
        ensure!(!op.restrict(ir) && !op.writable(ir), "takes 'restrict' and 'writable' only for a memref destination");
    } else {
        ensure!(op.result(ir).is_none(), "has no result when its destination is a memref");
        ensure!(op.writable(ir), "needs 'writable' when its destination is a memref");
    }
    ensure!(source.is_ranked(ir) == dest.is_ranked(ir), "needs a source and a destination of one rank");
    verify::same_element(ir, source, dest)?;
    verify::compatible_shapes(ir, source, dest)
}

fn verify_conversion(ir: &Ir, op: Op) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    ensure!(
        from.ranked_shape(ir) == to.ranked_shape(ir),
        "needs one shape, found {} and {}",
        from.display(ir),
        to.display(ir)
    );
    verify::same_element(ir, from, to)
}
