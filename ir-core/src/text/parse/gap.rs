//! Reading a large module in parts.
//!
//! At the module's first function, the parser looks for later lines that start in the same way, and goes on at the last
//! of them. What it passes over is the *gap*, which other parsers read in parts. A line is only a guess at where an op
//! starts, but a part that starts at an op and reads as whole ops also ends at one. So if all parts can be read, every
//! guess was right; if not, the file is read again from start to end.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use memchr::memmem;

use super::state::{Aliases, FileState};
use super::{OpParser, Parser};
use crate::builtin::Module;
use crate::parts::{Part, divisible};
use crate::text::Token;
use crate::{Block, Ir, Op, Point, SourceId, Traits, threads};

/// The least text of a part. Its ops then stay in a core's own cache from parsing to printing.
const PART_BYTES: usize = 96 << 10;

/// With fewer parts, starting threads costs more than it saves.
const FEWEST_PARTS: usize = 4;

/// Whether a parser may leave a gap.
pub(super) enum Splitting {
    Off,
    Wanted,
    Done(Box<Skipped>),
}

/// Text that a parser has passed over.
pub(super) struct Skipped {
    source: SourceId,
    /// Where each part starts, and where the last one ends.
    cuts: Vec<usize>,
    block: Block,
    /// How many of the block's ops come before the gap.
    ops_before: usize,
    depth: usize,
    /// The aliases that ops in the gap may use, and those that their locations may.
    earlier_aliases: Arc<Aliases>,
    all_aliases: Arc<Aliases>,
    file: Arc<Mutex<FileState>>,
}

/// The ops that a module still lacks.
pub(crate) struct Gap {
    skipped: Box<Skipped>,
    pub module: Module,
    /// The op that follows them.
    pub next: Op,
}

impl OpParser<'_> {
    /// Called before each op that may be directly in the module. At the first function, it leaves the gap.
    #[cold]
    pub(super) fn pass_over_gap(&mut self, block: Block) {
        let def = self.ctx.find_op_def(self.spelling().trim_matches('"'));
        let traits = def.map_or(Traits::empty(), |def| def.traits);
        if !traits.contains(Traits::ISOLATED | Traits::SYMBOL) || traits.contains(Traits::SYMBOL_TABLE) {
            return;
        }
        self.splitting = Splitting::Off;
        let cuts = cuts(self.text, self.offset(), self.spelling());
        if cuts.len() > FEWEST_PARTS {
            self.reset_to(cuts[cuts.len() - 1]);
            self.splitting = Splitting::Done(Box::new(Skipped {
                source: self.source,
                cuts,
                block,
                ops_before: block.ops(&self.rw).count(),
                depth: self.depth,
                earlier_aliases: self.builtin.aliases.clone(),
                all_aliases: Arc::default(),
                file: self.builtin.file.clone(),
            }));
        }
    }

    /// What the parser has passed over, once it has read the rest.
    pub(super) fn take_skipped(&mut self) -> Option<Box<Skipped>> {
        let Splitting::Done(mut skipped) = std::mem::replace(&mut self.splitting, Splitting::Off) else { return None };
        skipped.all_aliases = self.builtin.aliases.clone();
        Some(skipped)
    }
}

/// `first`, and later places, a part's length apart, at which `word` starts a line with the same indentation.
fn cuts(text: &str, first: usize, word: &str) -> Vec<usize> {
    let indentation = &text[text[..first].trim_end_matches([' ', '\t']).len()..first];
    let line_start = ["\n", indentation, word].concat();
    let (finder, mut cuts) = (memmem::Finder::new(&line_start), vec![first]);
    let mut from = first + PART_BYTES;
    while let Some(distance) = text.as_bytes().get(from..).and_then(|rest| finder.find(rest)) {
        let cut = from + distance + 1 + indentation.len();
        cuts.push(cut);
        from = cut + PART_BYTES;
    }
    cuts
}

impl Skipped {
    /// The gap, if it is directly in the root, and the root's other ops let it be read alone.
    pub(super) fn into_gap(self: Box<Self>, ir: &Ir, root: Op) -> Option<Gap> {
        let module = divisible(ir, root).filter(|module| module.body(ir) == self.block)?;
        let next = self.block.ops(ir).nth(self.ops_before)?;
        Some(Gap { skipped: self, module, next })
    }
}

impl Gap {
    /// Whether so much text is enough for a gap.
    pub fn may_be_in(range: &Range<usize>) -> bool {
        range.len() > FEWEST_PARTS * PART_BYTES
    }

    /// The text of each part.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        self.skipped.cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Reads one part, if it is whole ops that need no other part. `rest` holds the module.
    pub fn parse(&self, rest: &Ir, range: Range<usize>) -> Option<Part> {
        let (skipped, mut part) = (&self.skipped, Part::of(rest, self.module));
        let body = part.module.body(&part.ir);
        part.ir.reserve_for(&skipped.source.text(rest)[range.clone()]);
        let mut parser = OpParser::new(Parser::new(rest, skipped.source, range), part.ir.rewriter());
        parser.depth = skipped.depth;
        parser.builtin.aliases = skipped.earlier_aliases.clone();
        parser.builtin.file = skipped.file.clone();
        parser.open_scope();
        while !parser.at(Token::End) {
            parser.op(body).ok()?;
        }
        parser.builtin.aliases = skipped.all_aliases.clone();
        parser.finish().ok()?;
        divisible(&part.ir, part.module.op()).map(|_| part)
    }

    /// Reads all parts into the module.
    pub(super) fn fill(&self, ir: &mut Ir) -> Option<()> {
        // A few at a time, so that the module is never in memory twice.
        const PARTS_AT_ONCE: usize = 32;
        for ranges in self.ranges().chunks(PARTS_AT_ONCE) {
            for part in threads::try_map(ir, ranges.to_vec(), |range| self.parse(ir, range))? {
                let ops: Vec<Op> = part.module.body(&part.ir).ops(&part.ir).collect();
                let rw = &mut ir.rewriter();
                let moved = rw.absorb(part.ir);
                ops.into_iter().for_each(|op| rw.move_op(moved(op), Point::Before(self.next)));
            }
        }
        Some(())
    }
}
