//! What the program that embeds the machine adds to it: functions, and values of its own types.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use purlin_ir::{Context, Type};
use rustc_hash::FxHashMap;

use crate::invent::Inventor;
use crate::{Data, Datum, Machine, Place, Run};

pub(crate) type HostFunction<'a> = dyn FnMut(&mut Machine, Data) -> Run<Data> + 'a;
type SharedHostFunction = dyn Fn(&mut Machine, Data) -> Run<Data> + Send + Sync;

#[derive(Default)]
struct SharedFunctions(FxHashMap<String, Box<SharedHostFunction>>);

/// Gives a meaning, in every machine of a context and so also in the check by running, to the functions of this name
/// that have no body.
pub fn register_host_function(
    ctx: &mut Context,
    name: &str,
    function: impl Fn(&mut Machine, Data) -> Run<Data> + Send + Sync + 'static,
) {
    ctx.extension_mut::<SharedFunctions>().0.insert(name.to_owned(), Box::new(function));
}

impl<'a> Machine<'a> {
    /// Gives a meaning, in this machine, to the functions of this name that have no body. The closure may borrow.
    pub fn define(&mut self, name: &str, function: impl FnMut(&mut Machine, Data) -> Run<Data> + 'a) {
        self.host_functions.insert(name.to_owned(), Some(Box::new(function)));
    }

    /// The arguments come back if there is no such function.
    pub(crate) fn call_host(&mut self, name: &str, arguments: Data) -> Result<Run<Data>, Data> {
        if let Some(slot) = self.host_functions.get_mut(name) {
            let Some(mut function) = slot.take() else {
                return Ok(Err(self.unsupported(format_args!("calls the host function '{name}' from inside itself"))));
            };
            let outcome = function(self, arguments);
            self.host_functions.insert(name.to_owned(), Some(function));
            return Ok(outcome);
        }
        match self.ir.extension::<SharedFunctions>().and_then(|all| all.0.get(name)) {
            Some(function) => Ok(function(self, arguments)),
            None => Err(arguments),
        }
    }

    /// The value of a user's type that a datum holds, or the error for one that is undefined or of another type.
    pub fn custom<'d, T: CustomValue>(&self, datum: &'d Datum) -> Run<&'d T> {
        datum.as_custom().ok_or_else(|| self.not_a_number(datum))
    }
}

/// A value of a user's own type. Every type that can be compared and shown is one.
pub trait CustomValue: Any + Debug + Send + Sync {
    /// Whether the check by running takes the two for the same.
    fn equals(&self, other: &dyn CustomValue) -> bool;
}

impl<T: Any + Debug + PartialEq + Send + Sync> CustomValue for T {
    fn equals(&self, other: &dyn CustomValue) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

impl Datum {
    /// A value of a user's own type.
    pub fn custom(value: impl CustomValue) -> Self {
        Datum::Custom(Arc::new(value))
    }

    /// The value, if this holds a `T`.
    pub fn as_custom<T: CustomValue>(&self) -> Option<&T> {
        if let Datum::Custom(value) = self { (&**value as &dyn Any).downcast_ref() } else { None }
    }
}

/// Makes up values of a dialect's type, as inputs for the check by running. Attach it with `Context::attach_to_def`.
///
/// Any `fn(&mut Inputs, Type) -> Run<Datum>` is a model.
pub trait MakeUp: Sync {
    /// A value of the type, which follows from what `inputs` gives.
    fn make_up(&self, inputs: &mut Inputs, ty: Type) -> Run<Datum>;
}

purlin_interfaces::interface!(MakeUp);

impl<F: Fn(&mut Inputs, Type) -> Run<Datum> + Sync> MakeUp for F {
    fn make_up(&self, inputs: &mut Inputs, ty: Type) -> Run<Datum> {
        self(inputs, ty)
    }
}

/// A seeded source of values.
pub struct Inputs<'m, 'a> {
    /// The machine that the values are for.
    pub machine: &'m mut Machine<'a>,
    pub(crate) inventor: &'m mut Inventor,
}

impl Inputs<'_, '_> {
    /// A number from 0 up to but not including `bound`, which must be positive.
    pub fn below(&mut self, bound: u64) -> i64 {
        self.inventor.below(bound)
    }

    /// A value of any type.
    pub fn of_type(&mut self, ty: Type) -> Run<Datum> {
        self.machine.make_up(self.inventor, ty, Place::Foreign)
    }
}
