//! Ops, with their regions, blocks and values.

use purlin_ir::{
    Attr, Block, Diagnostic, Location, MAX_NESTING, Name, Op, OpDef, OpState, Point, Region, Result, Rewriter, Shape,
    Type, Value, bail, ensure,
};
use rustc_hash::FxHashMap;

use super::{Cursor, Entries, OpName, item};
use crate::format::{Encoding, has, property_layout, version};
use crate::use_order::TextOrder;

/// What the reader needs to know of each name of an op.
struct Kind {
    name: Name,
    def: Option<&'static OpDef>,
    was_registered: bool,
    layout: Vec<(usize, Encoding)>,
}

/// What a value's number stands for so far.
#[derive(Clone, Copy)]
enum Slot {
    Unseen,
    /// It has been used before its definition, and this value stands in for it.
    Awaited(Value),
    Defined(Value),
}

/// For each use in the default order, its position; or only the pairs of those two numbers that differ.
struct UseOrder {
    numbers: Vec<u64>,
    is_pairs: bool,
}

/// The region that is being read.
struct Scope<'r> {
    blocks: &'r [Block],
    /// The slots of the values that it has yet to define.
    undefined: std::ops::Range<usize>,
}

struct Reader<'a, 'r, 'ir> {
    rw: &'r mut Rewriter<'ir>,
    entries: Entries<'a>,
    kinds: &'a [Kind],
    properties: &'a [Cursor<'a>],
    version: u64,
    /// The values of all open regions, outermost first. Numbers count from the slot `first_visible`.
    slots: Vec<Slot>,
    first_visible: usize,
    /// How many more blocks and values the file has room for.
    room: usize,
    depth: usize,
    /// Its arguments stand in for the values that are awaited.
    stand_ins: Block,
    use_orders: FxHashMap<Value, UseOrder>,
}

pub fn read_root(
    rw: &mut Rewriter,
    entries: Entries,
    names: &[OpName],
    properties: &[Cursor],
    version: u64,
    mut cursor: Cursor,
) -> Result<Op> {
    let kind = |name: &OpName| {
        let def = rw.find_op_def(&name.text);
        ensure!(!name.text.is_empty() && !name.text.contains('\0'), "an op's name is empty, or holds a null character");
        ensure!(def.is_some() || rw.accepts_unknown_op(&name.text), "{}", rw.unknown_op_message(&name.text, true));
        let layout = def.map(|def| property_layout(def, version)).unwrap_or_default();
        Ok(Kind { name: rw.name(&name.text), def, was_registered: name.was_registered, layout })
    };
    let kinds = &names.iter().map(kind).collect::<Result<Vec<_>>>()?;
    ensure!(cursor.flagged()? == (1, false), "it does not have exactly one top-level op");
    let (stand_ins, room) = (rw.new_detached_block(&[]), cursor.range().len());
    let (slots, use_orders) = Default::default();
    let mut reader = Reader {
        rw,
        entries,
        kinds,
        properties,
        version,
        slots,
        first_visible: 0,
        room,
        depth: 0,
        stand_ins,
        use_orders,
    };
    let root = reader.op(&mut cursor, Point::Detached, &mut Scope { blocks: &[], undefined: 0..0 })?;
    reader.order_uses(root).map(|()| root)
}

