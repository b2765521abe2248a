//! Printing locations.

use super::aliases::{Aliased, Stem};
use super::{PrintLists, Printer};
use crate::{Location, LocationData};

impl Printer<'_> {
    /// Prints `loc(...)` spelled out, as after a block argument.
    pub fn location(&mut self, location: Location) {
        self.note_attr(location.to_attr(self.ctx));
        self.spell_location(&location.data(self.ctx));
    }

    /// Prints the ` loc(#loc)` after an op.
    pub(super) fn trailing_location(&mut self, location: Location) {
        self.with_deferred_aliases(|printer| printer.delimited(" loc(", [location], ")", Self::location_part));
    }

    pub(super) fn spell_location(&mut self, data: &LocationData) {
        self.delimited("loc(", [data], ")", Self::bare_location);
    }

    fn location_part(&mut self, location: Location) {
        if self.options.local_scope || !self.alias(Aliased::Attr(location.to_attr(self.ctx)), Stem::Location) {
            self.measured(|printer| printer.bare_location(&location.data(printer.ctx)));
        }
    }

    fn bare_location(&mut self, data: &LocationData) {
        match *data {
            LocationData::Unknown => self.write("unknown"),
            LocationData::File { file, line, column, end_line, end_column } => {
                self.string(file.as_str(self.ctx));
                write!(self, ":{line}:{column}");
                if end_line != line {
                    write!(self, " to {end_line}:{end_column}");
                } else if end_column != column {
                    write!(self, " to :{end_column}");
                }
            }
            LocationData::Named { name, child } => {
                self.string(name.as_str(self.ctx));
                if child != Location::UNKNOWN {
                    self.delimited("(", [child], ")", Self::location_part);
                }
            }
            LocationData::CallSite { callee, caller } => {
                self.delimited("callsite(", [callee], " at ", Self::location_part);
                self.delimited("", [caller], ")", Self::location_part);
            }
            LocationData::Fused { metadata, ref parts } => {
                self.write("fused");
                if metadata.is_some() {
                    self.delimited("<", metadata, ">", Self::attr);
                }
                self.delimited("[", parts.iter().copied(), "]", Self::location_part);
            }
        }
    }
}
