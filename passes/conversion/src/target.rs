//! Which ops may stay.

use purlin_ir::{Ir, Op, OpDef, OpView};
use rustc_hash::FxHashMap;

type Test = dyn Fn(&Ir, Op) -> bool + Send + Sync;

/// Says which ops are legal after a conversion. What is said of an op comes before what is said of its dialect.
///
/// A function, a call, a branch, a select or an op that passes values to its regions also needs legal types.
#[derive(Default)]
#[doc(alias = "ConversionTarget")]
pub struct Target {
    ops: FxHashMap<&'static OpDef, std::sync::Arc<Test>>,
    dialects: FxHashMap<&'static str, bool>,
}

impl Target {
    /// The ops of these dialects may stay.
    pub fn legal_dialects(mut self, dialects: &[&'static str]) -> Self {
        self.dialects.extend(dialects.iter().map(|&dialect| (dialect, true)));
        self
    }

    /// The ops of this dialect must go.
    pub fn illegal_dialect(mut self, dialect: &'static str) -> Self {
        self.dialects.insert(dialect, false);
        self
    }

    /// The ops of a view may stay.
    pub fn legal<V: OpView>(self) -> Self {
        self.legal_if(|_, _: V| true)
    }

    /// The ops of a view must go.
    pub fn illegal<V: OpView>(self) -> Self {
        self.legal_if(|_, _: V| false)
    }

    /// The ops of a view may stay if they pass a test, and must go otherwise.
    #[doc(alias = "addDynamicallyLegalOp")]
    pub fn legal_if<V: OpView>(mut self, test: impl Fn(&Ir, V) -> bool + Send + Sync + 'static) -> Self {
        let test: std::sync::Arc<Test> = std::sync::Arc::new(move |ir, op| test(ir, V::wrap(op)));
        self.ops.extend(V::DEFS.iter().map(|&def| (def, test.clone())));
        self
    }

    /// Whether an op may stay; `None` if nothing was said of it.
    pub fn allows(&self, ir: &Ir, op: Op) -> Option<bool> {
        match self.ops.get(op.def(ir)) {
            Some(test) => Some(test(ir, op)),
            None => self.dialects.get(op.dialect(ir)).copied(),
        }
    }
}
