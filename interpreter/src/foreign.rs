//! The world outside the module: output, and calls and ops whose meaning is not known.

use std::hash::{BuildHasher, Hash};
use std::io::Write;

use purlin_interfaces::{Function, Side};
use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{DYNAMIC, Name, Shape, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Data, Datum, Machine, Place, Run};

/// One call to something unknown.
#[derive(Clone, Debug)]
pub struct Event {
    /// The function or the op.
    pub name: Name,
    /// Whether it is a function.
    pub is_call: bool,
    /// A digest of the name and of the operands that are numbers.
    pub digest: u64,
    /// The operands, with each buffer's contents in place of the buffer.
    pub operands: Data,
}

#[derive(Default)]
pub(crate) struct World<'a> {
    /// Whether unknown things are recorded and answered, instead of being errors.
    pub is_open: bool,
    /// Whether an address may only be compared, since what else is done with it may change with any pass.
    pub hides_addresses: bool,
    pub seed: u64,
    pub events: Vec<Event>,
    repeats: FxHashMap<u64, u64>,
    pub printed: String,
    sink: Option<&'a mut (dyn Write + Send)>,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Makes up small values from a seed.
pub(crate) struct Inventor {
    state: u64,
    /// The size of every dimension that a type leaves open; random if `None`.
    pub size: Option<i64>,
    /// The value of every index; random if `None`.
    pub index: Option<i64>,
    /// Whether integers may be at the ends of their range.
    pub takes_extremes: bool,
}

impl Inventor {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, size: Some(4), index: None, takes_extremes: false }
    }

    /// SplitMix64, reduced to `0..bound`.
    fn below(&mut self, bound: u64) -> i64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = [(30, 0xBF58_476D_1CE4_E5B9u64), (27, 0x94D0_49BB_1331_11EB), (31, 1)]
            .into_iter()
            .fold(self.state, |bits, (shift, factor)| (bits ^ bits >> shift).wrapping_mul(factor));
        (mixed % bound) as i64
    }

    fn integer(&mut self, width: u32) -> ApInt {
        match if self.takes_extremes { self.below(6) } else { 5 } {
            0 => ApInt::signed_min(width),
            1 => ApInt::signed_max(width),
            2 | 3 => ApInt::new(width, -1 - self.below(9)),
            _ => ApInt::new(width, self.below(4) + i64::from(width > 1)),
        }
    }
}

impl<'a> Machine<'a> {
    /// Sends output to a writer as it is printed.
    pub fn print_to(&mut self, sink: &'a mut (dyn Write + Send)) {
        self.world.sink = Some(sink);
    }

    /// What has been printed, unless it goes to a writer.
    pub fn printed(&self) -> &str {
        &self.world.printed
    }

    /// Lets unknown calls and ops run from now on: each is recorded, and gives results that follow from `seed`, its
    /// name, its numeric operands and how often it has had those.
    pub fn allow_unknown(&mut self, seed: u64) {
        (self.world.is_open, self.world.seed) = (true, seed);
    }

    /// The unknown calls and ops that have run.
    pub fn events(&self) -> &[Event] {
        &self.world.events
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
        match self.call_printer(function.name(ir), &arguments)? {
            true if function.types(ir, Side::Results).is_empty() => Ok(Data::new()),
            _ => self.observe(ir.name(function.name(ir)), true, &arguments, function.types(ir, Side::Results)),
        }
    }

    pub(crate) fn observe(&mut self, name: Name, is_call: bool, operands: &[Datum], results: &[Type]) -> Run<Data> {
        if !self.world.is_open {
            return Err(self.unsupported(format_args!("needs '{}', whose meaning is not known", name.as_str(self.ir))));
        }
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
        self.world.events.push(Event { name, is_call, digest, operands });
        let repeats = self.world.repeats.entry(digest).and_modify(|count| *count += 1).or_default();
        let mut inventor = Inventor::new(hash((digest, *repeats)));
        results
            .iter()
            .map(|ty| self.make_up(&mut inventor, *ty, if is_call { Place::Heap } else { Place::Foreign }))
            .collect()
    }

    /// A value of a type. A tensor and a memref of one shape get the same elements from the same inventor.
    pub(crate) fn make_up(&mut self, inventor: &mut Inventor, ty: Type, place: Place) -> Run<Datum> {
        let ir = self.ir;
        if let Some(format) = ty.float_format(ir) {
            return Ok(Scalar::Float(Float::from_f64(format, (inventor.below(33) - 12) as f64 / 4.0)).into());
        }
        if let Some(width) = ty.bit_width(ir) {
            let is_index = ty == Type::INDEX;
            return Ok(Scalar::Int(if is_index {
                ApInt::new(64, inventor.index.unwrap_or_else(|| inventor.below(5)))
            } else {
                inventor.integer(width)
            })
            .into());
        }
        if !ty.is_shaped(ir) {
            return Ok(Datum::Opaque(inventor.below(u64::MAX) as u64));
        }
        if ty.scalable_dims(ir).contains(&true) {
            return Err(self.unsupported("has a scalable vector"));
        }
        let open =
            |size: &i64| if *size == DYNAMIC { inventor.size.unwrap_or_else(|| 1 + inventor.below(6)) } else { *size };
        let shape: Shape = ty.ranked_shape(ir).unwrap_or(&[DYNAMIC]).iter().map(open).collect();
        let array = self.generate(&shape, |machine, _| machine.make_up(inventor, ty.element(ir), Place::Foreign))?;
        if ty.is_memref(ir) { self.buffer_of(ty, &array, place) } else { Ok(array) }
    }
}
