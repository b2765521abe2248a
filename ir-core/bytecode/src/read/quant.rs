//! The uniformly quantized types that exporters write. They pass through as the text that MLIR prints for them.

use purlin_ir::number::{Float, FloatFormat};
use purlin_ir::{Result, Type};

use super::entries::own_encoding;
use super::{Cursor, Entries};

const PER_TENSOR: u64 = 4;
const PER_AXIS: u64 = 5;

impl Entries<'_> {
    pub fn quantized_type(&mut self, cursor: &mut Cursor) -> Result<Type> {
        let (ctx, code) = (self.ctx, cursor.number()?);
        if code != PER_TENSOR && code != PER_AXIS {
            return Err(own_encoding("quant", "a type"));
        }
        let (is_signed, storage, expressed) = (cursor.number()? & 1 == 1, self.ty(cursor)?, self.ty(cursor)?);
        let Some(width @ 1..=32) = storage.bit_width(ctx).filter(|_| storage.is_int(ctx)) else {
            return Err(own_encoding("quant", "a type"));
        };
        let scale = |cursor: &mut Cursor| Ok(Float::from_bits(FloatFormat::F64, (cursor.signed()? as u64).into()));
        let spell = |scale: Float, zero_point: i64| {
            if zero_point == 0 { scale.to_string() } else { format!("{scale}:{zero_point}") }
        };
        let (range, parameters);
        if code == PER_TENSOR {
            parameters = format!(", {}", spell(scale(cursor)?, cursor.signed()?));
            range = (cursor.signed()?, cursor.signed()?);
        } else {
            let axis = cursor.number()?;
            range = (cursor.signed()?, cursor.signed()?);
            let (scales, zero_points): (Vec<_>, Vec<_>) = (cursor.list(scale)?, cursor.list(Cursor::signed)?);
            let pairs: Vec<String> =
                scales.into_iter().zip(zero_points).map(|(scale, zero)| spell(scale, zero)).collect();
            parameters = format!(":{axis}, {{{}}}", pairs.join(","));
        }
        let lowest = if is_signed { -1i64 << (width - 1) } else { 0 };
        let limits = if range == (lowest, lowest + (1 << width) - 1) {
            String::new()
        } else {
            format!("<{}:{}>", range.0, range.1)
        };
        let sign = if is_signed { 'i' } else { 'u' };
        let text = format!("!quant.uniform<{sign}{width}{limits}:{}{parameters}>", expressed.display(ctx));
        self.spend(text.len())?;
        self.parse(text.as_bytes(), |parser| parser.ty())
    }
}
