//! Bytes on their way out.

use std::io;

use purlin_ir::Blob;

use crate::format::{PADDING, section};

/// A shorter blob is copied, which is cheaper than a write of its own.
const SHORTEST_SHARED_BLOB: usize = 1 << 12;

/// A file of bytecode. Large constants stay shared until it is written.
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    plain: Vec<u8>,
    /// Each with its offset in `plain`.
    blobs: Vec<(usize, Blob)>,
    blob_bytes: usize,
}

impl Bytecode {
    /// Writes the file in a few large pieces.
    pub fn write_to(&self, out: &mut (impl io::Write + ?Sized)) -> io::Result<()> {
        let mut written = 0;
        for (at, blob) in &self.blobs {
            out.write_all(&self.plain[written..*at])?;
            blob.write_to(out)?;
            written = *at;
        }
        out.write_all(&self.plain[written..])
    }

    /// A copy of the whole file.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size());
        self.write_to(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }

    pub(super) fn size(&self) -> usize {
        self.plain.len() + self.blob_bytes
    }

    pub(super) fn byte(&mut self, byte: u8) {
        self.plain.push(byte);
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.plain.extend_from_slice(bytes);
    }

    pub(super) fn terminated(&mut self, bytes: &[u8]) {
        self.bytes(bytes);
        self.byte(0);
    }

    #[inline]
    pub(super) fn number(&mut self, value: u64) {
        match (u64::BITS - value.leading_zeros()).div_ceil(7) as usize {
            0 | 1 => self.byte((value as u8) << 1 | 1),
            length @ 2..=8 => self.bytes(&((value << 1 | 1) << (length - 1)).to_le_bytes()[..length]),
            _ => {
                self.byte(0);
                self.bytes(&value.to_le_bytes());
            }
        }
    }

    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(super) fn signed(&mut self, value: i64) {
        self.number((value << 1 ^ value >> 63) as u64);
    }

    pub(super) fn flagged(&mut self, value: usize, flag: bool) {
        self.number((value as u64) << 1 | u64::from(flag));
    }

    /// A count, and then the items.
    pub(super) fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T)) {
        self.count(items.len());
        items.iter().for_each(|&item| write(self, item));
    }

    pub(super) fn blob(&mut self, blob: &Blob) {
        if blob.len() < SHORTEST_SHARED_BLOB {
            return self.bytes(blob);
        }
        self.blobs.push((self.plain.len(), blob.clone()));
        self.blob_bytes += blob.len();
    }

    pub(super) fn align(&mut self, alignment: usize) {
        let padding = self.size().next_multiple_of(alignment) - self.size();
        self.plain.resize(self.plain.len() + padding, PADDING);
    }

    pub(super) fn append(&mut self, other: Bytecode) {
        self.blobs.extend(other.blobs.into_iter().map(|(at, blob)| (at + self.plain.len(), blob)));
        self.plain.extend(other.plain);
        self.blob_bytes += other.blob_bytes;
    }

    /// An alignment above 1 holds only for a section at the top level of the file.
    pub(super) fn section(&mut self, kind: u8, alignment: usize, contents: Bytecode) {
        self.byte(if alignment > 1 { kind | section::IS_ALIGNED } else { kind });
        self.count(contents.size());
        if alignment > 1 {
            self.count(alignment);
            self.align(alignment);
        }
        self.append(contents);
    }
}
