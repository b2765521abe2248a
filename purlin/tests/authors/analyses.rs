use std::sync::Arc;

use purlin::dataflow::{IntRanges, Solution, Solved};
use purlin::dialects::tensor::ExtractSlice;
use purlin::in_place::{Analysis, OpFilter, Options};
use purlin::ir::{Dominance, OpAnalysis};
use purlin::prelude::*;

use crate::{find, parse};

struct OpCount(usize);

impl OpAnalysis for OpCount {
    fn compute(ir: &Ir, op: Op) -> Self {
        OpCount(op.walk(ir).count())
    }
}

const TWO_FUNCTIONS: &str = "func.func @f() { %0 = arith.constant 1 : i8\n return }\n func.func @g() { return }";

#[test]
fn a_change_outdates_only_the_analyses_around_it() {
    let (mut ir, module) = parse(TWO_FUNCTIONS);
    let functions: Vec<Op> = module.region(&ir, 0).ops(&ir).collect();
    let before = [module, functions[0], functions[1]].map(|op| ir.analysis::<OpCount>(op));
    assert!(Arc::ptr_eq(&before[0], &ir.analysis(module)));

    let constant = find(&ir, module, "arith.constant");
    ir.rewriter().erase_op(constant);
    assert_eq!(ir.analysis::<OpCount>(module).0, before[0].0 - 1);
    assert!(ir.cached_analysis::<OpCount>(functions[0]).is_none());
    assert!(Arc::ptr_eq(&before[2], &ir.analysis(functions[1])));
}

#[test]
fn a_pass_can_preserve_an_analysis() {
    let (mut ir, module) = parse(TWO_FUNCTIONS);
    let mut pipeline = Pipeline::new(None);
    let pass = from_fn(|rw, module| {
        rw.analysis::<Dominance>(module);
        rw.analysis::<OpCount>(module);
        rw.erase_op(find(rw, module, "arith.constant"));
        rw.preserve_analysis::<Dominance>(module);
        Ok(())
    });
    pipeline.push("mine", pass.unwrap());
    pipeline.run(&mut ir, module, &mut ()).unwrap();
    assert!(ir.cached_analysis::<Dominance>(module).is_some() && ir.cached_analysis::<OpCount>(module).is_none());
}

#[test]
fn a_solution_goes_to_other_threads() {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<Solution>();
    let (ir, module) = parse(TWO_FUNCTIONS);
    let (ranges, one) = (ir.analysis::<Solved<IntRanges>>(module), find(&ir, module, "arith.constant").result(&ir, 0));
    assert!(std::thread::spawn(move || ranges.fact(one).is_some()).join().unwrap());
}

#[test]
fn slices_are_compared_by_their_bounds() {
    let (ir, module) = parse(
        "func.func @f(%t: tensor<?xf32>, %i: index, %j: index) {
           %same = affine.apply affine_map<()[i] -> (i)>()[%i]
           %next = affine.apply affine_map<()[i] -> (i + 3)>()[%i]
           %far = affine.apply affine_map<()[i] -> (i + 4)>()[%i]
           %0 = tensor.extract_slice %t[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
           %1 = tensor.extract_slice %t[%same] [4] [1] : tensor<?xf32> to tensor<4xf32>
           %2 = tensor.extract_slice %t[%next] [4] [1] : tensor<?xf32> to tensor<4xf32>
           %3 = tensor.extract_slice %t[%far] [4] [1] : tensor<?xf32> to tensor<4xf32>
           %4 = tensor.extract_slice %t[%j] [4] [1] : tensor<?xf32> to tensor<4xf32>
           return
         }",
    );
    let extractions = module.walk(&ir).filter(|op| op.is::<ExtractSlice>(&ir));
    let slices: Vec<_> = extractions.map(|op| ExtractSlice(op).slice(&ir)).collect();
    let mut bounds = purlin::value_bounds::Analysis::default();
    let compare = |other| (bounds.equivalence(&ir, &slices[0], other), bounds.overlap(&ir, &slices[0], other));
    let answers: Vec<_> = slices[1..].iter().map(compare).collect();
    assert_eq!(
        answers,
        [(Some(true), Some(true)), (Some(false), Some(true)), (Some(false), Some(false)), (None, None)]
    );
}

const UPDATES: &str = "func.func @f(%x: f32, %i: index) -> (f32, f32, f32) {
  %fixed = arith.constant dense<0.0> : tensor<4xf32>
  %first = tensor.insert %x into %fixed[%i] : tensor<4xf32>
  %second = tensor.insert %x into %first[%i] : tensor<4xf32>
  %part = tensor.extract_slice %second[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %read = tensor.extract %part[%i] : tensor<2xf32>
  return %read, %read, %read : f32, f32, f32
}";

#[test]
fn the_in_place_analysis_answers_questions() {
    let (ir, module) = parse(UPDATES);
    let tensors: Vec<Value> = module.walk(&ir).flat_map(|op| op.results(&ir)).copied().collect();
    let [fixed, first, second, part, _] = tensors[..] else { panic!() };
    let analysis = Analysis::new(&ir, module, &Options::default()).unwrap();
    assert!(!analysis.may_alias(&ir, fixed, first) && analysis.may_alias(&ir, first, part));
    assert!(analysis.are_equivalent(&ir, first, second) && !analysis.are_equivalent(&ir, second, part));
    assert!(!analysis.is_writable(&ir, fixed) && analysis.is_writable(&ir, part));
    assert_eq!(analysis.last_writes(&ir, part), [second]);
}

#[test]
fn a_filter_keeps_ops_out_of_the_analysis() {
    let (ir, module) = parse(UPDATES);
    let filter = Some(OpFilter::new(|ir, op| op.name(ir) != "tensor.extract_slice"));
    let strict = Options { filter, ..Options::default() };
    let part = find(&ir, module, "tensor.extract_slice").result(&ir, 0);
    assert!(Analysis::new(&ir, module, &strict).is_ok_and(|analysis| !analysis.is_writable(&ir, part)));
}
