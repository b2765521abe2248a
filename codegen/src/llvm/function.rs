//! One function of Cranelift's IR in LLVM's: its blocks, branches, calls and memory. An address is an `i64` in both.

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use cranelift_codegen::ir::{
    self as cl, AbiParam, ArgumentExtension, BlockCall, ExternalName, GlobalValueData, Inst, InstructionData, Opcode,
    Signature, ValueDef, types,
};
use cranelift_module::{DataId, FuncId, Linkage, ModuleDeclarations};
use rustc_hash::FxHashMap;

/// A value with its type, which is how it is shown.
#[derive(Clone)]
pub(super) struct Operand {
    pub ty: String,
    pub name: String,
}

impl Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// A lane's type in as many lanes as another type has.
pub(super) fn in_lanes_of(ty: cl::Type, lane: &str) -> String {
    if ty.is_vector() { format!("<{} x {lane}>", ty.lane_count()) } else { lane.to_owned() }
}

pub(super) fn type_name(ty: cl::Type) -> String {
    match ty.lane_type() {
        types::F32 => in_lanes_of(ty, "float"),
        types::F64 => in_lanes_of(ty, "double"),
        lane => in_lanes_of(ty, &lane.to_string()),
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn extension(parameter: &AbiParam) -> &'static str {
    if parameter.extension == ArgumentExtension::Sext { " signext" } else { "" }
}

/// Several results are a struct.
fn result_type(signature: &Signature) -> String {
    match &signature.returns[..] {
        [] => "void".to_owned(),
        [result] => type_name(result.value_type),
        results => format!("{{ {} }}", list(results.iter().map(|result| type_name(result.value_type)))),
    }
}

fn pointer_type(signature: &Signature) -> String {
    format!("{} ({})*", result_type(signature), list(signature.params.iter().map(|it| type_name(it.value_type))))
}

fn function_name(declarations: &ModuleDeclarations, id: FuncId) -> String {
    match &declarations.get_function_decl(id).name {
        Some(name) => format!("@{name}"),
        None => format!("@function.{}", id.as_u32()),
    }
}

/// What follows `declare` or `define`. A declaration has no values for its parameters.
pub(super) fn heading(
    declarations: &ModuleDeclarations,
    id: FuncId,
    signature: &Signature,
    values: &[cl::Value],
) -> String {
    let parameter = |(position, it): (usize, &AbiParam)| {
        let name = values.get(position).map(|value| format!(" %{value}")).unwrap_or_default();
        format!("{}{}{name}", type_name(it.value_type), extension(it))
    };
    let (result, name) = (result_type(signature), function_name(declarations, id));
    let extension = signature.returns.first().map_or("", extension);
    format!("{extension} {result} {name}({})", list(signature.params.iter().enumerate().map(parameter))).trim().into()
}

pub(super) struct Translator<'t> {
    pub function: &'t cl::Function,
    declarations: &'t ModuleDeclarations,
    pub intrinsics: &'t mut BTreeSet<String>,
    /// The text of the current block.
    text: String,
    temporaries: usize,
    /// The operands that stand for the results of instructions.
    results: FxHashMap<cl::Value, String>,
    /// The blocks that the edges out of the current one go through.
    edge_blocks: String,
    /// For each block with parameters: from where it is reached, and with what.
    arrivals: FxHashMap<cl::Block, Vec<(String, Vec<cl::Value>)>>,
}

