//! Pipelines as `--pass-pipeline` spells them: `builtin.module(cse, func.func(canonicalize{top-down=false}))`.

use super::Pipeline;
use super::options::split_outside_brackets;
use crate::{Context, Result, bail, ensure};

/// Pipelines nest as ops do, and no real one comes near this.
const MAX_PIPELINE_NESTING: usize = 32;

impl Pipeline {
    /// Reads a pipeline that names the op that it runs on, or `any`.
    pub fn parse(ctx: &Context, text: &str) -> Result<Pipeline> {
        let Some((anchor, passes)) = anchored(text.trim()) else {
            bail!(
                "expected a pipeline such as 'builtin.module(cse)', which names the op that it runs on, found '{text}'"
            );
        };
        Self::parse_nested(ctx, anchor, passes, 0)
    }

    /// Adds the passes and nested pipelines of a list such as `cse, func.func(canonicalize)`.
    pub fn add_text(&mut self, ctx: &Context, text: &str) -> Result {
        self.add_list(ctx, text, 0)
    }

    fn parse_nested(ctx: &Context, anchor: &str, passes: &str, depth: usize) -> Result<Pipeline> {
        ensure!(depth < MAX_PIPELINE_NESTING, "the pipeline nests more than {MAX_PIPELINE_NESTING} levels deep");
        let mut pipeline = Pipeline::new(Some(anchor).filter(|anchor| *anchor != "any"));
        pipeline.add_list(ctx, passes, depth).map(|()| pipeline)
    }

    fn add_list(&mut self, ctx: &Context, text: &str, depth: usize) -> Result {
        for item in split_outside_brackets(text, |c| c == ',')? {
            match anchored(item) {
                Some((anchor, passes)) => self.nest(Self::parse_nested(ctx, anchor, passes, depth + 1)?),
                None => {
                    let (name, options) = item.split_at(item.find('{').unwrap_or(item.len()));
                    self.add(ctx, name.trim(), options)?;
                }
            }
        }
        Ok(())
    }
}

/// The two parts of `anchor(passes)`.
fn anchored(text: &str) -> Option<(&str, &str)> {
    let (anchor, passes) = text.strip_suffix(')')?.split_once('(')?;
    (!anchor.contains('{')).then_some((anchor.trim(), passes))
}
