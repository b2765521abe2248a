//! Buffers, views and vectors.

use super::each;

/// Parallel loops on a buffer, and conditional frees of the buffer that each one reads.
pub fn conditional_frees(size: usize) -> String {
    const M: &str = "memref<8xf32>";
    let step = |i| {
        format!(
            "%m{i} = memref.alloc() : {M}\nscf.forall (%i) in (8) {{\n%x = memref.load %m{i}[%i] : {M}
               memref.store %x, %out[%i] : {M}\n}}
             %owned{i} = bufferization.dealloc (%m{i} : {M}) if (%p) retain (%out : {M})"
        )
    };
    format!("func.func @f(%out: {M}, %p: i1) {{\n{}return\n}}", each(size, step))
}

/// Allocations, views and structured ops on buffers, in loops and branches. Nothing is freed.
pub fn buffers(size: usize) -> String {
    const M: &str = "memref<8x8xf32>";
    const ROW: &str = "memref<8xf32, strided<[1], offset: ?>>";
    let step = |i| {
        format!(
            "%x{0} = memref.alloc() : {M}\nlinalg.matmul ins(%x{i}, %x{i} : {M}, {M}) outs(%x{0} : {M})
             scf.for %i = %c0 to %n step %c1 {{\n%scratch = memref.alloc() : memref<8xf32>
               %row = memref.subview %x{0}[%i, 0] [1, 8] [1, 1] : {M} to {ROW}
               linalg.exp ins(%row : {ROW}) outs(%scratch : memref<8xf32>)
               scf.if %p {{ memref.copy %scratch, %row : memref<8xf32> to {ROW} }}\n}}",
            i + 1
        )
    };
    format!(
        "func.func @f(%x0: {M}, %n: index, %p: i1) -> {M} {{\n%c0 = arith.constant 0 : index
         %c1 = arith.constant 1 : index
         {}return %x{size} : {M}\n}}",
        each(size, step)
    )
}

/// Variables on the stack, alone and in pairs.
pub fn stack_slots(size: usize) -> String {
    let step = |i| {
        format!(
            "%one{i} = memref.alloca() : memref<f32>\n%two{i} = memref.alloca() : memref<2xf32>
             memref.store %x{i}, %one{i}[] : memref<f32>\n%y{i} = memref.load %one{i}[] : memref<f32>
             memref.store %y{i}, %two{i}[%c1] : memref<2xf32>\n%z{i} = memref.load %two{i}[%c1] : memref<2xf32>
             %x{} = arith.addf %y{i}, %z{i} : f32",
            i + 1
        )
    };
    format!(
        "func.func @f(%x0: f32) -> f32 {{\n%c1 = arith.constant 1 : index\n{}return %x{size} : f32\n}}",
        each(size, step)
    )
}

/// Accesses through slices and reshapes.
pub fn strided_views(size: usize) -> String {
    const M: &str = "memref<64x64xf32>";
    const PART: &str = "memref<8x8xf32, strided<[64, 1], offset: ?>>";
    let step = |i| {
        format!(
            "%part{i} = memref.subview %m[%at, {}] [8, 8] [1, 1] : {M} to {PART}
             %x{i} = memref.load %part{i}[%at, %at] : {PART}
             %flat{i} = memref.collapse_shape %m [[0, 1]] : {M} into memref<4096xf32>
             memref.store %x{i}, %flat{i}[%at] : memref<4096xf32>",
            i % 50
        )
    };
    format!("func.func @f(%m: {M}, %at: index) {{\n{}return\n}}", each(size, step))
}

/// Functions that read a tile under a mask, and sum its rows.
pub fn vector_kernels(size: usize) -> String {
    const V: &str = "vector<2x8xf32>";
    each(size / 2, |i| {
        format!(
            "func.func @f{i}(%m: memref<?x?xf32>, %n: index, %pad: f32, %start: vector<2xf32>) -> vector<2xf32> {{
             %mask = vector.create_mask %n, %n : vector<2x8xi1>
             %some = vector.mask %mask {{ vector.transfer_read %m[%n, %n], %pad : memref<?x?xf32>, {V} }} : vector<2x8xi1> -> {V}
             vector.transfer_write %some, %m[%n, %n] : {V}, memref<?x?xf32>
             %sums = vector.multi_reduction <add>, %some, %start [1] : {V} to vector<2xf32>
             return %sums : vector<2xf32>\n}}"
        )
    })
}
