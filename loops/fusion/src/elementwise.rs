//! Computing the elements of a producer in the body of the op that reads them.
//!
//! ```mlir
//! %a = linalg.exp ins(%x)
//! %b = linalg.add ins(%a, %y)
//! // becomes
//! %b = linalg.generic ins(%x, %y) { exp(x) + y }
//! ```

use purlin_interfaces::require;
use purlin_ir::affine::AffineMap;
use purlin_ir::{Ir, Mapping, Rewriter, Use};
use purlin_linalg::{Index, Structured};

use crate::nest::{FUSED_OPERANDS, Nest, bound_all_loops, build_index, is_pure_on_tensors, payload, result_map};

/// A producer and a consumer that can be fused.
struct Pair {
    producer: Structured,
    consumer: Structured,
    /// From the consumer's loops to the iteration of the producer that computes the element which it reads.
    iteration: AffineMap,
}

impl Pair {
    fn at(ir: &Ir, operand: Use) -> Option<Self> {
        let value = operand.value(ir);
        let producer: Structured = value.defined_by(ir)?;
        let consumer: Structured = operand.user(ir).cast(ir)?;
        let position = operand.position(ir);
        require(position < consumer.num_inputs(ir) && producer.is_all_parallel(ir))?;
        let written = Some(result_map(ir, producer, value.position(ir))).filter(|map| map.is_permutation())?;
        require(is_pure_on_tensors(ir, producer) && reads_only_own_elements(ir, producer))?;
        require(FUSED_OPERANDS.allows(producer.0.operands(ir).len() + consumer.0.operands(ir).len() - 2))?;
        let iteration = written.inverse_permutation()?.compose(consumer.map(ir, position));
        let pair = Self { producer, consumer, iteration };
        pair.keeps_extents(ir, position).then_some(pair)
    }

    /// The producer's operands that the fused op needs: its inputs, and the inits that its body reads.
    fn needed_operands(&self, ir: &Ir) -> Vec<usize> {
        let is_needed = |&at: &usize| at < self.producer.num_inputs(ir) || self.producer.reads_operand(ir, at);
        (0..self.producer.0.operands(ir).len()).filter(is_needed).collect()
    }

    /// A loop that only the fused operand bounds would lose its extent.
    fn keeps_extents(&self, ir: &Ir, position: usize) -> bool {
        let mut own = self.consumer.maps(ir);
        own.remove(position);
        let loops = self.iteration.num_dims();
        bound_all_loops(own.iter().copied(), loops) || {
            let needed = self.needed_operands(ir).into_iter();
            let added: Vec<AffineMap> = needed.map(|at| self.producer.map(ir, at).compose(&self.iteration)).collect();
            bound_all_loops(own.into_iter().chain(&added), loops)
        }
    }
}

/// An init that several iterations update would carry values from one to the next.
fn reads_only_own_elements(ir: &Ir, op: Structured) -> bool {
    (op.num_inputs(ir)..op.0.operands(ir).len()).all(|at| !op.reads_operand(ir, at) || op.map(ir, at).is_permutation())
}

/// Whether [`fuse_producer`] would succeed.
pub fn can_fuse(ir: &Ir, operand: Use) -> bool {
    Pair::at(ir, operand).is_some()
}

/// Makes a structured op compute the elements of one of its inputs by itself, and returns the op that takes its place.
/// The producer stays, for its other users.
pub fn fuse_producer(rw: &mut Rewriter, operand: Use) -> Option<Structured> {
    let pair = Pair::at(rw, operand)?;
    let Pair { producer, consumer, ref iteration } = pair;
    let position = operand.position(rw);
    let result = operand.value(rw).position(rw);
    let mut nest = Nest::of(rw, consumer);
    let replaced = nest.inputs.remove(position).argument;
    let mut mapping = Mapping::default();
    let others = nest.inputs.len();
    for at in pair.needed_operands(rw) {
        let map = producer.map(rw, at).compose(iteration);
        let element = nest.insert_input(rw, position + nest.inputs.len() - others, producer.0.operand(rw, at), map);
        mapping.insert(producer.body(rw).argument(rw, at), element);
    }
    rw.at_start(nest.body(rw));
    for op in payload(rw, producer).collect::<Vec<_>>() {
        match op.cast::<Index>(rw) {
            Some(index) => {
                let value = build_index(rw, &iteration.results()[index.dim(rw) as usize], iteration.num_dims());
                mapping.insert(index.result(rw), value);
            }
            None => _ = rw.clone_op(op, &mut mapping),
        }
    }
    let element = mapping.values(producer.yielded(rw))[result];
    rw.replace_all_uses(replaced, element);
    rw.count("producers fused", 1);
    Some(nest.replace(rw))
}
