memref.global "private" constant @six : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

// GIVES: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) ) ( 6, 1, 4 ) ( 1, 4, 2, 5, 3, 6 ) ( 4, 5, 6 ) ( ( 1, 2, 3 ), ( 4, 2, 3 ) ) ( 0, 1, 2 )
func.func @rearranging() {
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %t = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %t : vector<3x2xi32>
  %a = vector.extract %v[0] : vector<3xi32> from vector<2x3xi32>
  %b = vector.extract %v[1] : vector<3xi32> from vector<2x3xi32>
  %picked = vector.shuffle %a, %b [5, 0, 3] : vector<3xi32>, vector<3xi32>
  vector.print %picked : vector<3xi32>
  %woven = vector.interleave %a, %b : vector<3xi32> -> vector<6xi32>
  vector.print %woven : vector<6xi32>
  %even, %odd = vector.deinterleave %woven : vector<6xi32> -> vector<3xi32>
  vector.print %odd : vector<3xi32>
  %corner = vector.extract_strided_slice %v {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x3xi32> to vector<1x2xi32>
  %moved = vector.insert_strided_slice %corner, %v {offsets = [1, 1], strides = [1, 1]} : vector<1x2xi32> into vector<2x3xi32>
  vector.print %moved : vector<2x3xi32>
  %steps = vector.step : vector<3xindex>
  vector.print %steps : vector<3xindex>
  return
}

// GIVES: 3 ( 1, 9, 3 ) ( 9, 1 ) ( 1, 0, 2, 0, 3, 0 )
func.func @positions_that_are_values() {
  %c1 = index.constant 1
  %c2 = index.add %c1, %c1
  %second = index.sub %c2, %c1
  %nine = arith.constant 9 : i32
  %v = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %last = vector.extract %v[%c2] : i32 from vector<3xi32>
  vector.print %last : i32
  %changed = vector.insert %nine, %v[%second] : i32 into vector<3xi32>
  vector.print %changed : vector<3xi32>
  %lanes:3 = vector.to_elements %changed : vector<3xi32>
  %pair = vector.from_elements %lanes#1, %lanes#0 : vector<2xi32>
  vector.print %pair : vector<2xi32>
  %halves = vector.bitcast %v : vector<3xi32> to vector<6xi16>
  vector.print %halves : vector<6xi16>
  return
}

// GIVES: ( 14, 32 ) ( ( 1, 2, 3 ), ( 2, 4, 6 ), ( 3, 6, 9 ) ) ( 6, 15 ) 3 ( ( 1, 3, 6 ), ( 4, 9, 15 ) ) 3
func.func @reducing() {
  %c2 = arith.constant 2 : index
  %v = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %x = arith.constant dense<[1.0, 2.0, 3.0]> : vector<3xf32>
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %product = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                              iterator_types = ["parallel", "reduction"]} %v, %x, %zeros
      : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  vector.print %product : vector<2xf32>
  %table = vector.outerproduct %x, %x : vector<3xf32>, vector<3xf32>
  vector.print %table : vector<3x3xf32>
  %sums = vector.multi_reduction <add>, %v, %zeros [1] : vector<2x3xf32> to vector<2xf32>
  vector.print %sums : vector<2xf32>
  %most = vector.reduction <maximumf>, %x : vector<3xf32> into f32
  vector.print %most : f32
  %running, %last = vector.scan <add>, %v, %zeros {inclusive = true, reduction_dim = 1 : i64} : vector<2x3xf32>, vector<2xf32>
  vector.print %running : vector<2x3xf32>
  %mask = vector.create_mask %c2 : vector<3xi1>
  %some = vector.mask %mask { vector.reduction <add>, %x : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %some : f32
  return
}

// GIVES: ( ( 2, 5 ), ( 3, 6 ), ( -1, -1 ) ) ( 1, 2, 0 ) ( 1, 0, 2 ) ( 6, 0, 2 )
func.func @reading() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %padding = arith.constant -1 : i32
  %zeros = arith.constant dense<0> : vector<3xi32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %m = memref.get_global @six : memref<2x3xi32>
  %turned = vector.transfer_read %m[%c0, %c1], %padding {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<2x3xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %masked = vector.maskedload %m[%c0, %c0], %two, %zeros : memref<2x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %masked : vector<3xi32>
  %spread = vector.expandload %m[%c0, %c0], %ends, %zeros : memref<2x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %spread : vector<3xi32>
  %offsets = arith.constant dense<[5, 99, 1]> : vector<3xi32>
  %gathered = vector.gather %m[%c0, %c0] [%offsets], %ends, %zeros
      : memref<2x3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %gathered : vector<3xi32>
  return
}

// GIVES: ( ( 1, 0, 3 ), ( 1, 3, 0 ), ( 3, 0, 1 ), ( 0, 1, 2 ) )
func.func @writing() -> memref<4x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zeros = arith.constant dense<0> : vector<4x3xi32>
  %v = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %backwards = arith.constant dense<[2, 1, 0]> : vector<3xindex>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %m = memref.alloc() : memref<4x3xi32>
  vector.store %zeros, %m[%c0, %c0] : memref<4x3xi32>, vector<4x3xi32>
  vector.maskedstore %m[%c0, %c0], %ends, %v : memref<4x3xi32>, vector<3xi1>, vector<3xi32>
  vector.compressstore %m[%c1, %c0], %ends, %v : memref<4x3xi32>, vector<3xi1>, vector<3xi32>
  vector.scatter %m[%c2, %c0] [%backwards], %ends, %v : memref<4x3xi32>, vector<3xindex>, vector<3xi1>, vector<3xi32>
  vector.transfer_write %v, %m[%c3, %c1] : vector<3xi32>, memref<4x3xi32>
  return %m : memref<4x3xi32>
}