impl Reader<'_, '_, '_> {
    fn op(&mut self, cursor: &mut Cursor, point: Point, scope: &mut Scope) -> Result<Op> {
        let (kind, parts) = (item(self.kinds, cursor.number()?, "op name")?, cursor.byte()?);
        let mut state = kind.def.map_or_else(|| OpState::unregistered(kind.name), OpState::new);
        state.location = Some(self.entries.location(cursor)?);
        if parts & has::ATTRS != 0 {
            let attrs = self.entries.attr(cursor)?;
            self.add_attrs(attrs, &mut state)?;
        }
        if parts & has::PROPERTIES != 0 {
            let properties = *item(self.properties, cursor.number()?, "list of properties")?;
            self.read_properties(properties, kind, &mut state)?;
        }
        if parts & has::RESULTS != 0 {
            state.result_types = cursor.list(|it| self.entries.ty(it))?;
        }
        if parts & has::OPERANDS != 0 {
            state.operands = cursor.list(|it| self.operand(it.number()?))?;
        }
        if parts & has::SUCCESSORS != 0 {
            state.successors = cursor.list(|it| item(scope.blocks, it.number()?, "block").copied())?;
        }
        let orders =
            if parts & has::USE_ORDERS != 0 { use_orders(cursor, state.result_types.len())? } else { Vec::new() };
        if parts & has::REGIONS != 0 {
            ensure!(self.depth < MAX_NESTING, "its ops nest more than {MAX_NESTING} levels deep");
            self.depth += 1;
            state.regions = purlin_ir::with_stack(|| self.regions(cursor))?.into();
            self.depth -= 1;
        }
        let op = self.rw.create_checked(&mut state, point)?;
        for position in 0..op.results(self.rw).len() {
            self.define(op.result(self.rw, position), scope)?;
        }
        self.use_orders.extend(orders.into_iter().map(|(position, order)| (op.result(self.rw, position), order)));
        Ok(op)
    }

    /// A producer that did not know an op, or that had no properties yet, wrote them among its attributes.
    fn add_attrs(&mut self, attrs: Attr, state: &mut OpState) -> Result {
        let ctx = self.entries.ctx;
        let Some(attrs) = attrs.as_dictionary(ctx) else { bail!("it has an op whose attributes are not a dictionary") };
        self.entries.spend(attrs.len())?;
        for &(name, value) in attrs {
            match state.def.signature.property_slot(name.as_str(ctx)) {
                Some(slot) => state.properties[slot] = Some(value),
                None => state.attrs.push((name, value)),
            }
        }
        Ok(())
    }

    fn read_properties(&mut self, mut cursor: Cursor, kind: &Kind, state: &mut OpState) -> Result {
        let ctx = self.entries.ctx;
        if !kind.was_registered {
            let properties = self.entries.attr(&mut cursor)?;
            if kind.def.is_some() {
                return self.add_attrs(properties, state);
            }
            state.properties[0] = Some(properties);
            return Ok(());
        }
        let name = kind.name.as_str(ctx);
        if kind.def.is_none() {
            let message = format!(
                "'{name}' is not implemented here, and bytecode does not name its properties; \
                 convert the file to text with `mlir-opt --mlir-print-op-generic`"
            );
            return Err(Diagnostic::error(state.location.unwrap_or_default(), message));
        }
        for &(slot, encoding) in &kind.layout {
            state.properties[slot] = match encoding {
                Encoding::Required => Some(self.entries.attr(&mut cursor)?),
                Encoding::Optional => match cursor.flagged()? {
                    (index, true) => Some(self.entries.attr_at(index)?),
                    (_, false) => None,
                },
                Encoding::Flag => (cursor.byte()? != 0).then_some(Attr::UNIT),
                Encoding::SegmentSizes => Some(Attr::int_array(
                    ctx,
                    Type::I32,
                    &segment_sizes(&mut cursor, state.def.signature.operands.len())?,
                )),
            };
        }
        ensure!(cursor.is_empty(), "it gives '{name}' more properties than that op has in MLIR 22");
        Ok(())
    }

    fn regions(&mut self, cursor: &mut Cursor) -> Result<Vec<Region>> {
        let (count, is_isolated) = cursor.flagged()?;
        let mut own_section;
        let cursor = if is_isolated && self.version >= version::REGION_SECTIONS {
            own_section = cursor.section()?.1;
            &mut own_section
        } else {
            cursor
        };
        let outer = self.first_visible;
        if is_isolated {
            self.first_visible = self.slots.len();
        }
        let regions = (0..cursor.bounded(count)?).map(|_| self.region(cursor)).collect();
        self.first_visible = outer;
        regions
    }

    fn region(&mut self, cursor: &mut Cursor) -> Result<Region> {
        let (region, blocks) = (self.rw.new_region(), cursor.count()?);
        if blocks == 0 {
            return Ok(region);
        }
        let (first, values) = (self.slots.len(), cursor.count()?);
        ensure!(blocks + values <= self.room, "it counts more blocks and values than it has room for");
        self.room -= blocks + values;
        self.slots.resize(first + values, Slot::Unseen);
        let blocks: Vec<Block> = (0..blocks).map(|_| self.rw.new_block(region, &[])).collect();
        let mut scope = Scope { blocks: &blocks, undefined: first..first + values };
        for &block in &blocks {
            let (ops, has_arguments) = cursor.flagged()?;
            if has_arguments {
                self.arguments(cursor, block, &mut scope)?;
            }
            for _ in 0..ops {
                self.op(cursor, Point::End(block), &mut scope)?;
            }
        }
        ensure!(scope.undefined.is_empty(), "a region defines fewer values than it counts");
        self.slots.truncate(first);
        Ok(region)
    }

    fn arguments(&mut self, cursor: &mut Cursor, block: Block, scope: &mut Scope) -> Result {
        let count = cursor.count()?;
        for position in 0..count {
            let is_flagged = self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS;
            let (ty, has_location) = if is_flagged { cursor.flagged()? } else { (cursor.number()?, true) };
            let ty = self.entries.type_at(ty)?;
            let location = if has_location { self.entries.location(cursor)? } else { Location::UNKNOWN };
            let argument = self.rw.add_argument(block, ty);
            self.rw.set_argument_location(block, position, location);
            self.define(argument, scope)?;
        }
        if self.version >= version::USE_ORDERS && cursor.byte()? != 0 {
            let orders = use_orders(cursor, count)?;
            self.use_orders
                .extend(orders.into_iter().map(|(position, order)| (block.argument(self.rw, position), order)));
        }
        Ok(())
    }

    fn operand(&mut self, number: u64) -> Result<Value> {
        Ok(match *item(&self.slots[self.first_visible..], number, "value")? {
            Slot::Defined(value) | Slot::Awaited(value) => value,
            Slot::Unseen => {
                let stand_in = self.rw.add_argument(self.stand_ins, Type::NONE);
                self.slots[self.first_visible + number as usize] = Slot::Awaited(stand_in);
                stand_in
            }
        })
    }

    fn define(&mut self, value: Value, scope: &mut Scope) -> Result {
        let Some(slot) = scope.undefined.next() else { bail!("a region defines more values than it counts") };
        if let Slot::Awaited(stand_in) = std::mem::replace(&mut self.slots[slot], Slot::Defined(value)) {
            self.rw.replace_all_uses(stand_in, value);
        }
        Ok(())
    }

    /// An op is created after the ops in its regions, so even the default order may have to be restored.
    fn order_uses(&mut self, root: Op) -> Result {
        let (ir, text_order) = (&**self.rw, TextOrder::of(self.rw, root));
        let values = root
            .walk(ir)
            .flat_map(|op| op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir))));
        let needs_order = |value: &Value| self.use_orders.contains_key(value) || !text_order.is_default(ir, *value);
        for value in values.copied().filter(needs_order).collect::<Vec<_>>() {
            let mut uses: Vec<_> =
                text_order.sorted_uses(self.rw, value).into_iter().zip(0..).map(|((_, it), at)| (at, it)).collect();
            if let Some(UseOrder { numbers, is_pairs }) = self.use_orders.get(&value) {
                let width = if *is_pairs { 2 } else { 1 };
                for (position, chunk) in numbers.chunks_exact(width).enumerate() {
                    // MLIR writes a pair as the new position and then the default one.
                    let default = if *is_pairs { chunk[1] } else { position as u64 };
                    item(&uses, default, "use")?;
                    uses[default as usize].0 = chunk[0];
                }
                uses.sort_by_key(|(position, _)| *position);
            }
            self.rw.reorder_uses(uses.into_iter().map(|(_, operand)| operand));
        }
        Ok(())
    }
}

