//! Indices for a buffer that is cut into many constant slices, without which each would be compared with all others.

use purlin_interfaces::Slice;
use purlin_ir::Ir;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, OperandId, TensorId};
use crate::index::{Index, IntervalSet, Tile};
use crate::place::Place;

/// With fewer slices of a buffer or reads of a tensor than this, going through them all is quicker.
const MANY: usize = 16;

#[derive(Default)]
pub(crate) struct Tiles {
    /// The slices that are taken straight from a root.
    of_slice: FxHashMap<Place, Tile>,
    /// The reads of each tensor that has many, by the positions at which a write could come before them.
    reads: FxHashMap<TensorId, Index<OperandId>>,
    chains: Vec<Chain>,
    chain_of: FxHashMap<OperandId, usize>,
}

/// Operands that each replace a tile of one root, and whose result only the next one reads.
pub(crate) struct Chain {
    pub root: Place,
    pub by_tile: IntervalSet<OperandId>,
    pub last: OperandId,
}

impl Tiles {
    pub fn new(ir: &Ir, graph: &Graph) -> Self {
        let (mut this, mut by_root) = (Self::default(), FxHashMap::<Place, Vec<_>>::default());
        for (root, place, slice) in graph.places.slices_of_roots() {
            by_root.entry(root).or_default().push((place, slice));
        }
        for (root, slices) in by_root.into_iter().filter(|(_, slices)| slices.len() >= MANY) {
            this.add_slices(ir, root, &slices);
        }
        if !this.of_slice.is_empty() {
            this.add_reads(graph);
            this.add_chains(graph);
        }
        this
    }

    /// Tiles are told apart along the dimension in which the slices differ most.
    fn add_slices(&mut self, ir: &Ir, root: Place, slices: &[(Place, &Slice)]) {
        let indices = |slice: &Slice, dim: usize| {
            let extent = slice.static_extent(ir, dim).filter(|extent| !extent.is_empty())?;
            Some(u32::try_from(extent.start).ok()?..=u32::try_from(extent.end - 1).ok()?)
        };
        let variety =
            |&dim: &usize| slices.iter().map(|(_, slice)| indices(slice, dim)).collect::<FxHashSet<_>>().len();
        let Some(dim) = (0..slices[0].1.sizes.len()).max_by_key(variety) else { return };
        let tiles =
            slices.iter().filter_map(|&(place, slice)| Some((place, Tile { root, indices: indices(slice, dim)? })));
        self.of_slice.extend(tiles);
    }

    fn add_reads(&mut self, graph: &Graph) {
        for (id, tensor) in graph.tensors.entries().filter(|(_, tensor)| tensor.reads.len() >= MANY) {
            let mut index = Index::default();
            for &read in &tensor.reads {
                let reader = &graph.operands[read];
                let view = graph.passed_on_by(read).filter(|_| !reader.replaces).map(|view| graph.tensors[view].place);
                index.insert(read, &(0..=reader.needed_until), self.of(graph, view.unwrap_or(graph.seen_by(read))));
            }
            self.reads.insert(id, index);
        }
    }

    fn add_chains(&mut self, graph: &Graph) {
        for (id, operand) in graph.operands.entries().filter(|(_, operand)| operand.replaces) {
            let Some(Tile { root, indices }) = self.of(graph, operand.touched).cloned() else { continue };
            let tensor = &graph.tensors[operand.tensor];
            let continued = match (&tensor.sources[..], &tensor.reads[..]) {
                (&[previous], &[only]) if only == id && graph.passed_on_by(previous) == Some(operand.tensor) => {
                    self.chain_of.get(&previous).copied().filter(|&chain| self.chains[chain].root == root)
                }
                _ => None,
            };
            let chain = continued.unwrap_or_else(|| {
                self.chains.push(Chain { root, by_tile: IntervalSet::default(), last: id });
                self.chains.len() - 1
            });
            self.chains[chain].by_tile.insert(id, &indices);
            self.chains[chain].last = id;
            self.chain_of.insert(id, chain);
        }
    }

    /// The tile that holds a place.
    pub fn of(&self, graph: &Graph, place: Place) -> Option<&Tile> {
        if self.of_slice.is_empty() { None } else { self.of_slice.get(&graph.places.first_step(place)) }
    }

    pub fn reads_of(&self, tensor: TensorId) -> Option<&Index<OperandId>> {
        self.reads.get(&tensor)
    }

    pub fn chain_of(&self, operand: OperandId) -> Option<&Chain> {
        self.chain_of.get(&operand).map(|&chain| &self.chains[chain])
    }
}
