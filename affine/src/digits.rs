//! The folds and canonical forms of `linearize_index` and `delinearize_index`, which convert between an index and its
//! digits in a mixed radix.

use purlin_interfaces::{Fold, Folded, FoldedResults, Mixed, MixedList, folded_index, index_constant, require};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Attr, Context, Ir, Op, Point, Rewriter, Type, Value, Values, known_size, size_product};
use purlin_passes::PatternSet;

use crate::apply;
use crate::ops::{DelinearizeIndex, LinearizeIndex};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, LinearizeIndex>(&fold_linearize);
    ctx.attach::<dyn Fold, DelinearizeIndex>(&FoldDelinearize);
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add_for(ctx, &[LinearizeIndex::DEF, DelinearizeIndex::DEF], constant_basis)
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, cancel_common_tail);
        set.add(ctx, drop_unit_results);
        set.add(ctx, split_last_digit);
        set.add(ctx, merge_delinearized_digits);
        set.add(ctx, drop_zero_digits);
    });
}

/// A digit and its size. Only the outermost may have none.
pub type Digit = (Value, Option<Mixed>);

fn digits(values: &[Value], basis: MixedList) -> Vec<Digit> {
    let unbounded = (basis.len() < values.len()).then_some(None);
    values.iter().copied().zip(unbounded.into_iter().chain(basis.into_iter().map(Some))).collect()
}

impl LinearizeIndex {
    /// The digits, outermost first.
    pub fn digits(self, ir: &Ir) -> Vec<Digit> {
        digits(self.multi_index(ir), self.basis(ir))
    }
}

impl DelinearizeIndex {
    /// The digits, outermost first.
    pub fn digits(self, ir: &Ir) -> Vec<Digit> {
        digits(self.multi_index(ir), self.basis(ir))
    }
}

fn basis_of(digits: &[Digit]) -> MixedList {
    digits.iter().filter_map(|digit| digit.1).collect()
}

fn linearize(rw: &mut Rewriter, digits: &[Digit], disjoint: bool) -> Value {
    if digits.is_empty() {
        return index_constant(rw, 0);
    }
    let values: Values = digits.iter().map(|digit| digit.0).collect();
    LinearizeIndex::with_basis(rw, &values, &basis_of(digits), disjoint).linear_index(rw)
}

/// Splits `index` into new digits with the sizes of `like`.
fn delinearize(rw: &mut Rewriter, index: Value, like: &[Digit]) -> Values {
    if like.is_empty() {
        return Values::new();
    }
    DelinearizeIndex::with_basis(rw, index, &basis_of(like), like.len()).multi_index(rw).into()
}

fn fold_linearize(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let digits = LinearizeIndex(op).digits(ir);
    if let [(only, _)] = digits[..] {
        return Some(only.into());
    }
    require(LinearizeIndex(op).dynamic_basis(ir).is_empty())?;
    let next = |index: i64, (digit, constant): (&Digit, &Option<Attr>)| {
        index.checked_mul(digit.1.map_or(0, Mixed::or_dynamic))?.checked_add((*constant)?.as_i64(ir)?)
    };
    Some(folded_index(ir, digits.iter().zip(constants).try_fold(0, next)?.into()))
}

struct FoldDelinearize;

impl Fold for FoldDelinearize {
    fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FoldedResults> {
        let op = DelinearizeIndex(op);
        if op.multi_index(ir).len() == 1 {
            return Some([op.linear_index(ir).into()].into_iter().collect());
        }
        require(op.dynamic_basis(ir).is_empty())?;
        let (mut rest, mut results) = (constants[0]?.as_i64(ir)?, Vec::new());
        for &size in op.static_basis(ir).iter().rev().take(op.multi_index(ir).len() - 1) {
            results.push(rest.rem_euclid(size));
            rest = rest.div_euclid(size);
        }
        Some([rest].into_iter().chain(results.into_iter().rev()).map(|digit| folded_index(ir, digit.into())).collect())
    }
}

fn constant_basis(rw: &mut Rewriter, op: Op) -> Option<()> {
    let old = Mixed::join(op.properties(rw)[0]?.as_int_array(rw)?, op.operand_group(rw, 1));
    let new: MixedList = old.iter().map(|size| size.folded_if(rw, |size| size > 0)).collect();
    require(new != old)?;
    let (sizes, operands) = Mixed::split(&new);
    rw.set_property(op, 0, Some(Attr::int_array(rw, Type::I64, &sizes)));
    rw.set_operand_group(op, 1, &operands);
    Some(())
}

/// The digits that a disjoint `linearize_index` made the operand of `op` from.
fn source_digits(ir: &Ir, op: DelinearizeIndex) -> Option<Vec<Digit>> {
    op.linear_index(ir)
        .defined_by::<LinearizeIndex>(ir)
        .filter(|source| source.disjoint(ir))
        .map(|source| source.digits(ir))
}

