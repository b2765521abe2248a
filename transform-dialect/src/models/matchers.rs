//! The `transform.match.structured` ops.

use purlin_ir::affine::AffineExpr;
use purlin_ir::{Attr, Context, Ir, Op, Traits, Type};
use purlin_linalg::{IteratorKind, Structured};
use purlin_tiling::Combiner;

use crate::ops::*;
use crate::{Outcome, Step, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (MatchStructured::DEF, &super::control::match_structured),
            (StructuredBody::DEF, &body),
            (ClassifyContractionDims::DEF, &contraction_dims),
            (ClassifyConvolutionDims::DEF, &convolution_dims),
            (StructuredDim::DEF, &dims),
            (ElementalBitwidth::DEF, &bit_width),
            (StructuredInput::DEF, &|step: &mut Step| operands(step, false)),
            (StructuredInit::DEF, &|step: &mut Step| operands(step, true)),
            (NumInputs::DEF, &|step: &mut Step| count(step, Structured::num_inputs)),
            (NumInits::DEF, &|step: &mut Step| count(step, |op, ir| op.inits(ir).len())),
            (StructuredRank::DEF, &|step: &mut Step| count(step, Structured::num_loops)),
            (StructuredResult::DEF, &result),
        ],
    );
}

fn subject(step: &Step) -> Outcome<Structured> {
    step.expect(step.only_op(step.op.operand(step, 0))?, "a structured op")
}

fn give_numbers(step: &mut Step, result: usize, numbers: impl IntoIterator<Item = i64>) {
    let numbers: Vec<Attr> = numbers.into_iter().map(|it| Attr::int(step, Type::I64, it)).collect();
    step.give(result, numbers);
}

fn count(step: &mut Step, of: fn(Structured, &Ir) -> usize) -> Outcome {
    let count = of(subject(step)?, step);
    give_numbers(step, 0, [count as i64]);
    Ok(())
}

/// Whether the body adds, by the second op, the first op of both inputs to the init. Casts do not count.
fn is_contraction_body(ir: &Ir, op: Structured, [multiply, add]: [&str; 2]) -> Option<bool> {
    let uncast = |mut value: purlin_ir::Value| {
        while let Some(cast) =
            value.defining_op(ir).filter(|it| it.operands(ir).len() == 1 && it.parent_op(ir) == Some(op.0))
        {
            value = cast.operand(ir, 0);
        }
        value
    };
    let parts = |value, name: &str| {
        let op = uncast(value).defining_op(ir).filter(|it| it.name(ir) == name && it.operands(ir).len() == 2)?;
        Some([0, 1].map(|it| uncast(op.operand(ir, it))))
    };
    let (&[a, b, total], &[yielded]) = (op.body(ir).arguments(ir), op.yielded(ir)) else { return None };
    let terms = parts(yielded, add)?;
    let factors = parts(terms[1 - terms.iter().position(|&it| it == total)?], multiply)?;
    Some(factors == [a, b] || factors == [b, a])
}

fn body(step: &mut Step) -> Outcome {
    let (test, op) = (StructuredBody(step.op), subject(step)?);
    let holds = if let Some(init) = test.reduction_position(step) {
        (init as usize) < op.inits(step).len() && Combiner::of(step, op, init as usize).is_some()
    } else if test.passthrough(step) {
        op.yielded(step) == &op.body(step).arguments(step)[..op.num_inputs(step)]
    } else if test.elementwise(step) {
        let is_plain = |it: Op| {
            it.next(step).is_none() || it.def(step).traits.contains(Traits::ELEMENTWISE) || it.operands(step).is_empty()
        };
        let is_onto = op.maps(step)[op.num_inputs(step)..].iter().all(|map| map.is_permutation());
        op.is_all_parallel(step) && is_onto && op.body(step).ops(step).all(is_plain)
    } else {
        let names = step.op.attr(step, "contraction").and_then(|it| it.as_array(step)).unwrap_or_default();
        let names: Vec<&str> = names.iter().filter_map(|it| it.as_str(step)).collect();
        names.try_into().ok().and_then(|names| is_contraction_body(step, op, names)) == Some(true)
    };
    if !holds {
        decline!("found a body of another kind");
    }
    Ok(())
}

/// The loops of one kind that index just these of three operands by themselves.
fn loops_with(ir: &Ir, op: Structured, kind: IteratorKind, operands: [bool; 3]) -> Vec<i64> {
    let (iterators, maps) = (op.iterators(ir), op.maps(ir));
    let fits =
        |&dim: &usize| iterators[dim] == kind && maps.iter().map(|map| map.result_of_dim(dim).is_some()).eq(operands);
    (0..iterators.len()).filter(fits).map(|dim| dim as i64).collect()
}

fn contraction_dims(step: &mut Step) -> Outcome {
    let op = subject(step)?;
    if op.num_inputs(step) != 2 || op.inits(step).len() != 1 {
        decline!("found no contraction");
    }
    let parallel = [[true; 3], [true, false, true], [false, true, true]].map(|it| (IteratorKind::Parallel, it));
    for (result, (kind, operands)) in
        parallel.into_iter().chain([(IteratorKind::Reduction, [true, true, false])]).enumerate()
    {
        give_numbers(step, result, loops_with(step, op, kind, operands));
    }
    Ok(())
}

