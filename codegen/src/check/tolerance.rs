//! How far a result may be from the original's.

use purlin_ir::number::{Float, FloatFormat};

use super::data::nudge;
use crate::Array;

/// The error that any float may have: so many nudges of the largest in its array. For `f32` that is 1e-4.
const NUDGES: f64 = 25.0;

/// The error that it may have besides, as a multiple of the most by which the twin differs.
const NOISE_FACTOR: f64 = 16.0;

/// One array that the original gave.
pub(super) struct Expected {
    array: Array<'static>,
    /// Whether each number is compared. One that the twin does not even roughly agree on is not.
    is_defined: Vec<bool>,
    tolerance: f64,
    largest: f64,
}

/// The numbers, of which wide integers are rounded.
fn numbers<'a>(array: &'a Array) -> impl Iterator<Item = f64> + 'a {
    array.bytes().chunks_exact(array.kind.size).map(|bytes| match array.kind.format {
        Some(FloatFormat::F32) => bytemuck::pod_read_unaligned::<f32>(bytes).into(),
        Some(FloatFormat::F64) => bytemuck::pod_read_unaligned(bytes),
        Some(format) => Float::from_le_bytes(format, bytes).to_f64(),
        None => bytes.iter().rfold(0.0, |sum, &byte| sum * 256.0 + f64::from(byte)),
    })
}

impl Expected {
    pub fn new(array: Array<'static>, twin: &Array) -> Self {
        let (mut is_defined, mut noise, mut largest) = (Vec::new(), 0f64, 0f64);
        // An integer that depends on rounding, such as the place of a maximum, may change with the next rounding too.
        let is_steady = array.shape() == twin.shape() && (array.kind.format.is_some() || array.bytes() == twin.bytes());
        for (own, other) in numbers(&array).zip(numbers(twin)).filter(|_| is_steady) {
            is_defined.push(own.is_finite() && other.is_finite());
            if own.is_finite() && other.is_finite() {
                (noise, largest) = (noise.max((own - other).abs()), largest.max(own.abs()));
            }
        }
        let tolerance = array.kind.format.map_or(0.0, |format| NUDGES * nudge(format) * largest + NOISE_FACTOR * noise);
        Self { array, is_defined, tolerance, largest }
    }

    /// Whether a wrong result would show.
    pub fn is_telling(&self) -> bool {
        self.is_defined.contains(&true) && self.tolerance <= self.largest / 4.0
    }

    /// How `found` differs, in words that follow the name of the value.
    pub fn difference(&self, found: &Array) -> Option<String> {
        if !self.is_telling() {
            return None;
        }
        if found.shape() != self.array.shape() {
            return Some(format!("had the shape {:?} and now has {:?}", self.array.shape(), found.shape()));
        }
        let (size, is_float) = (self.array.kind.size, self.array.kind.format.is_some());
        let agrees = |position: usize, old: f64, new: f64| {
            let has_same_bits =
                || self.array.bytes()[position * size..][..size] == found.bytes()[position * size..][..size];
            !self.is_defined[position] || if is_float { (old - new).abs() <= self.tolerance } else { has_same_bits() }
        };
        let mut pairs = numbers(&self.array).zip(numbers(found)).enumerate();
        let (position, (old, new)) = pairs.find(|&(position, (old, new))| !agrees(position, old, new))?;
        let [old, new] = [old, new]
            .map(|number| if size <= 4 && is_float { (number as f32).to_string() } else { number.to_string() });
        Some(format!("at element {position} was {old} and is now {new}"))
    }
}
