//! The builtin types.

use purlin_ir::{Attr, Result, Shape, Signedness, Type, TypeData, bail, ensure};

use super::{Cursor, Entries};
use crate::format::{FLOATS, ty};

impl Entries<'_> {
    pub fn builtin_type(&mut self, cursor: &mut Cursor) -> Result<Type> {
        let ty = self.unchecked_type(cursor)?;
        if ty.as_function(self.ctx).is_none() {
            self.check(|printer| printer.ty(ty), |parser| parser.ty())?;
        }
        Ok(ty)
    }

    fn attr_if(&mut self, is_present: bool, cursor: &mut Cursor) -> Result<Option<Attr>> {
        is_present.then(|| self.attr(cursor)).transpose()
    }

    fn unchecked_type(&mut self, cursor: &mut Cursor) -> Result<Type> {
        let (ctx, code) = (self.ctx, cursor.number()?);
        let data = match code {
            ty::INTEGER => {
                let both = cursor.number()?;
                let signedness =
                    [Signedness::Signless, Signedness::Signed, Signedness::Unsigned].get(both as usize % 4);
                let (Ok(width), Some(&signedness)) = (u32::try_from(both / 4), signedness) else {
                    bail!("it has an integer type that does not exist");
                };
                TypeData::Integer { width, signedness }
            }
            ty::INDEX => TypeData::Index,
            ty::NONE => TypeData::None,
            ty::FUNCTION => {
                TypeData::Function { inputs: cursor.list(|it| self.ty(it))?, results: cursor.list(|it| self.ty(it))? }
            }
            ty::COMPLEX => TypeData::Complex(self.ty(cursor)?),
            ty::TUPLE => TypeData::Tuple(cursor.list(|it| self.ty(it))?),
            ty::MEMREF | ty::MEMREF_IN_SPACE => {
                let space = self.attr_if(code == ty::MEMREF_IN_SPACE, cursor)?;
                let (shape, element): (Shape, _) = (cursor.list(Cursor::signed)?, self.ty(cursor)?);
                let layout = self.attr(cursor)?;
                let is_layout =
                    layout.as_map(ctx).is_some() || layout.as_scalar(ctx).is_none() && layout.as_name(ctx).is_none();
                ensure!(is_layout, "it has a memref whose layout is {}", layout.display(ctx));
                return Ok(Type::memref(ctx, &shape, element, Some(layout), space));
            }
            ty::UNRANKED_MEMREF | ty::UNRANKED_MEMREF_IN_SPACE => {
                let space = self.attr_if(code == ty::UNRANKED_MEMREF_IN_SPACE, cursor)?;
                return Ok(Type::unranked_memref(ctx, self.ty(cursor)?, space));
            }
            ty::TENSOR | ty::ENCODED_TENSOR => {
                let encoding = self.attr_if(code == ty::ENCODED_TENSOR, cursor)?;
                TypeData::Tensor { shape: cursor.list(Cursor::signed)?, element: self.ty(cursor)?, encoding }
            }
            ty::UNRANKED_TENSOR => TypeData::UnrankedTensor { element: self.ty(cursor)? },
            ty::VECTOR => return Ok(Type::vector(ctx, &cursor.list::<_, Shape>(Cursor::signed)?, self.ty(cursor)?)),
            ty::SCALABLE_VECTOR => {
                let scalable: Vec<bool> = cursor.list(|it| Ok(it.byte()? != 0))?;
                let shape: Shape = cursor.list(Cursor::signed)?;
                ensure!(scalable.len() == shape.len(), "it has a vector with flags for other dimensions than its own");
                TypeData::Vector { shape, scalable: scalable.into(), element: self.ty(cursor)? }
            }
            _ => match FLOATS.iter().find(|(own, _)| *own == code) {
                Some(&(_, format)) => TypeData::Float(format),
                None => bail!("it has a builtin type of the unknown kind {code}"),
            },
        };
        Ok(ctx.intern_type(data))
    }
}
