//! Tiling and fusion keep what linalg ops compute.

use proptest::prelude::*;
use purlin_interfaces::LoopLike;

use crate::generate::Program;
use crate::harness::{for_all, pipeline, run_checked};

const HANDLE: &str = "!transform.any_op";

/// One op of a chain over `rows` x `columns` tensors. Its numbers pick its kind and its operands among earlier results.
type Link = (usize, usize, usize);

#[derive(Clone, Debug)]
struct Chain {
    rows: usize,
    columns: usize,
    is_dynamic: bool,
    links: Vec<Link>,
    returns_first: bool,
}

/// A `linalg.generic` whose inputs are each a value, its type and its subscripts. The body sees the last as `%in`.
fn generic(inputs: &[(&str, &str, &str)], init: &str, body: &str) -> String {
    let (dims, reduction, extra) =
        if inputs.len() == 2 { ("i, j, k", r#", "reduction""#, "%first: i32, ") } else { ("i, j", "", "") };
    let list = |item: &dyn Fn(&(&str, &str, &str)) -> String| inputs.iter().map(item).collect::<Vec<_>>().join(", ");
    let (values, types) = (list(&|input| input.0.into()), list(&|input| input.1.into()));
    let maps = list(&|input| format!("affine_map<({dims}) -> ({})>", input.2));
    format!(
        r#"linalg.generic {{indexing_maps = [{maps}, affine_map<({dims}) -> (i, j)>],
             iterator_types = ["parallel", "parallel"{reduction}]}} ins({values} : {types}) outs({init}) {{
           ^bb0({extra}%in: i32, %out: i32):
             {body}
             linalg.yield %new : i32
           }}"#
    )
}

const USES_POSITION: &str = "%i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %position = arith.index_cast %ij : index to i32
    %new = arith.xori %in, %position : i32";

impl Chain {
    fn ty(&self) -> String {
        if self.is_dynamic { "tensor<?x?xi32>".into() } else { format!("tensor<{}x{}xi32>", self.rows, self.columns) }
    }

    fn op(&self, position: usize, (kind, input, init): Link) -> String {
        let (ty, Self { rows, columns, .. }) = (self.ty(), self);
        let [input, init] = [input, init].map(|age| format!("%t{}", position + 1 - age % (position + 2)));
        let (init, row) = (format!("{init} : {ty}"), format!("tensor<{columns}xi32>"));
        let (turned, tall) = (format!("tensor<{columns}x{rows}xi32>"), format!("tensor<{}x{columns}xi32>", rows + 2));
        let window = [("%window", "tensor<3xi32>", "k"), ("%tall", &tall, "i + k, j")];
        let op = match kind {
            0 => format!("linalg.fill ins(%scalar : i32) outs({init})"),
            1 => format!("linalg.copy ins({input} : {ty}) outs({init})"),
            2 => format!("linalg.matmul ins({input}, %square : {ty}, tensor<{columns}x{columns}xi32>) outs({init})"),
            3 => generic(&[(&input, &ty, "i, j")], &init, "%new = arith.subi %in, %out : i32"),
            4 => generic(&[("%row", &row, "j")], &init, "%new = arith.muli %in, %out : i32"),
            5 => generic(&[("%turned", &turned, "j, i")], &init, "%new = arith.addi %in, %in : i32"),
            6 => generic(&window, &init, "%new = arith.addi %in, %out : i32"),
            _ => generic(&[(&input, &ty, "i, j")], &init, USES_POSITION),
        };
        format!("%t{} = {op} -> {ty}\n", position + 2)
    }

    fn function(&self) -> String {
        let (ty, Self { rows, columns, .. }) = (self.ty(), self);
        let (fixed, tall) = (format!("tensor<{rows}x{columns}xi32>"), rows + 2);
        let ops: String = self.links.iter().enumerate().map(|(position, &link)| self.op(position, link)).collect();
        let (first, last) = (if self.returns_first { 2 } else { 0 }, self.links.len() + 1);
        format!(
            "func.func @main(%a: {fixed}, %b: {fixed}, %scalar: i32, %row: tensor<{columns}xi32>, %window: tensor<3xi32>,
                 %square: tensor<{columns}x{columns}xi32>, %turned: tensor<{columns}x{rows}xi32>,
                 %tall: tensor<{tall}x{columns}xi32>) -> ({ty}, {ty}) {{
             %t0 = tensor.cast %a : {fixed} to {ty}\n%t1 = tensor.cast %b : {fixed} to {ty}
             {ops}return %t{last}, %t{first} : {ty}, {ty}\n}}\n"
        )
    }

    /// The chain with a script, in which `%root` is the op whose result is returned first.
    fn with_script(&self, steps: &str) -> Program {
        Program(format!(
            "{}module attributes {{transform.with_named_sequence}} {{
             transform.named_sequence @__transform_main(%module: {HANDLE}) {{
             %return = transform.structured.match ops{{[\"func.return\"]}} in %module : ({HANDLE}) -> {HANDLE}
             %root = transform.get_producer_of_operand %return[0] : ({HANDLE}) -> {HANDLE}
             {steps}\ntransform.yield\n}}\n}}",
            self.function()
        ))
    }

    fn root_has_reduction(&self) -> bool {
        matches!(self.links.last(), Some((2 | 6, ..)))
    }
}

