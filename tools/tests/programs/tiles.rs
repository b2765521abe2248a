//! The in-place analysis of a tensor that is cut into many tiles, which it looks up by their offsets.

use proptest::prelude::*;

use crate::harness::{for_all, parse, pipeline, run_checked};

const TILE: &str = "tensor<2x2xi32>";

/// A tile is taken out, doubled and put back, each at a time of its own.
#[derive(Clone, Debug)]
struct Update {
    times: [u32; 3],
    /// How far from the tile's own columns it is taken from, and is put.
    shifts: [usize; 2],
    /// Whether it is taken from the tensor as that was at the start.
    is_stale: bool,
}

fn program(updates: &[Update]) -> String {
    let whole = format!("tensor<2x{}xi32>", 2 * updates.len() + 2);
    let steps = updates.iter().enumerate().flat_map(|(tile, update)| {
        let mut times = update.times;
        times.sort_unstable();
        (0..3).map(move |step| (times[step], tile, step))
    });
    let mut steps: Vec<_> = steps.collect();
    steps.sort_unstable();
    let (mut body, mut version) = (String::new(), 0);
    for (_, tile, step) in steps {
        let part = |shift: usize| format!("[0, {}] [2, 2] [1, 1]", 2 * tile + shift);
        let Update { shifts: [from, to], is_stale, .. } = updates[tile];
        let source = if is_stale { 0 } else { version };
        body += &match step {
            0 => format!("%a{tile} = tensor.extract_slice %t{source}{} : {whole} to {TILE}\n", part(from)),
            1 => format!(
                "%b{tile} = linalg.add ins(%a{tile}, %a{tile} : {TILE}, {TILE}) outs(%a{tile} : {TILE}) -> {TILE}\n"
            ),
            _ => format!(
                "%t{} = tensor.insert_slice %b{tile} into %t{version}{} : {TILE} into {whole}\n",
                version + 1,
                part(to)
            ),
        };
        version += usize::from(step == 2);
    }
    format!("func.func @f(%t0: {whole}) -> {whole} {{\n{body}return %t{version} : {whole}\n}}")
}

#[test]
fn tiles_that_sometimes_overlap_keep_their_contents_in_any_order() {
    let shift = || prop_oneof![12 => Just(0usize), 1 => 1..=2usize];
    let update = (any::<[u32; 3]>(), [shift(), shift()], prop::bool::weighted(0.5))
        .prop_map(|(times, shifts, is_stale)| Update { times, shifts, is_stale });
    for_all((prop::collection::vec(update, 20..48), 0..1000u32), |(updates, seed)| {
        ["bottom-up".to_owned(), format!("fuzzer analysis-fuzzer-seed={seed}")].iter().try_for_each(|order| {
            let passes = format!("one-shot-bufferize{{bufferize-function-boundaries analysis-heuristic={order}}}");
            let (.., was_checked) = run_checked(&program(&updates), &pipeline(&passes))?;
            was_checked.then_some(()).ok_or_else(|| "the program was not run".to_owned())
        })
    });
}

/// There are more pairs of tiles than a decision may look at.
#[test]
fn thousands_of_live_tiles_need_no_new_buffer() {
    let all_at_once = |_| [0, 1, 2];
    let put_back_last = |tile| [tile, tile, u32::MAX];
    for times in [all_at_once, put_back_last] {
        let update = |tile| Update { times: times(tile), shifts: [0, 0], is_stale: true };
        let (mut ir, root) = parse(&program(&(0..3000).map(update).collect::<Vec<_>>())).unwrap();
        pipeline("one-shot-bufferize{bufferize-function-boundaries}").run(&mut ir, root, &mut ()).unwrap();
        assert_eq!(root.walk(&ir).filter(|op| op.name(&ir) == "memref.alloc").count(), 0);
    }
}
