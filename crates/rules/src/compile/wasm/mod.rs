//! WebAssembly, which the browser turns into machine code. Each function is a module of its own that shares our memory.

mod arithmetic;
mod emit;
mod locals;
mod scopes;

use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};

use super::code::Code;
use super::helper::CallHelper;
use super::tables::Tables;

/// What compiling takes of our own memory for each operation.
pub(super) const BYTES_PER_OPERATION: usize = 128;

/// The browser frees a function along with its entry.
pub(super) struct Module;

pub(super) struct Entry(Function);

impl Module {
    /// `None` where there is no JavaScript to load a module.
    pub(super) fn new() -> Option<Self> {
        cfg!(target_os = "unknown").then_some(Self)
    }

    /// `None` also if the browser refuses it, as a page's policy may.
    pub(super) fn define(&mut self, code: &Code, tables: &mut Tables, call_helper: CallHelper) -> Option<Entry> {
        let module = WebAssembly::Module::new(&Uint8Array::from(&emit::module(code, tables)?[..])).ok()?;
        // A pointer to a function is its place in this table. Imported, it is called without any JavaScript between.
        let functions: WebAssembly::Table = wasm_bindgen::function_table().unchecked_into();
        let helper = functions.get(call_helper as usize as u32).ok()?;
        let ours = object(&[(emit::MEMORY, &wasm_bindgen::memory()), (emit::HELPER, &helper)])?;
        let instance = WebAssembly::Instance::new(&module, &object(&[(emit::HOST, &ours)])?).ok()?;
        Reflect::get(&instance.exports(), &emit::ENTRY.into()).ok()?.dyn_into().ok().map(Entry)
    }
}

fn object(fields: &[(&str, &JsValue)]) -> Option<Object> {
    Object::from_entries(&Array::from_iter(fields.iter().map(|&(name, value)| Array::of2(&name.into(), value)))).ok()
}

impl Entry {
    /// # Safety
    /// Its tables must still be there, and the arguments must be what its code and its helpers expect.
    pub(super) unsafe fn call(&self, scratch: *mut i64, context: *const ()) {
        let [scratch, context] = [scratch as usize, context as usize].map(JsValue::from);
        // A trap in a helper leaves its work half done, so nothing may go on.
        if let Err(trap) = self.0.call2(&JsValue::UNDEFINED, &scratch, &context) {
            wasm_bindgen::throw_val(trap);
        }
    }
}

// It never changes.
impl std::panic::RefUnwindSafe for Entry {}
