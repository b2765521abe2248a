// RUN: --verify-diagnostics --split-input-file

func.func @f(%a: vector<3xi32>) {
  // expected-error @below {{cannot repeat}}
  %r = vector.broadcast %a : vector<3xi32> to vector<2x4xi32>
  return
}

// -----

func.func @f(%a: vector<3xi32>) {
  // expected-error @below {{has the index 3 in a dimension of size 3}}
  %r = vector.extract %a[3] : i32 from vector<3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>) {
  // expected-error @below {{reaches vector<3xi32> at this position}}
  %r = vector.extract %a[1] : i32 from vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<4xi32>) {
  // expected-error @below {{has 2 indices from 3 on}}
  %r = vector.extract_strided_slice %a {offsets = [3], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x2xi32>, %b: vector<4xi32>) {
  // expected-error @below {{cannot put}}
  %r = vector.insert_strided_slice %a, %b {offsets = [0], strides = [1, 1]} : vector<2x2xi32> into vector<4xi32>
  return
}

// -----

func.func @f(%a: vector<[4]xi32>, %b: vector<4xi32>) {
  // expected-error @below {{a multiple of 4}}
  %r = vector.scalable.insert %b, %a[2] : vector<4xi32> into vector<[4]xi32>
  return
}

// -----

func.func @f(%a: vector<2xi32>) {
  // expected-error @below {{picks row 4 of 4}}
  %r = vector.shuffle %a, %a [4] : vector<2xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x2xi32>, %b: vector<2x3xi32>) {
  // expected-error @below {{cannot mix the rows}}
  %r = vector.shuffle %a, %b [0] : vector<2x2xi32>, vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<6xi32>) {
  // expected-error @below {{needs as many elements}}
  %r = vector.shape_cast %a : vector<6xi32> to vector<2x2xi32>
  return
}

// -----

func.func @f(%a: vector<2x2xi32>) {
  // expected-error @below {{needs a permutation}}
  %r = vector.transpose %a, [0, 0] : vector<2x2xi32> to vector<2x2xi32>
  return
}

// -----

func.func @f(%a: vector<2xi32>) {
  // expected-error @below {{of as many bits}}
  %r = vector.bitcast %a : vector<2xi32> to vector<4xi8>
  return
}

// -----

func.func @f(%a: vector<1000000xi32>) {
  // expected-error @below {{at most 65536 elements}}
  %r = vector.to_elements %a : vector<1000000xi32>
  return
}

// -----

func.func @f(%a: vector<2x2xi32>) {
  // expected-error @below {{rank 0 or 1}}
  %r = vector.reduction <add>, %a : vector<2x2xi32> into i32
  return
}

// -----

func.func @f(%a: vector<2xf32>) {
  // expected-error @below {{cannot compute 'xor' of f32}}
  %r = vector.reduction <xor>, %a : vector<2xf32> into f32
  return
}

// -----

func.func @f(%a: vector<2xi32>, %x: i32) {
  // expected-error @below {{reduces dimension 1}}
  %r = vector.multi_reduction <add>, %a, %x [1] : vector<2xi32> to i32
  return
}

// -----

func.func @f(%a: vector<2xi32>, %b: vector<i32>) {
  // expected-error @below {{scans dimension 1}}
  %r, %s = vector.scan <add>, %a, %b {inclusive = true, reduction_dim = 1} : vector<2xi32>, vector<i32>
  return
}

// -----

func.func @f(%a: vector<2xi32>, %b: vector<3xi32>, %c: i32) {
  // expected-error @below {{disagree on the size of d0}}
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : vector<2xi32>, vector<3xi32> into i32
  return
}

// -----

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>, %c: vector<2xi32>) {
  // expected-error @below {{needs a reduction}}
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["parallel"]} %a, %b, %c : vector<2xi32>, vector<2xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>, %c: i32) {
  // expected-error @below {{for operand #0}}
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k, k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : vector<2xi32>, vector<2xi32> into i32
  return
}

// -----

func.func @f(%m: memref<4xi32, strided<[2]>>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{innermost stride of 1}}
  %r = vector.load %m[%c0] : memref<4xi32, strided<[2]>>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{cannot find a vector<2xf32>}}
  %r = vector.load %m[%c0] : memref<4xi32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xi32>, %k: vector<3xi1>, %a: vector<2xi32>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{to have the shape of}}
  vector.maskedstore %m[%c0], %k, %a : memref<4xi32>, vector<3xi1>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?xi32>) {
  // expected-error @below {{needs a static shape}}
  %r = vector.type_cast %m : memref<?xi32> to memref<vector<2xi32>>
  return
}

// -----

func.func @f(%m: memref<4xi32>) {
  // expected-error @below {{cannot view}}
  %r = vector.type_cast %m : memref<4xi32> to memref<vector<2xi32>>
  return
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{needs a 'permutation_map' to relate}}
  %r = vector.transfer_read %m[%c0], %x : memref<4xi32>, vector<2x2xi32>
  return
}

// -----

func.func @f(%m: memref<4x4xi32>, %a: vector<2xi32>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{cannot broadcast}}
  vector.transfer_write %a, %m[%c0, %c0] {permutation_map = affine_map<(i, j) -> (0)>} : vector<2xi32>, memref<4x4xi32>
  return
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{needs 1 flags in 'in_bounds'}}
  %r = vector.transfer_read %m[%c0], %x {in_bounds = [true, true]} : memref<4xi32>, vector<2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{all bounds to be 0}}
  %r = vector.constant_mask [0, 2] : vector<2x2xi1>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs 2 bounds}}
  %r = vector.create_mask %n : vector<2x2xi1>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %a: vector<2xi32>) {
  // expected-error @below {{cannot mask 'arith.addi'}}
  %r = vector.mask %k { arith.addi %a, %a : vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return
}
