//! What the dataflow analyses claim holds on every run.

use std::collections::HashMap;

use proptest::prelude::*;
use purlin_dataflow::{Alias, Aliases, BlockLiveness, ConstantPropagation, IntRanges, Scope, Solver};
use purlin_interfaces::Function;
use purlin_interpreter::{Budget, Data, Datum, Machine, Observation, Place, Run};
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::{Block, Diagnostic, Dominance, Ir, Op, Type, Value, on_large_stack};

use crate::generate::{Kind, programs};
use crate::harness::{for_all, parse, pipeline};

fn input(machine: &mut Machine, ty: Type, seed: i64) -> Run<Datum> {
    let ir = machine.ir;
    if !ty.is_shaped(ir) {
        return Ok(Datum::Scalar(ApInt::new(ty.bit_width(ir).unwrap(), seed).into()));
    }
    let element = input(machine, ty.element(ir), seed)?;
    let contents = machine.filled(ty.shape(ir), element)?;
    machine.buffer_of(ty, &contents, Place::Heap)
}

/// What a run went through, in order.
#[derive(Default)]
struct Trace {
    blocks: Vec<Block>,
    values: Vec<(Value, Datum)>,
}

fn trace(ir: &Ir, main: Function, seeds: [i64; 8]) -> Run<Trace> {
    let mut trace = Trace::default();
    let mut watcher = |sight: Observation| match sight {
        Observation::Block(block) => trace.blocks.push(block),
        Observation::Value(value, datum) => trace.values.push((value, datum.clone())),
    };
    let root = main.op().parent_op(ir).unwrap();
    let mut machine = Machine::new(ir, root, Budget { steps: 1 << 20, elements: 1 << 20 });
    let types = main.arguments(ir).iter().map(|argument| argument.ty(ir));
    let arguments = types.zip(seeds).map(|(ty, seed)| input(&mut machine, ty, seed)).collect::<Run<Data>>()?;
    machine.watch(&mut watcher);
    machine.call(main, arguments)?;
    drop(machine);
    Ok(trace)
}

/// Checks runs of programs, half of them with branches in place of regions.
fn holds_on_runs(kind: Kind, property: impl Fn(&Ir, Op, Trace) -> Result<(), String>) {
    let seeds = prop::array::uniform8(prop_oneof![-2..5i64, any::<i64>()]);
    for_all((programs(kind), any::<bool>(), seeds), |(program, is_lowered, seeds)| {
        let (mut ir, root) = parse(&program.0)?;
        if is_lowered {
            pipeline("convert-scf-to-cf").run(&mut ir, root, &mut ()).map_err(|error| error.to_string())?;
        }
        let main = Function::all_in(&ir, root).into_iter().find(|function| function.name(&ir) == "main").unwrap();
        let trace = on_large_stack(|| trace(&ir, main, seeds));
        property(&ir, root, trace.map_err(|stop| Diagnostic::from(stop).render(&ir, false))?)
    });
}

#[test]
fn constants_ranges_and_dead_blocks() {
    holds_on_runs(Kind::Integers, |ir, root, trace| {
        let mut solver = Solver::new(ir, root, Scope::AcrossCalls);
        let (constants, ranges) = (solver.add(ConstantPropagation), solver.add(IntRanges));
        let solution = solver.solve();
        if trace.blocks.iter().any(|&block| !solution.is_executable(block)) {
            return Err("a dead block ran".into());
        }
        for (value, datum) in &trace.values {
            let Datum::Scalar(seen @ Scalar::Int(number)) = datum else { continue };
            let constant = solution.get(constants, *value).map(|fact| fact.attr().and_then(|attr| attr.as_scalar(ir)));
            let range = solution.get(ranges, *value);
            if !constant.as_ref().is_some_and(|fact| fact.as_ref().is_none_or(|constant| constant == seen))
                || !range.is_some_and(|fact| fact.as_ref().is_none_or(|range| range.contains(number)))
            {
                return Err(format!("{:?} is {number:?}: {constant:?}, {range:?}", root.value_names(ir, &[*value])));
            }
        }
        Ok(())
    });
}

#[test]
fn aliases() {
    holds_on_runs(Kind::Buffers, |ir, root, trace| {
        let (aliases, mut dominance) = (Aliases::new(ir, root), Dominance::default());
        let mut latest: HashMap<Value, usize> = HashMap::new();
        for (value, datum) in trace.values {
            // `@main` is not recursive, so what dominates an op there still holds its latest buffer.
            let is_in_main =
                value.owner_op(ir).and_then(|op| Function::around(ir, op)).is_some_and(|it| it.name(ir) == "main");
            let (Datum::Buffer(view), true) = (datum, is_in_main) else { continue };
            for (&other, &allocation) in &latest {
                let is_visible = value.defining_op(ir).is_some_and(|op| dominance.value_dominates(ir, other, op));
                let refuted = if allocation == view.allocation { Alias::No } else { Alias::Must };
                if is_visible && aliases.alias(ir, other, value) == refuted {
                    return Err(format!("{:?} are not {refuted:?}", root.value_names(ir, &[other, value])));
                }
            }
            latest.insert(value, view.allocation);
        }
        Ok(())
    });
}

#[test]
fn what_ops_do_to_buffers_and_when_those_die() {
    let (ir, root) = parse(
        "func.func @f(%given: memref<f32>) {
           %own = memref.alloc() : memref<f32>
           %x = memref.load %given[] : memref<f32>
           memref.store %x, %own[] : memref<f32>
           cf.br ^next
         ^next:
           memref.dealloc %own : memref<f32>
           return
         }",
    )
    .unwrap();
    let ops: Vec<Op> = root.walk(&ir).skip(2).collect();
    let [allocation, load, store, _, free, _] = ops[..] else { panic!() };
    let (given, own, aliases) = (load.operand(&ir, 0), allocation.result(&ir, 0), Aliases::new(&ir, root));
    let touches =
        |memref| [load, store, free].map(|op| aliases.mod_ref(&ir, op, memref)).map(|it| (it.reads, it.modifies));
    assert_eq!(touches(given), [(true, false), (false, false), (false, false)]);
    assert_eq!(touches(own), [(false, false), (false, true), (false, true)]);
    let liveness = BlockLiveness::new(&ir, root);
    let is_dead = |value| [allocation, store, free].map(|op| liveness.is_dead_after(&ir, value, op));
    assert_eq!((is_dead(given), is_dead(own)), ([false, true, true], [false, false, true]));
}
