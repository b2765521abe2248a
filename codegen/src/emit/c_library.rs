//! The C library in place of the run time: failing, allocating and printing.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use cranelift_module::DataDescription;
use purlin_ir::{Result, Signedness, Type, Value};
use purlin_vector::Print;

use super::layout::WORD;
use super::memory::ACCESS;
use super::{Emitter, STATUS, internal};

/// Room for any number as text, and for the zero after it.
const DIGITS: i64 = 32;

impl Emitter<'_, '_> {
    /// The address of some constant bytes.
    fn data(&mut self, bytes: Vec<u8>) -> Result<cl::Value> {
        let mut data = DataDescription::new();
        data.define(bytes.into());
        let id = self.unit.module.declare_anonymous_data(false, false).map_err(internal)?;
        self.unit.module.define_data(id, &data).map_err(internal)?;
        let symbol = self.unit.module.declare_data_in_func(id, self.b.func);
        Ok(self.b.ins().symbol_value(WORD, symbol))
    }

    /// A loop on some words. `test` gives other than zero while it goes on, and `step` gives the next words.
    fn repeat<const N: usize>(
        &mut self,
        first: [cl::Value; N],
        test: impl FnOnce(&mut Self, [cl::Value; N]) -> cl::Value,
        step: impl FnOnce(&mut Self, [cl::Value; N]) -> Result<[cl::Value; N]>,
    ) -> Result<[cl::Value; N]> {
        let [head, body, end] = [(); 3].map(|()| self.b.create_block());
        let words = [(); N].map(|()| self.b.append_block_param(head, WORD));
        self.b.ins().jump(head, &first.map(Into::into));
        self.b.switch_to_block(head);
        let goes_on = test(self, words);
        self.b.ins().brif(goes_on, body, &[], end, &[]);
        self.b.switch_to_block(body);
        let next = step(self, words)?;
        self.b.ins().jump(head, &next.map(Into::into));
        self.b.switch_to_block(end);
        Ok(words)
    }

    /// Writes the message of the status that it is given, and aborts. The messages follow a table of where each starts.
    pub(super) fn c_abort(&mut self) -> Result {
        let messages: Vec<String> =
            self.unit.emitted.sites.iter().map(|site| format!("{}\n", site.error(self.ir))).collect();
        let mut bytes = Vec::new();
        let mut start = 4 * (messages.len() + 1);
        for length in messages.iter().map(String::len).chain([0]) {
            bytes.extend((start as u32).to_le_bytes());
            start += length;
        }
        let (table, status) = (self.data([bytes, messages.concat().into_bytes()].concat())?, self.arguments()[0]);
        let status = self.b.ins().uextend(WORD, status);
        let row = self.advance(table.into(), status.into(), 4.into());
        let row = self.made(row);
        let [start, end] = [-4, 0].map(|at| self.b.ins().uload32(ACCESS, row, at));
        let arguments = [self.bits(STATUS, 2), self.b.ins().iadd(table, start), self.b.ins().isub(end, start)];
        // What has been printed so far comes first.
        let all_streams = self.word(0);
        self.call_out("fflush", &[all_streams], STATUS)?;
        self.call_out("write", &arguments, WORD)?;
        self.call_out("abort", &[], STATUS)?;
        self.b.ins().trap(cl::TrapCode::unwrap_user(1));
        Ok(())
    }

    /// The address of a new block, or null. One that is scoped has a header, which links it to its frame's last one.
    pub(super) fn c_allocate(
        &mut self,
        bytes: cl::Value,
        alignment: i64,
        frame: Option<cl::Value>,
    ) -> Result<cl::Value> {
        let (alignment, too_many) = (alignment.max(64), self.word(1 << 62));
        let header = if frame.is_some() { alignment } else { 0 };
        // C wants the size to be a multiple of the alignment.
        let bounded = self.b.ins().umin(bytes, too_many);
        let raised = self.b.ins().iadd_imm(bounded, alignment + header);
        let arguments = [self.word(alignment), self.b.ins().band_imm(raised, -alignment)];
        let block = self.call_out("aligned_alloc", &arguments, WORD)?;
        self.require(block, "runs out of memory");
        if let Some(frame) = frame {
            let last = self.b.ins().load(WORD, ACCESS, frame, 0);
            self.b.ins().store(ACCESS, last, block, 0);
            self.b.ins().store(ACCESS, block, frame, 0);
        }
        Ok(self.b.ins().iadd_imm(block, header))
    }

