//! Constants, and moving lanes.
//!
//! A vector is in chunks or in single lanes, as the op that made it left it. Each user asks for the form that it needs.

use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use purlin_interfaces::Mixed;
use purlin_ir::number::Scalar;
use purlin_ir::{Result, Shape, Type, Value, bail, row_major_position, row_major_strides};
use purlin_vector::{BitCast, Broadcast, Extract, Insert, Load, Rearranging, Step, Store, VScale};

use super::layout::{WORD, number_type, numbers_of};
use super::views::Index;
use super::{Emitter, Parts};

/// A lane of a value, in row-major order.
type Lane = (Value, usize);

impl Emitter<'_, '_> {
    /// The parts of a value that a constant op defines. Poison is zero.
    pub(super) fn constant(&mut self, value: Value) -> Result<Parts> {
        let (ir, ty) = (self.ir, value.ty(self.ir));
        if let Some(function) = value.defined_by::<purlin_func::Constant>(ir) {
            let function = self.function(self.unit.symbols[&function.value(ir)])?;
            return Ok(Parts::from_elem(self.b.ins().func_addr(WORD, function), 1));
        }
        if value.defined_by::<purlin_ub::Poison>(ir).is_some() {
            return Ok(self.part_types(ty)?.into_iter().map(|part| self.zero(part)).collect());
        }
        let numbers = value.constant(ir).and_then(|constant| match (constant.as_elements(ir), constant.as_array(ir)) {
            (Some(elements), _) => Some(elements.iter().collect()),
            (_, Some(parts)) => parts.iter().map(|part| part.as_scalar(ir)).collect(),
            _ => Some(vec![constant.as_scalar(ir)?]),
        });
        let Some(numbers): Option<Vec<Scalar>> = numbers else { bail!("uses a constant that has no data") };
        let bits: Vec<u128> = numbers.iter().map(|number| number.to_bits().to_u128().unwrap_or_default()).collect();
        self.literal(ty, &bits)
    }

    fn literal(&mut self, ty: Type, numbers: &[u128]) -> Result<Parts> {
        let part = self.part_types(ty)?[0];
        if !part.is_vector() {
            return Ok(numbers.iter().map(|&number| self.bits(part, number)).collect());
        }
        let is_mask = ty.element(self.ir) == Type::I1;
        let lanes: Vec<u128> = numbers.iter().map(|&lane| if is_mask { lane.wrapping_neg() } else { lane }).collect();
        Ok(lanes.chunks(part.lane_count() as usize).map(|lanes| self.chunk_of(part, lanes)).collect())
    }

    fn lane(&mut self, parts: &[cl::Value], position: usize, element: Type) -> cl::Value {
        let count = self.type_of(parts[0]).lane_count() as usize;
        if count == 1 {
            return parts[position];
        }
        let lane = self.b.ins().extractlane(parts[position / count], (position % count) as u8);
        if self.type_of(lane) == self.lane_type(element) {
            return lane;
        }
        let narrow = self.resize(lane, self.lane_type(element), false);
        if element == Type::I1 { self.wrapped(narrow, 1) } else { narrow }
    }

    /// The numbers of a number, a complex number or a vector, one by one.
    pub(super) fn lanes(&mut self, value: Value) -> Result<Parts> {
        let (parts, (element, count)) = (self.parts(value)?, numbers_of(self.ir, value.ty(self.ir)));
        Ok((0..count).map(|position| self.lane(&parts, position, element)).collect())
    }

    /// A vector in chunks of a type.
    pub(super) fn chunks(&mut self, value: Value, chunk: cl::Type) -> Result<Parts> {
        let parts = self.parts(value)?;
        if self.type_of(parts[0]) == chunk {
            return Ok(parts);
        }
        let (lanes, element) = (self.lanes(value)?, value.ty(self.ir).element(self.ir));
        Ok(lanes.chunks(chunk.lane_count() as usize).map(|lanes| self.pack(lanes, chunk, element)).collect())
    }

    pub(super) fn pack(&mut self, lanes: &[cl::Value], chunk: cl::Type, element: Type) -> cl::Value {
        let mut packed = None;
        for (position, &lane) in lanes.iter().enumerate() {
            let lane = match element {
                Type::I1 => self.b.ins().bmask(chunk.lane_type(), lane),
                _ => self.resize(lane, chunk.lane_type(), false),
            };
            packed = Some(match packed {
                None if lanes.iter().all(|&other| other == lanes[0]) => return self.b.ins().splat(chunk, lane),
                None => self.b.ins().scalar_to_vector(chunk, lane),
                Some(packed) => self.b.ins().insertlane(packed, lane, position as u8),
            });
        }
        packed.expect("a chunk has a lane")
    }