pub(super) fn translate(
    declarations: &ModuleDeclarations,
    id: FuncId,
    function: &cl::Function,
    intrinsics: &mut BTreeSet<String>,
) -> String {
    let (text, results, edge_blocks, arrivals) = Default::default();
    let mut t = Translator { function, declarations, intrinsics, text, temporaries: 0, results, edge_blocks, arrivals };
    for (slot, data) in function.sized_stack_slots.iter() {
        t.line(format_args!("%{slot} = alloca i8, i64 {}, align 16", data.size));
    }
    // The emitter fills blocks in an order in which each value is defined before it is used.
    let mut bodies = Vec::new();
    for block in function.layout.blocks() {
        function.layout.block_insts(block).for_each(|inst| t.instruction(inst));
        bodies.push((block, std::mem::take(&mut t.text) + &std::mem::take(&mut t.edge_blocks)));
    }
    let linkage = if declarations.get_function_decl(id).linkage == Linkage::Export { "" } else { "internal " };
    let heading = heading(declarations, id, &function.signature, function.dfg.block_params(bodies[0].0));
    let mut text = format!("define {linkage}{heading} #0 {{\n");
    for (block, body) in bodies {
        let _ = writeln!(text, "{block}:");
        for (position, &parameter) in function.dfg.block_params(block).iter().enumerate() {
            let Some(arrivals) = t.arrivals.get(&block) else { break };
            let choices =
                arrivals.iter().map(|(from, values)| format!("[{}, %{from}]", t.operand(values[position]).name));
            let _ = writeln!(text, "  %{parameter} = phi {} {}", t.operand(parameter).ty, list(choices));
        }
        text += &body;
    }
    text + "}\n\n"
}

