//! Two processes prove to each other that they have the secret, and then say who they are.
//!
//! 1. The caller *knocks*, with a random number and a proof over it. Until then nothing is sent to it.
//! 2. The callee *answers* with a random number of its own, and a proof over both.
//! 3. The caller *confirms* with another proof over both, since a knock could have been overheard and played again.
//! 4. Each sends its [`Hello`].
//!
//! A proof is an HMAC-SHA-256 under the secret. Every version keeps this exchange, so as to refuse the others.

use std::io::{self, Read, Write};

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::HostError;

/// Raised with any change to what workers send, or to which of them owns a state.
const PROTOCOL: u64 = 1;

type Nonce = [u8; 32];

/// A random number, and a proof.
pub(super) type Token = [[u8; 32]; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Hello {
    version: u64,
    question: u128,
    pub(super) process: u64,
    processes: u64,
    pub(super) threads: u64,
}

impl Hello {
    pub(super) fn new(question: u128, process: usize, processes: usize, threads: usize) -> Self {
        let version = xxh3_64(env!("CARGO_PKG_VERSION").as_bytes()) ^ PROTOCOL;
        Self { version, question, process: process as u64, processes: processes as u64, threads: threads as u64 }
    }

    /// Whether the two can work together.
    pub(super) fn compare(self, other: Self) -> Result<(), HostError> {
        if other.version != self.version {
            Err(HostError::OtherVersion)
        } else if other.processes != self.processes {
            Err(HostError::OtherPlace)
        } else if other.question != self.question {
            Err(HostError::OtherQuestion)
        } else {
            Ok(())
        }
    }

    fn swap(self, socket: &mut (impl Read + Write)) -> io::Result<Self> {
        let Self { version, question, process, processes, threads } = self;
        let mut words =
            [version, question as u64, (question >> 64) as u64, process, processes, threads].map(u64::to_le_bytes);
        socket.write_all(words.as_flattened())?;
        socket.read_exact(words.as_flattened_mut())?;
        let [version, low, high, process, processes, threads] = words.map(u64::from_le_bytes);
        Ok(Self { version, question: u128::from(high) << 64 | u128::from(low), process, processes, threads })
    }
}

fn mac(secret: &[u8], step: &str, nonces: &[Nonce]) -> Hmac<Sha256> {
    let mac = Hmac::new_from_slice(secret).expect("a key may have any length");
    mac.chain_update("fewest ").chain_update(step).chain_update(nonces.as_flattened())
}

fn prove(secret: &[u8], step: &str, nonces: &[Nonce]) -> [u8; 32] {
    mac(secret, step, nonces).finalize().into_bytes().into()
}

fn verify(secret: &[u8], step: &str, nonces: &[Nonce], proof: &[u8]) -> io::Result<()> {
    mac(secret, step, nonces).verify_slice(proof).map_err(|_| io::Error::other("it has not proved the secret"))
}

fn nonce() -> io::Result<Nonce> {
    let mut nonce = Nonce::default();
    getrandom::fill(&mut nonce).map(|()| nonce).map_err(|error| io::Error::other(error.to_string()))
}

pub(super) fn call(socket: &mut (impl Read + Write), secret: &[u8], hello: Hello) -> io::Result<Hello> {
    let (own, mut answer) = (nonce()?, Token::default());
    socket.write_all([own, prove(secret, "knock", &[own])].as_flattened())?;
    socket.read_exact(answer.as_flattened_mut())?;
    verify(secret, "answer", &[own, answer[0]], &answer[1])?;
    socket.write_all(&prove(secret, "confirm", &[own, answer[0]]))?;
    hello.swap(socket)
}

pub(super) fn is_knock(secret: &[u8], [nonce, proof]: Token) -> bool {
    verify(secret, "knock", &[nonce], &proof).is_ok()
}

/// After a `knock` that [is one](is_knock).
pub(super) fn answer(socket: &mut (impl Read + Write), secret: &[u8], knock: Token, hello: Hello) -> io::Result<Hello> {
    let (nonces, mut confirmation) = ([knock[0], nonce()?], [0; 32]);
    socket.write_all([nonces[1], prove(secret, "answer", &nonces)].as_flattened())?;
    socket.read_exact(&mut confirmation)?;
    verify(secret, "confirm", &nonces, &confirmation)?;
    hello.swap(socket)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A peer that says what it was given, and keeps what it hears.
    struct Script<'s>(&'s [u8], Vec<u8>);

    impl Read for Script<'_> {
        fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
            self.0.read(bytes)
        }
    }

    impl Write for Script<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_knock_needs_the_secret_and_is_not_enough_for_a_hello() {
        let (hello, mut callee) = (Hello::new(7, 0, 2, 1), Script(&[0; 200], Vec::new()));
        assert!(call(&mut callee, b"sesame", hello).is_err());
        let knock: Token = bytemuck::pod_read_unaligned(&callee.1);
        assert!(is_knock(b"sesame", knock) && !is_knock(b"barley", knock) && !is_knock(b"", knock));

        let said = [knock; 3];
        let mut caller = Script(said.as_flattened().as_flattened(), Vec::new());
        assert!(answer(&mut caller, b"sesame", knock, hello).is_err());
        assert_eq!(caller.1.len(), size_of::<Token>());
    }

    #[test]
    fn another_version_question_or_number_of_hosts_is_refused() {
        let own = Hello::new(7, 0, 2, 1);
        assert_eq!(own.compare(Hello::new(7, 1, 2, 8)), Ok(()));
        assert_eq!(own.compare(Hello { version: 1, ..Hello::new(8, 1, 2, 1) }), Err(HostError::OtherVersion));
        assert_eq!(own.compare(Hello::new(8, 1, 2, 1)), Err(HostError::OtherQuestion));
        assert_eq!(own.compare(Hello::new(7, 1, 3, 1)), Err(HostError::OtherPlace));
    }
}
