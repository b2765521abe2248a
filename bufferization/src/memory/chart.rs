//! Draws buffers' lifetimes as SVG.

use std::fmt::Write;

use purlin_interfaces::Function;
use purlin_ir::{Diagnostic, Ir, Op};
use rustc_hash::FxHashMap;

use super::pack::pack;
use super::{Lifetime, lifetimes, live_bytes, peak};
use crate::explain::bytes_in_words;

const WIDTH: f64 = 1200.0;
const PANEL: f64 = 460.0;
/// Left, top, width and height of the plot within a panel.
const PLOT: [f64; 4] = [90.0, 70.0, 1080.0, 340.0];
const COLOURS: [&str; 6] = ["#4e79a7", "#76b7b2", "#59a14f", "#edc948", "#b07aa1", "#9c755f"];

/// An SVG picture with a panel for each function that allocates buffers of static size in its entry block. Each
/// buffer is a box as long as its life and as high as its size; a line gives the live bytes, and marks their peak.
pub fn memory_chart(ir: &Ir, root: Op) -> String {
    let functions =
        Function::all_in(ir, root).into_iter().filter_map(|function| Some((function, function.body(ir)?.entry(ir))));
    let panels: Vec<_> = functions
        .map(|(function, body)| (function, body, lifetimes(ir, body)))
        .filter(|(.., all)| !all.is_empty())
        .collect();
    let height = PANEL * panels.len().max(1) as f64;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">"#
    );
    svg += "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n";
    if panels.is_empty() {
        svg += "<text x=\"20\" y=\"40\">No function allocates a buffer of static size. Bufferize first.</text>\n";
    }
    for (number, (function, body, all)) in panels.iter().enumerate() {
        let _ = writeln!(svg, r#"<g transform="translate(0 {})">"#, PANEL * number as f64);
        let unseen = function.op().walk(ir).filter(|op| op.is::<purlin_memref::Alloc>(ir)).count() - all.len();
        let _ = panel(&mut svg, ir, function.name(ir), all, body.ops(ir).count(), unseen);
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}

fn escaped(text: impl std::fmt::Display) -> String {
    let plain: String =
        text.to_string().chars().filter(|c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).collect();
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn panel(svg: &mut String, ir: &Ir, name: &str, all: &[Lifetime], ops: usize, unseen: usize) -> std::fmt::Result {
    let ((offsets, total), (peak_time, peak_bytes)) = (pack(all), peak(all));
    let [left, top, width, height] = PLOT;
    let x = |time: usize| left + width * time as f64 / ops as f64;
    let y = |bytes: u64| top + height * (1.0 - bytes as f64 / total.max(1) as f64);
    writeln!(svg, r#"<text x="{left}" y="26" font-size="17" font-weight="bold">@{}</text>"#, escaped(name))?;
    let left_out =
        if unseen > 0 { format!(" {unseen} more are dynamic or nested, and not shown.") } else { String::new() };
    writeln!(
        svg,
        r##"<text x="{left}" y="46" fill="#555">{} buffers; orange ones are returned. The line is the live bytes.{left_out}</text>"##,
        all.len()
    )?;
    for quarter in 0..=4 {
        let (bytes, time) = (total / 4 * quarter, ops * quarter as usize / 4);
        writeln!(svg, r##"<path d="M{left} {:.1}h{width}" stroke="#ddd"/>"##, y(bytes))?;
        writeln!(
            svg,
            r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
            left - 8.0,
            y(bytes) + 4.0,
            bytes_in_words(bytes)
        )?;
        writeln!(svg, r#"<text x="{:.1}" y="{}" text-anchor="middle">{time}</text>"#, x(time), top + height + 18.0)?;
    }
    writeln!(
        svg,
        r#"<text x="{}" y="{}" text-anchor="middle">ops in program order</text>"#,
        left + width / 2.0,
        top + height + 38.0
    )?;
    let mut colours = FxHashMap::default();
    for (life, offset) in all.iter().zip(offsets) {
        let (ty, next) = (life.buffer.ty(ir), COLOURS[colours.len() % COLOURS.len()]);
        let colour = if life.free.is_some() { *colours.entry(ty).or_insert(next) } else { "#f28e2b" };
        let line = Diagnostic::error(life.buffer.location(ir), "")
            .position(ir)
            .map_or(String::new(), |(_, line, _)| format!(", line {line}"));
        let (upper, across) = (y(offset + life.bytes), x(life.end) - x(life.start));
        write!(
            svg,
            r#"<rect x="{:.2}" y="{upper:.2}" width="{across:.2}" height="{:.2}" fill="{colour}" "#,
            x(life.start),
            y(offset) - upper
        )?;
        writeln!(
            svg,
            r#"stroke="white" stroke-width="0.3"><title>{}, {}{line}</title></rect>"#,
            escaped(ty.display(ir)),
            bytes_in_words(life.bytes)
        )?;
    }
    write!(svg, r##"<path fill="none" stroke="#222" stroke-width="0.7" d="M{left} {}"##, y(0))?;
    live_bytes(all).try_for_each(|(time, live)| write!(svg, "H{:.2}V{:.2}", x(time), y(live)))?;
    writeln!(svg, r##""/><circle cx="{:.1}" cy="{:.1}" r="5" fill="#d62728"/>"##, x(peak_time), y(peak_bytes))?;
    let (side, shift) = if 2 * peak_time < ops { ("start", 9.0) } else { ("end", -9.0) };
    write!(
        svg,
        r##"<text x="{:.1}" y="{:.1}" text-anchor="{side}" fill="#d62728" font-weight="bold">"##,
        x(peak_time) + shift,
        y(peak_bytes) - 6.0
    )?;
    writeln!(svg, "peak {} at op {peak_time}</text>", bytes_in_words(peak_bytes))
}
