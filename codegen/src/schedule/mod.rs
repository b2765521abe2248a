//! The CPU schedule: each structured op on buffers becomes a call of a kernel, and equal ops share one.
//!
//! A kernel is either an op that the run time has a [`Library`] function for, or a nest of loops over vectors.

mod blocking;
mod body;
mod kernel;
mod library;
mod nest;
mod overlap;

pub(crate) use library::{Library, fill_is_absorbed};
pub(crate) use nest::{LinearMap, extents};
pub(crate) use overlap::{can_reorder, guard_against_overlap};
use purlin_func::{Call, Func, Return};
use purlin_interfaces::is_pure;
use purlin_ir::{Attr, DYNAMIC, Ir, Location, Mapping, Name, Op, Point, Rewriter, SymbolTables, Type, Value};
use purlin_linalg::Structured;
use rustc_hash::FxHashMap;

use crate::Target;

/// Marks a kernel that cannot fail.
pub(crate) const INFALLIBLE: &str = "purlin.infallible";

/// Marks a kernel whose last two arguments choose a part of its work: the part's number, and how many there are. The
/// value is how many elements an operand must have for threads to pay.
pub(crate) const SHARED: &str = "purlin.shared";

/// A piece of the description by which equal kernels are found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    Name(&'static str),
    Attr(Option<Attr>),
    Type(Type),
    Value(usize),
    /// Where an op that may fail is, so that its error is located there.
    Place(Location),
}

/// What some ops compute, and from what.
#[derive(Default)]
struct Outline {
    tokens: Vec<Token>,
    numbers: FxHashMap<Value, usize>,
    arguments: Vec<Value>,
    constants: Vec<Op>,
    may_fail: bool,
}

impl Outline {
    /// Starts afresh, in the same storage.
    fn describe(&mut self, ir: &Ir, ops: &[Op]) {
        self.tokens.clear();
        self.numbers.clear();
        self.arguments.clear();
        self.constants.clear();
        self.may_fail = false;
        for op in ops.iter().flat_map(|op| op.walk(ir)) {
            self.tokens.push(Token::Name(op.def(ir).name));
            self.tokens.extend(op.properties(ir).iter().copied().map(Token::Attr));
            op.operands(ir).iter().for_each(|&operand| self.refer(ir, operand));
            for &value in op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir))) {
                self.numbers.insert(value, self.numbers.len());
                self.tokens.push(Token::Type(value.ty(ir)));
            }
            if !ops.contains(&op) && !is_pure(ir, op) && !op.is::<purlin_linalg::Index>(ir) {
                self.tokens.push(Token::Place(op.location(ir)));
                self.may_fail = true;
            }
        }
    }

    fn refer(&mut self, ir: &Ir, value: Value) {
        if !self.numbers.contains_key(&value) {
            self.numbers.insert(value, self.numbers.len());
            self.tokens.extend([Token::Attr(value.constant(ir)), Token::Type(passed_type(ir, value.ty(ir)))]);
            match value.defining_op(ir).filter(|op| op.constant(ir).is_some()) {
                Some(constant) => self.constants.push(constant),
                None => self.arguments.push(value),
            }
        }
        self.tokens.push(Token::Value(self.numbers[&value]));
    }
}

/// Slices that differ only in where they start share a kernel.
fn passed_type(ir: &Ir, ty: Type) -> Type {
    match ty.layout(ir).and_then(|_| ty.strides_and_offset(ir)) {
        Some((strides, _)) => purlin_memref::types::strided(ir, ty, ty.shape(ir), &strides, DYNAMIC),
        None => ty,
    }
}

/// Replaces the structured ops in a module by calls. Each must be one that [`can_reorder`]. In code that stands alone,
/// contractions become loops like all others.
pub(crate) fn outline_kernels(rw: &mut Rewriter, module: Op, target: Target) {
    let has_runtime = !target.stands_alone;
    let (keys, mut outline) = (bumpalo::Bump::new(), Outline::default());
    let (mut kernels, mut symbols) = (FxHashMap::<&[Token], (Name, bool)>::default(), SymbolTables::default());
    let structured_ops = |ir: &Ir| module.walk(ir).filter_map(|op| op.cast(ir)).collect::<Vec<Structured>>();
    structured_ops(rw).into_iter().for_each(|op| _ = library::widen_inputs(rw, op));
    let all = structured_ops(rw);
    all.iter().for_each(|&op| library::sink_fill(rw, op));
    for op in all.into_iter().rev() {
        if op.0.is_erased(rw) {
            continue;
        }
        let fill = op.0.prev(rw).filter(|&previous| has_runtime && fill_is_absorbed(rw, previous));
        let ops: Vec<Op> = fill.into_iter().chain([op.0]).collect();
        outline.describe(rw, &ops);
        if !kernels.contains_key(&outline.tokens[..]) {
            rw.point = Point::End(module.region(rw, 0).entry(rw));
            let kernel = build_kernel(rw, &ops, &outline, target);
            let is_shared = kernel.0.attr(rw, SHARED).is_some();
            kernels.insert(keys.alloc_slice_copy(&outline.tokens), (symbols.insert(rw, kernel.0), is_shared));
        }
        rw.before(op.0);
        for argument in &mut outline.arguments {
            let ty = passed_type(rw, argument.ty(rw));
            if ty != argument.ty(rw) {
                *argument = purlin_memref::Cast::to(rw, ty, *argument);
            }
        }
        let (name, is_shared) = kernels[&outline.tokens[..]];
        if is_shared {
            outline.arguments.extend([0, 1].map(|number| purlin_arith::Constant::index(rw, number)));
        }
        Call::build(rw, &[], &outline.arguments, name);
        ops.into_iter().for_each(|op| rw.erase_op(op));
    }
}

fn build_kernel(rw: &mut Rewriter, ops: &[Op], outline: &Outline, target: Target) -> Func {
    let op = Structured(ops[ops.len() - 1]);
    let stays = Library::of(rw, op).is_some_and(|kind| !target.stands_alone || kind != Library::Contraction);
    let least_shared = (target.has_threads && !stays).then(|| body::least_shared_size(rw, op)).flatten();
    let mut types: Vec<Type> = outline.arguments.iter().map(|argument| passed_type(rw, argument.ty(rw))).collect();
    types.extend(least_shared.iter().flat_map(|_| [Type::INDEX; 2]));
    rw.location = op.0.location(rw);
    let function = Func::create(rw, rw.name("kernel"), &types, &[]);
    rw.set_attr(function.0, "sym_visibility", Attr::string(rw, "private"));
    rw.set_attr(function.0, SHARED, least_shared.map(|least| Attr::int(rw, Type::I64, least)));
    let entry = function.entry(rw).expect("the function has a body");
    rw.point = Point::End(entry);
    let (arguments, part) = entry.arguments(rw).split_at(outline.arguments.len());
    let (mut mapping, part) = (Mapping::of(&outline.arguments, arguments), part.try_into().ok());
    let last = outline.constants.iter().chain(ops).map(|&op| rw.clone_op(op, &mut mapping)).last();
    Return::build(rw, &[]);
    if let Some(op) = last.filter(|_| !stays) {
        kernel::lower(rw, Structured(op), target, part);
    }
    let may_fail = outline.may_fail || function.0.walk(rw).any(|op| op.is::<purlin_memref::Alloc>(rw));
    rw.set_attr(function.0, INFALLIBLE, (!may_fail).then_some(Attr::UNIT));
    function
}
