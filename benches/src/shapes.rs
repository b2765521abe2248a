//! Programs of any size. Each has up to about ten ops for each unit of its size.

fn each(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

fn list(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

/// Computes `%x{i + 1}` from `%x{i}`, with something to fold, something to merge and something dead.
fn arithmetic(i: usize) -> String {
    format!(
        "%k{i} = arith.constant {} : i32
         %z{i} = arith.subi %k{i}, %k{i} : i32
         %a{i} = arith.addi %x{i}, %k{i} : i32
         %b{i} = arith.addi %x{i}, %k{i} : i32
         %c{i} = arith.muli %a{i}, %b{i} : i32
         %dead{i} = arith.xori %c{i}, %x{i} : i32
         %d{i} = arith.ori %c{i}, %z{i} : i32
         %p{i} = arith.cmpi slt, %d{i}, %k{i} : i32
         %x{} = arith.select %p{i}, %d{i}, %a{i} : i32",
        i % 97 + 1,
        i + 1
    )
}

/// One huge block.
pub fn one_function(size: usize) -> String {
    format!("func.func @f(%x0: i32) -> i32 {{\n{}return %x{size} : i32\n}}", each(size, arithmetic))
}

/// Very many small functions, half of them private.
pub fn many_functions(size: usize) -> String {
    each(size, |i| {
        format!(
            "func.func {} @f{i}(%x0: i32) -> i32 {{\n{}\nreturn %x1 : i32\n}}",
            ["", "private"][i % 2],
            arithmetic(0)
        )
    })
}

/// Functions that each call the one before.
pub fn call_chain(size: usize) -> String {
    let link = |i| {
        let call = format!("%r = call @f{i}(%x1, %unused) : (i32, i32) -> i32");
        format!(
            "func.func private @f{}(%x0: i32, %unused: i32) -> i32 {{\n{}\n{call}\nreturn %r : i32\n}}",
            i + 1,
            arithmetic(0)
        )
    };
    format!(
        "func.func private @f0(i32, i32) -> i32\n{}
         func.func @main(%x: i32) -> i32 {{\n%r = call @f{size}(%x, %x) : (i32, i32) -> i32\nreturn %r : i32\n}}",
        each(size, link)
    )
}

/// One function that calls many small ones.
pub fn many_calls(size: usize) -> String {
    let callees =
        each(size, |i| format!("func.func private @f{i}(%x0: i32) -> i32 {{\n{}\nreturn %x1 : i32\n}}", arithmetic(0)));
    let calls = each(size, |i| format!("%x{} = call @f{i}(%x{i}) : (i32) -> i32", i + 1));
    format!("{callees}func.func @main(%x0: i32) -> i32 {{\n{calls}return %x{size} : i32\n}}")
}

/// A long chain of diamonds of blocks.
pub fn many_blocks(size: usize) -> String {
    let diamond = |i| {
        format!(
            "^top{i}(%x{i}: i32):\n%p{i} = arith.cmpi slt, %x{i}, %limit : i32\ncf.cond_br %p{i}, ^left{i}, ^right{i}
             ^left{i}:\n%l{i} = arith.addi %x{i}, %limit : i32\n%m{i} = memref.alloc() : memref<i32>
             memref.store %l{i}, %m{i}[] : memref<i32>\n%v{i} = memref.load %m{i}[] : memref<i32>
             cf.br ^top{0}(%v{i} : i32)
             ^right{i}:\n%r{i} = arith.muli %x{i}, %limit : i32\ncf.br ^top{0}(%r{i} : i32)",
            i + 1
        )
    };
    format!(
        "func.func @f(%limit: i32) -> i32 {{\ncf.br ^top0(%limit : i32)\n{}^top{size}(%r: i32):\nreturn %r : i32\n}}",
        each(size, diamond)
    )
}

/// One switch with very many cases, whose blocks are written last to first.
pub fn wide_switch(size: usize) -> String {
    let case = |i| {
        format!(
            "^next{i}(%y{i}: i32):\n%z{i} = arith.muli %y{i}, %x : i32\ncf.br ^exit(%z{i} : i32)
             ^case{i}(%a{i}: i32, %unused{i}: i32):\n%k{i} = arith.constant {i} : i32
             %b{i} = arith.addi %a{i}, %k{i} : i32\ncf.br ^next{i}(%b{i} : i32)"
        )
    };
    format!(
        "func.func @f(%x: i32) -> i32 {{\ncf.switch %x : i32, [default: ^exit(%x : i32), {}]
         {}^exit(%r: i32):\nreturn %r : i32\n}}",
        list(size, |i| format!("{i}: ^case{i}(%x, %x : i32, i32)")),
        each(size, |i| case(size - 1 - i))
    )
}

