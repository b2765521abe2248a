//! Buffers that nobody frees, and their views.

use super::{Type, Writer};

pub const WHOLE: Type = "memref<8xi32>";
pub const PART: Type = "memref<4xi32, strided<[1], offset: ?>>";

impl Writer {
    pub fn new_buffer(&mut self, ty: Type) -> String {
        if ty == PART {
            let (whole, offset) = (self.value(WHOLE), self.value("index"));
            return self.define(ty, format!("memref.subview {whole}[{offset}] [4] [1] : {WHOLE} to {ty}"));
        }
        let (element, source) =
            (self.value("i32"), if ty == WHOLE { self.source_of_buffer() } else { format!("memref.alloc() : {ty}") });
        let buffer = self.define(ty, source);
        self.line(format!("linalg.fill ins({element} : i32) outs({buffer} : {ty})"));
        buffer
    }

    /// An op that gives a whole buffer to which nothing else points.
    fn source_of_buffer(&mut self) -> String {
        match self.below(8) {
            5 | 6 => {
                let (bytes, shift) = (self.temporary("memref.alloc() : memref<64xi8>"), self.one_of(&[4, 0, 32]));
                format!("memref.view {bytes}[{}][] : memref<64xi8> to {WHOLE}", self.constant("index", shift))
            }
            7 => {
                let old = format!("memref<{}xi32>", self.one_of(&[4, 12]));
                format!("memref.realloc {} : {old} to {WHOLE}", self.temporary(format!("memref.alloc() : {old}")))
            }
            _ => format!("memref.alloc() : {WHOLE}"),
        }
    }

    /// Only new buffers are written: a call may give its caller a copy in place of a buffer that it was lent.
    pub fn buffer_op(&mut self) {
        let ty = self.one_of(self.types());
        match self.below(6) {
            0 => _ = self.new_buffer(ty),
            1 | 2 => {
                let (source, new, mark) = (self.value(WHOLE), self.new_buffer(WHOLE), self.names as i64);
                let (element, index) = (self.constant("i32", mark), self.value("index"));
                self.line(format!(
                    "memref.copy {source}, {new} : {WHOLE} to {WHOLE}\nmemref.store {element}, {new}[{index}] : {WHOLE}"
                ));
            }
            3 => {
                let op = format!("arith.select {}, {}, {} : {ty}", self.value("i1"), self.value(ty), self.value(ty));
                self.define(ty, op);
            }
            _ => {
                let (buffer, index) = (self.value(ty), self.below(4) as i64);
                let index = self.constant("index", index);
                let element = self.define("i32", format!("memref.load {buffer}[{index}] : {ty}"));
                self.line(format!("vector.print {element} : i32"));
            }
        }
    }
}
