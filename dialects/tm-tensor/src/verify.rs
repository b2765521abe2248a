//! The ops' verifiers.

use purlin_ir::{Ir, Op, Result, Type, Types, bail, compatible_sizes, ensure};

use crate::*;

/// The types of the operands, of which there must be as many inputs and outputs as one of the `allowed` pairs says.
fn operand_types(ir: &Ir, op: Op, allowed: &[(usize, usize)]) -> Result<Types> {
    let (counts, types) = ((Kernel(op).inputs(ir).len(), Kernel(op).outputs(ir).len()), op.operand_types(ir));
    let (inputs, outputs) = allowed[0];
    ensure!(
        allowed.contains(&counts),
        "needs {inputs} inputs and {outputs} outputs, found {} and {}",
        counts.0,
        counts.1
    );
    ensure!(types.iter().all(|ty| ty.is_tensor(ir) == types[0].is_tensor(ir)), "cannot mix tensors and memrefs");
    Ok(types)
}

fn region(ir: &Ir, op: Op, arguments: &[Type], result: Type) -> Result {
    let block = op.region(ir, 0).entry(ir);
    let found = ir.types_of(block.arguments(ir));
    ensure!(
        found[..] == *arguments,
        "needs a region that takes {}, found {}",
        ir.display_types(arguments),
        ir.display_types(&found)
    );
    let yields = block.last_op(ir).is_some_and(|last| last.is::<Yield>(ir) && last.operand_types(ir)[..] == [result]);
    ensure!(yields, "needs a region that yields one {}", result.display(ir));
    Ok(())
}

fn dimension(ir: &Ir, dim: i64, ty: Type) -> Result<usize> {
    ensure!((0..ty.rank(ir) as i64).contains(&dim), "works along dimension {dim} of {}", ty.display(ir));
    Ok(dim as usize)
}

fn shaped(ir: &Ir, ty: Type, shape: &[i64], element: Type) -> Result {
    let fits = compatible_sizes(ty.shape(ir), shape) && ty.element(ir) == element;
    ensure!(fits, "needs an operand like {}, found {}", Type::tensor(ir, shape, element).display(ir), ty.display(ir));
    Ok(())
}

fn without(shape: &[i64], dim: usize) -> Vec<i64> {
    [&shape[..dim], &shape[dim + 1..]].concat()
}

pub fn scan(ir: &Ir, op: Op) -> Result {
    let types = operand_types(ir, op, &[(1, 2)])?;
    let (shape, element) = (types[0].shape(ir), types[0].element(ir));
    let dim = dimension(ir, Scan(op).dimension(ir), types[0])?;
    shaped(ir, types[1], shape, element)?;
    shaped(ir, types[2], &without(shape, dim), element)?;
    region(ir, op, &[element; 2], element)
}

pub fn sort(ir: &Ir, op: Op) -> Result {
    let types = operand_types(ir, op, &[(0, Kernel(op).outputs(ir).len().max(1))])?;
    dimension(ir, Sort(op).dimension(ir), types[0])?;
    types.iter().try_for_each(|&ty| shaped(ir, ty, types[0].shape(ir), ty.element(ir)))?;
    region(ir, op, &types.iter().flat_map(|ty| [ty.element(ir); 2]).collect::<Types>(), Type::I1)
}

pub fn top_k(ir: &Ir, op: Op) -> Result {
    let types = operand_types(ir, op, &[(1, 2), (2, 2)])?;
    let (input, best, indices) = (types[0], types[types.len() - 2], types[types.len() - 1]);
    let mut shape = input.shape(ir).to_vec();
    shape[dimension(ir, TopK(op).dimension(ir), input)?] = purlin_ir::DYNAMIC;
    shaped(ir, best, &shape, input.element(ir))?;
    shaped(ir, indices, best.shape(ir), Type::I32)?;
    if types.len() == 4 {
        shaped(ir, types[1], input.shape(ir), Type::I32)?;
    }
    region(ir, op, &[input.element(ir); 2], Type::I1)
}

pub fn scatter(ir: &Ir, op: Op) -> Result {
    let (types, map) = (operand_types(ir, op, &[(2, 1)])?, Scatter(op).dimension_map(ir));
    let (updates, indices, output) = (types[0], types[1], types[2]);
    let Some((&count, slice)) = updates.shape(ir).split_first() else { bail!("needs updates of rank above 0") };
    ensure!(indices.element(ir).is_signless_int(ir), "needs integers as indices, found {}", indices.display(ir));
    shaped(ir, indices, &[count, map.len() as i64], indices.element(ir))?;
    map.iter().try_for_each(|&dim| dimension(ir, dim, output).map(drop))?;
    let is_placed = |dim: usize| dim + slice.len() >= output.rank(ir) || map.contains(&(dim as i64));
    let fits = slice.len() <= output.rank(ir)
        && (0..output.rank(ir)).all(is_placed)
        && updates.element(ir) == output.element(ir);
    ensure!(fits, "cannot place slices of {} in {}", updates.display(ir), output.display(ir));
    region(ir, op, &[output.element(ir); 2], output.element(ir))
}

pub fn attention(ir: &Ir, op: Op) -> Result {
    let types = operand_types(ir, op, &[(3, 1), (4, 1)])?;
    let (element, output) = (types[0].element(ir), types[types.len() - 1]);
    let ([batch @ .., queries, depth], [.., keys, width]) = (types[0].shape(ir), types[2].shape(ir)) else {
        bail!("needs operands of rank 2 or more");
    };
    ensure!(element.is_float(ir), "needs floats, found {}", types[0].display(ir));
    let matrices = |rows: &i64, columns: &i64| [batch, &[*rows, *columns]].concat();
    shaped(ir, types[1], &matrices(keys, depth), element)?;
    shaped(ir, types[2], &matrices(keys, width), element)?;
    shaped(ir, output, &matrices(queries, width), element)?;
    match types[3..] {
        [mask, _] => {
            shaped(ir, mask, &matrices(queries, keys), if mask.element(ir) == Type::I1 { Type::I1 } else { element })
        }
        _ => Ok(()),
    }
}
