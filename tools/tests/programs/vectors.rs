//! Folding, lowering and bufferizing keep what vector ops compute.

use proptest::prelude::*;

use crate::generate::Program;
use crate::harness::{for_all, pipeline, run_checked};

/// The ops that make `%new` from `%a` and `%b`, all of type `vector<RxCxi32>`. `N` and `M` are small numbers.
const STEPS: [&str; 14] = [
    "%new = arith.subi %a, %b : V",
    "%new = arith.constant dense<N> : V",
    "%_t = vector.transpose %a, [1, 0] : V to vector<CxRxi32>\n%new = vector.shape_cast %_t : vector<CxRxi32> to V",
    "%_r = vector.extract %a[I] : vector<Cxi32> from V\n%new = vector.broadcast %_r : vector<Cxi32> to V",
    "%_e = vector.extract %a[I, J] : i32 from V\n%new = vector.insert %_e, %b[0, 0] : i32 into V",
    "%_s = vector.extract_strided_slice %a {offsets = [0, J], sizes = [R, 1], strides = [1, 1]} : V to vector<Rx1xi32>
     %new = vector.insert_strided_slice %_s, %b {offsets = [0, 0], strides = [1, 1]} : vector<Rx1xi32> into V",
    "%_m = vector.create_mask %cN, %cM : vector<RxCxi1>\n%new = arith.select %_m, %a, %b : vector<RxCxi1>, V",
    "%_r = vector.extract %b[I] : vector<Cxi32> from V\n%_m = vector.create_mask %cN, %cM : vector<RxCxi1>
     %_s = vector.mask %_m { vector.multi_reduction <maxsi>, %a, %_r [0] : V to vector<Cxi32> } : vector<RxCxi1> -> vector<Cxi32>
     %new = vector.insert %_s, %b[0] : vector<Cxi32> into V",
    "%_r = vector.extract %a[I] : vector<Cxi32> from V\n%_e = vector.reduction <add>, %_r, %pad : vector<Cxi32> into i32
     %new = vector.broadcast %_e : i32 to V",
    "%_w = vector.transfer_write %a, %tensor[%cN, %c0] : V, tensor<4x4xi32>
     %new = vector.transfer_read %_w[%cM, %c0], %pad : tensor<4x4xi32>, V",
    "vector.transfer_write %a, %buffer[%cM, %cN] : V, memref<4x4xi32>
     %new = vector.transfer_read %buffer[%cN, %cM], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<4x4xi32>, V",
    "%_m = vector.create_mask %cN, %cM : vector<RxCxi1>
     %new = vector.transfer_read %buffer[%cM, %c0], %pad, %_m : memref<4x4xi32>, V",
    "%_r = vector.extract %b[I] : vector<Cxi32> from V
     %new, %_last = vector.scan <add>, %a, %_r {inclusive = false, reduction_dim = 0} : V, vector<Cxi32>",
    "%_r = vector.extract %b[I] : vector<Cxi32> from V\n%_q = vector.outerproduct %_r, %_r : vector<Cxi32>, vector<Cxi32>
     %new = vector.contract {iterator_types = [\"parallel\", \"parallel\", \"reduction\"], indexing_maps =
         [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]}
         %a, %_q, %b : V, vector<CxCxi32> into V",
];

fn programs() -> impl Strategy<Value = Program> {
    let steps = prop::collection::vec((0..STEPS.len(), [0..4usize, 0..4, 0..4, 0..4]), 1..8);
    (1..4usize, 1..5usize, steps).prop_map(|(rows, columns, steps)| {
        let mut text =
            "func.func @main(%tensor: tensor<4x4xi32>, %buffer: memref<4x4xi32>, %pad: i32) -> V {\n".to_owned();
        text.extend((0..4).map(|number| format!("%c{number} = arith.constant {number} : index\n")));
        text += "%v0 = vector.transfer_read %tensor[%c0, %c0], %pad : tensor<4x4xi32>, V\n";
        for (last, &(kind, [a, b, n, m])) in steps.iter().enumerate() {
            let [a, b] = [a / 2, b].map(|age| last - age % (last + 1));
            let step = STEPS[kind].replace("%a,", &format!("%v{a},")).replace("%a ", &format!("%v{a} "));
            let step =
                step.replace("%a[", &format!("%v{a}[")).replace("%buffer", "%Buffer").replace("%b", &format!("%v{b}"));
            let step = step
                .replace("%Buffer", "%buffer")
                .replace("%new", &format!("%v{}", last + 1))
                .replace("%_", &format!("%s{last}"));
            let numbers = [('N', n), ('M', m), ('I', n % rows), ('J', m % columns)];
            text += &numbers.iter().fold(step, |step, (name, number)| step.replace(*name, &number.to_string()));
            text += "\n";
        }
        text += &format!("return %v{} : V\n}}", steps.len());
        Program(text.replace('V', "vector<RxCxi32>").replace('R', &rows.to_string()).replace('C', &columns.to_string()))
    })
}

fn keeps_results(passes: &str) {
    let passes = pipeline(passes);
    for_all(programs(), |program| match run_checked(&program.0, &passes)? {
        (.., true) => Ok(()),
        _ => Err("the program could not be run".into()),
    });
}

#[test]
fn folding() {
    keeps_results("canonicalize, cse, canonicalize");
}

#[test]
fn lowering_to_rows() {
    keeps_results("lower-vectors{scalarize}, canonicalize");
}

#[test]
fn lowering_to_loops() {
    keeps_results("one-shot-bufferize, convert-vector-to-scf, func.func(lower-vector-multi-reduction), canonicalize");
}

#[test]
fn unrolling_transfers() {
    keeps_results("func.func(lower-vector-mask), convert-vector-to-scf{full-unroll lower-tensors target-rank=0}");
}
