//! Types that a name identifies, whose parameters come later and may hold the type itself.

use std::sync::PoisonError;

use crate::text::{Parser, Printer, Token};
use crate::{Attr, Context, ParametricDef, Params, Result, Type, bail};

type Verify = fn(&Context, Type) -> Result;

impl Type {
    /// The parameters of a named type, once it is defined.
    pub fn body(self, ctx: &Context) -> Option<&[Attr]> {
        let body = *ctx.bodies.lock().unwrap_or_else(PoisonError::into_inner).get(&self)?;
        body.as_array(ctx)
    }

    /// Gives a named type its parameters, if `verify` then accepts it. Giving it the same ones again changes nothing.
    pub fn define(self, ctx: &Context, params: &[Attr], verify: Verify) -> Result {
        let bodies = || ctx.bodies.lock().unwrap_or_else(PoisonError::into_inner);
        let body = Attr::array(ctx, params.iter().copied());
        let standing = *bodies().entry(self).or_insert(body);
        if standing != body {
            bail!("this name is already defined in another way, as {}", self.display(ctx));
        }
        verify(ctx, self).inspect_err(|_| _ = bodies().remove(&self))
    }
}

impl Parser<'_> {
    /// Reads `<"name">`, or `<"name", ...>` with `body` for the dots, and returns the name as the type's one parameter.
    pub fn named_type(
        &mut self,
        def: &'static ParametricDef,
        body: fn(&mut Parser) -> Result<Params>,
        verify: Verify,
    ) -> Result<Params> {
        self.expect(Token::Less)?;
        let (start, name) = (self.here(), self.string()?);
        let name = Params::from_slice(&[Attr::string(self.ctx, name.as_str(self.ctx))]);
        if self.eat(Token::Comma) {
            let params = body(self)?;
            Type::dialect(self.ctx, def, &name)
                .define(self.ctx, &params, verify)
                .map_err(|error| error.or_at(start))?;
        }
        self.expect(Token::Greater).map(|_| name)
    }
}

impl Printer<'_> {
    /// Prints what [`Parser::named_type`] reads. Inside another named type, a body that has been spelled is left out.
    pub fn named_type(&mut self, def: &'static ParametricDef, name: &[Attr], body: fn(&mut Printer, &[Attr])) {
        let ty = Type::dialect(self.ctx, def, name);
        let is_outermost = self.builtin.named_types.is_empty();
        self.write("<");
        self.attr(name[0]);
        if let Some(params) = ty.body(self.ctx).filter(|_| self.builtin.named_types.insert(ty)) {
            self.write(", ");
            crate::with_stack(|| body(self, params));
        }
        if is_outermost {
            self.builtin.named_types.clear();
        }
        self.write(">");
    }
}