/// The orders of some of `count` results or arguments, each with the position of its value.
fn use_orders(cursor: &mut Cursor, count: usize) -> Result<Vec<(usize, UseOrder)>> {
    let listed = if count > 1 { cursor.count()? } else { 1 };
    let order = |_| {
        let position = if count > 1 { cursor.number()? } else { 0 };
        ensure!(position < count as u64, "it orders the uses of value {position} of {count}");
        let (length, is_pairs) = cursor.flagged()?;
        let numbers = (0..cursor.bounded(length)?).map(|_| cursor.number()).collect::<Result<_>>()?;
        Ok((position as usize, UseOrder { numbers, is_pairs }))
    };
    (0..listed).map(order).collect()
}

/// Either every size, or those that are not zero, each with its position in its low bits.
fn segment_sizes(cursor: &mut Cursor, groups: usize) -> Result<Shape> {
    let (count, is_sparse) = cursor.flagged()?;
    let position_bits = if is_sparse && count > 0 { cursor.number()? } else { 0 };
    ensure!(count <= groups as u64 && position_bits <= 8, "it has sizes for more groups of operands than an op has");
    let mut sizes = Shape::from_elem(0, groups);
    for dense_position in 0..count {
        let both = cursor.number()?;
        let position = if is_sparse { both & ((1 << position_bits) - 1) } else { dense_position };
        item(&sizes, position, "group of operands")?;
        sizes[position as usize] = ((both >> position_bits) as i32).into();
    }
    Ok(sizes)
}