impl Translator<'_> {
    pub fn operand(&self, value: cl::Value) -> Operand {
        let name = match self.function.dfg.value_def(value) {
            ValueDef::Param(..) => format!("%{value}"),
            _ => self.results[&value].clone(),
        };
        Operand { ty: type_name(self.function.dfg.value_type(value)), name }
    }

    fn line(&mut self, text: std::fmt::Arguments) {
        let _ = writeln!(self.text, "  {text}");
    }

    /// Writes an instruction that has a result of a type.
    pub fn define(&mut self, ty: &str, text: std::fmt::Arguments) -> Operand {
        self.temporaries += 1;
        let name = format!("%t{}", self.temporaries);
        self.line(format_args!("{name} = {text}"));
        Operand { ty: ty.to_owned(), name }
    }

    pub fn cast(&mut self, kind: &str, value: &Operand, ty: &str) -> Operand {
        if value.ty == ty { value.clone() } else { self.define(ty, format_args!("{kind} {value} to {ty}")) }
    }

    /// Whether a number is other than zero.
    pub fn truth(&mut self, value: &Operand) -> Operand {
        self.define("i1", format_args!("icmp ne {value}, 0"))
    }

    fn pointer(&mut self, address: &Operand, offset: i32, pointee: &str) -> Operand {
        let moved = (offset != 0).then(|| self.define("i64", format_args!("add {address}, {offset}")));
        self.cast("inttoptr", moved.as_ref().unwrap_or(address), &format!("{pointee}*"))
    }

    /// The label to branch to. An edge with arguments has a block of its own, by which a `phi` tells it from others.
    fn edge(&mut self, call: &BlockCall) -> String {
        let pool = &self.function.dfg.value_lists;
        let (block, arguments): (_, Vec<_>) =
            (call.block(pool), call.args(pool).filter_map(|it| it.as_value()).collect());
        if arguments.is_empty() {
            return format!("label %{block}");
        }
        let arrivals = self.arrivals.entry(block).or_default();
        let name = format!("{block}.edge{}", arrivals.len());
        let _ = writeln!(self.edge_blocks, "{name}:\n  br label %{block}");
        arrivals.push((name.clone(), arguments));
        format!("label %{name}")
    }

    /// The number in the module of the function or the data that a name stands for.
    fn number_of(&self, name: &ExternalName) -> u32 {
        let ExternalName::User(name) = name else { unreachable!("a module gives only its own names") };
        self.function.params.user_named_funcs()[*name].index
    }

    fn callee(&self, callee: cl::FuncRef) -> (Operand, &Signature) {
        let id = FuncId::from_u32(self.number_of(&self.function.dfg.ext_funcs[callee].name));
        let signature = &self.declarations.get_function_decl(id).signature;
        (Operand { ty: pointer_type(signature), name: function_name(self.declarations, id) }, signature)
    }

    fn call(&mut self, callee: &Operand, signature: &Signature, arguments: &[Operand]) -> Vec<Operand> {
        let argument = |(it, parameter): (&Operand, _)| format!("{}{} {}", it.ty, extension(parameter), it.name);
        let ty = result_type(signature);
        let call =
            format!("call {ty} {}({})", callee.name, list(arguments.iter().zip(&signature.params).map(argument)));
        if signature.returns.is_empty() {
            self.line(format_args!("{call}"));
            return Vec::new();
        }
        let all = self.define(&ty, format_args!("{call}"));
        if signature.returns.len() == 1 {
            return vec![all];
        }
        let field = |(position, result): (usize, &AbiParam)| {
            self.define(&type_name(result.value_type), format_args!("extractvalue {all}, {position}"))
        };
        signature.returns.iter().enumerate().map(field).collect()
    }

    fn instruction(&mut self, inst: Inst) {
        let (function, dfg) = (self.function, &self.function.dfg);
        let operands: Vec<Operand> = dfg.inst_args(inst).iter().map(|&value| self.operand(value)).collect();
        if dfg.insts[inst].opcode().is_terminator() {
            return self.terminator(inst, &operands);
        }
        let results = match dfg.insts[inst] {
            InstructionData::Call { func_ref, .. } => {
                let (callee, signature) = self.callee(func_ref);
                self.call(&callee, &signature.clone(), &operands)
            }
            InstructionData::CallIndirect { sig_ref, .. } => {
                let callee = self.cast("inttoptr", &operands[0], &pointer_type(&dfg.signatures[sig_ref]));
                self.call(&callee, &dfg.signatures[sig_ref], &operands[1..])
            }
            InstructionData::FuncAddr { func_ref, .. } => vec![self.cast("ptrtoint", &self.callee(func_ref).0, "i64")],
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                let GlobalValueData::Symbol { name, .. } = &function.global_values[global_value] else {
                    unreachable!("the emitter's global values are symbols");
                };
                let name = super::data_name(DataId::from_u32(self.number_of(name)));
                vec![self.define("i64", format_args!("ptrtoint i8* {name} to i64"))]
            }
            InstructionData::StackLoad { stack_slot, .. } => {
                vec![self.define("i64", format_args!("ptrtoint i8* %{stack_slot} to i64"))]
            }
            InstructionData::Load { opcode, offset, .. } => {
                let wanted = type_name(dfg.value_type(dfg.first_result(inst)));
                let stored = if opcode == Opcode::Uload32 { "i32" } else { &wanted };
                let pointer = self.pointer(&operands[0], offset.into(), stored);
                let loaded = self.define(stored, format_args!("load {stored}, {pointer}, align 1"));
                vec![self.cast("zext", &loaded, &wanted)]
            }
            InstructionData::Store { offset, .. } => {
                let pointer = self.pointer(&operands[1], offset.into(), &operands[0].ty);
                return self.line(format_args!("store {}, {pointer}, align 1", operands[0]));
            }
            _ => self.compute(inst, operands),
        };
        self.results.extend(dfg.inst_results(inst).iter().copied().zip(results.into_iter().map(|result| result.name)));
    }

    fn terminator(&mut self, inst: Inst, operands: &[Operand]) {
        let dfg = &self.function.dfg;
        let calls = dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
        let edges: Vec<String> = calls.iter().map(|call| self.edge(call)).collect();
        match (dfg.insts[inst].opcode(), operands) {
            (Opcode::Jump, _) => self.line(format_args!("br {}", edges[0])),
            (Opcode::Brif, _) => {
                let condition = self.truth(&operands[0]);
                self.line(format_args!("br {condition}, {}", list(edges)))
            }
            (Opcode::BrTable, _) => {
                let cases = edges[1..].iter().enumerate().map(|(number, edge)| format!(" i32 {number}, {edge}"));
                self.line(format_args!("switch {}, {} [{} ]", operands[0], edges[0], String::from_iter(cases)))
            }
            (Opcode::Return, []) => self.line(format_args!("ret void")),
            (Opcode::Return, [result]) => self.line(format_args!("ret {result}")),
            (Opcode::Return, results) => {
                let ty = result_type(&self.function.signature);
                let mut all = Operand { ty: ty.clone(), name: "undef".to_owned() };
                for (position, result) in results.iter().enumerate() {
                    all = self.define(&ty, format_args!("insertvalue {all}, {result}, {position}"));
                }
                self.line(format_args!("ret {all}"))
            }
            // The emitter traps only after a call that does not return.
            _ => self.line(format_args!("unreachable")),
        }
    }
}
