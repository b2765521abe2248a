//! What the printer remembers about aliases and resources.

#[derive(Default)]
pub(crate) struct BuiltinState;

impl super::Printer<'_> {
    pub fn ty(&mut self, _: crate::Type) {}
    pub fn attr(&mut self, _: crate::Attr) {}
}
