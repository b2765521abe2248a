// GIVES: ( 1, 2 ) ( 1, 9 )
func.func @between_tensors_and_buffers() -> (memref<2xi32>, tensor<2xi32>) {
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %m = memref.alloc() : memref<2xi32>
  bufferization.materialize_in_destination %t in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %read = bufferization.to_tensor %m restrict : memref<2xi32> to tensor<2xi32>
  %copy = bufferization.alloc_tensor() copy(%read) : tensor<2xi32>
  %changed = tensor.insert %nine into %copy[%c1] : tensor<2xi32>
  %view = bufferization.to_buffer %t read_only : tensor<2xi32> to memref<2xi32>
  return %view, %changed : memref<2xi32>, tensor<2xi32>
}

// GIVES: ( ( 0.5, 0.5 ), ( 0.5, 0.5 ) )
func.func @softmax_in_place() -> memref<2x2xf32> {
  %score = arith.constant 3.0 : f32
  %m = memref.alloc() : memref<2x2xf32>
  linalg.fill ins(%score : f32) outs(%m : memref<2x2xf32>)
  linalg.softmax dimension(0) ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  return %m : memref<2x2xf32>
}