/// Functions that call each other in one long cycle, of which only the first writes to the tensor that they pass on.
pub fn call_cycle(size: usize) -> String {
    const T: &str = "tensor<4xf32>";
    each(size, |i| {
        let step =
            if i == 0 { format!("tensor.insert %x into %t[%i] : {T}") } else { format!("tensor.cast %t : {T} to {T}") };
        format!(
            "func.func @f{i}(%t: {T}, %x: f32, %i: index) -> {T} {{\n%u = {step}
             %r = call @f{}(%u, %x, %i) : ({T}, f32, index) -> {T}\nreturn %r : {T}\n}}",
            (i + 1) % size
        )
    })
}

/// Nests of loops and branches, a hundred levels deep.
pub fn deep_nests(size: usize) -> String {
    let open = |i| {
        format!(
            "%r{i} = scf.for %i{i} = %zero to %n step %step iter_args(%x{i} = %y{i}) -> i32 {{
             %fixed{i} = arith.muli %y0, %y0 : i32\n%y{} = arith.addi %x{i}, %fixed{i} : i32
             %p{i} = arith.cmpi slt, %i{i}, %step : index\n%s{i} = scf.if %p{i} -> i32 {{",
            i + 1
        )
    };
    let close =
        |i| format!("scf.yield %r{} : i32\n}} else {{\nscf.yield %x{i} : i32\n}}\nscf.yield %s{i} : i32\n}}", i + 1);
    let nest = format!("{}%r50 = arith.addi %y50, %y50 : i32\n{}", each(50, open), each(50, |i| close(49 - i)));
    let constants = "%zero = arith.constant 0 : index\n%step = arith.constant 1 : index";
    each(size.div_ceil(50), |i| {
        format!("func.func @f{i}(%y0: i32, %n: index) -> i32 {{\n{constants}\n{nest}return %r0 : i32\n}}")
    })
}

/// One value and one buffer that everything uses.
pub fn many_uses(size: usize) -> String {
    let uses = |i| {
        format!(
            "%y{i} = arith.addi %x, %zero : i32\n%v{i} = arith.muli %y{i}, %x : i32
             memref.store %v{i}, %m[] : memref<i32>"
        )
    };
    format!(
        "func.func @f(%x: i32) -> i32 {{\n%zero = arith.constant 0 : i32\n%m = memref.alloc() : memref<i32>\n{}
         %r = memref.load %m[] : memref<i32>\nreturn %r : i32\n}}",
        each(3 * size, uses)
    )
}

/// A loop, a call and a concatenation with very many operands.
pub fn many_operands(size: usize) -> String {
    let (types, tensors) = (list(size, |_| "i32".into()), list(size, |_| "tensor<?xi32>".into()));
    format!(
        "func.func private @g({}) -> ({types}) {{\nreturn {} : {types}\n}}
         func.func @f(%x: i32, %n: index, %t: tensor<?xi32>) -> ({types}, tensor<?xi32>) {{
         %zero = arith.constant 0 : index\n%one = arith.constant 1 : index
         %r:{size} = scf.for %i = %zero to %n step %one iter_args({}) -> ({types}) {{\n{}scf.yield {} : {types}\n}}
         %s:{size} = call @g({}) : ({types}) -> ({types})
         %c = tensor.concat dim(0) {} : ({tensors}) -> tensor<?xi32>\nreturn {}, %c : {types}, tensor<?xi32>\n}}",
        list(size, |i| format!("%a{i}: i32")),
        list(size, |i| format!("%a{i}")),
        list(size, |i| format!("%a{i} = %x")),
        each(size, |i| format!("%b{i} = arith.addi %a{i}, %x : i32")),
        list(size, |i| format!("%{}{i}", ["a", "b"][i % 2])),
        list(size, |i| format!("%r#{i}")),
        list(size, |_| "%t".into()),
        list(size, |i| format!("%s#{i}")),
    )
}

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

/// Complex numbers that go through calls and loops, for a conversion to split.
pub fn complex_chain(size: usize) -> String {
    let step = |i| {
        format!(
            "%a{i} = func.call @f(%x{i}, %n) : (complex<f32>, index) -> complex<f32>
             %x{} = scf.for %i = %n to %n step %n iter_args(%z = %a{i}) -> complex<f32> {{
               %im = complex.im %z : complex<f32>
               %new = complex.create %im, %im : complex<f32>
               scf.yield %new : complex<f32>
             }}",
            i + 1
        )
    };
    format!(
        "func.func @f(%x0: complex<f32>, %n: index) -> complex<f32> {{\n{}return %x{size} : complex<f32>\n}}",
        each(size, step)
    )
}

/// Accesses that each have a check, which the loop around them makes needless.
pub fn guarded_accesses(size: usize) -> String {
    let access = |i| {
        format!(
            "scf.for %i = %c0 to %n step %c1 {{
               %ok = arith.cmpi ult, %i, %n : index
               cf.assert %ok, \"access {i}\"
               memref.store %x, %m[%i] : memref<?xf32>
             }}"
        )
    };
    format!(
        "func.func @f(%m: memref<?xf32>, %x: f32) {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %n = memref.dim %m, %c0 : memref<?xf32>\n{}return\n}}",
        each(size, access)
    )
}
