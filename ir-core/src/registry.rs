//! What dialects register.
use crate::{Context, EnumDef, ParametricDef};
#[derive(Default)]
pub(crate) struct Registry;
impl Context {
    pub fn has_dialect(&self, _: &str) -> bool {
        false
    }
    pub fn find_type_def(&self, _: &str) -> Option<&'static ParametricDef> {
        None
    }
    pub fn find_attr_def(&self, _: &str) -> Option<&'static ParametricDef> {
        None
    }
    pub fn find_enum_def(&self, _: &str) -> Option<&'static EnumDef> {
        None
    }
}
