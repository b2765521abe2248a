//! LLVM IR as text. The emitter fills a module as it does for Cranelift, and each function is translated, not compiled.
//!
//! Pointers have the old typed spelling, which LLVM 14 needs and LLVM 22 still reads.

mod function;
mod operations;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Signature;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_module::{
    DataDescription, DataId, FuncId, Init, Linkage, Module, ModuleDeclarations, ModuleReloc, ModuleResult,
};
use purlin_ir::{Ir, Op, Result, ensure};

use crate::Options;
use crate::object::emit_for_c;
use crate::target::{Target, host_extensions, this_machine};

/// What LLVM IR needs beside [`Options`].
#[derive(Clone, Debug)]
pub struct LlvmOptions {
    /// Where the assembler will find [`LlvmIr::weights`].
    pub weights_path: PathBuf,
    /// The width of the target's vectors: 128, 256 or 512. The text then suits any little-endian 64-bit target. By
    /// default it is for this processor, and names its extensions.
    pub vector_bits: Option<u32>,
}

/// A module as LLVM IR.
pub struct LlvmIr {
    /// The text, for `clang` or `llc`.
    pub text: String,
    /// C declarations, as for an [`Object`](crate::Object).
    pub header: String,
    /// The large globals, which the text includes from a file. None may be large, and then this is empty.
    pub weights: Vec<u8>,
}

/// The most bytes of a global that are written in the text.
const WRITTEN_BYTES: usize = 1024;

/// Translates a verified module, which stays as it is, with MLIR's C calling convention.
pub fn compile_to_llvm_ir(source: &Ir, module: Op, options: &Options, llvm: &LlvmOptions) -> Result<LlvmIr> {
    let extensions = if llvm.vector_bits.is_none() { host_extensions() } else { Vec::new() };
    let widest = [("avx512f", 512), ("avx2", 256)].into_iter().find(|(name, _)| extensions.contains(name));
    let vector_bits = llvm.vector_bits.or(widest.map(|(_, bits)| bits)).unwrap_or(128);
    ensure!(matches!(vector_bits, 128 | 256 | 512), "vectors have 128, 256 or 512 bits, and not {vector_bits}");
    let mut output = TextModule {
        isa: this_machine(true)?,
        declarations: ModuleDeclarations::default(),
        text: String::new(),
        intrinsics: BTreeSet::new(),
        weights_path: llvm.weights_path.as_os_str().as_encoded_bytes().iter().map(assembler_character).collect(),
        weights: Vec::new(),
    };
    let has_fma = llvm.vector_bits.is_some() || Target::host().has_fma;
    let header =
        emit_for_c(source, module, options, Target { vector_bits, has_fma, ..Target::default() }, &mut output)?;

    let TextModule { declarations, mut text, intrinsics, weights, .. } = output;
    for (id, function) in declarations.get_functions().filter(|(_, function)| function.linkage == Linkage::Import) {
        let _ = writeln!(text, "declare {}", function::heading(&declarations, id, &function.signature, &[]));
    }
    text.extend(intrinsics);
    let features: Vec<String> = extensions.iter().map(|name| format!("+{name}")).collect();
    let features =
        if features.is_empty() { String::new() } else { format!(r#" "target-features"="{}""#, features.join(",")) };
    let _ = writeln!(text, r#"attributes #0 = {{ nounwind "min-legal-vector-width"="{vector_bits}"{features} }}"#);
    Ok(LlvmIr { text, header, weights })
}

/// A byte of a string of the assembler.
fn assembler_character(&byte: &u8) -> String {
    if byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
        char::from(byte).into()
    } else {
        format!("\\{byte:03o}")
    }
}

/// A string of LLVM.
fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            text.push(byte.into());
        } else {
            let _ = write!(text, "\\{byte:02X}");
        }
    }
    text + "\""
}

/// The name of some data as the assembler has it.
fn label(id: DataId) -> String {
    format!("purlin_data_{}", id.as_u32())
}

/// The same in LLVM, where a first byte of one keeps a target from adding its prefix.
fn data_name(id: DataId) -> String {
    format!(r#"@"\01{}""#, label(id))
}

struct TextModule {
    /// Only for the size of a pointer, and the usual calling convention.
    isa: OwnedTargetIsa,
    declarations: ModuleDeclarations,
    text: String,
    /// The declarations of those that the text uses.
    intrinsics: BTreeSet<String>,
    weights_path: String,
    weights: Vec<u8>,
}

impl Module for TextModule {
    fn isa(&self) -> &dyn TargetIsa {
        &*self.isa
    }

    fn declarations(&self) -> &ModuleDeclarations {
        &self.declarations
    }

    fn declare_function(&mut self, name: &str, linkage: Linkage, signature: &Signature) -> ModuleResult<FuncId> {
        Ok(self.declarations.declare_function(name, linkage, signature)?.0)
    }

    fn declare_anonymous_function(&mut self, signature: &Signature) -> ModuleResult<FuncId> {
        self.declarations.declare_anonymous_function(signature)
    }

    fn declare_data(
        &mut self,
        name: &str,
        linkage: Linkage,
        is_writable: bool,
        is_local: bool,
    ) -> ModuleResult<DataId> {
        Ok(self.declarations.declare_data(name, linkage, is_writable, is_local)?.0)
    }

    fn declare_anonymous_data(&mut self, is_writable: bool, is_local: bool) -> ModuleResult<DataId> {
        self.declarations.declare_anonymous_data(is_writable, is_local)
    }

    fn define_function_with_control_plane(
        &mut self,
        id: FuncId,
        context: &mut cranelift_codegen::Context,
        _: &mut ControlPlane,
    ) -> ModuleResult<()> {
        self.text += &function::translate(&self.declarations, id, &context.func, &mut self.intrinsics);
        Ok(())
    }

    fn define_function_bytes(&mut self, _: FuncId, _: u64, _: &[u8], _: &[ModuleReloc]) -> ModuleResult<()> {
        unreachable!("the emitter has no machine code of its own")
    }

    fn define_data(&mut self, id: DataId, data: &DataDescription) -> ModuleResult<()> {
        let (declaration, name, label) = (self.declarations.get_data_decl(id), data_name(id), label(id));
        let (size, alignment) = (data.init.size(), data.align.unwrap_or(4));
        let contents = match &data.init {
            // Data with no name is messages.
            Init::Bytes { contents } if size > WRITTEN_BYTES && declaration.name.is_some() => {
                let include = format!(r#".incbin "{}", {}, {size}"#, self.weights_path, self.weights.len());
                let lines = format!(".data; .balign {alignment}; {label}:; {include}; .text").replace("; ", "\n");
                let _ =
                    writeln!(self.text, "module asm {}\n{name} = external hidden global i8", quoted(lines.as_bytes()));
                self.weights.extend(contents);
                return Ok(());
            }
            Init::Bytes { contents } => format!("c{}", quoted(contents)),
            _ => "zeroinitializer".to_owned(),
        };
        let (kind, ty) = (if declaration.writable { "global" } else { "constant" }, format!("[{size} x i8]"));
        let _ = writeln!(self.text, "@{label}.bytes = private {kind} {ty} {contents}, align {alignment}");
        let _ = writeln!(self.text, "{name} = internal alias i8, i8* bitcast ({ty}* @{label}.bytes to i8*)");
        Ok(())
    }
}
