//! Output in the formats of MLIR's runner library.

use purlin_ir::number::Scalar;
use purlin_ir::{Ir, Signedness, Type};

use crate::{Datum, Machine, Run};

/// C's `%g`: six digits, in the shorter of the two notations.
fn general(value: f64) -> String {
    if !value.is_finite() {
        return format!(
            "{}{}",
            if value.is_sign_negative() { "-" } else { "" },
            if value.is_nan() { "nan" } else { "inf" }
        );
    }
    let trimmed = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
    };
    let scientific = format!("{value:.5e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().unwrap_or_default() {
        exponent @ -4..6 => trimmed(&format!("{value:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}

pub(crate) fn spell(scalar: &Scalar, is_signed: bool) -> String {
    match scalar {
        Scalar::Float(float) => general(float.to_f64()),
        Scalar::Int(int) => {
            let mut text = String::new();
            int.write_decimal(is_signed && int.width() > 1, &mut text);
            text
        }
    }
}

fn is_signed(ir: &Ir, ty: Type) -> bool {
    ty.signedness(ir).is_some_and(|signedness| signedness != Signedness::Unsigned)
}

/// How nested rows are written.
struct Brackets {
    open: &'static str,
    close: &'static str,
    /// What stands between the items at a depth, given the rank.
    between: fn(usize, usize) -> String,
}

const VECTOR: Brackets = Brackets { open: "( ", close: " )", between: |_, _| ", ".to_owned() };
const MEMREF: Brackets = Brackets { open: "[", close: "]", between: memref_separator };

/// What the runner library prints between the items at a depth of a memref of some rank.
pub fn memref_separator(depth: usize, rank: usize) -> String {
    if depth + 1 < rank { format!(", \n{}", " ".repeat(depth + 1)) } else { format!(", {}", " ".repeat(depth + 2)) }
}

impl Machine<'_> {
    /// A number or a vector as `vector.print` writes it.
    pub fn spell(&mut self, datum: &Datum, ty: Type) -> Run<String> {
        self.rows(datum, is_signed(self.ir, ty.element(self.ir)), &VECTOR, &mut Vec::new())
    }

    fn rows(&mut self, datum: &Datum, is_signed: bool, brackets: &Brackets, outer: &mut Vec<i64>) -> Run<String> {
        let (shape, depth) = (datum.shape(), outer.len());
        match datum {
            Datum::Scalar(scalar) => return Ok(spell(scalar, is_signed)),
            Datum::Array(_) | Datum::Buffer(_) => {}
            other => return Err(self.not_a_number(other)),
        }
        let Some(&size) = shape.get(depth) else {
            let element = self.read(datum, outer)?;
            let text = self.rows(&element, is_signed, &VECTOR, &mut Vec::new())?;
            return Ok(if depth == 0 { [brackets.open, &text, brackets.close].concat() } else { text });
        };
        let mut items = Vec::new();
        for index in 0..size {
            outer.push(index);
            items.push(self.rows(datum, is_signed, brackets, outer)?);
            outer.pop();
        }
        Ok([brackets.open, &items.join(&(brackets.between)(depth, shape.len())), brackets.close].concat())
    }

    /// Runs a printing function of the runner library. Returns whether the name is one.
    pub(crate) fn call_printer(&mut self, name: &str, arguments: &[Datum]) -> Run<bool> {
        let text = match (name.strip_prefix("print").unwrap_or_default(), arguments) {
            ("Newline", []) => "\n".to_owned(),
            ("Comma", []) => ", ".to_owned(),
            ("Open", []) => "( ".to_owned(),
            ("Close", []) => " )".to_owned(),
            (kind @ ("I64" | "U64" | "F16" | "BF16" | "F32" | "F64"), [number]) => {
                self.rows(number, kind != "U64", &VECTOR, &mut Vec::new())?
            }
            (kind, [shaped @ (Datum::Array(_) | Datum::Buffer(_))])
                if kind.starts_with("Memref") && !kind.starts_with("MemrefShape") =>
            {
                // Addresses and strides depend on where a pass puts the buffer, so a check does not look at them.
                let (offset, strides) = match shaped {
                    Datum::Buffer(view) if !self.world.is_open => (view.offset, view.strides.clone()),
                    _ => (0, purlin_ir::row_major_strides(shaped.shape())),
                };
                let (sizes, data) = (shaped.shape(), self.rows(shaped, kind != "MemrefInd", &MEMREF, &mut Vec::new())?);
                let rank = sizes.len();
                format!(
                    "Unranked Memref base@ = 0x0 rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?} data = \n{data}\n"
                )
            }
            _ => return Ok(false),
        };
        self.print(&text).map(|()| true)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn floats_have_six_digits_in_the_shorter_notation() {
        let cases = [
            (0.0, "0"),
            (-0.0, "-0"),
            (100000.0, "100000"),
            (999999.5, "1e+06"),
            (0.0001, "0.0001"),
            (1.25e-5, "1.25e-05"),
            (3.14159265e2, "314.159"),
        ];
        for (value, text) in cases {
            assert_eq!(super::general(value), text);
        }
    }
}
