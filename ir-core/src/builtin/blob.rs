//! The bytes of constants, which stay where the input has them for as long as nothing looks at them.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

/// Bytes that something else owns, such as a mapped file.
pub type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// Text that something else owns, such as a mapped file.
pub type SharedText = Arc<dyn AsRef<str> + Send + Sync>;

/// Bytes that many attributes share, so that reshaping a constant copies nothing.
///
/// Hexadecimal text is decoded when the blob is first dereferenced. Measuring, hashing and writing it do not do that.
#[derive(Clone)]
pub struct Blob(Arc<Storage>);

enum Storage {
    Owned(Vec<u8>),
    Shared(SharedBytes, Range<usize>),
    Hex { text: SharedText, digits: Range<usize>, is_upper_case: bool, decoded: OnceLock<Vec<u8>> },
}

/// How many bytes are converted at a time on their way out, so that the buffer stays in the cache.
const CHUNK: usize = 1 << 15;

/// A long blob is hashed by this many pieces of this many bytes.
const HASHED_PIECES: usize = 64;

impl Blob {
    /// A blob that owns its bytes.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Storage::Owned(bytes)))
    }

    /// A part of a file, with no copy.
    ///
    /// # Panics
    /// If the range is outside the file.
    pub fn shared(file: SharedBytes, range: Range<usize>) -> Self {
        assert!((*file).as_ref().get(range.clone()).is_some(), "a blob lies inside its file");
        Self(Arc::new(Storage::Shared(file, range)))
    }

    /// The bytes that a part of a text spells; `None` unless it is pairs of hexadecimal digits.
    pub(crate) fn from_hex(text: SharedText, digits: Range<usize>) -> Option<Self> {
        let spelling = (*text).as_ref().as_bytes().get(digits.clone()).filter(|digits| digits.len() % 2 == 0)?;
        // With no early exit, the compiler checks many digits at once.
        let is_upper_case = spelling.iter().fold(true, |all, byte| all & matches!(byte, b'0'..=b'9' | b'A'..=b'F'));
        let is_valid = is_upper_case || faster_hex::hex_check(spelling);
        is_valid.then(|| Self(Arc::new(Storage::Hex { text, digits, is_upper_case, decoded: OnceLock::new() })))
    }

    /// The number of bytes.
    pub fn len(&self) -> usize {
        self.digits().map_or_else(|| self.deref().len(), |digits| digits.len() / 2)
    }

    /// Whether there is no byte.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn digits(&self) -> Option<&[u8]> {
        match &*self.0 {
            Storage::Hex { text, digits, .. } => Some(&(**text).as_ref().as_bytes()[digits.clone()]),
            _ => None,
        }
    }

    /// Fills `out` with the bytes from `start` on.
    pub(crate) fn read(&self, start: usize, out: &mut [u8]) {
        match self.digits() {
            Some(digits) => decode(&digits[2 * start..][..2 * out.len()], out),
            None => out.copy_from_slice(&self[start..][..out.len()]),
        }
    }

    /// Whether the blob is one run of `size` bytes, over and over. Most blobs are told from that by their first bytes.
    pub(crate) fn repeats_every(&self, size: usize) -> bool {
        match self.digits() {
            Some(digits) => digits[2 * size..].eq_ignore_ascii_case(&digits[..digits.len() - 2 * size]),
            None => self[size..] == self[..self.len() - size],
        }
    }

    /// Writes the bytes.
    pub fn write_to(&self, out: &mut (impl io::Write + ?Sized)) -> io::Result<()> {
        let Some(digits) = self.digits() else { return out.write_all(self) };
        let mut bytes = vec![0; self.len().min(2 * CHUNK)];
        for chunk in digits.chunks(4 * CHUNK) {
            decode(chunk, &mut bytes[..chunk.len() / 2]);
            out.write_all(&bytes[..chunk.len() / 2])?;
        }
        Ok(())
    }

    /// Gives `write` the bytes as upper-case hexadecimal digits, in pieces.
    pub(crate) fn spell<E>(&self, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        if let Storage::Hex { text, digits, is_upper_case: true, .. } = &*self.0 {
            return write(&(**text).as_ref()[digits.clone()]);
        }
        let (mut bytes, mut digits) = (vec![0; self.len().min(CHUNK)], vec![0; 2 * self.len().min(CHUNK)]);
        for start in (0..self.len()).step_by(CHUNK) {
            let chunk = &mut bytes[..CHUNK.min(self.len() - start)];
            self.read(start, chunk);
            write(faster_hex::hex_encode_upper(chunk, &mut digits[..2 * chunk.len()]).expect("two digits per byte"))?;
        }
        Ok(())
    }
}

fn decode(digits: &[u8], out: &mut [u8]) {
    if !out.is_empty() {
        faster_hex::hex_decode_unchecked(digits, out);
    }
}

impl Deref for Blob {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &*self.0 {
            Storage::Owned(bytes) => bytes,
            Storage::Shared(file, range) => &(**file).as_ref()[range.clone()],
            Storage::Hex { decoded, .. } => decoded.get_or_init(|| {
                let mut bytes = vec![0; self.len()];
                self.read(0, &mut bytes);
                bytes
            }),
        }
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || match (self.digits(), other.digits()) {
                (Some(ours), Some(theirs)) => ours == theirs || ours.eq_ignore_ascii_case(theirs),
                _ => self.len() == other.len() && **self == **other,
            }
    }
}

impl Eq for Blob {}

impl Hash for Blob {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (length, mut piece) = (self.len(), [0; HASHED_PIECES]);
        state.write_usize(length);
        for start in (0..length).step_by((length / HASHED_PIECES).max(HASHED_PIECES)) {
            let piece = &mut piece[..HASHED_PIECES.min(length - start)];
            self.read(start, piece);
            state.write(piece);
        }
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Blob({} bytes)", self.len())
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use super::*;

    fn hex(digits: &str) -> Option<Blob> {
        Blob::from_hex(Arc::new(digits.to_owned()), 0..digits.len())
    }

    fn is_decoded(blob: &Blob) -> bool {
        matches!(&*blob.0, Storage::Hex { decoded, .. } if decoded.get().is_some())
    }

    #[test]
    fn every_storage_of_the_same_bytes_is_one_value() {
        let bytes: Vec<u8> = (0..200_000u32).map(|at| (at.wrapping_mul(at) / 7) as u8).collect();
        let digits: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        let shared = Blob::shared(Arc::new([&[9][..], &bytes].concat()), 1..bytes.len() + 1);
        let owned = Blob::new(bytes.clone());
        for blob in [hex(&digits).unwrap(), hex(&digits.to_lowercase()).unwrap(), shared] {
            let (mut written, mut spelled) = (Vec::new(), String::new());
            blob.write_to(&mut written).unwrap();
            blob.spell(|piece| fmt::Write::write_str(&mut spelled, piece)).unwrap();
            assert!(written == bytes && spelled == digits && !blob.repeats_every(4));
            assert_eq!(rustc_hash::FxBuildHasher.hash_one(&blob), rustc_hash::FxBuildHasher.hash_one(&owned));
            assert!(!is_decoded(&blob));
            assert_eq!(blob, owned);
        }
    }

    #[test]
    fn only_pairs_of_digits_are_a_blob() {
        assert!(hex("0G").is_none() && hex("012").is_none());
        assert!(hex("").unwrap().is_empty() && hex("aBAb").unwrap().repeats_every(1));
    }
}
