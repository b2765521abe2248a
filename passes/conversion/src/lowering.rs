//! What a conversion pattern works with: a rewriter that knows the converted form of each value.

use std::ops::{Deref, DerefMut};

use purlin_ir::builtin::UnrealizedConversionCast;
use purlin_ir::{Block, Op, Point, Rewriter, Type, Types, Value, Values};
use purlin_passes::Rewritten;
use rustc_hash::FxHashMap;

use crate::TypeConverter;

/// A [`Rewriter`] during a conversion. The op of a pattern still has its old operands, and [`Lowering::one`] and
/// [`Lowering::parts`] give what those have become.
#[doc(alias = "ConversionPatternRewriter")]
pub struct Lowering<'c, 'ir> {
    pub(crate) rw: &'c mut Rewriter<'ir>,
    pub(crate) types: &'c TypeConverter,
    converted_types: FxHashMap<Type, Types>,
    /// The converted form of each operand of the current op whose type is not legal.
    operands: FxHashMap<Value, Values>,
    /// Every cast that stands in for a conversion.
    pub(crate) casts: Vec<Op>,
}

impl<'ir> Deref for Lowering<'_, 'ir> {
    type Target = Rewriter<'ir>;

    fn deref(&self) -> &Rewriter<'ir> {
        self.rw
    }
}

impl<'ir> DerefMut for Lowering<'_, 'ir> {
    fn deref_mut(&mut self) -> &mut Rewriter<'ir> {
        self.rw
    }
}

impl<'c, 'ir> Lowering<'c, 'ir> {
    pub(crate) fn new(rw: &'c mut Rewriter<'ir>, types: &'c TypeConverter) -> Self {
        Self { rw, types, converted_types: FxHashMap::default(), operands: FxHashMap::default(), casts: Vec::new() }
    }

    /// The types that a type becomes.
    pub fn convert(&self, ty: Type) -> Types {
        self.converted_types.get(&ty).cloned().unwrap_or_else(|| self.types.convert(self, ty))
    }

    pub(crate) fn is_legal(&mut self, ty: Type) -> bool {
        self.converted_types.entry(ty).or_insert_with(|| self.types.convert(self.rw, ty))[..] == [ty]
    }

    /// The values that an operand of the pattern's op has become.
    pub fn parts(&self, operand: Value) -> Values {
        self.operands.get(&operand).cloned().unwrap_or_else(|| Values::from_slice(&[operand]))
    }

    /// The values that some operands have become, one after another.
    pub fn all(&self, operands: &[Value]) -> Values {
        operands.iter().flat_map(|&operand| self.parts(operand)).collect()
    }

    /// The value that an operand has become.
    ///
    /// # Panics
    /// If its type converts to more types than one, or to none.
    #[track_caller]
    pub fn one(&self, operand: Value) -> Value {
        match self.parts(operand)[..] {
            [only] => only,
            ref parts => {
                panic!("{} converts to {} values, so ask for its parts", operand.ty(self).display(self), parts.len())
            }
        }
    }

    /// Finds the converted form of each operand of an op, just before it.
    pub(crate) fn turn_to(&mut self, op: Op) {
        self.rw.before(op);
        self.operands.clear();
        for operand in Values::from_slice(op.operands(self)) {
            if self.is_legal(operand.ty(self)) || self.operands.contains_key(&operand) {
                continue;
            }
            let wanted = self.convert(operand.ty(self));
            let stand_in =
                operand.defined_by::<UnrealizedConversionCast>(self).filter(|cast| cast.outputs(self).len() == 1);
            let parts = match stand_in.map(|cast| cast.inputs(self)).filter(|inputs| self.types_of(inputs) == wanted) {
                Some(inputs) => inputs.into(),
                None if wanted.is_empty() => Values::new(),
                None => self.cast(&[operand], &wanted).results(self).into(),
            };
            self.operands.insert(operand, parts);
        }
    }

    fn cast(&mut self, inputs: &[Value], types: &[Type]) -> Op {
        let cast = UnrealizedConversionCast::build(self.rw, types, inputs).0;
        self.casts.push(cast);
        cast
    }

    /// Makes the users of `old` use `parts`, through a cast at the insertion point unless that is one value of its type.
    pub(crate) fn stand_in(&mut self, old: Value, parts: &[Value]) {
        if old.is_unused(self) {
            return;
        }
        let new = match parts {
            [only] if only.ty(self) == old.ty(self) => *only,
            _ => self.cast(parts, &[old.ty(self)]).result(self, 0),
        };
        self.rw.replace_all_uses(old, new);
    }

    /// Deals `values` out to `olds`, as many to each as its type converts to; or one to each, if they have the old types.
    pub(crate) fn stand_in_all(&mut self, olds: &[Value], mut values: &[Value]) -> Rewritten {
        let has_old_types = self.types_of(olds) == self.types_of(values);
        let count = |old: &Value| if has_old_types { 1 } else { self.convert(old.ty(self)).len() };
        let counts: Vec<usize> = olds.iter().map(count).collect();
        let wanted: usize = counts.iter().sum();
        if wanted != values.len() {
            return Err(format!("it gave {} values for results that convert to {wanted}", values.len()).into());
        }
        for (&old, count) in olds.iter().zip(counts) {
            let parts;
            (parts, values) = values.split_at(count);
            self.stand_in(old, parts);
        }
        Ok(())
    }

    /// Erases an op, whose results become `values`: for each result in turn, as many as its type converts to.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) -> Rewritten {
        let op = op.into();
        self.rw.before(op);
        self.stand_in_all(&Values::from_slice(op.results(self)), values)?;
        self.rw.erase_op(op);
        Ok(())
    }

    /// Erases an op, whose results become those of another. That may still have types that are to be converted.
    pub fn replace_with(&mut self, op: impl Into<Op>, new: impl Into<Op>) -> Rewritten {
        let values = Values::from_slice(new.into().results(self));
        self.replace(op, &values)
    }

    /// Gives a block the converted types for its arguments. What branches to it is converted in its turn.
    #[doc(alias = "applySignatureConversion")]
    pub fn convert_block(&mut self, block: Block) {
        let olds = Values::from_slice(block.arguments(self));
        if olds.iter().all(|old| self.is_legal(old.ty(self))) {
            return;
        }
        let (point, location) = (self.rw.point, self.rw.location);
        self.rw.point = Point::start(self, block);
        for &old in &olds {
            self.rw.location = old.location(self);
            let parts: Values =
                self.convert(old.ty(self)).into_iter().map(|ty| self.rw.add_argument(block, ty)).collect();
            self.stand_in(old, &parts);
        }
        self.rw.erase_arguments(block, |position| position < olds.len());
        (self.rw.point, self.rw.location) = (point, location);
    }
}