fn cancel_common_tail(rw: &mut Rewriter, op: DelinearizeIndex) -> Option<()> {
    let (from, to) = (source_digits(rw, op)?, op.digits(rw));
    let common = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a.1.is_some() && a.1 == b.1).count();
    // The outermost result is not reduced by its size, so it also takes whatever digits are left.
    let common = if common == to.len() && common < from.len() { common - 1 } else { common };
    require(common > 0)?;
    let (head, tail) = from.split_at(from.len() - common);
    let mut results = Values::new();
    if common < to.len() {
        let index = linearize(rw, head, true);
        results = delinearize(rw, index, &to[..to.len() - common]);
    }
    results.extend(tail.iter().map(|digit| digit.0));
    rw.replace_op(op.0, &results);
    Some(())
}

fn drop_unit_results(rw: &mut Rewriter, op: DelinearizeIndex) -> Option<()> {
    let (digits, is_unit) = (op.digits(rw), |digit: &Digit| digit.1 == Some(Mixed::Static(1)));
    let kept: Vec<_> = digits.iter().copied().filter(|digit| !is_unit(digit)).collect();
    require(kept.len() < digits.len())?;
    let zero = index_constant(rw, 0);
    let mut new = delinearize(rw, op.linear_index(rw), &kept).into_iter();
    let results: Values =
        digits.iter().filter_map(|digit| if is_unit(digit) { Some(zero) } else { new.next() }).collect();
    rw.replace_op(op.0, &results);
    Some(())
}

/// Where several last results together have the size of the source's last digit, takes them from that digit alone.
fn split_last_digit(rw: &mut Rewriter, op: DelinearizeIndex) -> Option<()> {
    let (from, to) = (source_digits(rw, op)?, op.digits(rw));
    let (&(last, size), head) = from.split_last()?;
    let (size, sizes) = (known_size(size?.or_dynamic())?, op.static_basis(rw));
    let count = (1..=sizes.len()).find(|count| size_product(&sizes[sizes.len() - count..]) == size)?;
    require(count > 1 && (count < to.len() || head.is_empty()))?;
    let (outer, inner) = to.split_at(to.len() - count);
    let index = linearize(rw, head, true);
    let mut results = delinearize(rw, index, outer);
    results.extend(delinearize(rw, last, inner));
    rw.replace_op(op.0, &results);
    Some(())
}

/// The size of the one digit that stands for all of `digits`; `None` if the outermost has none.
fn joint_size(rw: &mut Rewriter, digits: &[Digit]) -> Option<Mixed> {
    let sizes: MixedList = digits.iter().map(|digit| digit.1).collect::<Option<_>>()?;
    let product = (0..sizes.len()).map(AffineExpr::symbol).reduce(|product, size| product * size)?;
    Some(apply(rw, product, &sizes))
}

/// Turns a run of digits that one `delinearize_index` produced, with the same sizes, into one digit.
fn merge_delinearized_digits(rw: &mut Rewriter, op: LinearizeIndex) -> Option<()> {
    let (mut digits, disjoint) = (op.digits(rw), op.disjoint(rw));
    let (run, source, first) = (0..digits.len()).find_map(|start| {
        let (value, size) = digits[start];
        let (source, first) = (value.defined_by::<DelinearizeIndex>(rw)?, value.position(rw));
        let made = &source.digits(rw)[first..];
        require(made[0].1 == size || (first == 0 && (start == 0 || (disjoint && made[0].1.is_none()))))?;
        let length = 1 + digits[start..].iter().zip(made).skip(1).take_while(|(used, made)| used == made).count();
        (length > 1).then_some((start..start + length, source, first))
    })?;
    let mut made = source.digits(rw);
    let (used, mut fine) = (digits[run.clone()].to_vec(), made[first..first + run.len()].to_vec());
    // A leading size is a promise. The ops that replace the source may run where `op` does not, so they promise no
    // more than the source did.
    fine[0].1 = used[0].1.and(fine[0].1);
    let (size, replacements) = rw.at(Point::Before(source.0), |rw| {
        let size = joint_size(rw, &fine);
        let replacements = (fine.len() < made.len()).then(|| {
            made.splice(first..first + fine.len(), [(fine[0].0, size)]);
            let coarse = delinearize(rw, source.linear_index(rw), &made);
            (coarse[first], [&coarse[..first], &delinearize(rw, coarse[first], &fine), &coarse[first + 1..]].concat())
        });
        (size, replacements)
    });
    let size = if used == fine { size } else { joint_size(rw, &used) };
    digits.splice(run, [(replacements.as_ref().map_or(source.linear_index(rw), |new| new.0), size)]);
    let index = linearize(rw, &digits, disjoint);
    rw.replace_op(op.0, &[index]);
    replacements.into_iter().for_each(|(_, results)| rw.replace_op(source.0, &results));
    Some(())
}

/// Drops a leading zero, and each digit of size 1 that must be zero.
fn drop_zero_digits(rw: &mut Rewriter, op: LinearizeIndex) -> Option<()> {
    let (digits, disjoint) = (op.digits(rw), op.disjoint(rw));
    let matters = |(position, (value, size)): &(usize, Digit)| {
        let is_unit = *size == Some(Mixed::Static(1));
        if value.constant_int(rw) == Some(0) { !is_unit && *position > 0 } else { !(is_unit && disjoint) }
    };
    let kept: Vec<_> = digits.iter().copied().enumerate().filter(matters).map(|(_, digit)| digit).collect();
    require(kept.len() < digits.len())?;
    let index = linearize(rw, &kept, disjoint);
    rw.replace_op(op.0, &[index]);
    Some(())
}
