//! What a model and all its states share.

use std::sync::Arc;

use crate::Error;
use crate::lang;
use crate::lang::ir::Program;
use crate::lang::source::Sources;

/// A program, and the texts that its errors quote.
pub(crate) struct Origin {
    pub(crate) program: Arc<Program>,
    pub(crate) sources: Sources,
}

impl Origin {
    pub(crate) fn error(&self, error: lang::Error) -> Error {
        Error::new(error, &self.sources)
    }
}
