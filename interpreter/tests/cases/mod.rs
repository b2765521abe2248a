//! The functions of `tests/programs`, each with what the comments before it expect. Native code is held to them too.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `GIVES` | What it prints, and then its results, with single spaces between words |
//! | `FAILS` | Part of the interpreter's error |
//! | `NATIVELY` | Part of native code's error, where that notices the fault too |

use purlin_interfaces::Function;
use purlin_ir::{Context, Ir, Op};

pub struct File {
    text: String,
    pub ir: Ir,
    pub module: Op,
}

pub fn files(register: fn(&mut Context)) -> Vec<File> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../interpreter/tests/programs");
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let (text, mut ctx) = (std::fs::read_to_string(entry.unwrap().path()).unwrap(), Context::new());
        register(&mut ctx);
        let mut ir = Ir::new(ctx);
        let module = ir.parse(&text).unwrap_or_else(|error| panic!("{}", error.render(&ir, false)));
        File { text, ir, module }
    };
    std::fs::read_dir(folder).unwrap().map(read).collect()
}

impl File {
    /// The functions that have a comment with this key, each with the rest of that.
    pub fn cases(&self, key: &str) -> Vec<(Function, &str)> {
        let expectation = |function: Function| {
            let (before, _) = self.text.split_once(&format!("func.func @{}(", function.name(&self.ir)))?;
            let mut comments = before.lines().rev().map_while(|line| line.strip_prefix("// "));
            Some((function, comments.find_map(|comment| comment.strip_prefix(key)?.strip_prefix(": "))?))
        };
        Function::all_in(&self.ir, self.module).into_iter().filter_map(expectation).collect()
    }
}

/// Output and results as `GIVES` has them.
pub fn words(printed: &str, results: impl IntoIterator<Item = String>) -> String {
    let all = results.into_iter().fold(printed.to_owned(), |all, result| all + " " + &result);
    all.split_whitespace().collect::<Vec<_>>().join(" ")
}