    /// A chunk of lanes of two others, which are counted through. Lanes that are left out may be anything.
    pub(super) fn shuffle(&mut self, chunks: [cl::Value; 2], lanes: &[usize]) -> cl::Value {
        let ty = self.type_of(chunks[0]);
        if lanes.iter().copied().eq(0..lanes.len()) {
            return chunks[0];
        }
        let size = ty.lane_bits() as usize / 8;
        let bytes: Vec<u8> =
            (0..16).map(|byte| (lanes[(byte / size).min(lanes.len() - 1)] * size + byte % size) as u8).collect();
        self.shuffle_bytes(chunks, &bytes, ty)
    }

    /// A chunk of a type, of 16 bytes from two others.
    pub(super) fn shuffle_bytes(&mut self, chunks: [cl::Value; 2], bytes: &[u8], ty: cl::Type) -> cl::Value {
        let mask = self.b.func.dfg.immediates.push(bytes.into());
        let [first, second] = chunks.map(|chunk| self.reinterpret(chunk, types::I8X16));
        let shuffled = self.b.ins().shuffle(first, second, mask);
        self.reinterpret(shuffled, ty)
    }

    /// Gives a result the lanes of other values. A chunk that draws on at most two chunks is one instruction.
    fn gather(&mut self, result: Value, lanes: &[Lane]) -> Result {
        let (ir, element) = (self.ir, result.ty(self.ir).element(self.ir));
        let mut sources = rustc_hash::FxHashMap::default();
        for &(value, _) in lanes {
            if let std::collections::hash_map::Entry::Vacant(entry) = sources.entry(value) {
                entry.insert(self.parts(value)?);
            }
        }
        let is_chunked = |chunk: &cl::Type| sources.values().any(|parts| self.type_of(parts[0]) == *chunk);
        let chunk = self.chunk_type(result.ty(ir)).filter(is_chunked);
        let (count, mut parts) = (chunk.map_or(1, |chunk| chunk.lane_count() as usize), Parts::new());
        for lanes in lanes.chunks(count) {
            let are_in_chunks = lanes.iter().all(|(value, _)| Some(self.type_of(sources[value][0])) == chunk);
            let holder = |&(value, position): &Lane| sources[&value][position / count];
            // Cranelift has no wider shuffle. LLVM finds one in the single lanes.
            if are_in_chunks && chunk.is_some_and(|chunk| chunk.bits() == 128) {
                let ends = [holder(&lanes[0]), holder(&lanes[lanes.len() - 1])];
                let place =
                    |lane: &Lane| Some(ends.iter().position(|&end| end == holder(lane))? * count + lane.1 % count);
                if let Some(places) = lanes.iter().map(place).collect::<Option<Vec<_>>>() {
                    parts.push(self.shuffle(ends, &places));
                    continue;
                }
            }
            let singles: Parts =
                lanes.iter().map(|(value, position)| self.lane(&sources[value], *position, element)).collect();
            parts.push(chunk.map_or(singles[0], |chunk| self.pack(&singles, chunk, element)));
        }
        self.values.insert(result, parts);
        Ok(())
    }

