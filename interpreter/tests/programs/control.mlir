func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printF32(f32)
func.func private @printComma()
func.func private @printOpen()
func.func private @printClose()
func.func private @printNewline()
func.func private @printMemrefF32(memref<*xf32>)

// GIVES: ( -9223372036854775808, 9223372036854775808, 1e-07 ) 0 1 -128 0.333252 -inf done
func.func @printing() {
  %least = arith.constant 0x8000000000000000 : i64
  %tiny = arith.constant 1.0e-7 : f32
  call @printOpen() : () -> ()
  call @printI64(%least) : (i64) -> ()
  call @printComma() : () -> ()
  call @printU64(%least) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF32(%tiny) : (f32) -> ()
  call @printClose() : () -> ()
  call @printNewline() : () -> ()
  %zero = arith.constant 0 : index
  %yes = arith.constant true
  %byte = arith.constant -128 : i8
  %third = arith.constant 0.33333 : f16
  %lowest = arith.constant 0xFFF0000000000000 : f64
  vector.print %zero : index
  vector.print %yes : i1
  vector.print %byte : i8
  vector.print %third : f16
  vector.print %lowest : f64
  vector.print str "done\n"
  return
}

memref.global "private" constant @square : memref<2x2xf32> = dense<[[1.0, 2.5], [3.0, 4.0]]>

// GIVES: Unranked Memref base@ = 0x0 rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data = [[1, 2.5], [3, 4]]
func.func @printing_a_memref() {
  %m = memref.get_global @square : memref<2x2xf32>
  %any = memref.cast %m : memref<2x2xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

func.func private @classify(%n: i32) -> i32 {
  %ten = arith.constant 10 : i32
  %twenty = arith.constant 20 : i32
  cf.switch %n : i32, [default: ^end(%n : i32), 0: ^end(%ten : i32), 1: ^end(%twenty : i32), 2: ^end(%ten : i32), 900: ^end(%twenty : i32)]
^end(%class: i32):
  return %class : i32
}

// GIVES: 10 20 10 3 20
func.func @switches_and_indirect_calls() {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %far = arith.constant 900 : i32
  %f = func.constant @classify : (i32) -> i32
  scf.for %n = %c0 to %c4 step %c1 : i32 {
    %class = func.call_indirect %f(%n) : (i32) -> i32
    vector.print %class : i32
  }
  %class = call @classify(%far) : (i32) -> i32
  vector.print %class : i32
  return
}

// GIVES: 128 2 45
func.func @structured_control_flow() -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %c100 = arith.constant 100 : index
  %power = scf.while (%n = %c1) : (index) -> index {
    %is_small = index.cmp ult(%n, %c100)
    scf.condition(%is_small) %n : index
  } do {
  ^bb0(%n: index):
    %twice = scf.execute_region -> index {
      %sum = index.add %n, %n
      scf.yield %sum : index
    }
    scf.yield %twice : index
  }
  %chosen = scf.index_switch %power -> index
  case 128 { scf.yield %c2 : index }
  default { scf.yield %c0 : index }
  %total = scf.parallel (%i) = (%c0) to (%c10) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %power, %chosen, %total : index, index, index
}

// GIVES: 1 2 3 23 10 23 1 ( 0, 2, 4, 6 )
func.func @affine_ops() -> memref<4xindex> {
  %n = arith.constant 23 : index
  %digits:3 = affine.delinearize_index %n into (2, 3, 4) : index, index, index
  %back = affine.linearize_index disjoint [%digits#0, %digits#1, %digits#2] by (2, 3, 4) : index
  %least = affine.min affine_map<()[s] -> (s, 10)>()[%n]
  %most = affine.max affine_map<()[s] -> (s, 10)>()[%n]
  %parity = affine.if affine_set<()[s] : (s mod 2 == 0)>()[%n] -> index {
    affine.yield %n : index
  } else {
    affine.yield %digits#0 : index
  }
  %m = memref.alloc() : memref<4xindex>
  affine.for %i = 0 to 4 {
    %twice = affine.apply affine_map<(d) -> (2 * d)>(%i)
    affine.store %twice, %m[%i] : memref<4xindex>
  }
  vector.print %digits#0 : index
  vector.print %digits#1 : index
  vector.print %digits#2 : index
  vector.print %back : index
  vector.print %least : index
  vector.print %most : index
  vector.print %parity : index
  return %m : memref<4xindex>
}

// GIVES: 24 1 0 7 4 1 9 24 4 1
func.func @parallel_reductions() -> (i32, i32, i32, i32, i32, i32, f32, f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %r:10 = affine.parallel (%i) = (1) to (5)
      reduce ("muli", "mins", "andi", "ori", "xori", "minu", "addf", "mulf", "maximumf", "minimumf")
      -> (i32, i32, i32, i32, i32, i32, f32, f32, f32, f32) {
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    affine.yield %n, %n, %n, %n, %n, %n, %x, %x, %x, %x : i32, i32, i32, i32, i32, i32, f32, f32, f32, f32
  }
  %less = arith.subf %r#6, %one : f32
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %less, %r#7, %r#8, %r#9 : i32, i32, i32, i32, i32, i32, f32, f32, f32, f32
}

// FAILS: is in a race
func.func @a_race() {
  %m = memref.alloca() : memref<index>
  scf.forall (%i) in (2) {
    memref.store %i, %m[] : memref<index>
  }
  return
}

// FAILS: is reached
// NATIVELY: is reached
func.func @a_dead_end() {
  ub.unreachable
}

// FAILS: fails: never
// NATIVELY: fails: never
func.func @an_assertion() {
  %no = arith.constant false
  cf.assert %no, "never"
  return
}

// GIVES: -8 0.25 0.841471 0.540302 8
func.func @powers_and_angles() -> (f32, f32, f32, f32, f32) {
  %c3 = index.constant 3
  %c1 = index.constant 1
  %minus_two = arith.constant -2.0 : f32
  %three = index.casts %c3 : index to i32
  %difference = index.sub %c1, %c3
  %negative = index.casts %difference : index to i32
  %cube = math.fpowi %minus_two, %three : f32, i32
  %inverse = math.fpowi %minus_two, %negative : f32, i32
  %one = arith.constant 1.0 : f32
  %sin, %cos = math.sincos %one : f32
  %two = arith.negf %minus_two : f32
  %exponent = arith.constant 3.0 : f32
  %eight = math.powf %two, %exponent : f32
  return %cube, %inverse, %sin, %cos, %eight : f32, f32, f32, f32, f32
}

// GIVES: -243 -1 0 1 64
func.func @integer_powers() -> (i32, i32, i32, i32, index) {
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %minus_one = arith.constant -1 : i32
  %minus_three = arith.constant -3 : i32
  %a = math.ipowi %minus_three, %five : i32
  %b = math.ipowi %minus_one, %minus_three : i32
  %c = math.ipowi %five, %minus_one : i32
  %d = math.ipowi %zero, %zero : i32
  %bits = index.sizeof
  return %a, %b, %c, %d, %bits : i32, i32, i32, i32, index
}

// GIVES: -1
func.func @huge_odd_power() -> f32 {
  %base = arith.constant -1.0 : f32
  %odd = arith.constant 9007199254740993 : i64
  %power = math.fpowi %base, %odd : f32, i64
  return %power : f32
}
