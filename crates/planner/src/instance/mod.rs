//! A classical task with its start, as a question of its own.

mod prepared;

mod space;

mod terrain;

mod pursuit;

pub use prepared::Instance;
pub use pursuit::Pursuit;
