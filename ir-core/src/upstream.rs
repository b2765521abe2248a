//! What MLIR has and a context may lack, so that messages can tell that from a typing mistake.

use crate::{Context, did_you_mean};

/// MLIR 22's dialects. The types and attributes of one that is not registered pass through as text.
const DIALECTS: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization cf complex dlti emitc \
    func gpu index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf shape \
    shard smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm";

pub(crate) fn is_upstream_dialect(name: &str) -> bool {
    DIALECTS.split(' ').any(|dialect| dialect == name)
}

/// Names with white space between them.
#[derive(Default)]
struct UpstreamNames(Vec<&'static str>);

impl Context {
    /// Lists names of MLIR's ops and passes, with white space between them. One that is not registered is then
    /// reported as not implemented, and such an op can pass through like one of an unknown dialect.
    pub fn register_upstream_names(&mut self, names: &'static str) {
        self.extension_mut::<UpstreamNames>().0.push(names);
    }

    /// Whether [`Context::register_upstream_names`] has listed an op or a pass.
    pub fn is_upstream_name(&self, name: &str) -> bool {
        let lists = self.extension::<UpstreamNames>().into_iter().flat_map(|names| &names.0);
        lists.flat_map(|list| list.split_whitespace()).any(|listed| listed == name)
    }

    /// Whether an op that is not registered can be read in the generic form.
    pub fn accepts_unknown_op(&self, name: &str) -> bool {
        self.allow_unregistered_dialects && self.could_accept_unknown_op(name)
    }

    fn could_accept_unknown_op(&self, name: &str) -> bool {
        let dialect = name.split('.').next().unwrap_or_default();
        !self.has_dialect(dialect) || self.is_open_dialect(dialect) || self.is_upstream_name(name)
    }

    /// The message for an op that is not registered, with what would make it pass through.
    pub fn unknown_op_message(&self, name: &str, is_generic: bool) -> String {
        let dialect = name.split('.').next().unwrap_or_default();
        let hint = || did_you_mean(name, self.op_defs().map(|def| def.name));
        if !self.could_accept_unknown_op(name) {
            return format!("there is no op '{name}'{}", hint());
        }
        let rewrite = (!is_generic).then_some("write it in the generic form (`mlir-opt --mlir-print-op-generic` does)");
        let flag = (!self.allow_unregistered_dialects).then_some("pass --allow-unregistered-dialect");
        let advice = rewrite.into_iter().chain(flag).collect::<Vec<_>>().join(" and ");
        if self.is_upstream_name(name) || is_upstream_dialect(dialect) && !self.has_dialect(dialect) {
            format!("MLIR's op '{name}' is not implemented here; to keep it as it is, {advice}")
        } else {
            format!("'{name}' is of the unknown dialect '{dialect}'; to keep it as it is, {advice}{}", hint())
        }
    }

    /// The message for a pass that is not registered.
    pub fn unknown_pass_message(&self, name: &str) -> String {
        if self.is_upstream_name(name) {
            return format!(
                "MLIR's pass '{name}' is not implemented here; pipe this tool's output into `mlir-opt --{name}`"
            );
        }
        format!("there is no pass '{name}'{}", did_you_mean(name, self.passes().iter().map(|def| def.name)))
    }
}
