//! Scalar code: functions, calls, blocks and loops.

use super::{each, list};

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

/// Arithmetic that has a simpler form: rounded divisions, a hyperbolic function, a complex product and casts that cancel.
pub fn compound_arithmetic(size: usize) -> String {
    let step = |i| {
        format!(
            "%q{i} = arith.ceildivsi %n{i}, %by : i32
             %wide{i} = builtin.unrealized_conversion_cast %q{i} : i32 to i64
             %n{next} = builtin.unrealized_conversion_cast %wide{i} : i64 to i32
             %h{i} = math.sinh %x{i} : f32\n%z{i} = complex.create %h{i}, %x{i} : complex<f32>
             %p{i} = complex.add %z{i}, %z{i} : complex<f32>\n%x{next} = complex.re %p{i} : complex<f32>",
            next = i + 1
        )
    };
    format!(
        "func.func @f(%n0: i32, %by: i32, %x0: f32) -> (i32, f32) {{\n{}return %n{size}, %x{size} : i32, f32\n}}",
        each(size, step)
    )
}
