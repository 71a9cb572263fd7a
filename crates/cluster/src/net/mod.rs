//! The sockets between processes. `timely` would take a connection from anyone, wait for ever and panic on a lost one,
//! so they are opened and watched here, and only then handed to it.

mod handshake;
mod link;
mod meeting;

pub(crate) use link::{Alarm, Link};
pub(crate) use meeting::{Meeting, meet};
