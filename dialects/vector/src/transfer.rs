//! What `vector.transfer_read` and `vector.transfer_write` share: parts, syntax and checks.

use purlin_interfaces::{Mixed, MixedList, Slice};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::text::{OpParser, OpPrinter, OperandRef, OperandRefs, Token};
use purlin_ir::{Attr, Ir, Op, OpState, Result, Rewriter, Type, Use, Value, Values, bail, ensure};

use crate::{Dimension, Mask, TransferRead, TransferWrite, UNIT, dimension, dimensions, vector_of};

purlin_ir::union_view! {
    /// A view of either transfer op.
    pub Transfer = TransferRead | TransferWrite
}

impl Transfer {
    /// Whether this is `vector.transfer_write`.
    pub fn is_write(self, ir: &Ir) -> bool {
        self.0.is::<TransferWrite>(ir)
    }

    /// The operand that is the memref or tensor.
    pub fn base_use(self, ir: &Ir) -> Use {
        self.0.operand_use(ir, self.is_write(ir).into())
    }

    /// The memref or tensor.
    pub fn base(self, ir: &Ir) -> Value {
        self.base_use(ir).value(ir)
    }

    /// Where in the base the vector starts.
    pub fn indices(self, ir: &Ir) -> &[Value] {
        self.0.operand_group(ir, 1 + usize::from(self.is_write(ir)))
    }

    /// The vector that is read or written.
    pub fn vector(self, ir: &Ir) -> Value {
        if self.is_write(ir) { self.0.operand(ir, 0) } else { self.0.result(ir, 0) }
    }

    /// Which elements take part, in the order of the base's dimensions.
    pub fn mask(self, ir: &Ir) -> Option<Value> {
        self.0.operand_group(ir, 3).first().copied()
    }

    /// For each dimension of the vector, the dimension of the base that it runs along, or 0 for a broadcast.
    pub fn permutation_map(self, ir: &Ir) -> &AffineMap {
        self.0.attr(ir, "permutation_map").and_then(|map| map.as_map(ir)).expect("a verified transfer has a map")
    }

    /// For each result of the map, whether the transfer is known to stay inside the base.
    pub fn in_bounds(self, ir: &Ir) -> impl ExactSizeIterator<Item = bool> {
        let flags = self.0.attr(ir, "in_bounds").and_then(|flags| flags.as_array(ir));
        flags.unwrap_or_default().iter().map(|&flag| flag == Attr::TRUE)
    }

    /// Whether every element of the vector is transferred: none is masked off or may be outside.
    pub fn is_complete(self, ir: &Ir) -> bool {
        !self.is_masked(ir) && self.in_bounds(ir).all(|inside| inside)
    }

    /// Whether the op has a mask of its own, or is under a `vector.mask`.
    pub fn is_masked(self, ir: &Ir) -> bool {
        self.mask(ir).is_some() || Mask::around(ir, self.0).is_some()
    }

    /// Whether the vector is known to lie over every element of the base.
    pub fn overwrites_all(self, ir: &Ir) -> bool {
        let (base, vector) = (self.base(ir).ty(ir), self.vector(ir).ty(ir));
        let covers = |(dim, size): (usize, &i64)| {
            let written = self.permutation_map(ir).result_of_dim(dim).map_or(1, |result| vector.shape(ir)[result]);
            (0..=written).contains(size) && self.indices(ir)[dim].constant_int(ir) == Some(0)
        };
        !self.is_masked(ir) && base.shape(ir).iter().enumerate().all(covers)
    }

    /// Builds a transfer like this one, of another vector type or vector, at another place.
    pub fn rebuild(self, rw: &mut Rewriter, written: Option<Value>, ty: Type, access: &Access) -> Transfer {
        let Access { base, indices, map, in_bounds, mask } = access;
        let op = match written {
            Some(vector) => TransferWrite::of(rw, vector, *base, indices, map, in_bounds).0,
            None => TransferRead::of(rw, ty, *base, indices, TransferRead(self.0).padding(rw), map, in_bounds).0,
        };
        rw.set_operand_group(op, 3, mask.as_slice());
        Transfer(op)
    }

    /// The place that the transfer touches, to adjust for [`Transfer::rebuild`].
    pub fn access(self, ir: &Ir) -> Access {
        Access {
            base: self.base(ir),
            indices: self.indices(ir).into(),
            map: self.permutation_map(ir).clone(),
            in_bounds: self.in_bounds(ir).collect(),
            mask: self.mask(ir),
        }
    }

    /// How far the vector reaches along each dimension of the base.
    pub fn extents(self, ir: &Ir) -> Vec<Dimension> {
        let (map, ty) = (self.permutation_map(ir), self.vector(ir).ty(ir));
        (0..map.num_dims()).map(|dim| map.result_of_dim(dim).map_or(UNIT, |along| dimension(ir, ty, along))).collect()
    }

