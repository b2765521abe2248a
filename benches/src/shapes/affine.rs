//! Affine loops and index arithmetic.

use super::each;

/// Small functions with a producer and a consumer, as affine nests and as parallel loops.
pub fn sweeps(size: usize) -> String {
    const M: &str = "memref<64x64xf32>";
    let function = |i: usize| {
        format!(
            "func.func @f{i}(%x: f32, %n: index) -> {M} {{\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index
             %a = memref.alloc() : {M}\n%b = memref.alloc() : {M}\n%c = memref.alloc() : {M}
             affine.for %i = 0 to 64 {{\naffine.for %j = 0 to 64 {{\naffine.store %x, %a[%i, %j] : {M}\n}}\n}}
             affine.for %i = 0 to 64 {{\naffine.for %j = 0 to 64 {{\n%y = affine.load %a[%i, %j] : {M}
             affine.store %y, %b[%i, %j] : {M}\n}}\n}}
             scf.parallel (%i) = (%c0) to (%n) step (%c1) {{\nmemref.store %x, %c[%i, %i] : {M}\n}}
             scf.parallel (%i) = (%c0) to (%n) step (%c1) {{\n%y = memref.load %c[%i, %i] : {M}
             memref.store %y, %b[%i, %c0] : {M}\n}}\nreturn %b : {M}\n}}"
        )
    };
    each(size / 2, function)
}

/// Functions that are each one affine nest.
pub fn kernels(size: usize) -> String {
    const M: &str = "memref<64x64xf32>";
    each(size, |i| {
        format!(
            "func.func @f{i}(%m: {M}, %x: f32) {{\naffine.for %i = 0 to 64 {{\naffine.for %j = 0 to 64 {{
             %y = affine.load %m[%i, %j] : {M}\n%z = arith.addf %x, %y : f32\naffine.store %z, %m[%i, %j] : {M}
             }}\n}}\nreturn\n}}"
        )
    })
}

/// Many small affine nests: stencils, and reductions into a row.
pub fn affine_nests(size: usize) -> String {
    const M: &str = "memref<66x66xf32>";
    let nest = |i: usize| {
        format!(
            "affine.for %i = 1 to 65 {{\naffine.for %j = 1 to 65 {{\n%k = affine.apply affine_map<(j) -> (j + 1)>(%j)
               %x = affine.load %a[%i - 1, %k] : {M}\n%y = affine.load %b[{0}, %j] : {M}
               %z = affine.load %a[%i - 1, %k] : {M}
               %w = affine.load %c[%i, 0] : {M}\n%s = arith.addf %x, %y : f32\n%t = math.fma %s, %z, %w : f32
               affine.store %t, %b[{0}, %j] : {M}\n}}\n}}",
            ["%i", "0"][i % 2]
        )
    };
    format!("func.func @f(%a: {M}, %b: {M}, %c: {M}) {{\n{}return\n}}", each(size, nest))
}

/// One affine nest whose body has very many accesses, as after unrolling.
pub fn affine_body(size: usize) -> String {
    let place = |i| format!("%m[%i, %j * {size} + {i}] : memref<?x?xf32>");
    let update = |i| {
        format!(
            "%x{i} = affine.load {0}\n%y{i} = arith.mulf %x{i}, %x{i} : f32\naffine.store %y{i}, {0}
             %z{i} = affine.load {0}\n%w{i} = arith.addf %z{i}, %x{i} : f32\naffine.store %w{i}, {0}",
            place(i)
        )
    };
    format!(
        "func.func @f(%m: memref<?x?xf32>) {{\naffine.for %i = 0 to 64 {{\naffine.for %j = 0 to 64 {{\n{}}}\n}}
         return\n}}",
        each(size, update)
    )
}

/// A chain of affine index computations, each used by an access.
pub fn index_chain(size: usize) -> String {
    let link = |i| {
        format!(
            "%a{i} = affine.apply affine_map<()[x] -> (x + 3)>()[%x{i}]
             %m{i} = affine.min affine_map<()[x, n] -> (x + 1, n)>()[%a{i}, %n]
             %d{i}:2 = affine.delinearize_index %m{i} into (4, 8) : index, index
             %x{} = affine.linearize_index [%d{i}#1, %d{i}#0] by (8, 4) : index
             affine.store %v, %m[symbol(%a{i})] : memref<?xf32>",
            i + 1
        )
    };
    format!("func.func @f(%x0: index, %n: index, %m: memref<?xf32>, %v: f32) {{\n{}return\n}}", each(size, link))
}

/// Applies that build on each other inside a loop, each used by an access.
pub fn apply_chain(size: usize) -> String {
    let link = |i| {
        format!(
            "%x{} = affine.apply affine_map<(x) -> (x + 1)>(%x{i})\naffine.store %v, %m[%x{i}] : memref<?xf32>",
            i + 1
        )
    };
    format!(
        "func.func @f(%m: memref<?xf32>, %v: f32) {{\naffine.for %x0 = 0 to 8 {{\n{}}}\nreturn\n}}",
        each(3 * size, link)
    )
}

/// A chain of clamped sizes, with a question about each.
pub fn bounded_sizes(size: usize) -> String {
    let link = |i| {
        format!(
            "%y{i} = arith.addi %x{i}, %two : index\n%s{i} = arith.select %p, %x{i}, %y{i} : index
             %x{0} = affine.min affine_map<()[s] -> (s - 1, 4096)>()[%s{i}]
             \"test.compare\"(%x{0}, %y{i}) {{cmp = \"LT\"}} : (index, index) -> ()",
            i + 1
        )
    };
    format!("func.func @f(%x0: index, %p: i1) {{\n%two = arith.constant 2 : index\n{}return\n}}", each(size, link))
}
