//! NumPy's `.npy` files as arguments and results.

use purlin::codegen::Array;
use purlin_ir::number::FloatFormat;
use purlin_ir::{Ir, Result, Shape, Signedness, Type, bail, ensure};

/// NumPy's name for an element type, without the byte order.
fn dtype(ir: &Ir, element: Type) -> Result<String> {
    let (number, parts) = element.number_parts(ir);
    let kind = match (number.float_format(ir), element.bit_width(ir)) {
        (Some(FloatFormat::F32 | FloatFormat::F64), _) if parts == 2 => 'c',
        _ if parts == 2 => bail!("NumPy has no type for {}", element.display(ir)),
        (Some(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64), _) => 'f',
        (None, Some(1)) => 'b',
        (None, Some(8 | 16 | 32 | 64)) if element.signedness(ir) == Some(Signedness::Unsigned) => 'u',
        (None, Some(8 | 16 | 32 | 64)) => 'i',
        _ => bail!("NumPy has no type for {}", element.display(ir)),
    };
    Ok(format!("{kind}{}", element.byte_size(ir).unwrap_or_default()))
}

/// What the dictionary at the start of a file says.
struct Header<'b> {
    found: &'b str,
    shape: Shape,
    is_column_major: bool,
}

impl<'b> Header<'b> {
    /// Takes the header off the front of a file. From version 2 on, its length has four bytes.
    fn read(bytes: &mut &'b [u8]) -> Option<Self> {
        let (&[version, _], rest) = bytes.strip_prefix(b"\x93NUMPY")?.split_first_chunk()?;
        let (length, rest) = rest.split_at_checked(if version == 1 { 2 } else { 4 })?;
        let (text, data) = rest.split_at_checked(length.iter().rfold(0, |sum, byte| sum << 8 | usize::from(*byte)))?;
        *bytes = data;
        let text = std::str::from_utf8(text).ok()?;
        let value = |key: &str| Some(text.split_once(key)?.1.split_once(':')?.1.trim_start());
        let sizes = value("shape")?.strip_prefix('(')?.split_once(')')?.0.split(',').map(str::trim);
        let size = |size: &str| size.trim_end_matches('L').parse().ok().filter(|size| *size >= 0);
        Some(Self {
            found: value("descr")?.strip_prefix(['\'', '"'])?.split(['\'', '"']).next()?,
            shape: sizes.filter(|size| !size.is_empty()).map(size).collect::<Option<_>>()?,
            is_column_major: value("fortran_order")?.starts_with("True"),
        })
    }
}

/// The number, for a type that is not shaped, or the array in a file's bytes.
pub fn read(ir: &Ir, mut bytes: &[u8], ty: Type) -> Result<Array<'static>> {
    let Some(Header { found, shape, is_column_major }) = Header::read(&mut bytes) else {
        bail!("not a .npy file of plain numbers");
    };
    let element = ty.element(ir);
    let (wanted, (order, name)) = (dtype(ir, element)?, found.split_at_checked(1).unwrap_or_default());
    let is_same_bits = element.is_signless_int(ir) && name.replacen('u', "i", 1) == wanted;
    ensure!(name == wanted || is_same_bits, "expected elements of type {wanted} for {}, found {name}", ty.display(ir));
    let fits = ty.is_shaped(ir) && !ty.is_ranked(ir) || purlin_ir::compatible_sizes(ty.shape(ir), &shape);
    ensure!(fits, "expected the shape of {}, found {shape:?}", ty.display(ir));
    let size = element.byte_size(ir).unwrap_or(1) as usize;
    let length = shape.iter().try_fold(size, |length, size| length.checked_mul(*size as usize));
    ensure!(length == Some(bytes.len()), "the shape {shape:?} does not match the {} bytes of data", bytes.len());
    let (mut bytes, (_, parts)) = (std::borrow::Cow::from(bytes), element.number_parts(ir));
    if order == ">" {
        bytes.to_mut().chunks_mut(size / parts).for_each(<[u8]>::reverse);
    }
    if is_column_major {
        let rows = purlin_ir::row_major_strides(&shape);
        let stored = |at: usize| {
            let index = |dim: usize| at / rows[dim] as usize % shape[dim] as usize;
            (0..shape.len()).rfold(0, |sum, dim| sum * shape[dim] as usize + index(dim))
        };
        bytes = (0..bytes.len() / size).flat_map(|at| &bytes[stored(at) * size..][..size]).copied().collect();
    }
    let shape: Shape = shape.into_iter().chain((parts == 2).then_some(2)).collect();
    Ok(Array::from_bytes(ir, ty, &shape, &bytes))
}

/// The bytes of a file that holds a number or an array of this type.
pub fn write(ir: &Ir, array: &Array, ty: Type) -> Result<Vec<u8>> {
    let rank = array.shape().len() + 1 - ty.element(ir).number_parts(ir).1;
    let sizes: String = array.shape()[..rank].iter().map(|size| format!("{size},")).collect();
    let header = format!("{{'descr': '<{}', 'fortran_order': False, 'shape': ({sizes})}}", dtype(ir, ty.element(ir))?);
    // The data starts at a multiple of 64 bytes, after ten of magic and length, and a newline.
    let width = (header.len() + 11).next_multiple_of(64) - 11;
    let length = (width as u16 + 1).to_le_bytes();
    Ok([b"\x93NUMPY\x01\x00", &length[..], format!("{header:width$}\n").as_bytes(), array.bytes()].concat())
}
