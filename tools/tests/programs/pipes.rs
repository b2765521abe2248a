//! Output does not depend on the numbers of handles: two passes in one process give what they give through a pipe.

use crate::generate::{Kind, programs};
use crate::harness::{for_all, parse, pipeline};

fn after(text: &str, passes: &str) -> Result<String, String> {
    let (mut ir, root) = parse(text)?;
    pipeline(passes).run(&mut ir, root, &mut ()).map_err(|error| error.render(&ir, false))?;
    Ok(root.to_text(&ir))
}

fn agree(kind: Kind, first: &str, second: &str) {
    for_all(programs(kind), |program| {
        let together = after(&program.0, &format!("{first}, {second}"))?;
        let piped = after(&after(&program.0, first)?, second)?;
        if together == piped { Ok(()) } else { Err(format!("together:\n{together}\npiped:\n{piped}")) }
    });
}

#[test]
fn deallocation() {
    agree(Kind::Tensors, "one-shot-bufferize{bufferize-function-boundaries}", "ownership-based-buffer-deallocation");
    agree(Kind::Buffers, "inline, convert-scf-to-cf", "ownership-based-buffer-deallocation");
}

#[test]
fn bufferization() {
    agree(Kind::Tensors, "canonicalize, cse", "one-shot-bufferize{bufferize-function-boundaries}");
}
