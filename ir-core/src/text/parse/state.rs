//! What the parser remembers about aliases and resources.

#[derive(Default)]
pub(crate) struct BuiltinState<'a>(std::marker::PhantomData<&'a str>);
