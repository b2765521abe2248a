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
