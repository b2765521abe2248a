//! Whole programs that are valid and have defined behaviour.
//!
//! A program is a tree of [`Statement`]s, which are only numbers. Any such tree makes sense, so programs shrink.

mod affine;
mod buffers;
mod control;
mod indices;
mod integers;
mod networks;
mod tensors;

pub use indices::index_programs;
use proptest::prelude::*;

/// The binary ops of `arith` that are defined on all integers.
const TOTAL_INTEGER_OPS: [&str; 10] =
    ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];

/// The binary ops of `arith` that are defined where the second operand is small and positive.
const DIVISIONS_AND_SHIFTS: [&str; 10] =
    ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui", "shli", "shrsi", "shrui"];

/// What a program works on. All kinds have branches, loops, calls and recursion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Integer arithmetic of several widths.
    Integers,
    /// Tensors with slices, reshapes and shared destinations.
    Tensors,
    /// Likewise, with no parallel loop, so that all control flow can become branches.
    SequentialTensors,
    /// Structured ops on tensors of odd, unit, dynamic and zero sizes, as in a neural network.
    Networks,
    /// Buffers that are allocated and never freed, and their views.
    Buffers,
    /// Affine loop nests on buffers.
    Affine,
}

/// The text of a module whose public function is `@main`.
#[derive(Clone)]
pub struct Program(pub String);

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "\n{}", self.0)
    }
}

#[derive(Clone, Debug)]
struct Statement {
    picks: [u8; 8],
    /// If this is not empty, the statement is control flow around it.
    body: Vec<Statement>,
}

pub fn programs(kind: Kind) -> impl Strategy<Value = Program> {
    let leaf = any::<[u8; 8]>().prop_map(|picks| Statement { picks, body: Vec::new() });
    let statement = leaf.prop_recursive(3, 24, 5, |inner| {
        (any::<[u8; 8]>(), prop::collection::vec(inner, 1..6)).prop_map(|(picks, body)| Statement { picks, body })
    });
    let flat = any::<[u8; 8]>().prop_map(|picks| Statement { picks, body: Vec::new() });
    (any::<[u8; 8]>(), prop::collection::vec(prop_oneof![2 => flat, 1 => statement], 1..12)).prop_map(
        move |(picks, body)| {
            let mut writer = Writer {
                kind,
                functions: Vec::new(),
                text: String::new(),
                scope: Vec::new(),
                names: 0,
                picks: Vec::new(),
            };
            writer.main(&Statement { picks, body });
            Program(writer.functions.concat())
        },
    )
}

/// A value of type `index` is always from 0 to 4.
type Type = &'static str;

struct Writer {
    kind: Kind,
    functions: Vec<String>,
    /// The body of the function that is being written.
    text: String,
    scope: Vec<(String, Type)>,
    names: usize,
    /// The current statement's choices, which are used in turn and then again.
    picks: Vec<u8>,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.picks.rotate_left(1);
        let pick = self.picks[0];
        self.picks[0] = pick.rotate_left(3);
        usize::from(pick) % bound
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// The types that control flow passes around.
    fn types(&self) -> &'static [Type] {
        match self.kind {
            Kind::Integers => &["i32", "i8", "i64", "i1", "i13"],
            Kind::Tensors | Kind::SequentialTensors => &[tensors::LONG, tensors::SHORT, tensors::LONG, "i32"],
            Kind::Networks => &[networks::WIDE, networks::TALL, networks::FLAT, networks::ROW],
            Kind::Buffers => &[buffers::WHOLE, buffers::WHOLE, buffers::PART],
            Kind::Affine => &[affine::GRID, affine::GRID, "i32"],
        }
    }

    fn some_types(&mut self) -> Vec<Type> {
        (0..1 + self.below(3)).map(|_| self.one_of(self.types())).collect()
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text += "\n";
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// Writes an op with one result, which later statements do not use.
    fn temporary(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    /// Writes an op with one result, which later statements may use.
    fn define(&mut self, ty: Type, op: impl AsRef<str>) -> String {
        let name = self.temporary(op);
        self.scope.push((name.clone(), ty));
        name
    }

    fn constant(&mut self, ty: Type, value: i64) -> String {
        self.temporary(format!("arith.constant {value} : {ty}"))
    }

    /// A value of a type: mostly a recent one, and sometimes a new one.
    fn value(&mut self, ty: Type) -> String {
        let known: Vec<String> =
            self.scope.iter().rev().filter(|(_, other)| *other == ty).map(|(name, _)| name.clone()).collect();
        let age = self.one_of(&[0, 0, 1, 0, 2, 1, 3, 5, 8]);
        if let Some(name) = known.get(age).or(known.last().filter(|_| age < 5)) {
            return name.clone();
        }
        match ty {
            "index" => {
                let value = self.below(5);
                self.define(ty, format!("arith.constant {value} : index"))
            }
            _ if ty.starts_with("tensor") => self.new_tensor(ty),
            _ if ty.starts_with("memref") => self.new_buffer(ty),
            _ => self.new_integer(ty),
        }
    }

    fn values(&mut self, types: &[Type]) -> Vec<String> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            let outer = std::mem::replace(&mut self.picks, statement.picks.to_vec());
            let decides = self.below(8) == 7;
            match self.kind {
                Kind::Affine => self.affine(&statement.body),
                _ if !statement.body.is_empty() => self.control(&statement.body),
                _ if decides => self.decision(),
                Kind::Integers => self.integer_op(),
                Kind::Tensors | Kind::SequentialTensors => self.tensor_op(),
                Kind::Networks => self.layer(),
                Kind::Buffers => self.buffer_op(),
            }
            self.picks = outer;
        }
    }

    fn main(&mut self, main: &Statement) {
        self.picks = main.picks.to_vec();
        let arguments: Vec<Type> = ["i1", "i32"].iter().chain(self.types()).copied().collect();
        let results = self.some_types();
        self.function("@main", &arguments, &results, |writer, _| {
            writer.statements(&main.body);
            writer.values(&results)
        });
    }
}