fn chains() -> impl Strategy<Value = Chain> {
    let links = prop::collection::vec((0..8usize, 0..3usize, 0..3usize), 1..5);
    (1..8usize, 1..8usize, any::<bool>(), links, any::<bool>()).prop_map(
        |(rows, columns, is_dynamic, links, returns_first)| Chain { rows, columns, is_dynamic, links, returns_first },
    )
}

fn handles(count: usize) -> String {
    vec![HANDLE; count].join(", ")
}

fn keeps_results(programs: impl Strategy<Value = Program>) {
    let passes = pipeline("transform-interpreter, canonicalize, cse, one-shot-bufferize");
    for_all(programs, |program| match run_checked(&program.0, &passes)? {
        (.., true) => Ok(()),
        _ => Err("the program could not be run".into()),
    });
}

const LOWER_VECTORS: &str = "transform.apply_patterns.vector.lower_masked_transfers
    transform.apply_patterns.vector.transfer_permutation_patterns
    transform.apply_patterns.vector.reduction_to_contract
    transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    transform.apply_patterns.tensor.fold_tensor_subset_ops
    transform.apply_patterns.vector.lower_contraction
    transform.apply_patterns.vector.lower_multi_reduction
    transform.apply_patterns.vector.lower_outerproduct
    transform.apply_patterns.vector.lower_transpose
    transform.apply_patterns.vector.lower_shape_cast
    transform.apply_patterns.vector.lower_broadcast
    transform.apply_patterns.vector.lower_masks";

/// One step of a schedule, on the ops in `%it`. It may decline.
fn schedule_step(kind: usize, sizes: &[usize]) -> String {
    let (dims, results) = (Vec::from_iter(0..sizes.len()), |count| format!(": ({HANDLE}) -> ({})", handles(count)));
    let (last, first) = (sizes[sizes.len() - 1], sizes[0]);
    let step = match kind {
        0 => format!("tile_using_for %it tile_sizes {sizes:?} {}", results(1 + sizes.len())),
        1 => format!("fuse %it tile_sizes {:?} {}", &sizes[..2], results(3)),
        2 => format!("pad %it pad_to_multiple_of {sizes:?} {{padding_dimensions = {dims:?}}} {}", results(3)),
        3 => format!("pack %it packed_sizes = {sizes:?} {}", results(1)),
        4 => format!("split %it after {last} {{dimension = {}}} : {HANDLE}", first % sizes.len()),
        5 => format!(
            "split_reduction %it {{split_factor = {last}, insert_split_dimension = {}}} {}",
            first % 3,
            results(4)
        ),
        6 => format!("tile_reduction_using_for %it by tile_sizes = {sizes:?} {}", results(4)),
        7 => format!("tile_reduction_using_forall %it by num_threads = [0, 0, {last}] {}", results(4)),
        8 => format!("split_reduction %it {{split_factor = {last}, use_scaling_algorithm}} {}", results(4)),
        9 => format!(
            "pad %it pad_to_multiple_of {sizes:?} {{padding_dimensions = {dims:?}, transpose_paddings = {:?}}} {}",
            Vec::from_iter(sizes.iter().map(|size| [size % 2, 1 - size % 2])),
            results(3)
        ),
        _ => format!("vectorize %it vector_sizes {:?} : {HANDLE}", Vec::from_iter(sizes.iter().map(|size| size + 3))),
    };
    format!("transform.structured.{step}")
}

#[test]
fn whole_schedules() {
    let steps = prop::collection::vec((0..13usize, 0..4usize, prop::collection::vec(1..6usize, 2..4)), 1..5);
    let programs = (chains(), steps, any::<[bool; 2]>()).prop_map(|(chain, steps, [vectorizes, lowers])| {
        let mut script = String::new();
        for (kind, which, sizes) in steps {
            script += &format!(
                "transform.sequence %module : {HANDLE} failures(suppress) {{\n^bb0(%scope: {HANDLE}):
                 %all = transform.structured.match interface{{LinalgOp}} in %scope : ({HANDLE}) -> {HANDLE}
                 %ops:5 = transform.split_handle %all {{fail_on_payload_too_small = false, overflow_result = 4}}
                     : ({HANDLE}) -> ({})\n{}\n}}\n",
                handles(5),
                schedule_step(kind, &sizes).replace("%it", &format!("%ops#{which}"))
            );
        }
        script +=
            &format!("%f = transform.structured.match ops{{[\"func.func\"]}} in %module : ({HANDLE}) -> {HANDLE}\n");
        let function = if vectorizes { "%g" } else { "%f" };
        if vectorizes {
            script += &format!(
                "%g = transform.structured.vectorize_children_and_apply_patterns %f {{vectorize_padding}}
                    : ({HANDLE}) -> {HANDLE}\n"
            );
        }
        if lowers {
            script += &format!("transform.apply_patterns to {function} {{\n{LOWER_VECTORS}\n}} : {HANDLE}");
        }
        chain.with_script(&script)
    });
    let passes =
        pipeline("transform-interpreter, canonicalize, cse, lower-vectors, split-vectors-into-rows, canonicalize");
    for_all(programs, |program| match run_checked(&program.0, &passes)? {
        (.., true) => Ok(()),
        _ => Err("the program could not be run".into()),
    });
}

