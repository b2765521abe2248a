//! Pipelines as `--pass-pipeline` spells them: `builtin.module(cse, func.func(canonicalize{top-down=false}))`.

use std::fmt;

use super::Pipeline;
use super::options::split_outside_brackets;
use super::pipeline::Step;
use crate::{Context, Limit, Result, bail, ensure};

/// The levels of a pass pipeline. Past it, the pipeline is refused.
const PIPELINE_NESTING: Limit = Limit::new("pipeline-nesting", 32);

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
        ensure!(
            PIPELINE_NESTING.allows(depth + 1),
            "the pipeline nests more than {} levels deep",
            PIPELINE_NESTING.get()
        );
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

/// The text that [`Pipeline::parse`] reads.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}(", self.anchor.as_deref().unwrap_or("any"))?;
        for (position, step) in self.steps.iter().enumerate() {
            f.write_str(if position == 0 { "" } else { "," })?;
            match step {
                Step::Pass { name, options, .. } if options.is_empty() => f.write_str(name)?,
                Step::Pass { name, options, .. } => write!(f, "{name}{{{options}}}")?,
                Step::Nested(nested) => nested.fmt(f)?,
            }
        }
        f.write_str(")")
    }
}
