//! Printing ops, blocks and regions.

use super::PrintedRun;
use std::ops::{Deref, DerefMut};

use super::names::Names;
use super::{PrintLists, PrintOptions, Printer, Text};
use crate::{Block, Ir, NamedAttr, Op, Region, Traits, Value, threads, with_stack};

/// Prints the custom form of an op. It dereferences to the [`Printer`] of text, types and attributes.
pub struct OpPrinter<'a> {
    printer: Printer<'a>,
    /// The IR that is being printed.
    pub ir: &'a Ir,
    pub(super) names: &'a Names,
    indent: usize,
    default_dialect: Option<&'static str>,
    /// Whether the aliases are numbered. Until they are, text that would number them in the wrong order is left out.
    aliases_known: bool,
    incomplete: bool,
    /// Whether this printer has one run of a module's ops.
    is_run: bool,
    /// Text that was printed elsewhere, and the op that it comes before.
    gap: Option<(&'a [PrintedRun], Op)>,
}

/// What [`OpPrinter::region`] prints besides the ops. What it leaves out, the op's parser must put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    /// The entry block's label, if it has arguments.
    pub entry_arguments: bool,
    /// The entry block's terminator.
    pub terminator: bool,
}

impl RegionStyle {
    /// Leaves nothing out.
    pub const WHOLE: Self = Self { entry_arguments: true, terminator: true };
    /// For an op whose own syntax names the entry block's arguments.
    pub const BODY: Self = Self { entry_arguments: false, terminator: true };

    /// This style, with the terminator printed or not.
    pub fn with_terminator(self, terminator: bool) -> Self {
        Self { terminator, ..self }
    }
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    #[inline]
    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl DerefMut for OpPrinter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.printer
    }
}

impl<'a> PrintLists<'a> for OpPrinter<'a> {
    fn printer(&mut self) -> &mut Printer<'a> {
        &mut self.printer
    }
}

impl Op {
    /// The op as MLIR text that ends in a newline. The op must be valid, unless the generic form is asked for.
    pub fn print(self, ir: &Ir, options: PrintOptions) -> Text {
        self.print_around_gap(ir, options, None)
    }

    /// [`Op::print`] for a module of which some runs of ops, which come before one of its own, are printed already.
    pub(crate) fn print_around_gap(self, ir: &Ir, options: PrintOptions, gap: Option<(&[PrintedRun], Op)>) -> Text {
        let is_scope =
            |op: &Op| op.parent_op(ir).is_none() || op.has(ir, Traits::ISOLATED) && op.results(ir).is_empty();
        let names = &Names::new(ir, self.ancestors(ir).find(is_scope).unwrap_or(self), options.generic);
        let options = PrintOptions { local_scope: options.local_scope || self.parent_op(ir).is_some(), ..options };
        let mut p = OpPrinter { gap, ..OpPrinter::new(ir, names, options) };
        p.op(self);
        if p.printer.number_aliases(p.incomplete) {
            p.aliases_known = true;
            p.op(self);
        }
        p.printer.finish(&ir.external_resources)
    }

    /// The text of a module's ops, for [`Op::print_around_gap`] of the module that it is a part of.
    pub(crate) fn print_as_run(self, ir: &Ir, options: PrintOptions) -> Option<PrintedRun> {
        // The generic form numbers the values of all functions in one sequence.
        debug_assert!(!options.generic);
        let (names, ops): (_, Vec<Op>) = (&Names::new(ir, self, false), self.region(ir, 0).ops(ir).collect());
        OpPrinter { indent: 2, ..OpPrinter::new(ir, names, options) }.alone(&ops)
    }

    /// The names that values in this op have when it is printed, such as `%0#1`.
    pub fn value_names(self, ir: &Ir, values: &[Value]) -> Vec<String> {
        let names = Names::new(ir, self, false);
        values.iter().map(|value| Printer::to_text(ir, |printer| names.print(printer, *value, true))).collect()
    }

    /// The op as MLIR text with no aliases, for tests and debugging.
    pub fn to_text(self, ir: &Ir) -> String {
        self.print(ir, PrintOptions { local_scope: true, ..PrintOptions::default() }).to_string()
    }
}

