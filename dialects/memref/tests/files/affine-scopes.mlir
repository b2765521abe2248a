// RUN: --split-input-file --verify-diagnostics

// Constants, pure ops on symbols, and sizes that were given as symbols are symbols anywhere.
func.func @symbols(%n: index) {
  affine.for %i = 0 to 4 {
    %byte = arith.constant 3 : i8
    %k = arith.index_cast %byte : i8 to index
    %sum = arith.addi %n, %k : index
    %m = memref.alloc(%sum) : memref<?xf32>
    %zero = arith.constant 0 : index
    %size = memref.dim %m, %zero : memref<?xf32>
    affine.for %j = 0 to %size {
    }
  }
  return
}

// -----

func.func @loop_variable_as_symbol() {
  // expected-note @+1 {{the operand is defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{as a symbol, but it may change within its affine scope}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

func.func @loaded_subscript(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    // expected-note @+1 {{the operand is defined here}}
    %j = affine.load %m[%i] : memref<4xindex>
    // expected-error @+1 {{as a dimension, but it is not affine}}
    %k = affine.load %m[%j] : memref<4xindex>
  }
  return
}

// -----

// expected-error @+1 {{one operand of '*' must have no dimensions}}
#square = affine_map<(i) -> (i * i)>
