//! The edges of code that stands alone, in MLIR's C calling convention.

use cranelift_codegen::ir::{self as cl, InstBuilder};
use cranelift_module::{FuncId, Linkage};
use purlin_func::Func;
use purlin_ir::{Ir, Result, Type, bail};

use super::boundary::StandIns;
use super::layout::{WORD, number_type, room};
use super::memory::ACCESS;
use super::views::Descriptor;
use super::{Emitter, Parts, STATUS, Unit, internal};

/// How C has a value.
#[derive(Clone, Copy)]
pub(crate) enum CType {
    Number(cl::Type),
    /// A struct of two pointers, an offset, and so many sizes and strides.
    Memref(usize),
}

impl CType {
    pub fn of(ir: &Ir, ty: Type) -> Result<Self> {
        let is_plain =
            [Type::F32, Type::F64].contains(&ty) || !ty.is_float(ir) && matches!(ty.byte_size(ir), Some(1 | 2 | 4 | 8));
        match number_type(ir, ty) {
            Some(machine) if is_plain => Ok(Self::Number(machine)),
            _ if ty.is_memref(ir) && ty.is_ranked(ir) && !ty.element(ir).is_memref(ir) => Ok(Self::Memref(ty.rank(ir))),
            _ => bail!("cannot pass {} to or from C", ty.display(ir)),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::Number(machine) => machine.bytes() as usize,
            Self::Memref(rank) => 8 * (3 + 2 * rank),
        }
    }
}

/// The signature of a function's `_mlir_ciface_` form. A memref goes by pointer. Results other than one number go into
/// a struct, to which the first argument points.
pub(crate) struct CSignature {
    pub arguments: Vec<CType>,
    pub results: Vec<CType>,
}

impl CSignature {
    pub fn of(ir: &Ir, function: Func) -> Result<Self> {
        let side = |types: &[Type]| types.iter().map(|&ty| CType::of(ir, ty)).collect::<Result<Vec<_>>>();
        Ok(Self { arguments: side(function.argument_types(ir))?, results: side(function.result_types(ir))? })
    }

    pub fn has_result_struct(&self) -> bool {
        !matches!(self.results[..], [] | [CType::Number(_)])
    }

    /// Where each result is in that struct, and its size.
    fn result_layout(&self) -> (Vec<i32>, usize) {
        let mut end = 0usize;
        let place = |result: &CType| {
            let start = end.next_multiple_of(result.size().min(8));
            end = start + result.size();
            start as i32
        };
        (self.results.iter().map(place).collect(), end)
    }

    pub(super) fn declare(&self, unit: &mut Unit, name: &str, linkage: Linkage) -> Result<FuncId> {
        let machine = |ty: &CType| if let CType::Number(machine) = ty { *machine } else { WORD };
        let arguments: Vec<_> =
            self.has_result_struct().then_some(WORD).into_iter().chain(self.arguments.iter().map(machine)).collect();
        let results: Vec<_> = self.results.iter().filter(|_| !self.has_result_struct()).map(machine).collect();
        let mut signature = unit.machine_signature(&arguments, &results);
        // C compilers expect a narrow integer to come extended. A byte may be a `bool`, which is the same either way.
        for narrow in signature.params.iter_mut().chain(&mut signature.returns).filter(|it| it.value_type.bits() < 32) {
            *narrow = narrow.sext();
        }
        unit.module.declare_function(&c_name(name), linkage, &signature).map_err(internal)
    }
}

/// The symbol of a function. A character that C does not allow is written as its bytes, and so is a `_` before an `x`,
/// so that no two names meet.
pub(crate) fn c_name(name: &str) -> String {
    let mut symbol = "_mlir_ciface_".to_owned();
    for (position, &byte) in name.as_bytes().iter().enumerate() {
        let looks_escaped = matches!(
            name.as_bytes()[position..],
            [b'_', b'x', b'0'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..]
        );
        if byte.is_ascii_alphanumeric() || byte == b'_' && !looks_escaped {
            symbol.push(byte.into());
        } else {
            symbol += &format!("_x{byte:02X}");
        }
    }
    symbol
}

