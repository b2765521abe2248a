//! The op declarations.

use purlin_interfaces::{Mixed, MixedList};
use purlin_ir::constraint::{ANY, INDEX, RANKED_MEMREF, RANKED_TENSOR, SHAPED, VECTOR, same};
use purlin_ir::format::MIXED_LIST;
use purlin_ir::property::{Array, Bool, I64Array, Int64, Map, Str};
use purlin_ir::{DYNAMIC, Ir, Op, Result, Type, TypeData, Value, bail, ensure, enum_attr, ops};

use crate::transfer;

/// A position that makes the result of an extraction or insertion poison.
pub const POISON_INDEX: i64 = -1;

enum_attr! {
    /// What `vector.print` prints after its value.
    pub enum Punctuation: "vector.punctuation" {
        None = 0 "no_punctuation", Newline = 1 "newline", Comma = 2 "comma", Open = 3 "open", Close = 4 "close",
    }
}

enum_attr! {
    /// How a reduction combines elements. Only ops that pass through use it.
    pub enum CombiningKind: "vector.kind" {
        Add = 0 "add", Mul = 1 "mul", MinUI = 2 "minui", MinSI = 3 "minsi", MinNumF = 4 "minnumf", MaxUI = 5 "maxui",
        MaxSI = 6 "maxsi", MaxNumF = 7 "maxnumf", And = 8 "and", Or = 9 "or", Xor = 10 "xor",
        MinimumF = 11 "minimumf", MaximumF = 12 "maximumf",
    }
}

enum_attr! {
    /// The role of a dimension of a contraction. Only ops that pass through use it.
    pub enum IteratorType: "vector.iterator_type" { Parallel = 0 "parallel", Reduction = 1 "reduction" }
}

ops! {
    /// Repeats a scalar or a vector along new leading dimensions, and along those of size one.
    op Broadcast "vector.broadcast" (source: ANY) -> (result: VECTOR) {
        traits: PURE;
        format: "$source attr-dict `:` type($source) `to` type($result)";
        verify: verify_broadcast;
    }

    /// The element or the sub-vector at a position of the leading dimensions.
    op Extract "vector.extract" (source: VECTOR, dynamic_position: [INDEX]) -> (result: ANY) {
        properties: (static_position: I64Array);
        traits: PURE;
        format: "$source `` custom<MIXED_LIST>($dynamic_position, $static_position) attr-dict `:` type($result) `from` type($source)";
        verify: |ir, op| {
            let view = Extract(op);
            verify_part(ir, view.result(ir), view.source(ir), view.static_position(ir), view.dynamic_position(ir))
        };
    }

    /// A vector with the element or the sub-vector at a position replaced.
    op Insert "vector.insert" (value: ANY, dest: VECTOR, dynamic_position: [INDEX]) -> (result: VECTOR = same(dest)) {
        properties: (static_position: I64Array);
        traits: PURE;
        format: "$value `,` $dest custom<MIXED_LIST>($dynamic_position, $static_position) attr-dict `:` type($value) `into` type($dest)";
        verify: |ir, op| {
            let view = Insert(op);
            verify_part(ir, view.value(ir), view.dest(ir), view.static_position(ir), view.dynamic_position(ir))
        };
    }

    /// Reads a vector from consecutive elements of a memref.
    op Load "vector.load" (base: RANKED_MEMREF, indices: [INDEX]) -> (result: VECTOR) {
        properties: (nontemporal: Bool? = false, alignment: Int64?);
        format: "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)";
        verify: |ir, op| verify_access(ir, Load(op).result(ir), &op.operands(ir)[0..], Load(op).alignment(ir));
    }

    /// Writes a vector to consecutive elements of a memref.
    op Store "vector.store" (value: VECTOR, base: RANKED_MEMREF, indices: [INDEX]) {
        properties: (nontemporal: Bool? = false, alignment: Int64?);
        format: "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)";
        verify: |ir, op| verify_access(ir, Store(op).value(ir), &op.operands(ir)[1..], Store(op).alignment(ir));
    }

    /// Reads a vector from a memref or tensor. Elements that are outside it, or masked off, are the padding.
    op TransferRead "vector.transfer_read" (base: SHAPED, indices: [INDEX], padding: ANY, mask: VECTOR?) -> (vector: VECTOR) {
        properties: (permutation_map: Map, in_bounds: Array);
        parse: transfer::parse_read;
        print: transfer::print;
        verify: transfer::verify;
    }

    /// Writes a vector to a memref or tensor. Elements that are outside it, or masked off, are dropped.
    op TransferWrite "vector.transfer_write" (vector: VECTOR, base: SHAPED, indices: [INDEX], mask: VECTOR?)
        -> (result: RANKED_TENSOR?) {
        properties: (permutation_map: Map, in_bounds: Array);
        parse: transfer::parse_write;
        print: transfer::print;
        verify: transfer::verify;
    }

    /// Prints a number or a vector, a string, or just punctuation.
    op Print "vector.print" (source: ANY?) {
        properties: (punctuation: Punctuation = Punctuation::Newline, stringLiteral: Str?);
        format: "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict";
    }
}

