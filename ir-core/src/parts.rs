//! A module in parts: runs of its ops, each in an arena of its own, which threads can change at the same time.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Module;
use crate::{
    Attr, Ir, Name, Op, OpDef, OpState, Point, Result, Rewriter, Traits, UNREGISTERED, on_large_stack, threads,
};

/// Some neighbouring ops of a module, in a module like it.
pub(crate) struct Part {
    pub ir: Ir,
    pub module: Module,
}

/// A symbol without what its regions hold, which is all that other parts see of it.
pub(crate) struct Declaration {
    def: &'static OpDef,
    name: Name,
    properties: Box<[Option<Attr>]>,
    attrs: Attr,
    has_body: bool,
}

/// The symbols of a whole module.
pub(crate) type Declarations = FxHashMap<Name, Declaration>;

/// What some work may look at in the symbols that an op names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sees {
    Declarations,
    Bodies,
}

/// The module, if its ops are tied to each other by nothing but symbols.
pub(crate) fn divisible(ir: &Ir, root: Op) -> Option<Module> {
    let module = root.cast::<Module>(ir).filter(|_| root.parent_op(ir).is_none())?;
    // A dialect's check of a module's attribute may relate any two of its ops.
    let is_checked = root.discardable_attrs(ir).iter().any(|(name, _)| ir.attr_check(*name).is_some());
    let is_loose =
        |op: Op| op.results(ir).is_empty() && op.successors(ir).is_empty() && !op.has(ir, Traits::TERMINATOR);
    (!is_checked && module.body_region(ir).only_block(ir)?.ops(ir).all(is_loose)).then_some(module)
}

/// The symbols directly in a module.
pub(crate) fn declarations(ir: &Ir, module: Module) -> impl Iterator<Item = (Name, Declaration)> {
    module.body(ir).ops(ir).filter_map(|op| {
        let declaration = Declaration {
            def: op.def(ir),
            name: op.interned_name(ir),
            properties: op.properties(ir).into(),
            attrs: op.discardable_dictionary(ir),
            has_body: op.blocks(ir).next().is_some(),
        };
        Some((op.symbol_name(ir)?, declaration))
    })
}

impl Part {
    /// An empty part of a module.
    pub fn of(whole: &Ir, module: Module) -> Self {
        let mut ir = Ir::new(whole.context().clone());
        ir.is_part = true;
        let rw = &mut ir.rewriter();
        let module = Module(rw.create(OpState::like(whole, module.op())));
        rw.new_block(module.body_region(rw), &[]);
        Self { ir, module }
    }
}

/// The symbols that a part names and does not define.
pub(crate) fn missing_symbols(ir: &Ir, part: Module) -> Vec<Name> {
    let mut missing = FxHashSet::default();
    for op in part.op().walk(ir) {
        op.for_each_symbol_ref(ir, |reference| missing.extend(reference.as_symbol_ref(ir).map(|path| path[0])));
    }
    if !missing.is_empty() {
        part.body(ir).ops(ir).filter_map(|op| op.symbol_name(ir)).for_each(|name| _ = missing.remove(&name));
    }
    missing.into_iter().collect()
}

/// Lets a part's symbol table find these symbols of other parts. It fails if the work would see too little of one.
pub(crate) fn declare(ir: &mut Ir, names: &[Name], all: &Declarations, sees: Sees) -> Option<()> {
    for declaration in names.iter().filter_map(|name| all.get(name)) {
        if declaration.has_body && sees == Sees::Bodies {
            return None;
        }
        let is_registered = declaration.def != &UNREGISTERED;
        let mut state =
            if is_registered { OpState::new(declaration.def) } else { OpState::unregistered(declaration.name) };
        state.properties.copy_from_slice(&declaration.properties);
        let op = ir.rewriter().create(state);
        ir.rewriter().set_discardable_dictionary(op, declaration.attrs);
        ir.declarations.push(op);
    }
    Some(())
}

impl Rewriter<'_> {
    /// Runs work of which [`Pass::is_per_function`](crate::pass::Pass::is_per_function) holds on `root`.
    ///
    /// A large module is worked on in parts, by several threads. Its functions then keep their handles, and what they
    /// hold gets new ones.
    pub fn per_function(&mut self, root: Op, work: impl Fn(&mut Rewriter, Op) -> Result + Sync) -> Result {
        self.in_parts(root, Sees::Declarations, &work).map_or_else(|| work(self, root), Ok)
    }

    /// Runs `work` on copies of the parts of `root`, and takes over what they became. If that would not pay or any part
    /// fails, nothing changes, so that running on the whole gives the error in its usual order.
    pub(crate) fn in_parts(
        &mut self,
        root: Op,
        sees: Sees,
        work: &(dyn Fn(&mut Rewriter, Op) -> Result + Sync),
    ) -> Option<()> {
        let whole = &*self.ir;
        let shares = threads::shares(whole, root.regions(whole).first()?.only_block(whole)?)?;
        let module = divisible(whole, root)?;
        let symbols: Declarations = declarations(whole, module).collect();
        let transform = |ops: &Vec<Op>| {
            let mut part = Part::of(whole, module);
            let end = Point::End(part.module.body(&part.ir));
            let rw = &mut part.ir.rewriter();
            let copies: Vec<Op> = ops.iter().map(|op| rw.import(whole, *op)).collect();
            copies.iter().for_each(|copy| rw.move_op(*copy, end));
            let missing = missing_symbols(&part.ir, part.module);
            declare(&mut part.ir, &missing, &symbols, sees)?;
            on_large_stack(|| work(&mut part.ir.rewriter(), part.module.op())).ok()?;
            part.ir.count_limit_hits();
            part.module.body(&part.ir).ops(&part.ir).eq(copies.iter().copied()).then_some((part.ir, copies))
        };
        let parts = threads::try_map(whole, shares.iter().collect(), transform)?;
        for (originals, (part, copies)) in shares.iter().zip(parts) {
            let moved = self.absorb(part);
            originals.iter().zip(copies).for_each(|(original, copy)| self.take_contents(*original, moved(copy)));
        }
        Some(())
    }

    /// Makes an op that has no operands and no results what its changed copy is.
    fn take_contents(&mut self, op: Op, copy: Op) {
        for slot in 0..copy.properties(self).len() {
            self.set_property(op, slot, copy.properties(self)[slot]);
        }
        self.set_discardable_dictionary(op, copy.discardable_dictionary(self));
        self.set_location(op, copy.location(self));
        for position in 0..op.regions(self).len() {
            self.clear_region(op.region(self, position));
            self.move_blocks(copy.region(self, position), op.region(self, position), None);
        }
        self.ir.note_modified(op);
    }
}
