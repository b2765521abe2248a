//! What each type becomes.

use purlin_ir::{Context, Rewriter, Type, Types, Value, Values, with_stack};

type Rule = dyn Fn(&TypeConverter, &Context, Type) -> Option<Types> + Send + Sync;
type Materialization = dyn Fn(&mut Rewriter, &[Value], &[Type]) -> Option<Values> + Send + Sync;

/// Maps a type to none, one or many. A type that no rule knows stays, and a function type converts its parts.
#[derive(Default)]
pub struct TypeConverter {
    rules: Vec<Box<Rule>>,
    materializations: Vec<Box<Materialization>>,
}

impl TypeConverter {
    /// Adds a rule, which gives `None` for a type that it does not know. It gets the converter, for the types inside
    /// the type. Later rules are asked first.
    #[doc(alias = "addConversion")]
    pub fn with(mut self, rule: impl Fn(&Self, &Context, Type) -> Option<Types> + Send + Sync + 'static) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Adds a way to build values of some types from other values, for where a converted value meets an op that
    /// stays, or the reverse. It is only asked at the end, for the casts that have not cancelled.
    #[doc(alias = "addSourceMaterialization", alias = "addTargetMaterialization")]
    pub fn with_materialization(
        mut self,
        build: impl Fn(&mut Rewriter, &[Value], &[Type]) -> Option<Values> + Send + Sync + 'static,
    ) -> Self {
        self.materializations.push(Box::new(build));
        self
    }

    /// The types that a type becomes.
    pub fn convert(&self, ctx: &Context, ty: Type) -> Types {
        let by_rule = with_stack(|| self.rules.iter().rev().find_map(|rule| rule(self, ctx, ty)));
        by_rule.unwrap_or_else(|| {
            let function = ty.as_function(ctx).map(|(inputs, results)| {
                with_stack(|| Type::function(ctx, &self.convert_all(ctx, inputs), &self.convert_all(ctx, results)))
            });
            Types::from_slice(&[function.unwrap_or(ty)])
        })
    }

    /// The types that some types become, one after another.
    pub fn convert_all(&self, ctx: &Context, types: &[Type]) -> Types {
        types.iter().flat_map(|&ty| self.convert(ctx, ty)).collect()
    }

    /// Whether a type stays as it is.
    pub fn is_legal(&self, ctx: &Context, ty: Type) -> bool {
        self.convert(ctx, ty)[..] == [ty]
    }

    pub(crate) fn materialize(&self, rw: &mut Rewriter, inputs: &[Value], wanted: &[Type]) -> Option<Values> {
        self.materializations.iter().rev().find_map(|build| build(rw, inputs, wanted))
    }
}
