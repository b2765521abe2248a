//! The notation in which the table of named ops gives iteration spaces.
//!
//! `"mnk: mk,kn -> mn"` names the loops in order, then the subscripts of each input, then those of the output. A loop
//! is parallel if the output uses it. A scalar has no subscripts. `(hy)` is a sliding window, `h * stride + y *
//! dilation`, and an operand's windows take the op's strides and dilations in turn.

use purlin_ir::affine::{AffineExpr, AffineMap};

use crate::IteratorKind;

/// An iteration space in the module's notation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indexing(pub &'static str);

impl Indexing {
    fn parts(self) -> (&'static str, impl Iterator<Item = &'static str>, &'static str) {
        // On strings this short, a list of one character is found sooner than the character itself.
        let (loops, operands) = self.0.split_once([':']).unwrap_or_default();
        let (inputs, output) = operands.rsplit_once(['>']).unwrap_or_default();
        (loops, inputs.trim_matches([' ', '-']).split([',']), output.trim_start())
    }

    /// The number of sliding windows.
    pub(crate) fn num_windows(self) -> usize {
        self.0.matches('(').count()
    }

    pub(crate) fn iterators(self) -> Vec<IteratorKind> {
        let (loops, _, output) = self.parts();
        loops.chars().map(|name| IteratorKind::parallel_if(output.contains([name]))).collect()
    }

    /// Whether these are the maps of an iteration space that has no windows. It builds nothing.
    pub(crate) fn has_maps(self, maps: &[&AffineMap]) -> bool {
        let (loops, inputs, output) = self.parts();
        inputs.chain([output]).zip(maps).all(|(operand, map)| {
            let names = map.results().iter().map(|subscript| loops.as_bytes().get(subscript.as_dim()?));
            map.num_dims() == loops.len() && names.eq(operand.as_bytes().iter().map(Some))
        })
    }

    /// The map of each operand. `window(i)` gives the stride and dilation of the `i`th window.
    pub(crate) fn maps(self, window: impl Fn(usize) -> (i64, i64)) -> Vec<AffineMap> {
        let (loops, inputs, output) = self.parts();
        let dim = |name: u8| {
            AffineExpr::dim(loops.bytes().position(|own| own == name).expect("the table declares every loop"))
        };
        let map = |operand: &str| {
            let (mut rest, mut subscripts, mut windows) = (operand.as_bytes(), Vec::new(), 0);
            while let [name, tail @ ..] = rest {
                rest = if let [b'(', position, offset, b')', tail @ ..] = rest {
                    let (stride, dilation) = window(windows);
                    windows += 1;
                    subscripts.push(dim(*position) * stride + dim(*offset) * dilation);
                    tail
                } else {
                    subscripts.push(dim(*name));
                    tail
                };
            }
            AffineMap::new(loops.len(), 0, subscripts)
        };
        inputs.chain([output]).map(map).collect()
    }
}