impl Extract {
    /// The indices into the leading dimensions.
    pub fn position(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_position(ir), self.dynamic_position(ir))
    }
}

impl Insert {
    /// The indices into the leading dimensions.
    pub fn position(self, ir: &Ir) -> MixedList {
        Mixed::join(self.static_position(ir), self.dynamic_position(ir))
    }
}

/// Each dimension's size and whether it is scalable; nothing for a scalar.
pub(crate) fn dimensions(ir: &Ir, ty: Type) -> impl DoubleEndedIterator<Item = (i64, bool)> {
    ty.shape(ir).iter().copied().zip(ty.scalable_dims(ir).iter().copied())
}

/// The vector type of these dimensions.
pub(crate) fn vector_of(ir: &Ir, dimensions: impl IntoIterator<Item = (i64, bool)>, element: Type) -> Type {
    let (shape, scalable) = dimensions.into_iter().unzip();
    ir.intern_type(TypeData::Vector { shape, scalable, element })
}

/// Whether a value of one type can be broadcast to another.
pub(crate) fn is_broadcastable(ir: &Ir, from: Type, to: Type) -> bool {
    let fits =
        dimensions(ir, from).rev().zip(dimensions(ir, to).rev()).all(|(from, to)| from == to || from == (1, false));
    from == to.element(ir)
        || (from.is_vector(ir) && from.element(ir) == to.element(ir) && from.rank(ir) <= to.rank(ir) && fits)
}

fn verify_broadcast(ir: &Ir, op: Op) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    ensure!(is_broadcastable(ir, from, to), "cannot repeat {} to fill {}", from.display(ir), to.display(ir));
    Ok(())
}

fn verify_part(ir: &Ir, part: Value, whole: Value, position: &[i64], values: &[Value]) -> Result {
    let (part, whole) = (part.ty(ir), whole.ty(ir));
    Mixed::verify_list("indices", position.len(), position, values)?;
    ensure!(position.len() <= whole.rank(ir), "has {} indices into {}", position.len(), whole.display(ir));
    for (&index, &size) in position.iter().zip(whole.shape(ir)) {
        ensure!(
            index == DYNAMIC || (POISON_INDEX..size).contains(&index),
            "has the index {index} in a dimension of size {size}"
        );
    }
    let rest = vector_of(ir, dimensions(ir, whole).skip(position.len()), whole.element(ir));
    let wanted = if rest.rank(ir) == 0 { whole.element(ir) } else { rest };
    let is_lone_element =
        rest.rank(ir) == 0 && part.is_vector(ir) && part.element_count(ir) == Some(1) && part.element(ir) == wanted;
    ensure!(
        part == wanted || is_lone_element,
        "reaches {} at this position, not {}",
        wanted.display(ir),
        part.display(ir)
    );
    Ok(())
}

/// `access` is the memref and its indices.
fn verify_access(ir: &Ir, vector: Value, access: &[Value], alignment: Option<i64>) -> Result {
    let (vector, memref) = (vector.ty(ir), access[0].ty(ir));
    let (vector_text, memref_text) = (|| vector.display(ir), || memref.display(ir));
    purlin_shaped::verify::subscripts(ir, access[0], &access[1..])?;
    purlin_shaped::verify::alignment(alignment)?;
    let is_one_element = vector.element_count(ir) == Some(1) && !vector.scalable_dims(ir).contains(&true);
    ensure!(
        is_one_element || memref.has_unit_inner_stride(ir),
        "needs an innermost stride of 1, found {}",
        memref_text()
    );
    if memref.element(ir) != vector && (memref.element(ir) != vector.element(ir) || memref.rank(ir) < vector.rank(ir)) {
        bail!("cannot find a {} in a {}", vector_text(), memref_text());
    }
    Ok(())
}
