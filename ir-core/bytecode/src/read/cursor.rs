//! Reading numbers and sections from a range of the file.

use std::ops::Range;

use purlin_ir::{Result, bail, ensure};

use crate::format::section;

/// A range of the file that is read from its start. Positions count from the start of the file.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    file: &'a [u8],
    at: usize,
    end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, at: 0, end: file.len() }
    }

    pub fn range(&self) -> Range<usize> {
        self.at..self.end
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.file[self.range()]
    }

    pub fn is_empty(&self) -> bool {
        self.at == self.end
    }

    /// The next `length` bytes.
    pub fn take(&mut self, length: u64) -> Result<Self> {
        ensure!(length <= (self.end - self.at) as u64, "it is cut short after byte {}", self.end);
        let start = self.at;
        self.at += length as usize;
        Ok(Self { at: start, end: self.at, ..*self })
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?.rest()[0])
    }

    /// The zeros at the low end of the first byte count the bytes that follow it.
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        if first & 1 == 1 {
            return Ok((first >> 1).into());
        }
        let (more, mut bytes) = (first.trailing_zeros() as usize, [0; 8]);
        bytes[..more].copy_from_slice(self.take(more as u64)?.rest());
        let high = u64::from_le_bytes(bytes);
        Ok(if more == 8 { high } else { high << (7 - more) | u64::from(first) >> (more + 1) })
    }

    pub fn signed(&mut self) -> Result<i64> {
        let zigzag = self.number()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number, and the flag in its lowest bit.
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        let both = self.number()?;
        Ok((both >> 1, both & 1 == 1))
    }

    /// Checks a count of things that each take at least a byte, so that it is safe to allocate for.
    pub fn bounded(&self, count: u64) -> Result<usize> {
        ensure!(
            count <= (self.end - self.at) as u64,
            "it counts {count} items at byte {}, and has no room for them",
            self.at
        );
        Ok(count as usize)
    }

    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.bounded(count)
    }

    /// A count, and then that many items.
    pub fn list<T, C: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<C> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// A length, and then that many bytes.
    pub fn sized(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.take(length)
    }

    /// The bytes up to a zero.
    pub fn terminated(&mut self) -> Result<&'a [u8]> {
        let length = self.rest().iter().position(|&byte| byte == 0).unwrap_or(self.rest().len());
        Ok(&self.take(length as u64 + 1)?.rest()[..length])
    }

    pub fn align(&mut self, alignment: u64) -> Result {
        ensure!(alignment.is_power_of_two(), "it asks for an alignment of {alignment} at byte {}", self.at);
        self.take((self.at as u64).wrapping_neg() % alignment).map(drop)
    }

    /// The kind of a section, and its contents.
    pub fn section(&mut self) -> Result<(u8, Self)> {
        let (first, length) = (self.byte()?, self.number()?);
        if first & section::IS_ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((first & !section::IS_ALIGNED, self.take(length)?))
    }
}

/// The item of a table that a number in the file refers to.
#[inline]
pub fn item<'t, T>(table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
    match usize::try_from(index).ok().and_then(|index| table.get(index)) {
        Some(item) => Ok(item),
        None => bail!("it refers to {what} {index}, and has only {}", table.len()),
    }
}
