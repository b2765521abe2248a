//! Constants and scalar functions, which need no model of their own.

use purlin_interfaces::{CreatesPoison, ScalarFunction, Speculation};
use purlin_ir::number::Scalar;
use purlin_ir::{Attr, AttrData, Op, Shape, Traits, Type, Value};
use smallvec::SmallVec;

use crate::invent::{Inventor, hash};
use crate::{Array, Data, Datum, Machine, Place, Run};

impl Machine<'_> {
    /// The datum for a constant of a type. A resource with no data gets made-up elements if unknown things are allowed.
    pub fn constant(&mut self, value: Attr, ty: Type) -> Run<Datum> {
        let ir = self.ir;
        self.spend_on_width(ty, ty.element_count(ir).map_or(1, |count| count as usize))?;
        if let Some(scalar) = value.as_scalar(ir) {
            return Ok(scalar.into());
        }
        if let Some(elements) = value.as_elements(ir) {
            let (_, parts) = ty.element(ir).number_parts(ir);
            let element = |position: usize| match parts {
                1 => elements.get(position).into(),
                _ => Array {
                    shape: [2][..].into(),
                    elements: (0..2).map(|part| elements.get(2 * position + part).into()).collect(),
                }
                .into(),
            };
            let elements = (0..self.count(ty.shape(ir))?).map(element).collect();
            return Ok(Array { shape: ty.shape(ir).into(), elements }.into());
        }
        match value.data(ir) {
            AttrData::SymbolRef(_) => self
                .symbols
                .resolve(ir, self.current, value)
                .map(Datum::Function)
                .ok_or_else(|| self.unsupported("names no symbol")),
            AttrData::Sparse { indices, values, .. } => self.sparse(*indices, *values, ty),
            AttrData::DenseResource { resource, .. } if self.world.is_open => {
                let mut inventor = Inventor::new(hash(resource.name(ir).as_str(ir)));
                self.make_up(&mut inventor, Type::tensor(ir, ty.shape(ir), ty.element(ir)), Place::Foreign)
            }
            _ => Err(self.unsupported("has a value with no data that the machine can read")),
        }
    }

    fn sparse(&mut self, indices: Attr, values: Attr, ty: Type) -> Run<Datum> {
        let ir = self.ir;
        let zero = Attr::splat_of(ir, ty.element(ir), 0).and_then(|zero| zero.as_scalar(ir));
        let (Some(zero), Some(indices), Some(values)) = (zero, indices.as_dense(ir), values.as_dense(ir)) else {
            return Err(self.unsupported("has sparse elements that are not numbers"));
        };
        let (mut dense, rank) = (self.filled(ty.shape(ir), zero.into())?, ty.rank(ir));
        for entry in 0..indices.len().checked_div(rank).unwrap_or(values.len()) {
            let coordinate = |dim| indices.get(entry * rank + dim).as_int().and_then(|int| int.to_i64()).unwrap_or(-1);
            let index: Shape = (0..rank).map(coordinate).collect();
            self.write(&mut dense, &index, values.get(entry.min(values.len() - 1)).into())?;
        }
        Ok(dense)
    }

    pub(crate) fn apply(&mut self, op: Op, function: &dyn ScalarFunction) -> Run<Data> {
        let count = match op.operands(self.ir).last().map(|operand| self.get(*operand)) {
            Some(Datum::Array(array)) => array.elements.len(),
            _ => 1,
        };
        self.spend_on_width(op.result(self.ir, 0).ty(self.ir), count)?;
        self.elementwise(op, |machine, operands| machine.apply_once(op, function, operands))
    }

    /// Runs `each` on the operands, or on each element of those that are arrays.
    pub fn elementwise(&mut self, op: Op, each: impl Fn(&Self, &[&Datum]) -> Run<Data>) -> Run<Data> {
        let ir = self.ir;
        let operands = || op.operands(ir).iter().map(|operand| self.get(*operand));
        let array = operands().find(|datum| matches!(datum, Datum::Array(_)));
        let Some(shape) = array.map(|array| Shape::from_slice(array.shape())) else {
            return each(self, &operands().collect::<SmallVec<[&Datum; 3]>>());
        };
        let agree = operands().all(|datum| !matches!(datum, Datum::Array(array) if array.shape != shape));
        self.require(agree, format_args!("has operands of different sizes"))?;
        let (count, mut results) = (self.count(&shape)?, vec![Vec::new(); op.results(ir).len()]);
        for position in 0..count {
            let element = |operand: &Value| match self.get(*operand) {
                Datum::Array(array) => &array.elements[position],
                whole => whole,
            };
            let elements = each(self, &op.operands(ir).iter().map(element).collect::<SmallVec<[&Datum; 3]>>())?;
            results.iter_mut().zip(elements).for_each(|(result, element)| result.push(element));
        }
        Ok(results.into_iter().map(|elements| Array { shape: shape.clone(), elements }.into()).collect())
    }

    /// An op that may always run gives poison where it has no result. For a division that is undefined behaviour.
    fn apply_once(&self, op: Op, function: &dyn ScalarFunction, operands: &[&Datum]) -> Run<Data> {
        let ir = self.ir;
        let may_trap = || op.model::<dyn Speculation>(ir).is_some() || !op.has(ir, Traits::SPECULATABLE);
        let everywhere = |datum: Datum| Ok(Data::from_elem(datum, op.results(ir).len()));
        let without_result = |poison: Datum| {
            let divisor = operands.last().and_then(|last| last.as_scalar()?.as_int());
            match divisor.filter(|_| may_trap()) {
                Some(divisor) if divisor.is_zero() => Err(self.undefined("is a division by zero")),
                Some(divisor) if divisor.is_all_ones() && !purlin_interfaces::is_speculatable(ir, op) => {
                    Err(self.undefined("overflows"))
                }
                _ => everywhere(poison),
            }
        };
        if let Some(position) = operands.iter().rposition(|datum| datum.as_scalar().is_none()) {
            let is_passed_on = matches!(operands[position], Datum::Undefined(_)) && (position == 0 || !may_trap());
            if !is_passed_on {
                return Err(self.not_a_number(operands[position]));
            }
            return without_result(operands[position].clone());
        }
        let scalars: SmallVec<[Scalar; 3]> = operands.iter().filter_map(|datum| datum.as_scalar().cloned()).collect();
        let Some(results) = function.apply(ir, op, &scalars) else { return without_result(self.poison()) };
        if op.model::<dyn CreatesPoison>(ir).is_some_and(|model| model.breaks_promise(ir, op, &scalars)) {
            return everywhere(self.poison());
        }
        Ok(results.into_iter().map(Datum::from).collect())
    }

    /// Charges the budget for making or computing with `count` elements of a type, if they are very wide integers.
    #[inline]
    pub(crate) fn spend_on_width(&mut self, ty: Type, count: usize) -> Run {
        let words = u64::from(ty.element(self.ir).bit_width(self.ir).unwrap_or(0) / 128);
        if words < 2 { Ok(()) } else { self.spend((words * words).saturating_mul(count as u64)) }
    }
}
