//! Writes the one JSON object of a command, a field at a time, so that millions of steps need no memory.

use std::io::{self, Write};

use serde::Serialize;

use super::Out;

pub(crate) struct Object<'a>(&'a mut Out);

impl<'a> Object<'a> {
    pub(crate) fn begin(out: &'a mut Out, status: &str) -> io::Result<Self> {
        write!(out, "{{\"status\":\"{status}\"")?;
        Ok(Self(out))
    }

    pub(crate) fn field(&mut self, name: &str, value: impl Serialize) -> io::Result<&mut Self> {
        write!(self.0, ",\"{name}\":")?;
        serde_json::to_writer(&mut *self.0, &value)?;
        Ok(self)
    }

    pub(crate) fn list(&mut self, name: &str, items: impl Iterator<Item = impl Serialize>) -> io::Result<&mut Self> {
        write!(self.0, ",\"{name}\":")?;
        serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut *self.0), items)?;
        Ok(self)
    }

    pub(crate) fn end(&mut self) -> io::Result<()> {
        writeln!(self.0, "}}")
    }
}
