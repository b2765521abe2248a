//! Races whole runs of `purlin-opt` against `mlir-opt`, each on one thread, and shows how Purlin's time grows.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::{arg, value_parser};
use purlin_benches::WORKLOADS;

/// How one run ended.
#[derive(Clone, Copy)]
enum Outcome {
    Took(Duration),
    Failed,
    TimedOut,
}

fn run_once(tool: &Path, input: &Path, flags: &str, limit: Duration) -> io::Result<Outcome> {
    let mut command = Command::new(tool);
    command.arg(input).arg("--mlir-disable-threading").args(flags.split_whitespace());
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while start.elapsed() < limit {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(Outcome::Took(start.elapsed())),
            Some(_) => return Ok(Outcome::Failed),
            None => std::thread::sleep(start.elapsed() / 100),
        }
    }
    child.kill().and_then(|()| child.wait()).map(|_| Outcome::TimedOut)
}

/// The fastest of three runs; a slow run is not repeated.
fn time(tool: &Path, input: &Path, flags: &str, limit: Duration) -> io::Result<Outcome> {
    let mut best = run_once(tool, input, flags, limit)?;
    for _ in 0..2 {
        if let Outcome::Took(fastest) = best
            && fastest < Duration::from_millis(300)
            && let Outcome::Took(next) = run_once(tool, input, flags, limit)?
        {
            best = Outcome::Took(fastest.min(next));
        }
    }
    Ok(best)
}

fn spell(outcome: Outcome) -> String {
    match outcome {
        Outcome::Took(time) => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        Outcome::Failed => "fails".to_owned(),
        Outcome::TimedOut => "times out".to_owned(),
    }
}

fn ratio(slow: Outcome, fast: Outcome, limit: Duration) -> String {
    match (slow, fast) {
        (Outcome::Took(slow), Outcome::Took(fast)) => format!("{:.1}x", slow.div_duration_f64(fast)),
        (Outcome::TimedOut, Outcome::Took(fast)) => format!(">{:.0}x", limit.div_duration_f64(fast)),
        _ => "-".to_owned(),
    }
}

fn main() -> io::Result<()> {
    let arguments = clap::Command::new("compare")
        .about("Races purlin-opt against mlir-opt on generated inputs, by the wall clock")
        .arg(arg!([FILTER] "Only the runs whose shape or flags contain this").default_value(""))
        .arg(
            arg!(--size <N> "The large size; growth is measured from a tenth of it")
                .value_parser(value_parser!(usize))
                .default_value("5000"),
        )
        .arg(arg!(--limit <SECONDS> "When to give up on a run").value_parser(value_parser!(u64)).default_value("10"))
        .arg(
            arg!(--purlin <PATH> "Purlin's tool")
                .value_parser(value_parser!(PathBuf))
                .default_value("target/release/purlin-opt"),
        )
        .arg(
            arg!(--mlir <PATH> "MLIR's tool; its columns stay empty if it is not installed")
                .value_parser(value_parser!(PathBuf))
                .default_value("mlir-opt-22"),
        )
        .arg(
            arg!(--inputs <FOLDER> "Where to write the inputs")
                .value_parser(value_parser!(PathBuf))
                .default_value("target/compare"),
        )
        .get_matches();
    let [purlin, mlir, folder] =
        ["purlin", "mlir", "inputs"].map(|name| arguments.get_one::<PathBuf>(name).expect("has a default"));
    let filter: &String = arguments.get_one("FILTER").expect("has a default");
    let size: usize = *arguments.get_one("size").expect("has a default");
    let limit = Duration::from_secs(*arguments.get_one("limit").expect("has a default"));
    std::fs::create_dir_all(folder)?;
    println!("{:18} {:>11} {:>7} {:>11} {:>8}  flags", "input", "purlin-opt", "growth", "mlir-opt", "speed-up");
    for workload in WORKLOADS {
        let [small, large] =
            [size.div_ceil(10), size].map(|size| (size, folder.join(format!("{}-{size}.mlir", workload.name))));
        [&small, &large].into_iter().try_for_each(|(size, path)| std::fs::write(path, (workload.shape)(*size)))?;
        for flags in
            workload.runs.concat().into_iter().filter(|flags| flags.contains(filter) || workload.name.contains(filter))
        {
            let (before, ours) = (time(purlin, &small.1, flags, limit)?, time(purlin, &large.1, flags, limit)?);
            let theirs = time(mlir, &large.1, flags, limit).ok();
            let (their_time, speed_up) =
                theirs.map(|theirs| (spell(theirs), ratio(theirs, ours, limit))).unwrap_or_default();
            println!(
                "{:18} {:>11} {:>7} {their_time:>11} {speed_up:>8}  {flags}",
                workload.name,
                spell(ours),
                ratio(ours, before, limit)
            );
        }
    }
    Ok(())
}
