//! The properties of a prefetch, which `affine.prefetch` and `memref.prefetch` spell alike.

use purlin_ir::property::Int32;
use purlin_ir::text::Parser;
use purlin_ir::{Attr, Result, property_kinds};

fn parse_flag(parser: &mut Parser, set: &str, clear: &str) -> Result<Attr> {
    let value = parser.eat_keyword(set);
    if value || parser.eat_keyword(clear) {
        Ok(Attr::bool(value))
    } else {
        Err(parser.expected(&format!("'{set}' or '{clear}'")))
    }
}

property_kinds! {
    /// Whether a prefetch is for writing.
    pub ReadOrWrite "true or false" -> bool, |_, attr| attr.as_bool(), |_, value| Attr::bool(value),
        {
            parse: |p| parse_flag(p, "write", "read"),
            print: |p, attr| p.write(if attr == Attr::TRUE { "write" } else { "read" }),
        };
    /// Whether a prefetch is into the data cache.
    pub CacheKind "true or false" -> bool, |_, attr| attr.as_bool(), |_, value| Attr::bool(value),
        {
            parse: |p| parse_flag(p, "data", "instr"),
            print: |p, attr| p.write(if attr == Attr::TRUE { "data" } else { "instr" }),
        };
    /// How long prefetched data should stay cached.
    pub Locality "an i32 from 0 to 3" -> i64,
        |ctx, attr| Int32::read(ctx, attr).filter(|level| (0..=3).contains(level)),
        |ctx, level| Int32::write(ctx, level),
        { parse: Int32::KIND.parse, print: Int32::KIND.print };
}
