//! `--view-op-graph`: the ops and their uses as a Graphviz graph.

use std::fmt::{self, Display, Write};

use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Block, Entity, Ir, Op, Owner, Stream, Value, with_stack};

/// `--view-op-graph`. Like MLIR's, it writes to standard error, beside the IR on standard output.
pub static VIEW_OP_GRAPH: PassDef = PassDef {
    name: "view-op-graph",
    summary: "Write the ops as a Graphviz graph to standard error",
    anchor: None,
    options: GraphStyle::DECLARED,
    build: |_, options| {
        let style: GraphStyle = options.read()?;
        from_fn(move |rw, root| rw.print(Stream::Error, root.location(rw), &op_graph(rw, root, style)))
    },
};

/// What [`op_graph`] shows.
#[derive(Clone, Copy, Debug, PassOptions)]
pub struct GraphStyle {
    /// The most characters of a type or an attribute.
    #[option(name = "max-label-len", default = "20")]
    pub max_label_length: usize,
    /// Show attributes.
    #[option(name = "print-attrs", default = "true")]
    pub attrs: bool,
    /// Show the types of results.
    #[option(name = "print-result-types", default = "true")]
    pub result_types: bool,
    /// Link each value to its uses.
    #[option(name = "print-data-flow-edges", default = "true")]
    pub data_flow: bool,
    /// Link each op to those that may run next.
    #[option(name = "print-control-flow-edges")]
    pub control_flow: bool,
}

/// `root` in Graphviz's DOT language: a node for each op and block argument, and a box around each block.
pub fn op_graph(ir: &Ir, root: Op, style: GraphStyle) -> String {
    let mut graph = Graph { ir, style, text: String::new() };
    graph.write(root).expect("writing to a string cannot fail");
    graph.text
}

struct Graph<'ir> {
    ir: &'ir Ir,
    style: GraphStyle,
    text: String,
}

/// Lines of text as one quoted label.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let escape = |line: String| {
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

impl Graph<'_> {
    fn write(&mut self, root: Op) -> fmt::Result {
        let ir = self.ir;
        writeln!(self.text, "digraph G {{\nnode [shape = box];")?;
        self.op(root)?;
        for op in root.walk(ir).skip(1) {
            for &operand in
                op.operands(ir).iter().filter(|operand| self.style.data_flow && operand.is_defined_inside(ir, root))
            {
                writeln!(self.text, "{} -> op{};", node_of(ir, operand), op.index())?;
            }
            let following =
                op.next(ir).into_iter().chain(op.successors(ir).iter().filter_map(|block| block.first_op(ir)));
            for next in following.filter(|_| self.style.control_flow) {
                writeln!(self.text, "op{} -> op{} [style = dashed];", op.index(), next.index())?;
            }
        }
        writeln!(self.text, "}}")
    }

    fn shortened(&self, item: impl Display) -> String {
        let text = item.to_string();
        text.char_indices()
            .nth(self.style.max_label_length)
            .map_or_else(|| text.clone(), |(end, _)| format!("{}...", &text[..end]))
    }

    fn op(&mut self, op: Op) -> fmt::Result {
        let (ir, mut lines) = (self.ir, vec![op.name(self.ir).to_owned()]);
        if self.style.result_types {
            lines.extend(
                op.results(ir).iter().map(|result| format!("-> {}", self.shortened(result.ty(ir).display(ir)))),
            );
        }
        if self.style.attrs {
            lines.extend(
                op.attrs(ir)
                    .into_iter()
                    .map(|(name, value)| format!("{}: {}", name.as_str(ir), self.shortened(value.display(ir)))),
            );
        }
        let node = format!("op{} [label = {}];", op.index(), label(lines));
        if op.regions(ir).is_empty() {
            return writeln!(self.text, "{node}");
        }
        writeln!(self.text, "subgraph cluster_op{} {{\n{node}", op.index())?;
        op.blocks(ir).try_for_each(|block| with_stack(|| self.block(block)))?;
        writeln!(self.text, "}}")
    }

    fn block(&mut self, block: Block) -> fmt::Result {
        let ir = self.ir;
        writeln!(self.text, "subgraph cluster_block{} {{", block.index())?;
        for (position, &argument) in block.arguments(ir).iter().enumerate() {
            let text = label([format!("argument {position}: {}", self.shortened(argument.ty(ir).display(ir)))]);
            writeln!(self.text, "{} [label = {text}, shape = ellipse];", node_of(ir, argument))?;
        }
        block.ops(ir).try_for_each(|op| self.op(op))?;
        writeln!(self.text, "}}")
    }
}

fn node_of(ir: &Ir, value: Value) -> String {
    match value.owner(ir) {
        Owner::Op(op) => format!("op{}", op.index()),
        Owner::Block(_) => format!("argument{}", value.index()),
    }
}
