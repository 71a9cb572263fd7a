//! Machine code, through Cranelift.

mod emit;

use std::mem::ManuallyDrop;

use cranelift_jit::JITModule;

use super::code::Code;
use super::helper::CallHelper;
use super::tables::Tables;
use crate::lang::budget;

/// What compiling takes for each operation while it works.
pub(super) const BYTES_PER_OPERATION: usize = 1 << 10;

/// Holds functions, and frees them when it is dropped.
pub(super) struct Module(ManuallyDrop<JITModule>);

pub(super) struct Entry {
    function: unsafe extern "C" fn(*mut i64, *const ()),
    frame_bytes: usize,
}

impl Module {
    /// `None` if Cranelift does not know this processor.
    pub(super) fn new() -> Option<Self> {
        emit::module().map(|module| Self(ManuallyDrop::new(module)))
    }

    pub(super) fn define(&mut self, code: &Code, tables: &mut Tables, call_helper: CallHelper) -> Option<Entry> {
        let (id, frame_bytes) = emit::define(&mut self.0, code, tables, call_helper as usize)?;
        self.0.finalize_definitions().ok()?;
        let address = self.0.get_finalized_function(id);
        // SAFETY: `emit::define` has given it two word-sized parameters, no result, and the C calling convention.
        let function = unsafe { std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut i64, *const ())>(address) };
        Some(Entry { function, frame_bytes })
    }
}

impl Entry {
    /// # Safety
    /// Its module and its tables must still be there, and the arguments must be what its code and its helpers expect.
    #[inline]
    pub(super) unsafe fn call(&self, scratch: *mut i64, context: *const ()) {
        // SAFETY: the caller answers for it.
        budget::with_stack_bytes(self.frame_bytes, || unsafe { (self.function)(scratch, context) });
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: no entry may be called from now on.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

// SAFETY: no method takes it by shared reference.
unsafe impl Sync for Module {}

// Nothing in it changes then, so a panic can leave nothing half done.
impl std::panic::RefUnwindSafe for Module {}

#[cfg(test)]
mod tests {
    use fewest_search::Limits;

    use super::*;
    use crate::compile::specialise::specialise;
    use crate::{Backend, Model, Solver};

    #[test]
    fn a_frame_larger_than_a_page_is_probed() {
        use cranelift_module::Module as _;
        extern "C" fn no_helper(_: *const (), _: usize, _: i64, _: i64, _: i64) -> i64 {
            unreachable!("nothing is run")
        }
        let (mut module, limits) = (Module::new().unwrap(), Limits::default());
        assert!(module.0.isa().flags().enable_probestack());
        // Each call's result lives across all the later calls.
        let lets = String::from_iter((0..900).map(|k| format!("let v{k} = gcd(n, {k})\n")));
        let sum = Vec::from_iter((0..900).map(|k| format!("v{k}"))).join(" ^ ");
        let wanted = (0..900).fold(0, |all, k| all ^ k);
        let text = format!("state n: 0..1000 = 0\nfn f() {{ {lets} return {sum} }}\ngoal f() == {wanted}");
        let model = Model::load("test.few", &text, &[], &limits).unwrap();
        let code =
            budget::with_deepest_stack(|| specialise(&model.program, model.program.goal.as_ref(), &limits)).unwrap();
        assert!(module.define(&code, &mut Tables::default(), no_helper).unwrap().frame_bytes > 4096);
        let solver = Solver::new(&model, Backend::Native, &limits).unwrap();
        assert!(solver.is_goal(&solver.starts().unwrap()[0]).unwrap() && solver.backend() == Backend::Native);
    }
}
