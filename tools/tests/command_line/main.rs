//! The tools as a user meets them: flags, files, exit statuses and messages.

mod compiling;
mod files;
mod flags;
mod limits;
mod reports;
mod running;

use std::io::Write;
use std::process::{Command, Stdio};

struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn start(tool: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    let mut child = Command::new(tool)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A tool that refuses its flags reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), stdout, stderr }
}

fn opt(arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    start(env!("CARGO_BIN_EXE_purlin-opt"), arguments, input)
}

fn run(arguments: &[&str], input: &str) -> Outcome {
    start(env!("CARGO_BIN_EXE_purlin-run"), arguments, input)
}

impl Outcome {
    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn fails_with(self, message: &str) {
        assert!(self.status == Some(1) && self.stderr.contains(message), "{:?}: {}", self.status, self.stderr);
    }
}

const MODEL: &str = include_str!("../../../examples/mlp.mlir");