impl Emitter<'_, '_> {
    fn load_from_c(&mut self, ty: Type, address: cl::Value, at: i32) -> Result<Parts> {
        match CType::of(self.ir, ty)? {
            CType::Number(_) => {
                let place = self.b.ins().iadd_imm(address, i64::from(at));
                Ok(self.read(ty, place))
            }
            CType::Memref(rank) => {
                let mut words: Parts = (0..3 + 2 * rank as i32)
                    .map(|word| self.b.ins().load(WORD, ACCESS, address, at + 8 * word))
                    .collect();
                words.insert(3, self.word(rank as i64));
                self.described(ty, Descriptor::from_words(&words), true)
            }
        }
    }

    fn store_for_c(&mut self, value: purlin_ir::Value, address: cl::Value, at: i32) -> Result {
        let (ty, mut words) = (value.ty(self.ir), self.parts(value)?);
        if ty.is_memref(self.ir) {
            let descriptor = self.descriptor(value)?;
            words = self.words(descriptor, room(self.ir, ty));
            words.remove(3);
        }
        for (word, position) in words.into_iter().zip(0..) {
            self.b.ins().store(ACCESS, word, address, at + 8 * position);
        }
        Ok(())
    }

    /// The function through which C calls a public one. A failure ends the process.
    pub(super) fn c_entry(&mut self, function: Func, [arguments, results]: &StandIns, abort: FuncId) -> Result {
        let (signature, mut given) = (CSignature::of(self.ir, function)?, self.arguments());
        let result_struct = signature.has_result_struct().then(|| given.remove(0));
        for (&argument, part) in arguments.iter().zip(given) {
            let ty = argument.ty(self.ir);
            let parts = match ty.bit_width(self.ir) {
                Some(width) => Parts::from_elem(self.wrapped(part, width), 1),
                None => self.load_from_c(ty, part, 0)?,
            };
            self.values.insert(argument, parts);
        }
        let (callee, arguments) = (self.function(function.0)?, self.passed(arguments)?);
        let call = self.b.ins().call(callee, &arguments);
        let returned = self.b.inst_results(call).to_vec();
        self.forward(returned[0]);
        self.receive(results, &returned[1..])?;
        if let Some(address) = result_struct {
            results
                .iter()
                .zip(signature.result_layout().0)
                .try_for_each(|(&result, at)| self.store_for_c(result, address, at))?;
        }
        self.b.ins().return_(if result_struct.is_some() { &[] } else { &returned[1..] });

        let (failure, abort) = (self.failure.take().expect("the call may fail"), self.callee(abort));
        self.b.switch_to_block(failure);
        let status = self.b.block_params(failure)[0];
        self.b.ins().call(abort, &[status]);
        self.b.ins().trap(cl::TrapCode::unwrap_user(1));
        Ok(())
    }

    /// The body of a function that is only declared: it calls the one that C defines.
    pub(super) fn c_external(&mut self, function: Func, [arguments, results]: &StandIns) -> Result {
        let (ir, signature) = (self.ir, CSignature::of(self.ir, function)?);
        let name = function.0.symbol_name(ir).map_or("", |name| name.as_str(ir));
        let id = signature.declare(self.unit, name, Linkage::Import)?;
        self.receive(arguments, &self.arguments())?;
        let (places, size) = signature.result_layout();
        let result_struct = signature.has_result_struct().then(|| self.stack_bytes(size));
        let mut given = Vec::from_iter(result_struct);
        for (&argument, ty) in arguments.iter().zip(&signature.arguments) {
            if let CType::Memref(_) = ty {
                given.push(self.stack_bytes(ty.size()));
                self.store_for_c(argument, given[given.len() - 1], 0)?;
            } else {
                given.push(self.one(argument)?);
            }
        }
        let callee = self.callee(id);
        let call = self.b.ins().call(callee, &given);
        let mut returned = vec![self.zero(STATUS)];
        if let &[number] = self.b.inst_results(call) {
            returned.push(self.wrapped(number, results[0].ty(ir).bit_width(ir).unwrap_or_default()));
        }
        if let Some(address) = result_struct {
            for (result, at) in results.iter().zip(places) {
                returned.extend(self.load_from_c(result.ty(ir), address, at)?);
            }
        }
        self.b.ins().return_(&returned);
        Ok(())
    }
}
