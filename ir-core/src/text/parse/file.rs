//! Reading a file.

use std::ops::Range;

use super::gap::{Gap, Splitting};
use super::{OpParser, Parser};
use crate::builtin::Module;
use crate::text::Token;
use crate::{Block, Diagnostic, Ir, Location, LocationData, Op, Point, Result, Rewriter, SourceId, threads};

impl Rewriter<'_> {
    /// Reads and verifies one more file, as a detached module.
    pub fn parse_module(&mut self, source: SourceId) -> Result<Op> {
        let (length, resources) = (source.text(self).len(), std::mem::take(&mut self.ir.external_resources));
        let module = self.ir.parse_source(source, 0..length, true);
        self.ir.external_resources = resources;
        module.and_then(|module| crate::verify(self, module).map(|()| module))
    }
}

impl Ir {
    /// Reads and verifies MLIR text. Unless the text is one `module`, its ops are put in one.
    pub fn parse(&mut self, text: &str) -> Result<Op> {
        let source = self.add_source("<text>", text.to_owned());
        let module = self.parse_source(source, 0..text.len(), true)?;
        crate::verify(self, module).map(|()| module)
    }

    /// Reads a byte range of a source file, and does not verify it.
    /// With no `implicit_module`, the text must hold exactly one op at its top level.
    pub fn parse_source(&mut self, source: SourceId, range: Range<usize>, implicit_module: bool) -> Result<Op> {
        let may_split = implicit_module && Gap::may_be_in(&range) && threads::are_available(self);
        match self.parse_around_gap(source, range.clone(), implicit_module, may_split)? {
            (root, None) => Ok(root),
            (root, Some(gap)) if gap.fill(self).is_some() => Ok(root),
            _ => self.parse_whole(source, range, implicit_module),
        }
    }

    /// [`Ir::parse_source`] by one parser, from start to end.
    pub(crate) fn parse_whole(&mut self, source: SourceId, range: Range<usize>, implicit_module: bool) -> Result<Op> {
        self.parse_around_gap(source, range, implicit_module, false).map(|(root, _)| root)
    }

    /// Reads a file. If it `may_split` and is a large module, most of its functions are left as a gap.
    pub(crate) fn parse_around_gap(
        &mut self,
        source: SourceId,
        range: Range<usize>,
        implicit_module: bool,
        may_split: bool,
    ) -> Result<(Op, Option<Gap>)> {
        self.check_mistakes()?;
        let ctx = &*self.context().clone();
        self.reserve_for(&source.text(ctx)[range.clone()]);
        let mut parser = OpParser::new(Parser::new(ctx, source, range.clone()), self.rewriter());
        if may_split {
            parser.splitting = Splitting::Wanted;
        }
        let file = LocationData::File { file: source.name(ctx), line: 0, column: 0, end_line: 0, end_column: 0 };
        parser.rw.location = Location::new(ctx, file);
        let module = Module::create(&mut parser.rw);
        let (start, body) = (parser.here(), module.body(&parser.rw));
        let outcome = parser.top_level(body).map_err(|error| error.resolved(ctx));
        let (external, skipped) = (parser.take_external_resources(), parser.take_skipped());
        self.external_resources = external;
        let root = outcome.and_then(|()| self.root_of(module, start, implicit_module));
        let Some(skipped) = skipped else { return root.map(|root| (root, None)) };
        // An earlier error may be in the gap.
        match root.ok().and_then(|root| Some((root, skipped.into_gap(self, root)?))) {
            Some((root, gap)) => Ok((root, Some(gap))),
            None => self.parse_whole(source, range, implicit_module).map(|root| (root, None)),
        }
    }

    /// The file's only op if that can stand alone, and else the module that holds its ops.
    fn root_of(&mut self, module: Module, start: Location, implicit_module: bool) -> Result<Op> {
        let body = module.body(self);
        match body.first_op(self).filter(|first| body.last_op(self) == Some(*first)) {
            Some(only) if !implicit_module || only.is::<Module>(self) => {
                self.rewriter().move_op(only, Point::Detached);
                Ok(only)
            }
            _ if implicit_module => Ok(module.op()),
            _ => Err(Diagnostic::error(start, format!("expected one top-level op, found {}", body.ops(self).count()))),
        }
    }

    /// Makes room for the ops of a text, as far as its first lines tell.
    pub(super) fn reserve_for(&mut self, text: &str) {
        const SAMPLE_BYTES: usize = 128 << 10;
        // Most lines are an op, and hardly any op is shorter than this.
        const SHORTEST_OP: usize = 24;
        let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
        let count = |byte| memchr::memchr_iter(byte, sample).count();
        let ops = count(b'\n').min(sample.len() / SHORTEST_OP);
        self.reserve(ops, count(b'{').min(ops));
    }
}

impl OpParser<'_> {
    fn top_level(&mut self, body: Block) -> Result {
        self.open_scope();
        loop {
            match self.peek() {
                Token::End => return self.finish(),
                Token::HashName | Token::BangName => self.alias_definition()?,
                Token::MetadataBegin => self.file_metadata()?,
                _ => self.op(body)?,
            }
        }
    }
}
