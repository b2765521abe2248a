// RUN: --canonicalize

// No slice may start at a static offset in a dimension of size 0, so the loop keeps its dynamic type.
// CHECK: shared_outs({{.*}}) -> (tensor<?xf32>)
func.func @no_room(%empty: tensor<0xf32>, %part: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %any = tensor.cast %empty : tensor<0xf32> to tensor<?xf32>
  %filled = scf.forall (%i) in (%n) shared_outs(%out = %any) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[0] [%i] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %filled : tensor<?xf32>
}
