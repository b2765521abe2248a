// A recurrence, which has no vectors.
func.func @main(%a: tensor<65536xf32>) -> tensor<65536xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 65536 : index
  %half = arith.constant 0.5 : f32
  %r, %last = scf.for %i = %c0 to %end step %c1 iter_args(%t = %a, %mean = %half) -> (tensor<65536xf32>, f32) {
    %x = tensor.extract %t[%i] : tensor<65536xf32>
    %sum = arith.addf %mean, %x : f32
    %next = arith.mulf %sum, %half : f32
    %changed = tensor.insert %next into %t[%i] : tensor<65536xf32>
    scf.yield %changed, %next : tensor<65536xf32>, f32
  }
  return %r : tensor<65536xf32>
}
