//! The world outside the module: output, and calls and ops whose meaning is not known.

use std::io::Write;

use purlin_interfaces::{Function, Side};
use purlin_ir::number::Scalar;
use purlin_ir::{Name, Type};
use rustc_hash::FxHashMap;

use crate::invent::{Inventor, hash};
use crate::{Data, Datum, Machine, Place, Run};

/// One call to something unknown.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// The function or the op.
    pub name: Name,
    /// Whether its place among the others is promised.
    pub is_ordered: bool,
    /// A digest of the name and of the operands that are numbers.
    pub digest: u64,
    /// The operands, with each buffer's contents in place of the buffer.
    pub operands: Data,
}

#[derive(Default)]
pub(crate) struct World<'a> {
    /// Whether unknown things are recorded and answered, instead of being errors.
    pub is_open: bool,
    /// Whether later runs are compared with this one. It then stops at what any pass may change: an address that is not
    /// just compared, or an affine division by a negative symbol.
    pub is_baseline: bool,
    /// How many of the running ops promise no order of their iterations.
    pub unordered_ops: u32,
    /// The relative step between the numbers of the coarsest float format that a reduction in no fixed order has had.
    pub reduction_epsilon: f64,
    pub seed: u64,
    pub events: Vec<Event>,
    repeats: FxHashMap<u64, u64>,
    pub printed: String,
    sink: Option<&'a mut dyn Write>,
}

impl<'a> Machine<'a> {
    /// Sends output to a writer as it is printed.
    pub fn print_to(&mut self, sink: &'a mut dyn Write) {
        self.world.sink = Some(sink);
    }

    /// What has been printed, unless it goes to a writer.
    pub fn printed(&self) -> &str {
        &self.world.printed
    }

    /// The same, which is then forgotten.
    pub fn take_printed(&mut self) -> String {
        std::mem::take(&mut self.world.printed)
    }

    /// Lets unknown calls and ops run from now on: each gives results that follow from `seed`, its
    /// name, its numeric operands and how often it has had those.
    pub fn allow_unknown(&mut self, seed: u64) {
        (self.world.is_open, self.world.seed) = (true, seed);
    }

    /// Adds to the output. A reader that has gone away misses it.
    pub fn print(&mut self, text: &str) -> Run {
        match &mut self.world.sink {
            Some(sink) => _ = sink.write_all(text.as_bytes()),
            None => self.world.printed += text,
        }
        self.spend(text.len() as u64)
    }

    pub(crate) fn call_external(&mut self, function: Function, arguments: Data) -> Run<Data> {
        let ir = self.ir;
        let arguments = match self.call_host(function.name(ir), arguments) {
            Ok(outcome) => {
                let (results, wanted) = (outcome?, function.types(ir, Side::Results).len());
                let complaint = format_args!("needs {wanted} results from the host function '{}'", function.name(ir));
                return self.require(results.len() == wanted, complaint).map(|()| results);
            }
            Err(arguments) => arguments,
        };
        // The world would see the elements in the order of the layout, which only strides tell the machine.
        let is_opaque = |ty: &Type| ty.is_memref(ir) && ty.is_ranked(ir) && ty.strides_and_offset(ir).is_none();
        if function.types(ir, Side::Arguments).iter().any(is_opaque) {
            return Err(self.unsupported(format_args!("passes on a memref whose layout is not strided")));
        }
        match self.call_printer(function.name(ir), &arguments)? {
            true if function.types(ir, Side::Results).is_empty() => Ok(Data::new()),
            _ => self.observe(ir.name(function.name(ir)), true, &arguments, function.types(ir, Side::Results)),
        }
    }

    /// Notes that elements of a type are combined in an order, or with roundings, that a pass may change.
    #[cfg(any(feature = "linalg", feature = "vector"))]
    pub(crate) fn note_reduction(&mut self, element: Type) {
        let epsilon = element.float_format(self.ir).map_or(0.0, |format| 0.5f64.powi(format.precision() as i32 - 1));
        self.world.reduction_epsilon = self.world.reduction_epsilon.max(epsilon);
    }

    fn require_open_world(&self, name: Name) -> Run {
        if self.world.is_open {
            return Ok(());
        }
        Err(self.unsupported(format_args!("needs '{}', whose meaning is not known", name.as_str(self.ir))))
    }

    /// The contents of something that is defined elsewhere. The world cannot see that they are asked for.
    #[cfg(feature = "memref")]
    pub(crate) fn external_data(&mut self, name: Name, ty: Type) -> Run<Datum> {
        self.require_open_world(name)?;
        self.make_up(&mut Inventor::new(hash((self.world.seed, name.as_str(self.ir)))), ty, Place::Foreign)
    }

    pub(crate) fn observe(&mut self, name: Name, is_call: bool, operands: &[Datum], results: &[Type]) -> Run<Data> {
        self.require_open_world(name)?;
        self.spend(16)?;
        let mut digest = hash((self.world.seed, name.as_str(self.ir)));
        for operand in operands {
            digest = match operand {
                Datum::Scalar(Scalar::Int(int)) => hash((digest, int)),
                Datum::Undefined(_) => return Err(self.not_a_number(operand)),
                _ => digest,
            };
        }
        let operands = operands.iter().map(|operand| self.contents(operand.clone())).collect::<Run<_>>()?;
        self.world.events.push(Event { name, is_ordered: is_call && self.world.unordered_ops == 0, digest, operands });
        let repeats = self.world.repeats.entry(digest).and_modify(|count| *count += 1).or_default();
        let mut inventor = Inventor::new(hash((digest, *repeats)));
        results
            .iter()
            .map(|ty| self.make_up(&mut inventor, *ty, if is_call { Place::Heap } else { Place::Foreign }))
            .collect()
    }
}
