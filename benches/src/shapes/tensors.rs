//! Ops on tensors, and scripts for them.

use super::each;

/// Layers of a network with a dynamic batch size.
pub fn tensor_layers(size: usize) -> String {
    const T: &str = "tensor<?x16xf32>";
    let layer = |i| {
        format!(
            "%n{i} = tensor.dim %x{i}, %c0 : {T}\n%e{i} = tensor.empty(%n{i}) : {T}
             %f{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {T}) -> {T}
             %m{i} = linalg.matmul ins(%x{i}, %w : {T}, tensor<16x16xf32>) outs(%f{i} : {T}) -> {T}
             %s{i} = linalg.add ins(%m{i}, %x{i} : {T}, {T}) outs(%e{i} : {T}) -> {T}
             %x{} = linalg.tanh ins(%s{i} : {T}) outs(%e{i} : {T}) -> {T}",
            i + 1
        )
    };
    format!(
        "func.func @f(%x0: {T}, %w: tensor<16x16xf32>) -> {T} {{\n%c0 = arith.constant 0 : index
         %zero = arith.constant 0.0 : f32
         {}return %x{size} : {T}\n}}",
        each(size, layer)
    )
}

/// Generic ops with a unit dimension and a scalar input, in chains that a pad and some slices end.
pub fn elementwise_layers(size: usize) -> String {
    const T: &str = "tensor<1x8xf32>";
    let generic = |result: String, input: String, op: &str| {
        format!(
            "{result} = linalg.generic {{indexing_maps = [#each, #one, #each], iterator_types = [\"parallel\", \"parallel\"]}}
               ins({input}, %scale : {T}, tensor<f32>) outs(%e : {T}) {{
             ^bb0(%a: f32, %b: f32, %c: f32):\n%r = arith.{op} %a, %b : f32\nlinalg.yield %r : f32\n}} -> {T}"
        )
    };
    let layer = |i: usize| {
        format!(
            "{}\n{}\n%p{i} = tensor.pad %z{i} low[0, 1] high[0, 1] {{\n^bb0(%i: index, %j: index):
             tensor.yield %zero : f32\n}} : {T} to tensor<1x10xf32>
             %x{} = tensor.extract_slice %p{i}[0, 2] [1, 8] [1, 1] : tensor<1x10xf32> to {T}",
            generic(format!("%y{i}"), format!("%x{i}"), "mulf"),
            generic(format!("%z{i}"), format!("%y{i}"), "addf"),
            i + 1
        )
    };
    format!(
        "#each = affine_map<(i, j) -> (i, j)>\n#one = affine_map<(i, j) -> ()>
         func.func @f(%x0: {T}, %scale: tensor<f32>, %zero: f32) -> {T} {{\n%e = tensor.empty() : {T}
         {}return %x{size} : {T}\n}}",
        each(size, layer)
    )
}

/// Elementwise arithmetic on whole tensors.
pub fn tensor_arithmetic(size: usize) -> String {
    let step =
        |i| format!("%y{i} = math.exp %x{i} : tensor<8xf32>\n%x{} = arith.addf %y{i}, %x{i} : tensor<8xf32>", i + 1);
    format!(
        "func.func @f(%x0: tensor<8xf32>) -> tensor<8xf32> {{\n{}return %x{size} : tensor<8xf32>\n}}",
        each(size, step)
    )
}

/// Loops that update a tensor tile by tile, in sequence and in parallel.
pub fn tiled_loops(size: usize) -> String {
    const T: &str = "tensor<?xf32>";
    let pair = |i| {
        format!(
            "%y{i} = scf.for %i = %c0 to %n step %c8 iter_args(%t = %x{i}) -> {T} {{
               %size = affine.min affine_map<(i)[n] -> (8, n - i)>(%i)[%n]
               %tile = tensor.extract_slice %t[%i] [%size] [1] : {T} to {T}
               %new = linalg.exp ins(%tile : {T}) outs(%tile : {T}) -> {T}
               %u = tensor.insert_slice %new into %t[%i] [%size] [1] : {T} into {T}\nscf.yield %u : {T}\n}}
             %x{} = scf.forall (%i) in (%n) shared_outs(%t = %y{i}) -> {T} {{
               %one = tensor.extract_slice %t[%i] [1] [1] : {T} to tensor<1xf32>
               %new = linalg.abs ins(%one : tensor<1xf32>) outs(%one : tensor<1xf32>) -> tensor<1xf32>
               scf.forall.in_parallel {{
                 tensor.parallel_insert_slice %new into %t[%i] [1] [1] : tensor<1xf32> into {T} }}\n}}",
            i + 1
        )
    };
    format!(
        "func.func @f(%x0: {T}, %n: index) -> {T} {{\n%c0 = arith.constant 0 : index\n%c8 = arith.constant 8 : index
         {}return %x{size} : {T}\n}}",
        each(size, pair)
    )
}

/// Tiles of one tensor that are all updated before the first is put back.
pub fn live_tiles(size: usize) -> String {
    const TILE: &str = "tensor<4xf32>";
    let whole = format!("tensor<{}xf32>", 4 * size);
    let update = |i| {
        format!(
            "%old{i} = tensor.extract_slice %t0[{}] [4] [1] : {whole} to {TILE}
             %new{i} = linalg.exp ins(%old{i} : {TILE}) outs(%old{i} : {TILE}) -> {TILE}",
            4 * i
        )
    };
    let put_back =
        |i| format!("%t{} = tensor.insert_slice %new{i} into %t{i}[{}] [4] [1] : {TILE} into {whole}", i + 1, 4 * i);
    format!(
        "func.func @f(%t0: {whole}) -> {whole} {{\n{}{}return %t{size} : {whole}\n}}",
        each(size, update),
        each(size, put_back)
    )
}

/// The layers of a network, and a script that tiles each matrix product.
pub fn tiling_script(size: usize) -> String {
    const OP: &str = "!transform.any_op";
    format!(
        "module attributes {{transform.with_named_sequence}} {{\n{}
         transform.named_sequence @__transform_main(%root: {OP} {{transform.readonly}}) {{
           %all = transform.structured.match ops{{[\"linalg.matmul\"]}} in %root : ({OP}) -> {OP}
           %tiled, %loops:2 = transform.structured.tile_using_for %all tile_sizes [8, 4, 0]
             : ({OP}) -> ({OP}, {OP}, {OP})
           transform.yield\n}}\n}}",
        tensor_layers(size)
    )
}

/// Small products, and a script that vectorizes them.
pub fn vectorizing_script(size: usize) -> String {
    const T: &str = "tensor<4x4xf32>";
    const OP: &str = "!transform.any_op";
    let product = |i| format!("%x{} = linalg.matmul ins(%x{i}, %w : {T}, {T}) outs(%w : {T}) -> {T}", i + 1);
    format!(
        "module attributes {{transform.with_named_sequence}} {{
         func.func @f(%x0: {T}, %w: {T}) -> {T} {{\n{}return %x{size} : {T}\n}}
         transform.named_sequence @__transform_main(%root: {OP} {{transform.readonly}}) {{
           %all = transform.structured.match ops{{[\"linalg.matmul\"]}} in %root : ({OP}) -> {OP}
           transform.structured.vectorize %all : {OP}
           transform.yield\n}}\n}}",
        each(size, product)
    )
}