impl<'a> OpPrinter<'a> {
    fn new(ir: &'a Ir, names: &'a Names, options: PrintOptions) -> Self {
        Self {
            printer: Printer::new(ir, options),
            ir,
            names,
            indent: 0,
            default_dialect: Some("builtin"),
            aliases_known: options.local_scope,
            incomplete: false,
            is_run: false,
            gap: None,
        }
    }

    /// Prints `%name`.
    #[inline]
    pub fn value(&mut self, value: Value) {
        self.names.print(&mut self.printer, value, true);
    }

    /// Prints `^name`.
    pub fn successor(&mut self, block: Block) {
        self.printer.write("^bb");
        self.printer.integer(self.names.blocks[block]);
    }

    /// Starts a new line at the op's indentation.
    pub fn newline(&mut self) {
        self.write("\n");
        self.write_indent();
    }

    /// Runs `print` with new lines indented one step further.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    fn write_indent(&mut self) {
        const SPACES: &str = "                                ";
        // Copies of a fixed length are quick, so the last one is too long and is cut.
        let end = self.printer.out.plain.len() + self.indent;
        while self.printer.out.plain.len() < end {
            self.printer.write(SPACES);
        }
        self.printer.out.plain.truncate(end);
    }

    /// Prints `{ ... }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        self.region_with(region, style, false);
    }

    fn region_with(&mut self, region: Region, style: RegionStyle, label_empty_entry: bool) {
        let ir = self.ir;
        self.write("{\n");
        let inner = region.parent_op(ir).and_then(|op| op.def(ir).hooks.default_dialect);
        let outer = std::mem::replace(&mut self.default_dialect, inner);
        for block in region.blocks(ir) {
            let is_entry = block.is_entry(ir);
            let has_arguments = style.entry_arguments && !block.arguments(ir).is_empty();
            if !is_entry || has_arguments || label_empty_entry && block.first_op(ir).is_none() {
                self.block_label(block);
            }
            let hidden =
                block.last_op(ir).filter(|last| is_entry && !style.terminator && last.has(ir, Traits::TERMINATOR));
            with_stack(|| self.indented(|p| p.ops(block, hidden)));
        }
        self.default_dialect = outer;
        self.write_indent();
        self.write("}");
    }

    fn ops(&mut self, block: Block, hidden: Option<Op>) {
        let is_shared = hidden.is_none() && self.gap.is_none();
        let Some(shares) = threads::shares(self.ir, block).filter(|_| is_shared) else {
            return block.ops(self.ir).filter(|op| Some(*op) != hidden).for_each(|op| self.op(op));
        };
        for (ops, run) in shares.iter().zip(threads::map(self.ir, &shares, |ops| self.alone(ops))) {
            match run {
                Some(run) => self.printer.splice(&run),
                None => ops.iter().for_each(|op| self.op(*op)),
            }
        }
    }

    /// The text of some ops from a printer of their own, unless it depends on what was printed before them.
    fn alone(&self, ops: &[Op]) -> Option<PrintedRun> {
        let mut own =
            OpPrinter { printer: Printer::new(self.ir, self.options), incomplete: false, is_run: true, ..*self };
        own.builtin.aliases.leaves_holes = true;
        ops.iter().for_each(|op| own.op(*op));
        (!own.has_given_up()).then(|| own.printer.into_run())
    }

    fn has_given_up(&self) -> bool {
        self.is_run && (self.incomplete || self.printer.depends_on_earlier_text())
    }

    fn block_label(&mut self, block: Block) {
        let ir = self.ir;
        self.write_indent();
        self.successor(block);
        if !block.arguments(ir).is_empty() {
            self.delimited("(", block.arguments(ir), ")", |p, argument| p.argument(*argument, &[]));
        }
        self.write(":");
        let mut predecessors: Vec<Block> = block.predecessors(ir).collect();
        predecessors.sort_by_key(|block| self.names.blocks[*block]);
        match predecessors.len() {
            0 if block.is_entry(ir) => {}
            0 => self.write("  // no predecessors"),
            1 => self.write("  // pred: "),
            count => write!(self, "  // {count} preds: "),
        }
        self.separated(predecessors, Self::successor);
        self.write("\n");
    }

    /// Prints `%name: type {attributes} loc(...)`, the last two where there are any and they are asked for.
    pub fn argument(&mut self, argument: Value, attrs: &[NamedAttr]) {
        self.value(argument);
        self.write(": ");
        self.printer.ty(argument.ty(self.ir));
        // As in MLIR, an attribute gets no alias for being on an argument.
        if !attrs.is_empty() {
            self.write(" ");
            self.printer.without_new_aliases(|p| p.dictionary_entries(attrs));
        }
        self.argument_location(argument);
    }

    /// Prints ` loc(...)` for a block argument, if locations are asked for.
    pub fn argument_location(&mut self, argument: Value) {
        if self.options.debug_info {
            self.write(" ");
            self.printer.location(argument.location(self.ir));
        }
    }

    fn op(&mut self, op: Op) {
        if self.has_given_up() {
            return;
        }
        if let Some((runs, _)) = self.gap.filter(|(_, next)| *next == op) {
            runs.iter().for_each(|run| self.printer.splice(run));
        }
        let ir = self.ir;
        self.write_indent();
        self.results(op.results(ir));
        self.op_without_results(op);
        if self.options.debug_info {
            self.printer.trailing_location(op.location(ir));
        }
        self.write("\n");
    }

    /// Prints an op from its name on, with no location, for a syntax that holds it within a line.
    #[inline]
    pub fn op_without_results(&mut self, op: Op) {
        let def = op.def(self.ir);
        if self.options.debug_info {
            self.printer.note_location(op.location(self.ir));
        }
        let is_custom = !self.options.generic
            && (def.hooks.print.is_some() || def.signature.format.is_some())
            && def.hooks.fits_custom_form.is_none_or(|fits| fits(self.ir, op));
        if is_custom {
            let short = self.default_dialect.and_then(|dialect| def.name.strip_prefix(dialect)?.strip_prefix('.'));
            self.write(short.filter(|short| !short.contains('.')).unwrap_or(def.name));
        }
        match (def.hooks.print, def.signature.format) {
            (Some(print), _) if is_custom => print(self, op),
            (_, Some(format)) if is_custom => self.steps(format, op),
            _ => self.generic(op),
        }
    }

    fn results(&mut self, mut results: &[Value]) {
        while let Some((&first, rest)) = results.split_first() {
            let others = rest.iter().take_while(|result| self.names.continues_group(**result)).count();
            self.names.print(&mut self.printer, first, false);
            if others > 0 {
                self.write(":");
                self.integer(others + 1);
            }
            results = &rest[others..];
            self.write(if results.is_empty() { " = " } else { ", " });
        }
    }

    /// MLIR numbers a generic op's aliases in the order regions, types, attributes, which is not that of the text.
    fn generic(&mut self, op: Op) {
        let ir = self.ir;
        self.string(op.name(ir));
        self.delimited("(", op.operands(ir), ")", |p, operand| p.value(*operand));
        if !op.successors(ir).is_empty() {
            self.delimited("[", op.successors(ir), "]", |p, block| p.successor(*block));
        }
        if op.regions(ir).is_empty() {
            self.note_aliases(op);
        }
        self.generic_properties(op);
        if !op.regions(ir).is_empty() {
            self.delimited(" (", op.regions(ir), ")", |p, region| p.region_with(*region, RegionStyle::WHOLE, true));
            self.note_aliases(op);
        }
        self.attr_entries(op.discardable_attrs(ir));
        self.write(" : ");
        self.function_type(&op.operand_types(ir), &op.result_types(ir));
    }

    fn note_aliases(&mut self, op: Op) {
        let ir = self.ir;
        if !self.aliases_known {
            op.operands(ir).iter().chain(op.results(ir)).for_each(|value| self.printer.note_type(value.ty(ir)));
            op.attrs(ir).into_iter().for_each(|(_, attr)| self.printer.note_attr(attr));
        }
    }

    fn generic_properties(&mut self, op: Op) {
        let ir = self.ir;
        if op.properties(ir).iter().all(Option::is_none) {
            return;
        }
        if !self.aliases_known && (!op.regions(ir).is_empty() || !op.is_registered(ir)) {
            self.incomplete = true;
            return;
        }
        self.write(" <");
        match op.properties(ir)[0].filter(|_| !op.is_registered(ir)) {
            Some(properties) => self.printer.without_new_aliases(|p| p.attr(properties)),
            None => {
                let mut entries = op.attrs(ir);
                entries.retain(|(name, _)| op.def(ir).signature.property_slot(name.as_str(ir)).is_some());
                self.dictionary_entries(&entries);
            }
        }
        self.write(">");
    }
}
