// RUN: --split-input-file --verify-diagnostics --allow-unregistered-dialect

// CHECK: memref.alloc() : memref<3xi8>
%m = "memref.alloc"() : () -> memref<3xi8>

// -----

// expected-error @+1 {{a list of regions cannot be empty}}
"some.op"() () : () -> ()

// -----

// expected-error @+1 {{a power of two}}
%m = memref.alloc() {alignment = 48} : memref<3xi8>

// -----

func.func @joined_size_overflows(%t: tensor<4611686018427387904xi8>) {
  // expected-error @+1 {{joins more than 2^63 indices}}
  %r = tensor.concat dim(0) %t, %t : (tensor<4611686018427387904xi8>, tensor<4611686018427387904xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @counts_agree_only_if_they_wrap(%v: vector<4611686018427387904x4611686018427387904x16xi8>) {
  // expected-error @+1 {{needs as many elements}}
  %r = vector.shape_cast %v
    : vector<4611686018427387904x4611686018427387904x16xi8> to vector<4611686018427387904x4611686018427387904x32xi8>
  return
}

// -----

func.func @body_does_not_yield(%t: tensor<3xi8>) {
  // expected-error @+1 {{needs a body that ends with 'linalg.yield'}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<3xi8>) {
  ^bb0(%x: i8):
    "some.exit"(%x) : (i8) -> ()
  } -> tensor<3xi8>
  return
}
