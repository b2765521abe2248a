//! Views whose elements group the numbers of an allocation in another way than its cells do.

use std::sync::Arc;

use purlin_ir::Type;

use crate::{Array, Datum, Machine, Run, View};

impl Machine<'_> {
    /// For each number of the element at a position: the cell that holds it, and its place in that cell.
    fn places(&self, view: &View, element: Type, position: i64) -> impl Iterator<Item = (i64, usize)> + use<> {
        let lanes = |ty: Type| ty.element_count(self.ir).unwrap_or(1);
        let (count, per_cell) = (lanes(element), view.cells.map_or(1, lanes));
        let (first_cell, first) = (view.reinterpreted.map_or(0, |(_, start)| start), position.saturating_mul(count));
        (first..first.saturating_add(count))
            .map(move |at| (first_cell + at.div_euclid(per_cell), at.rem_euclid(per_cell) as usize))
    }

    pub(crate) fn load_regrouped(&mut self, view: &View, element: Type, position: i64) -> Run<Datum> {
        let mut elements = Vec::with_capacity(self.count(element.shape(self.ir))?);
        for (cell, place) in self.places(view, element, position) {
            elements.push(match self.cell(view.allocation, cell, false)? {
                Datum::Array(lanes) => lanes.elements[place].clone(),
                whole => whole.clone(),
            });
        }
        Ok(if element.is_vector(self.ir) {
            Array { shape: element.shape(self.ir).into(), elements }.into()
        } else {
            elements.remove(0)
        })
    }

    pub(crate) fn store_regrouped(&mut self, view: &View, element: Type, position: i64, value: &Datum) -> Run {
        let cell_shape = view.cells.filter(|ty| ty.is_vector(self.ir)).map(|ty| ty.shape(self.ir));
        let lanes_per_cell = self.count(cell_shape.unwrap_or_default())?;
        for (lane, (cell, place)) in self.places(view, element, position).enumerate() {
            let number = if let Datum::Array(lanes) = value { lanes.elements[lane].clone() } else { value.clone() };
            match (self.cell(view.allocation, cell, true)?, cell_shape) {
                (Datum::Array(lanes), _) => Arc::make_mut(lanes).elements[place] = number,
                (whole, None) => *whole = number,
                (undefined, Some(shape)) => {
                    let mut elements = vec![undefined.clone(); lanes_per_cell];
                    elements[place] = number;
                    *undefined = Array { shape: shape.into(), elements }.into();
                }
            }
        }
        Ok(())
    }
}
