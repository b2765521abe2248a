// RUN: --split-input-file --verify-diagnostics

func.func @layout(%m: memref<8x8xf32>) {
  // expected-error @+1 {{needs the layout of memref<2x2xf32, strided<[8, 1], offset: 9>>}}
  %v = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32>
  return
}

// -----

func.func @gaps(%m: memref<2x3xf32, strided<[8, 1]>>) {
  // expected-error @+1 {{that are not contiguous}}
  %c = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[8, 1]>> into memref<6xf32>
  return
}

// -----

func.func @overrun(%m: memref<8xf32>) {
  // expected-error @+1 {{reaches index 10 in dimension 0, which has size 8}}
  %v = memref.subview %m[1] [4] [3] : memref<8xf32> to memref<4xf32, strided<[3], offset: 1>>
  return
}

// -----

memref.global "private" @table : memref<2xi8> = dense<[1, 2]>
func.func @wrong_type() {
  // expected-error @+1 {{needs a result of type memref<2xi8>, found memref<3xi8>}}
  %t = memref.get_global @table : memref<3xi8>
  return
}