    /// The place of the address of the function's last scoped block.
    pub(super) fn c_open_frame(&mut self) -> cl::Value {
        let (frame, null) = (self.stack_bytes(8), self.word(0));
        self.b.ins().store(ACCESS, null, frame, 0);
        frame
    }

    pub(super) fn c_close_frame(&mut self, frame: cl::Value) -> Result {
        let last = self.b.ins().load(WORD, ACCESS, frame, 0);
        let free = |e: &mut Self, [block]: [cl::Value; 1]| {
            let earlier = e.b.ins().load(WORD, ACCESS, block, 0);
            e.call_out("free", &[block], STATUS).map(|_| [earlier])
        };
        self.repeat([last], |_, [block]| block, free).map(drop)
    }

    /// Returns whether the current op prints something that C can. It does without `printf`, since Cranelift has no
    /// variadic calls.
    pub(super) fn print(&mut self) -> Result<bool> {
        let Some(op) = self.op.cast::<Print>(self.ir) else { return Ok(false) };
        if let Some(number) = op.source(self.ir) {
            let Some(text) = self.spell(number)? else { return Ok(false) };
            self.put_text(text)?;
        }
        let text = self.data([purlin_interpreter::print_ending(self.ir, op).as_bytes(), &[0]].concat())?;
        self.put_text(text).map(|()| true)
    }

    fn put_text(&mut self, text: cl::Value) -> Result {
        let byte = |e: &mut Self, [address]: [cl::Value; 1]| e.b.ins().load(types::I8, ACCESS, address, 0);
        let put = |e: &mut Self, [address]: [cl::Value; 1]| {
            let byte = byte(e, [address]);
            let character = e.b.ins().uextend(types::I32, byte);
            e.call_out("putchar", &[character], STATUS)?;
            Ok([e.b.ins().iadd_imm(address, 1)])
        };
        self.repeat([text], byte, put).map(drop)
    }

    /// The address of a number as a C string.
    fn spell(&mut self, number: Value) -> Result<Option<cl::Value>> {
        let (ty, room, part) = (number.ty(self.ir), self.stack_bytes(DIGITS as usize), self.one(number)?);
        if [Type::F16, Type::BF16, Type::F32, Type::F64].contains(&ty) {
            let single = self.widen(part, ty);
            let double = if ty == Type::F64 { part } else { self.b.ins().fpromote(types::F64, single) };
            let arguments = [double, self.bits(types::I32, 6), room];
            return self.call_out("gcvt", &arguments, WORD).map(Some);
        }
        let Some(width) = ty.bit_width(self.ir).filter(|&width| width <= 64 && !ty.is_float(self.ir)) else {
            return Ok(None);
        };
        let is_signed = width > 1 && ty.signedness(self.ir).is_some_and(|it| it != Signedness::Unsigned);
        let extended = if is_signed { self.signed(part, width) } else { part };
        let word = self.resize(extended, WORD, is_signed);
        let magnitude = if is_signed { self.b.ins().iabs(word) } else { word };

        // The digits are written from the end backwards, and then a sign that is skipped if it is not needed.
        let (end, zero, ten) = (self.b.ins().iadd_imm(room, DIGITS - 1), self.zero(types::I8), self.word(10));
        self.b.ins().store(ACCESS, zero, end, 0);
        let digit = |e: &mut Self, [rest, start]: [cl::Value; 2]| {
            let digit = e.b.ins().urem(rest, ten);
            let character = e.b.ins().iadd_imm(digit, i64::from(b'0'));
            let byte = e.b.ins().ireduce(types::I8, character);
            e.b.ins().store(ACCESS, byte, start, -1);
            Ok([e.b.ins().udiv(rest, ten), e.b.ins().iadd_imm(start, -1)])
        };
        let after_last = digit(self, [magnitude, end])?;
        let [_, start] = self.repeat(after_last, |_, [rest, _]| rest, digit)?;
        let (minus, with_sign) = (self.bits(types::I8, b'-'.into()), self.b.ins().iadd_imm(start, -1));
        self.b.ins().store(ACCESS, minus, with_sign, 0);
        let is_negative = self.b.ins().icmp_imm(IntCC::SignedLessThan, word, 0);
        Ok(Some(if is_signed { self.b.ins().select(is_negative, with_sign, start) } else { start }))
    }
}
