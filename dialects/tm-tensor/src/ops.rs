//! The op declarations.

use purlin_ir::constraint::{ANY, RANKED_TENSOR, TypeConstraint};
use purlin_ir::property::{Bool, I64Array, Int64};
use purlin_ir::{Ir, Op, Value, ops};

use crate::verify;

const RANKED: TypeConstraint =
    TypeConstraint::new("a ranked tensor or memref", |ctx, ty| ty.is_ranked(ctx) && !ty.is_vector(ctx));

ops! {
    /// The running combination of an input along one dimension. The region takes the total so far and an element.
    ///
    /// The second output ends up with the last total. It also gives an exclusive scan its first.
    op Scan "tm_tensor.scan" (inputs: [RANKED], outputs: [RANKED]) -> (results: [RANKED_TENSOR]) {
        properties: (dimension: Int64, inclusive: Bool);
        regions: (region: block);
        traits: RECURSIVE_EFFECTS;
        format: "attr-dict `dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?";
        verify_regions: verify::scan;
    }

    /// Sorts all outputs alike along one dimension, and keeps ties in their order.
    ///
    /// The region takes an earlier and a later element of each output, and says whether they are in order.
    op Sort "tm_tensor.sort" (inputs: [RANKED], outputs: [RANKED]) -> (results: [RANKED_TENSOR]) {
        properties: (dimension: Int64);
        regions: (region: block);
        traits: RECURSIVE_EFFECTS;
        format: "attr-dict `dimension` `(` $dimension `)` (`ins` `(` $inputs^ `:` type($inputs) `)`)? `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?";
        verify_regions: verify::sort;
    }

    /// Merges the elements along one dimension into the best ones so far, which the outputs hold with their indices.
    ///
    /// The region says whether its first element is better than its second. A second input gives the indices.
    op TopK "tm_tensor.topk" (inputs: [RANKED], outputs: [RANKED]) -> (results: [RANKED_TENSOR]) {
        properties: (dimension: Int64);
        regions: (region: block);
        traits: RECURSIVE_EFFECTS;
        format: "attr-dict `dimension` `(` $dimension `)` `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?";
        verify_regions: verify::top_k;
    }

    /// Combines slices of updates into an output, in order. The region takes the update and the old element.
    ///
    /// The inputs are the updates and a row of indices for each. Index `i` moves the slice along `dimension_map[i]`.
    op Scatter "tm_tensor.scatter" (inputs: [RANKED], outputs: [RANKED]) -> (results: [RANKED_TENSOR]) {
        properties: (dimension_map: I64Array, unique_indices: Bool = true);
        regions: (region: block);
        traits: RECURSIVE_EFFECTS;
        format: "attr-dict `unique_indices` `(` $unique_indices `)` `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` $region (`->` type($results)^)?";
        verify_regions: verify::scatter;
    }

    /// `softmax(query * transpose(key) / sqrt(depth) + mask) * value`, for each index of the leading dimensions.
    ///
    /// The mask may be absent, or hold booleans that say which keys count. A row that has no key is zero.
    op Attention "tm_tensor.attention" (inputs: [RANKED], outputs: [RANKED]) -> (results: [RANKED_TENSOR]) {
        format: "attr-dict `ins` `(` $inputs `:` type($inputs) `)` `outs` `(` $outputs `:` type($outputs) `)` (`->` type($results)^)?";
        verify: verify::attention;
    }

    /// Ends the region of a [`Kernel`].
    op Yield "tm_tensor.yield" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        format: "attr-dict ($values^ `:` type($values))?";
    }
}

purlin_ir::union_view! {
    /// A view of any op of the dialect that has inputs and outputs.
    pub Kernel = Scan | Sort | TopK | Scatter | Attention
}

impl Kernel {
    /// The operands that it only reads.
    pub fn inputs(self, ir: &Ir) -> &[Value] {
        self.0.operand_group(ir, 0)
    }

    /// The operands that it updates.
    pub fn outputs(self, ir: &Ir) -> &[Value] {
        self.0.operand_group(ir, 1)
    }

    /// Whether the op may leave an element of an operand as it was, or looks at it.
    pub fn reads(self, ir: &Ir, operand: usize) -> bool {
        let op: Op = self.0;
        operand != self.inputs(ir).len() || !(op.is::<Scan>(ir) || op.is::<Attention>(ir))
    }
}