    /// Returns whether the current op moves lanes in a way that has a machine form.
    pub(super) fn vector(&mut self) -> Result<bool> {
        let (ir, op) = (self.ir, self.op);
        let count = op.results(ir).first().map_or(0, |result| numbers_of(ir, result.ty(ir)).1);
        if op.is::<Broadcast>(ir) && !op.operand(ir, 0).ty(ir).is_vector(ir) {
            let scalar = self.one(op.operand(ir, 0))?;
            self.give(std::iter::repeat_n(scalar, count))?;
        } else if op.is::<BitCast>(ir)
            && self.has_whole_bytes(op.operand(ir, 0))
            && self.has_whole_bytes(op.result(ir, 0))
        {
            self.through_memory()?;
        } else if op.is::<VScale>(ir) {
            let scale = self.word(1);
            self.give([scale])?;
        } else if op.is::<Step>(ir) {
            let parts = self.literal(op.result(ir, 0).ty(ir), &(0..count as u128).collect::<Vec<_>>())?;
            self.give(parts)?;
        } else if let Some(load) = op.cast::<Load>(ir) {
            self.load(load.base(ir), load.indices(ir))?;
        } else if let Some(store) = op.cast::<Store>(ir) {
            self.store(store.value(ir), store.base(ir), store.indices(ir))?;
        } else if let Some(extract) = op.cast::<Extract>(ir) {
            self.extract(extract, count)?;
        } else if let Some(insert) = op.cast::<Insert>(ir) {
            self.insert(insert, count)?;
        } else if let Some(rearranging) = op.cast::<Rearranging>(ir) {
            self.rearrange(rearranging)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn rearrange(&mut self, op: Rearranging) -> Result {
        let ir = self.ir;
        for (number, &result) in op.0.results(ir).iter().enumerate() {
            let (shape, strides) = (result.ty(ir).shape(ir), row_major_strides(result.ty(ir).shape(ir)));
            let origin = |position: usize| {
                let index: Shape =
                    strides.iter().zip(shape).map(|(stride, size)| position as i64 / stride % size).collect();
                let (operand, index) = op.origin(ir, number, &index).unwrap_or_default();
                let source = op.0.operand(ir, operand);
                (source, row_major_position(source.ty(ir).shape(ir), &index).unwrap_or_default() as usize)
            };
            self.gather(result, &(0..numbers_of(ir, result.ty(ir)).1).map(origin).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// The first lane at a position in a vector's leading dimensions. One that is out of range gives poison, so any
    /// lane will do.
    fn first_lane(&mut self, ty: Type, position: &[Mixed]) -> Result<Index> {
        let (shape, mut first) = (ty.shape(self.ir), 0.into());
        for ((&index, &size), stride) in position.iter().zip(shape).zip(row_major_strides(shape)) {
            let index = match self.index(index)? {
                Index::Static(index) => index.clamp(0, size - 1).into(),
                Index::Dynamic(index) => {
                    let last = self.word(size - 1);
                    self.b.ins().umin(index, last).into()
                }
            };
            first = self.advance(first, index, stride.into());
        }
        Ok(first)
    }

    /// Puts a vector on the stack, and returns its address and that of one of its lanes.
    fn spill(&mut self, vector: Value, lane: cl::Value) -> Result<[cl::Value; 2]> {
        let ty = vector.ty(self.ir);
        let (element, count) = numbers_of(self.ir, ty);
        let size = element.byte_size(self.ir).unwrap_or_default();
        let (start, distance) = (self.stack_bytes(size as usize * count), self.b.ins().imul_imm(lane, size as i64));
        self.write(vector, start)?;
        Ok([start, self.b.ins().iadd(start, distance)])
    }

    pub(super) fn has_whole_bytes(&self, value: Value) -> bool {
        numbers_of(self.ir, value.ty(self.ir)).0.bit_width(self.ir).is_some_and(|width| width % 8 == 0)
    }

    /// The current op's result has the bytes of its operand.
    pub(super) fn through_memory(&mut self) -> Result {
        let first = self.word(0);
        let [start, _] = self.spill(self.op.operand(self.ir, 0), first)?;
        let parts = self.read(self.op.result(self.ir, 0).ty(self.ir), start);
        self.give(parts)
    }

    fn extract(&mut self, op: Extract, count: usize) -> Result {
        let (ir, source) = (self.ir, op.source(self.ir));
        match self.first_lane(source.ty(ir), &op.position(ir))? {
            Index::Static(first) => {
                self.gather(op.result(ir), &(0..count).map(|lane| (source, first as usize + lane)).collect::<Vec<_>>())
            }
            Index::Dynamic(first) => {
                let [_, place] = self.spill(source, first)?;
                let parts = self.read(op.result(ir).ty(ir), place);
                self.give(parts)
            }
        }
    }

    fn insert(&mut self, op: Insert, count: usize) -> Result {
        let (ir, value, dest) = (self.ir, op.value(self.ir), op.dest(self.ir));
        match self.first_lane(dest.ty(ir), &op.position(ir))? {
            Index::Static(first) => {
                let replaced = first as usize..first as usize + numbers_of(ir, value.ty(ir)).1;
                let origin =
                    |lane| if replaced.contains(&lane) { (value, lane - replaced.start) } else { (dest, lane) };
                self.gather(op.result(ir), &(0..count).map(origin).collect::<Vec<_>>())
            }
            Index::Dynamic(first) => {
                let [start, place] = self.spill(dest, first)?;
                self.write(value, place)?;
                let parts = self.read(dest.ty(ir), start);
                self.give(parts)
            }
        }
    }

    /// The machine type of each number of a value that has been checked.
    pub(super) fn lane_type(&self, ty: Type) -> cl::Type {
        number_type(self.ir, numbers_of(self.ir, ty).0).expect("the type has parts")
    }
}
