//! Ops that define functions.

pub use purlin_ir::text::function_syntax::Side;
use purlin_ir::text::function_syntax::signature;
use purlin_ir::{
    Attr, Context, Interface, Ir, Op, OpDef, Region, Result, Rewriter, Traits, Type, Types, Value, ensure,
};

/// Marks an op as a function. Its first region is its body, which is empty for a declaration, and it has the
/// properties `function_type`, `arg_attrs` and `res_attrs`. [`PlainFunction`] is the usual model.
pub trait Callable: Sync {}

impl Interface for dyn Callable {
    const NAME: &'static str = "Callable";

    fn attached(_: &'static Self, _: &mut Context, def: &'static OpDef) -> Result {
        ensure!(def.signature.property_slot("function_type").is_some(), "needs a property 'function_type'");
        ensure!(!def.signature.regions.is_empty(), "needs a region for the body");
        Ok(())
    }
}

/// The model of [`Callable`] for an op that follows its conventions.
pub struct PlainFunction;

impl Callable for PlainFunction {}

/// A view of any op that has a model of [`Callable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(Op);

impl Function {
    /// The view of an op that is a function.
    #[inline]
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        (!op.regions(ir).is_empty() && op.model::<dyn Callable>(ir).is_some()).then_some(Self(op))
    }

    /// The nearest function that is `op` or holds it.
    pub fn around(ir: &Ir, op: Op) -> Option<Self> {
        op.ancestors(ir).find_map(|op| Self::of(ir, op))
    }

    /// The functions in `root`, itself included, but not those inside other functions.
    pub fn all_in(ir: &Ir, root: Op) -> Vec<Self> {
        let (mut all, mut walk) = (Vec::new(), root.visit(ir));
        while let Some(visit) = walk.next() {
            if let purlin_ir::Visit::Enter(op) = visit
                && let Some(function) = Self::of(ir, op)
            {
                all.push(function);
                walk.skip_regions();
            }
        }
        all
    }

    /// The op behind the view.
    pub fn op(self) -> Op {
        self.0
    }

    /// The symbol's name.
    pub fn name(self, ir: &Ir) -> &str {
        self.0.symbol_name(ir).map_or("", |name| name.as_str(ir))
    }

    /// The body, unless this is a declaration.
    pub fn body(self, ir: &Ir) -> Option<Region> {
        Some(self.0.region(ir, 0)).filter(|body| !body.is_empty(ir))
    }

    /// The entry block's arguments; none for a declaration.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        self.0.region(ir, 0).arguments(ir)
    }

    /// The ops that return from the function.
    pub fn returns(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.0.blocks(ir).filter_map(|block| block.last_op(ir)).filter(|last| last.has(ir, Traits::RETURN_LIKE))
    }

    /// The types of the arguments or of the results.
    pub fn types(self, ir: &Ir, side: Side) -> &[Type] {
        let (arguments, results) = signature(ir, self.0);
        if side == Side::Arguments { arguments } else { results }
    }

    /// Sets the types of one side in the signature, and nowhere else.
    pub fn set_types(self, rw: &mut Rewriter, side: Side, types: &[Type]) {
        let [arguments, results] =
            [Side::Arguments, Side::Results].map(|s| if s == side { types } else { self.types(rw, s) });
        rw.set_attr(self.0, "function_type", Attr::of_type(rw, Type::function(rw, arguments, results)));
    }

    /// The dictionary of attributes of an argument or a result.
    pub fn attrs(self, ir: &Ir, side: Side, position: usize) -> Attr {
        let all = self.0.attr(ir, side.attrs_property()).and_then(|all| all.as_array(ir));
        all.and_then(|all| all.get(position).copied()).unwrap_or(Attr::EMPTY_DICTIONARY)
    }

    /// Each argument's or result's type and dictionary of attributes.
    pub fn entries(self, ir: &Ir, side: Side) -> Vec<(Type, Attr)> {
        self.types(ir, side).iter().enumerate().map(|(position, ty)| (*ty, self.attrs(ir, side, position))).collect()
    }

    /// Sets one side of the signature with its attributes. The body and the calls are the caller's to change.
    pub fn set_entries(self, rw: &mut Rewriter, side: Side, entries: &[(Type, Attr)]) {
        self.set_types(rw, side, &entries.iter().map(|(ty, _)| *ty).collect::<Types>());
        let attrs = entries.iter().map(|(_, attrs)| *attrs);
        let any = attrs.clone().any(|attrs| attrs != Attr::EMPTY_DICTIONARY);
        rw.set_attr(self.0, side.attrs_property(), any.then(|| Attr::array(rw, attrs)));
    }
}