// GIVES: ( 3, 4 ) ( ( ( 1, 2 ), ( 7, 7 ) ) )
func.func @regrouping() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = arith.constant dense<[[[1, 2], [3, 4]]]> : vector<1x2x2xi32>
  %sevens = arith.constant dense<7> : vector<2xi32>
  %whole = memref.alloca() : memref<vector<1x2x2xi32>>
  memref.store %v, %whole[] : memref<vector<1x2x2xi32>>
  %planes = vector.type_cast %whole : memref<vector<1x2x2xi32>> to memref<1xvector<2x2xi32>>
  %rows = vector.type_cast %planes : memref<1xvector<2x2xi32>> to memref<1x2xvector<2xi32>>
  %row = memref.load %rows[%c0, %c1] : memref<1x2xvector<2xi32>>
  vector.print %row : vector<2xi32>
  memref.store %sevens, %rows[%c0, %c1] : memref<1x2xvector<2xi32>>
  %changed = memref.load %whole[] : memref<vector<1x2x2xi32>>
  vector.print %changed : vector<1x2x2xi32>
  return
}

// The scale is one.
// GIVES: 1 ( 5, 5, 1, 2 ) ( 1, 2 ) 13
func.func @scalable_vectors() {
  %scale = vector.vscale
  vector.print %scale : index
  %five = arith.constant 5 : i32
  %pair = arith.constant dense<[1, 2]> : vector<2xi32>
  %fives = vector.broadcast %five : i32 to vector<[4]xi32>
  %mixed = vector.scalable.insert %pair, %fives[2] : vector<2xi32> into vector<[4]xi32>
  vector.print %mixed : vector<[4]xi32>
  %back = vector.scalable.extract %mixed[2] : vector<2xi32> from vector<[4]xi32>
  vector.print %back : vector<2xi32>
  %sum = vector.reduction <add>, %mixed : vector<[4]xi32> into i32
  vector.print %sum : i32
  return
}

// Each product has 40 terms of 2 * 3.
// GIVES: 240 96000
func.func @many_terms() -> (f32, f32) {
  %twos = arith.constant dense<2.0> : vector<20x40xf16>
  %threes = arith.constant dense<3.0> : vector<40x20xf16>
  %zeros = arith.constant dense<0.0> : vector<20x20xf32>
  %table = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                            iterator_types = ["parallel", "parallel", "reduction"]} %twos, %threes, %zeros
      : vector<20x40xf16>, vector<40x20xf16> into vector<20x20xf32>
  %corner = vector.extract %table[19, 19] : f32 from vector<20x20xf32>
  %zero = arith.constant 0.0 : f32
  %sum = vector.multi_reduction <add>, %table, %zero [0, 1] : vector<20x20xf32> to f32
  return %corner, %sum : f32, f32
}

// The product 1 + 2^-11 + 2^-24 is no f32, and its last term is all that the sum leaves.
// GIVES: ( ( 5.96046e-08 ) )
func.func @outer_product_rounds_once() {
  %factor = arith.constant dense<1.000244140625> : vector<1xf32>
  %start = arith.constant dense<-1.00048828125> : vector<1x1xf32>
  %sum = vector.outerproduct %factor, %factor, %start : vector<1xf32>, vector<1xf32>
  vector.print %sum : vector<1x1xf32>
  return
}