    /// The part of the base that the vector lies over, unless its size is scalable.
    pub fn footprint(self, ir: &Ir) -> Option<Slice> {
        let sizes = self.extents(ir).into_iter().map(|(size, scalable)| (!scalable).then_some(Mixed::Static(size)));
        let sizes: MixedList = sizes.collect::<Option<_>>()?;
        Some(Slice::dense(self.indices(ir).iter().map(|&index| index.into()).collect(), sizes))
    }
}

/// The place that a transfer touches.
#[derive(Clone, Debug)]
pub struct Access {
    /// The memref or tensor.
    pub base: Value,
    /// Where in the base the vector starts.
    pub indices: Values,
    /// See [`Transfer::permutation_map`].
    pub map: AffineMap,
    /// See [`Transfer::in_bounds`].
    pub in_bounds: Vec<bool>,
    /// The op's own mask.
    pub mask: Option<Value>,
}

fn flags(in_bounds: &[bool]) -> Vec<Attr> {
    in_bounds.iter().map(|&inside| Attr::bool(inside)).collect()
}

impl TransferRead {
    /// Builds a read with no mask.
    pub fn of(
        rw: &mut Rewriter,
        ty: Type,
        base: Value,
        indices: &[Value],
        padding: Value,
        map: &AffineMap,
        in_bounds: &[bool],
    ) -> Self {
        Self::build(rw, ty, base, indices, padding, None, map, &flags(in_bounds))
    }
}

impl TransferWrite {
    /// Builds a write with no mask.
    pub fn of(
        rw: &mut Rewriter,
        vector: Value,
        base: Value,
        indices: &[Value],
        map: &AffineMap,
        in_bounds: &[bool],
    ) -> Self {
        let result = Some(base.ty(rw)).filter(|ty| ty.is_tensor(rw));
        Self::build(rw, result, vector, base, indices, None, map, &flags(in_bounds))
    }
}

/// The map that the custom form leaves out: the vector runs along the base's last dimensions.
fn default_map(ir: &Ir, base: Type, vector: Type) -> Result<AffineMap> {
    if base.rank(ir) == 0 && vector.shape(ir) == [1] && !base.element(ir).is_vector(ir) {
        return Ok(AffineMap::new(0, 0, [AffineExpr::from(0)]));
    }
    match vector.rank(ir).checked_sub(base.element(ir).rank(ir)).filter(|&rank| rank <= base.rank(ir)) {
        Some(rank) => Ok(AffineMap::minor_identity(base.rank(ir), rank)),
        None => bail!("needs a 'permutation_map' to relate {} and {}", base.display(ir), vector.display(ir)),
    }
}

/// The mask has the vector's dimensions but for broadcasts, in the order of the base's.
pub fn transfer_mask_type(ir: &Ir, vector: Type, map: &AffineMap) -> Type {
    let along = map.results().iter().zip(dimensions(ir, vector));
    let mut along: Vec<_> = along.filter_map(|(result, size)| Some((result.as_dim()?, size))).collect();
    along.sort_unstable();
    if along.is_empty() {
        along.push((0, (1, false)));
    }
    vector_of(ir, along.into_iter().map(|(_, size)| size), Type::I1)
}

/// Reads `%base[%i, %j]`.
fn parse_access(p: &mut OpParser) -> Result<(OperandRef, OperandRefs)> {
    Ok((p.operand()?, p.operand_list(Token::LBracket)?))
}

/// Reads `, %mask {attributes} : type, type` and fills in the defaults. Returns the base's and the vector's type and
/// the mask.
fn parse_tail(p: &mut OpParser, state: &mut OpState) -> Result<(Type, Type, Values)> {
    let ctx = p.ctx;
    let mask = if p.eat(Token::Comma) { Some(p.operand()?) } else { None };
    p.attr_dict(state)?;
    let first = p.colon_type()?;
    p.expect(Token::Comma)?;
    let (base, vector) = if state.def == TransferRead::DEF { (first, p.ty()?) } else { (p.ty()?, first) };
    ensure!(vector.is_vector(ctx), "needs a vector type, found {}", vector.display(ctx));
    let map = match state.attr(ctx, "permutation_map").and_then(|map| map.as_map(ctx)) {
        Some(map) => map.clone(),
        None => default_map(&p.rw, base, vector)?,
    };
    let mask_type = transfer_mask_type(&p.rw, vector, &map);
    let in_bounds = Attr::array(ctx, vec![Attr::FALSE; map.num_results()]);
    for (name, default) in [("in_bounds", in_bounds), ("permutation_map", Attr::map(ctx, map))] {
        state.set_attr(ctx, name, state.attr(ctx, name).unwrap_or(default));
    }
    Ok((base, vector, p.resolve_as(mask.as_slice(), mask_type)?))
}

