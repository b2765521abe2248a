//! Draws buffers' lifetimes as SVG.

use std::fmt::{self, Display, Write};

use purlin_dataflow::{Scope, ViewFlow};
use purlin_interfaces::{DestinationStyle, Function};
use purlin_ir::{Diagnostic, Ir, Location, Op, Value};
use rustc_hash::FxHashMap;

use super::pack::pack;
use super::{Lifetime, live_bytes, peak};
use crate::explain::bytes_in_words;
use crate::lifecycle::{is_return, only_freed_by};

const WIDTH: f64 = 1200.0;
const PANEL: f64 = 460.0;
// The plot within a panel.
const LEFT: f64 = 90.0;
const TOP: f64 = 70.0;
const PLOT_WIDTH: f64 = 1080.0;
const PLOT_HEIGHT: f64 = 340.0;
const RETURNED: &str = "#f28e2b";
const PEAK: &str = "#d62728";
const COLOURS: [&str; 6] = ["#4e79a7", "#76b7b2", "#59a14f", "#edc948", "#b07aa1", "#9c755f"];

/// An SVG picture with a panel for each function that allocates buffers of static size. Each buffer is a box as long as
/// its life and as high as its size; a line gives the live bytes, and marks their peak. A loop is drawn once.
pub fn memory_chart(ir: &Ir, root: Op) -> String {
    let flow = ViewFlow::new(ir, root, Scope::WithinFunctions);
    let timelines =
        Function::all_in(ir, root).into_iter().map(|function| (function, Timeline::of(ir, function, &flow)));
    let panels: Vec<_> = timelines.filter(|(_, timeline)| !timeline.lives.is_empty()).collect();
    let height = PANEL * panels.len().max(1) as f64;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">"#
    );
    svg += "\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n";
    if panels.is_empty() {
        svg += "<text x=\"20\" y=\"40\">No function allocates a buffer of static size. Bufferize first.</text>\n";
    }
    for (number, (function, timeline)) in panels.iter().enumerate() {
        let _ = writeln!(svg, r#"<g transform="translate(0 {})">"#, PANEL * number as f64);
        let unseen =
            function.op().walk(ir).filter(|op| op.is::<purlin_memref::Alloc>(ir)).count() - timeline.lives.len();
        let _ = panel(&mut svg, ir, function.name(ir), timeline, unseen);
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}

/// The ops of a function in the order of the text, and the lives of its buffers in that time.
struct Timeline {
    ops: Vec<Op>,
    lives: Vec<Lifetime>,
}

impl Timeline {
    /// A buffer lives until the last free of anything that it may become, as when a loop carries it.
    fn of(ir: &Ir, function: Function, flow: &ViewFlow) -> Self {
        let is_drawn =
            |op: &Op| op.parent_op(ir).is_none_or(|parent| parent.model::<dyn DestinationStyle>(ir).is_none());
        let ops: Vec<Op> = function.op().walk(ir).skip(1).filter(is_drawn).collect();
        let times: FxHashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let sized = |op: &Op| {
            let allocation: purlin_memref::Alloc = op.cast(ir)?;
            let ty = allocation.memref(ir).ty(ir);
            Some((allocation, ty.byte_size(ir).filter(|_| ty.layout(ir).is_none())?))
        };
        let allocations: Vec<_> = ops.iter().filter_map(sized).collect();
        let last_end = |value: Value| {
            let ends = value.users(ir).filter(|&user| is_return(ir, user) || only_freed_by(ir, user).is_some());
            ends.filter_map(|end| times.get(&end).copied()).max()
        };
        let ends = flow.summarize(allocations.iter().map(|(op, _)| op.memref(ir)), last_end, Option::max);
        let life = |((allocation, bytes), end): ((purlin_memref::Alloc, u64), Option<usize>)| {
            let start = times[&allocation.op()];
            let free = end.map(|end| ops[end]).filter(|&end| !is_return(ir, end));
            let end = end.filter(|&end| free.is_some() && end > start).unwrap_or(ops.len());
            Lifetime { allocation, buffer: allocation.memref(ir), bytes, start, end, free }
        };
        let lives = allocations.into_iter().zip(ends).map(life).collect();
        Self { ops, lives }
    }
}

fn source_line(ir: &Ir, location: Location) -> Option<u64> {
    Diagnostic::error(location, "").position(ir).map(|(_, line, _)| line as u64)
}

fn escaped(text: impl Display) -> String {
    let plain: String =
        text.to_string().chars().filter(|c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}')).collect();
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Where times and bytes are within a panel.
struct Axes {
    ops: usize,
    bytes: u64,
}

impl Axes {
    fn x(&self, time: usize) -> f64 {
        LEFT + PLOT_WIDTH * time as f64 / self.ops as f64
    }

    fn y(&self, bytes: u64) -> f64 {
        TOP + PLOT_HEIGHT * (1.0 - bytes as f64 / self.bytes.max(1) as f64)
    }
}

fn text(svg: &mut String, [x, y]: [f64; 2], style: &str, words: impl Display) -> fmt::Result {
    writeln!(svg, r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escaped(words))
}

fn panel(svg: &mut String, ir: &Ir, name: &str, timeline: &Timeline, unseen: usize) -> fmt::Result {
    let all = &timeline.lives;
    text(svg, [LEFT, 26.0], r#"font-size="17" font-weight="bold""#, format_args!("@{name}"))?;
    let mut legend = format!("{} buffers; orange ones are returned. The line is the live bytes.", all.len());
    if unseen > 0 {
        write!(legend, " {unseen} more have no static size, and are not shown.")?;
    }
    text(svg, [LEFT, 46.0], r##"fill="#555""##, legend)?;
    let (offsets, bytes) = pack(all);
    let axes = Axes { ops: timeline.ops.len(), bytes };
    grid(svg, &axes)?;
    boxes(svg, ir, &axes, all, &offsets)?;
    live_line(svg, &axes, all, |time| source_line(ir, timeline.ops[time].location(ir)))
}

fn grid(svg: &mut String, axes: &Axes) -> fmt::Result {
    let (bottom, centred) = (TOP + PLOT_HEIGHT, r#"text-anchor="middle""#);
    for quarter in 0..=4 {
        let (bytes, time) = (axes.bytes / 4 * quarter, axes.ops * quarter as usize / 4);
        writeln!(svg, r##"<path d="M{LEFT} {:.1}h{PLOT_WIDTH}" stroke="#ddd"/>"##, axes.y(bytes))?;
        text(svg, [LEFT - 8.0, axes.y(bytes) + 4.0], r#"text-anchor="end""#, bytes_in_words(bytes))?;
        text(svg, [axes.x(time), bottom + 18.0], centred, time)?;
    }
    text(svg, [LEFT + PLOT_WIDTH / 2.0, bottom + 38.0], centred, "ops in program order")
}

/// Buffers of one type have one colour.
fn boxes(svg: &mut String, ir: &Ir, axes: &Axes, all: &[Lifetime], offsets: &[u64]) -> fmt::Result {
    let mut colours = FxHashMap::default();
    for (life, &offset) in all.iter().zip(offsets) {
        let (ty, next) = (life.buffer.ty(ir), COLOURS[colours.len() % COLOURS.len()]);
        let colour = if life.free.is_some() { *colours.entry(ty).or_insert(next) } else { RETURNED };
        let (x, y) = (axes.x(life.start), axes.y(offset.saturating_add(life.bytes)));
        let (width, height) = (axes.x(life.end) - x, axes.y(offset) - y);
        write!(svg, r#"<rect x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}" fill="{colour}" "#)?;
        let mut title = format!("{}, {}", ty.display(ir), bytes_in_words(life.bytes));
        if let Some(line) = source_line(ir, life.buffer.location(ir)) {
            write!(title, ", line {line}")?;
        }
        writeln!(svg, r#"stroke="white" stroke-width="0.3"><title>{}</title></rect>"#, escaped(&title))?;
        if height >= 15.0 && width >= 6.5 * title.len() as f64 {
            text(svg, [x + 4.0, y + 12.0], r#"font-size="11" fill="white""#, title)?;
        } else if height >= 15.0 && width >= 50.0 {
            text(svg, [x + 4.0, y + 12.0], r#"font-size="11" fill="white""#, bytes_in_words(life.bytes))?;
        }
    }
    Ok(())
}

fn live_line(svg: &mut String, axes: &Axes, all: &[Lifetime], line_at: impl Fn(usize) -> Option<u64>) -> fmt::Result {
    write!(svg, r##"<path fill="none" stroke="#222" stroke-width="0.7" d="M{LEFT} {}"##, axes.y(0))?;
    live_bytes(all).try_for_each(|(time, live)| write!(svg, "H{:.2}V{:.2}", axes.x(time), axes.y(live)))?;
    let (time, bytes) = peak(all);
    let (x, y) = (axes.x(time), axes.y(bytes));
    writeln!(svg, r#""/><circle cx="{x:.1}" cy="{y:.1}" r="5" fill="{PEAK}"/>"#)?;
    let (side, shift) = if 2 * time < axes.ops { ("start", 9.0) } else { ("end", -9.0) };
    let style = format!(r#"text-anchor="{side}" fill="{PEAK}" font-weight="bold""#);
    let line = line_at(time).map(|line| format!(", line {line}")).unwrap_or_default();
    text(svg, [x + shift, y - 6.0], &style, format_args!("peak {} at op {time}{line}", bytes_in_words(bytes)))
}