#[test]
fn the_example_schedule_keeps_its_accumulator_in_vectors() {
    let passes = pipeline("transform-interpreter, test-transform-dialect-erase-schedule");
    let (ir, module, was_run) = run_checked(include_str!("../../../examples/schedule.mlir"), &passes).unwrap();
    let sum = module.walk(&ir).filter(|op| op.name(&ir) == "scf.for").last().unwrap();
    let count = |root: purlin_ir::Op, name: &str| root.walk(&ir).filter(|op| op.name(&ir).starts_with(name)).count();
    assert!(was_run);
    assert_eq!([count(sum, "vector.fma"), count(sum, "vector.transfer_write"), count(module, "linalg.")], [4, 0, 0]);
}

#[test]
fn sequential_tiles() {
    let ops = prop::sample::select(&[("tile_using_for", "interchange ="), ("fuse", "interchange")][..]);
    keeps_results((chains(), ops, any::<bool>(), [0..6usize, 0..6, 0..4]).prop_map(
        |(chain, (op, keyword), swaps, sizes)| {
            let sizes = &sizes[..2 + usize::from(chain.root_has_reduction())];
            let results = handles(1 + sizes.iter().filter(|&&size| size != 0).count());
            let order = if swaps { [1, 0] } else { [0, 1] };
            chain.with_script(&format!(
                "transform.structured.{op} %root tile_sizes {sizes:?} {keyword} {order:?} : ({HANDLE}) -> ({results})"
            ))
        },
    ));
}

#[test]
fn parallel_tiles_with_producers() {
    let splits = prop::sample::select(&["num_threads", "tile_sizes"][..]);
    keeps_results((chains(), splits, [1..10usize, 0..6], any::<[bool; 4]>()).prop_map(
        |(chain, split, sizes, fused)| {
            let (count, pair) = (chain.links.len(), handles(2));
            let mut steps = format!(
                "%all = transform.structured.match interface{{LinalgOp}} in %module : ({HANDLE}) -> {HANDLE}
             %ops:{count} = transform.split_handle %all : ({HANDLE}) -> ({})
             %tile, %loop = transform.structured.tile_using_forall %root {split} {sizes:?} : ({HANDLE}) -> ({pair})\n",
                handles(count)
            );
            // An op that the loop does not use cannot be fused, which is silenced.
            steps +=
                &format!("transform.sequence %module : {HANDLE} failures(suppress) {{\n^bb0(%unused: {HANDLE}):\n");
            for producer in (0..count - 1).rev().filter(|&producer| fused[producer] || producer == count - 2) {
                steps += &format!(
                    "transform.structured.fuse_into_containing_op %ops#{producer} into %loop : ({pair}) -> ({pair})\n"
                );
            }
            chain.with_script(&(steps + "}"))
        },
    ));
}

#[test]
fn peeled_and_unrolled_tiles() {
    const FOR: &str = r#"!transform.op<"scf.for">"#;
    keeps_results((chains(), 1..5usize, any::<bool>(), 1..5usize).prop_map(|(chain, size, front, factor)| {
        chain.with_script(&format!(
            "%tile, %loops:2 = transform.structured.fuse %root tile_sizes [{size}, 1] : ({HANDLE}) -> ({HANDLE}, {FOR}, {FOR})
             transform.loop.unroll %loops#1 {{factor = {factor}}} : {FOR}
             transform.sequence %loops#0 : {FOR} failures(suppress) {{\n^bb0(%outer: {FOR}):
               transform.loop.peel %outer {{peel_front = {front}}} : ({FOR}) -> ({HANDLE}, {HANDLE})\n}}"
        ))
    }));
}

#[test]
fn the_example_works_in_place() {
    let text = include_str!("../../../examples/tile-and-fuse.mlir");
    let (ir, root, was_checked) = run_checked(text, &pipeline("transform-interpreter")).unwrap();
    assert!(was_checked);
    let loops = root.walk(&ir).filter(|op| op.model::<dyn LoopLike>(&ir).is_some());
    let inside: Vec<&str> = loops.flat_map(|op| op.walk(&ir)).map(|op| op.name(&ir)).collect();
    assert_eq!(
        inside.iter().filter(|name| ["linalg.fill", "linalg.matmul", "linalg.generic"].contains(name)).count(),
        4
    );
    assert!(!inside.contains(&"memref.copy") && !inside.contains(&"memref.alloc"), "{inside:?}");
}