pub(crate) fn parse_read(p: &mut OpParser, state: &mut OpState) -> Result {
    let (base, indices) = parse_access(p)?;
    p.expect(Token::Comma)?;
    let padding = p.operand()?;
    let (base_type, vector_type, mask) = parse_tail(p, state)?;
    state.add_operands(&[p.resolve(base, base_type)?]);
    state.add_operands(&p.resolve_as(&indices, Type::INDEX)?);
    state.add_operands(&[p.resolve(padding, base_type.element(p.ctx))?]);
    state.add_operands(&mask);
    state.result_types.push(vector_type);
    Ok(())
}

pub(crate) fn parse_write(p: &mut OpParser, state: &mut OpState) -> Result {
    let vector = p.operand()?;
    p.expect(Token::Comma)?;
    let (base, indices) = parse_access(p)?;
    let (base_type, vector_type, mask) = parse_tail(p, state)?;
    state.add_operands(&[p.resolve(vector, vector_type)?]);
    state.add_operands(&[p.resolve(base, base_type)?]);
    state.add_operands(&p.resolve_as(&indices, Type::INDEX)?);
    state.add_operands(&mask);
    state.result_types.extend(base_type.is_tensor(p.ctx).then_some(base_type));
    Ok(())
}

pub(crate) fn print(p: &mut OpPrinter, op: Op) {
    let (ir, transfer) = (p.ir, Transfer(op));
    let (leading, rest) = op.operands(ir).split_at(transfer.base_use(ir).position(ir) + 1);
    let (indices, trailing) = rest.split_at(transfer.indices(ir).len());
    p.write(" ");
    p.values(leading);
    p.write("[");
    p.values(indices);
    p.write(if trailing.is_empty() { "]" } else { "], " });
    p.values(trailing);
    let map = if transfer.permutation_map(ir).is_minor_identity() { "permutation_map" } else { "" };
    p.attr_dict(op, &[map, if transfer.in_bounds(ir).any(|inside| inside) { "" } else { "in_bounds" }]);
    p.write(" : ");
    p.value_types(&if transfer.is_write(ir) { [leading[0], leading[1]] } else { [leading[0], transfer.vector(ir)] });
}

pub(crate) fn verify(ir: &Ir, op: Op) -> Result {
    let transfer = Transfer(op);
    let (base, vector, map) = (transfer.base(ir).ty(ir), transfer.vector(ir).ty(ir), transfer.permutation_map(ir));
    let (rank, element) = (base.rank(ir), base.element(ir));
    ensure!(base.is_ranked(ir) && !base.is_vector(ir), "needs a ranked memref or tensor, found {}", base.display(ir));
    ensure!(transfer.indices(ir).len() == rank, "needs {rank} indices, found {}", transfer.indices(ir).len());
    let row_bits = |ty: Type| {
        i128::from(*ty.shape(ir).last().unwrap_or(&1)) * i128::from(ty.element(ir).bit_width(ir).unwrap_or(1))
    };
    let fits = element.rank(ir) <= vector.rank(ir)
        && row_bits(vector).checked_rem(row_bits(element)).is_none_or(|rest| rest == 0);
    ensure!(fits, "cannot make a {} of whole elements of {}", vector.display(ir), base.display(ir));
    let results = vector.rank(ir) - element.rank(ir);
    let has_shape = map.num_dims() == rank && map.num_symbols() == 0 && map.num_results() == results;
    ensure!(has_shape, "needs a 'permutation_map' from {rank} dimensions to {results}, found {map}");
    let mut dims: Vec<_> =
        map.results().iter().filter(|result| result.as_const() != Some(0)).map(AffineExpr::as_dim).collect();
    ensure!(!transfer.is_write(ir) || dims.len() == results, "cannot broadcast");
    dims.sort_unstable();
    let is_permutation = !dims.contains(&None) && dims.windows(2).all(|pair| pair[0] != pair[1]);
    ensure!(is_permutation, "needs each result of 'permutation_map' to be 0 or a dimension of its own, found {map}");
    ensure!(
        transfer.in_bounds(ir).len() == results,
        "needs {results} flags in 'in_bounds', found {}",
        transfer.in_bounds(ir).len()
    );
    if let Some(mask) = transfer.mask(ir) {
        ensure!(!element.is_vector(ir), "cannot have a mask when the base's elements are vectors");
        let wanted = transfer_mask_type(ir, vector, map);
        ensure!(
            mask.ty(ir) == wanted,
            "needs a mask of type {}, found {}",
            wanted.display(ir),
            mask.ty(ir).display(ir)
        );
    }
    if let Some(padding) = op.cast::<TransferRead>(ir).map(|read| read.padding(ir).ty(ir)) {
        ensure!(padding == element, "needs padding of type {}, found {}", element.display(ir), padding.display(ir));
    }
    Ok(())
}
