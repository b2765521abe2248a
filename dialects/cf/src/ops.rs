//! The op declarations.

use std::ops::Range;

use purlin_ir::constraint::{ANY, I1, INTEGER};
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::property::{I32Array, Str, TypedAttr};
use purlin_ir::text::{OpParser, OpPrinter, Token};
use purlin_ir::{Attr, Block, Context, Ir, Op, OpState, Result, Rewriter, Type, Value, Values, ensure, ops};

ops! {
    /// Stops the program with a message unless the condition holds.
    op Assert "cf.assert" (condition: I1) {
        properties: (msg: Str);
        format: "$condition `,` $msg attr-dict";
    }

    /// Goes to a block.
    op Br "cf.br" (arguments: [ANY]) {
        successors: (dest);
        traits: PURE | TERMINATOR;
        format: "$dest (`(` $arguments^ `:` type($arguments) `)`)? attr-dict";
    }

    /// Goes to one of two blocks.
    op CondBr "cf.cond_br" (condition: I1 = _, true_arguments: [ANY], false_arguments: [ANY]) {
        properties: (branch_weights: I32Array?);
        successors: (true_dest, false_dest);
        traits: PURE | TERMINATOR;
        format: "$condition (`weights` `(` $branch_weights^ `)`)? `,`
            $true_dest (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,`
            $false_dest (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict";
        verify: verify_weights;
    }

    /// Goes to the block of the first case that equals the flag, or else to the default one.
    op Switch "cf.switch" (flag: INTEGER, default_arguments: [ANY], case_arguments: [ANY]) {
        properties: (case_values: TypedAttr?, case_operand_segments: I32Array);
        successors: (default_dest, [case_dests]);
        traits: PURE | TERMINATOR;
        parse: parse_switch;
        print: print_switch;
        verify: verify_switch;
    }
}

/// Where one edge of a branch goes, and what it passes.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Target {
    /// The successor.
    pub block: Block,
    /// The values for its arguments.
    pub arguments: Values,
}

impl Target {
    /// An edge to `block`.
    pub fn new(block: Block, arguments: &[Value]) -> Self {
        Self { block, arguments: arguments.into() }
    }
}

impl CondBr {
    /// The edge that is taken when the condition has this value.
    pub fn target(self, ir: &Ir, condition: bool) -> Target {
        match condition {
            true => Target::new(self.true_dest(ir), self.true_arguments(ir)),
            false => Target::new(self.false_dest(ir), self.false_arguments(ir)),
        }
    }
}

impl Switch {
    /// Creates a switch from its edges.
    pub fn create(rw: &mut Rewriter, flag: Value, default: &Target, cases: &[(ApInt, Target)]) -> Switch {
        Switch(rw.create(switch_state(rw, flag, flag.ty(rw), default, cases)))
    }

    /// The edge that is taken when no case matches.
    pub fn default_target(self, ir: &Ir) -> Target {
        Target::new(self.default_dest(ir), self.default_arguments(ir))
    }

    /// The value of each case.
    pub fn values(self, ir: &Ir) -> impl Iterator<Item = ApInt> {
        let values = self.case_values(ir).and_then(|values| values.as_dense(ir));
        values.into_iter().flat_map(|values| values.iter()).map(|value| value.to_bits())
    }

    /// The operands that each case passes.
    pub(crate) fn case_ranges(self, ir: &Ir) -> impl Iterator<Item = Range<usize>> {
        self.case_operand_segments(ir).iter().scan(self.0.operand_range(ir, 2).start, |start, &size| {
            *start += size as usize;
            Some(*start - size as usize..*start)
        })
    }

    /// Each case's value and edge.
    pub fn cases(self, ir: &Ir) -> Vec<(ApInt, Target)> {
        let edges = self.case_dests(ir).iter().zip(self.case_ranges(ir));
        self.values(ir).zip(edges.map(|(&block, range)| Target::new(block, &self.0.operands(ir)[range]))).collect()
    }
}

fn switch_state(ctx: &Context, flag: Value, ty: Type, default: &Target, cases: &[(ApInt, Target)]) -> OpState {
    let targets = || cases.iter().map(|(_, target)| target);
    let arguments: Vec<Value> = targets().flat_map(|target| target.arguments.iter().copied()).collect();
    let sizes: Vec<i64> = targets().map(|target| target.arguments.len() as i64).collect();
    let blocks: Vec<Block> = targets().map(|target| target.block).collect();
    let mut state = Switch::state(ctx, flag, &default.arguments, &arguments, &sizes, default.block, &blocks);
    if !cases.is_empty() {
        let values = cases.iter().map(|(value, _)| Scalar::Int(value.clone()));
        let values = Attr::dense_from_scalars(ctx, Type::vector(ctx, &[cases.len() as i64], ty), values);
        state.set_attr(ctx, "case_values", values);
    }
    state
}

/// Reads `: ^block(%a : type)`.
fn parse_target(p: &mut OpParser) -> Result<Target> {
    p.expect(Token::Colon)?;
    let mut target = Target::new(p.successor()?, &[]);
    if p.eat(Token::LParen) {
        target.arguments = p.typed_operands()?;
        p.expect(Token::RParen)?;
    }
    Ok(target)
}

fn parse_switch(p: &mut OpParser, state: &mut OpState) -> Result {
    let (flag, ty) = (p.operand()?, p.colon_type()?);
    let flag = p.resolve(flag, ty)?;
    ensure!(ty.is_int(p.ctx), "needs an integer as its flag, found {}", ty.display(p.ctx));
    p.expect(Token::Comma)?;
    p.expect(Token::LBracket)?;
    if !p.eat_keyword("default") {
        return Err(p.error(format!("expected the 'default' case first, found {}", p.found())));
    }
    let (default, mut cases) = (parse_target(p)?, Vec::new());
    while p.eat(Token::Comma) {
        if !matches!(p.peek(), Token::Integer | Token::Minus) {
            return Err(p.error(format!("expected the integer of a case, found {}", p.found())));
        }
        cases.push((p.scalar(ty)?.to_bits(), parse_target(p)?));
    }
    p.expect(Token::RBracket)?;
    state.location = std::mem::replace(state, switch_state(p.ctx, flag, ty, &default, &cases)).location;
    p.attr_dict(state)
}

fn print_switch(p: &mut OpPrinter, op: Op) {
    let (ir, switch) = (p.ir, Switch(op));
    let print_edge = |p: &mut OpPrinter, label: &dyn std::fmt::Display, target: &Target| {
        p.newline();
        write!(p, "  {label}: ");
        p.successor(target.block);
        if !target.arguments.is_empty() {
            p.write("(");
            p.typed_values(&target.arguments);
            p.write(")");
        }
    };
    p.write(" ");
    p.typed_values(&[switch.flag(ir)]);
    p.write(", [");
    print_edge(p, &"default", &switch.default_target(ir));
    for (value, target) in switch.cases(ir) {
        p.write(",");
        print_edge(p, &value.to_unsigned_big(), &target);
    }
    if switch.case_values(ir).is_some() {
        p.newline();
    }
    p.write("]");
    p.attr_dict(op, &["case_values", "case_operand_segments"]);
}

fn verify_weights(ir: &Ir, op: Op) -> Result {
    let Some(weights) = CondBr(op).branch_weights(ir).filter(|weights| !weights.is_empty()) else { return Ok(()) };
    ensure!(weights.len() == 2, "needs a weight for each of its 2 successors, found {}", weights.len());
    ensure!(weights != [0, 0], "needs a weight that is not zero");
    Ok(())
}

fn verify_switch(ir: &Ir, op: Op) -> Result {
    let switch = Switch(op);
    let (cases, sizes) = (switch.case_dests(ir).len(), switch.case_operand_segments(ir));
    let covers_operands =
        sizes.iter().all(|&size| size >= 0) && sizes.iter().sum::<i64>() == switch.case_arguments(ir).len() as i64;
    ensure!(
        sizes.len() == cases && covers_operands,
        "needs 'case_operand_segments' to deal its operands out to {cases} cases"
    );
    let (flag, values) = (switch.flag(ir).ty(ir), switch.case_values(ir));
    let count = values.and_then(|values| values.as_dense(ir)).map_or(0, |values| values.len());
    ensure!(count == cases, "has {count} case values, but {cases} case successors");
    let element = values.and_then(|values| values.ty(ir)).map_or(flag, |ty| ty.element(ir));
    ensure!(element == flag, "has a flag of type {}, but cases of type {}", flag.display(ir), element.display(ir));
    Ok(())
}