fn convolution_dims(step: &mut Step) -> Outcome {
    use IteratorKind::{Parallel, Reduction};
    let op = subject(step)?;
    if op.num_inputs(step) != 2 || op.inits(step).len() != 1 {
        decline!("found no convolution");
    }
    let count = op.num_loops(step);
    let factor = |dim: i64| {
        let window = op
            .map(step, 0)
            .results()
            .iter()
            .find(|it: &&AffineExpr| it.as_dim().is_none() && it.uses_dim(dim as usize))?;
        window.evaluate(&(0..count).map(|it| i64::from(it as i64 == dim)).collect::<Vec<_>>(), &[])
    };
    let windowed = |kind, operands| {
        loops_with(step, op, kind, operands).into_iter().filter_map(|dim| Some((dim, factor(dim)?))).unzip()
    };
    let ((image, strides), (filter, dilations)): ((Vec<_>, Vec<_>), _) =
        (windowed(Parallel, [false, false, true]), windowed(Reduction, [false, true, false]));
    if image.is_empty() {
        decline!("found no convolution");
    }
    let [batch, outputs, depth] =
        [[true, false, true], [false, true, true], [true; 3]].map(|it| loops_with(step, op, Parallel, it));
    let inputs = loops_with(step, op, Reduction, [true, true, false]);
    for (result, numbers) in [batch, image, outputs, filter, inputs, depth, strides, dilations].into_iter().enumerate()
    {
        give_numbers(step, result, numbers);
    }
    Ok(())
}

/// The positions below `count` that the op lists, where a negative one counts from the end.
fn listed(step: &Step, raw: &[i64], count: usize) -> Outcome<Vec<usize>> {
    let mut positions = Vec::new();
    for &given in raw {
        let position = if given < 0 { given + count as i64 } else { given };
        if !(0..count as i64).contains(&position) || positions.contains(&(position as usize)) {
            decline!("has the position {given}, which is repeated or not among the {count} that there are");
        }
        positions.push(position as usize);
    }
    let takes_others = ["is_inverted", "is_all"].iter().any(|name| step.op.attr(step, name).is_some());
    Ok(if takes_others { (0..count).filter(|it| !positions.contains(it)).collect() } else { positions })
}

fn dims(step: &mut Step) -> Outcome {
    let (test, op) = (StructuredDim(step.op), subject(step)?);
    let (dims, iterators, extents) =
        (listed(step, test.raw_dim_list(step), op.num_loops(step))?, op.iterators(step), op.static_extents(step));
    let unwanted = |&dim: &usize| {
        if iterators[dim] == IteratorKind::Parallel { test.reduction(step) } else { test.parallel(step) }
    };
    if let Some(dim) = dims.iter().copied().find(unwanted) {
        decline!("found that loop #{dim} is of the other kind");
    }
    (0..step.results.len()).for_each(|result| give_numbers(step, result, dims.iter().map(|&dim| extents[dim])));
    Ok(())
}

fn bit_width(step: &mut Step) -> Outcome {
    let [value] = step.values(step.op.operand(step, 0))[..] else { decline!("needs a handle to exactly one value") };
    let Some(width) = value.ty(step).element(step).bit_width(step) else {
        decline!("found elements of no fixed width")
    };
    give_numbers(step, 0, [width.into()]);
    Ok(())
}

fn operands(step: &mut Step, are_inits: bool) -> Outcome {
    let (test, op) = (StructuredOperand(step.op), subject(step)?);
    let (first, count) = if are_inits { (op.num_inputs(step), op.inits(step).len()) } else { (0, op.num_inputs(step)) };
    for position in listed(step, test.raw_position_list(step), count)? {
        let (map, operand) = (op.map(step, first + position), op.0.operand(step, first + position));
        if test.permutation(step) && !map.is_permutation()
            || test.projected_permutation(step) && !map.is_projected_permutation(false)
        {
            decline!("found that the map of operand #{} is of another kind", first + position);
        }
        match test.result(step).map(|it| crate::HandleKind::of(step, it.ty(step))) {
            None => {}
            Some(Some(crate::HandleKind::Param)) => step.give(0, [Attr::map(step, map.clone())]),
            Some(Some(crate::HandleKind::Value)) => step.give(0, [operand]),
            Some(_) => match operand.defining_op(step) {
                Some(producer) => step.give(0, [producer]),
                None => decline!("found that no op produces operand #{}", first + position),
            },
        }
    }
    Ok(())
}

fn result(step: &mut Step) -> Outcome {
    let (test, op) = (StructuredResult(step.op), subject(step)?);
    let value = op.0.result(step, listed(step, &[test.position(step)], op.0.results(step).len())?[0]);
    match value.users(step).collect::<Vec<_>>()[..] {
        _ if !test.any(step) && !test.single(step) => step.give(0, [value]),
        [user] => step.give(0, [user]),
        [user, ..] if test.any(step) => step.give(0, [user]),
        ref users => decline!("found {} uses of the result", users.len()),
    }
    Ok(())
}
