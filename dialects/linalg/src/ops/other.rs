//! The ops that are not structured.

use purlin_ir::constraint::*;
use purlin_ir::format::MIXED_LIST;
use purlin_ir::ops;
use purlin_ir::property::*;

use crate::{packing, verify};

ops! {
    /// Ends a structured op's body with the new element of each output.
    op Yield "linalg.yield" (values: [ANY]) {
        traits: PURE | RETURN_LIKE;
        parse: crate::syntax::parse_yield;
        print: crate::syntax::print_yield;
        verify: verify::yielded;
    }

    /// The current position along one loop of the enclosing structured op.
    op Index "linalg.index" () -> (result: INDEX = _) {
        traits: PURE;
        properties: (dim: Int64);
        format: "$dim attr-dict `:` type($result)";
        verify: verify::index;
    }

    /// `exp(x) / sum(exp(x))` along one dimension.
    op Softmax "linalg.softmax" (input: SHAPED, output: SHAPED) -> (results: [RANKED_TENSOR]) {
        properties: (dimension: Int64);
        format: "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
                 `outs` `(` $output `:` type($output) `)` (`->` type($results)^)?";
        verify: verify::softmax;
    }

    /// Cuts dimensions of the source into tiles, which become the innermost dimensions of the result.
    op Pack "linalg.pack" (source: RANKED_TENSOR, dest: RANKED_TENSOR, padding_value: ANY?, inner_tiles: [INDEX])
        -> (result: RANKED_TENSOR = same(dest))
    {
        traits: NO_EFFECTS;
        properties: (outer_dims_perm: I64Array? = &[], inner_dims_pos: I64Array, static_inner_tiles: I64Array);
        format: "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?
                 (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                 `inner_tiles` `=` custom<MIXED_LIST>($inner_tiles, $static_inner_tiles)
                 `into` $dest attr-dict `:` type($source) `->` type($dest)";
        verify: packing::verify;
        result_name: "pack";
    }

    /// The inverse of `pack`. It drops any padding.
    op Unpack "linalg.unpack" (source: RANKED_TENSOR, dest: RANKED_TENSOR, inner_tiles: [INDEX])
        -> (result: RANKED_TENSOR = same(dest))
    {
        traits: NO_EFFECTS;
        properties: (outer_dims_perm: I64Array? = &[], inner_dims_pos: I64Array, static_inner_tiles: I64Array);
        format: "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
                 `inner_tiles` `=` custom<MIXED_LIST>($inner_tiles, $static_inner_tiles)
                 `into` $dest attr-dict `:` type($source) `->` type($dest)";
        verify: packing::verify;
        result_name: "unpack";
    }
}
