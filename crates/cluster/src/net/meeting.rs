//! Connects every process to every other. Each calls those before it until they answer, so they may start in any order.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use fewest_search::Reason;

use super::handshake::{self, Hello, Token};
use crate::error::{HostError, Result, SpillError, Trouble};
use crate::spill::Hosts;

const LOOK_EVERY: Duration = Duration::from_millis(5);
const CALL_EVERY: Duration = Duration::from_millis(100);

/// How long a step of a handshake may take.
const STEP: Duration = Duration::from_secs(5);

/// After a refusal the meeting goes on this long at most, so that the other hosts can hear of it at first hand.
const AFTER_REFUSAL: Duration = Duration::from_secs(2);

/// Of more connections that have not knocked, the oldest is dropped; more that have are not answered.
const MOST_WAITING: usize = 128;

pub(crate) struct Meeting {
    /// By process; none to this one.
    pub(crate) sockets: Vec<Option<TcpStream>>,
    /// The fewest that any process has, since `timely` needs as many in each.
    pub(crate) threads: usize,
}

/// What a thread has found: the process that it called, if it did, and how the handshake went.
type News = (Option<usize>, io::Result<(TcpStream, Hello)>);

/// What the threads of a meeting need. Each has a clone, so that they can be counted.
struct Greeter {
    secret: Vec<u8>,
    hello: Hello,
    news: Sender<News>,
}

fn resolve(hosts: &Hosts) -> Result<Vec<SocketAddr>, SpillError> {
    let count = hosts.addresses.len();
    if hosts.process >= count {
        return Err(SpillError::Setup(format!(
            "there is no process {} among {count}, which count from 0",
            hosts.process
        )));
    }
    let mut addresses = Vec::new();
    for name in &hosts.addresses {
        let unusable = |cause: &str| SpillError::Host(name.clone(), HostError::Address(cause.into()));
        // The least, so that every host takes the same one of a name's addresses.
        let found = name.to_socket_addrs().map_err(|error| match error.kind() {
            ErrorKind::InvalidInput => unusable("expected HOST:PORT, such as 10.0.0.1:7000"),
            _ => unusable(&error.to_string()),
        });
        match found?.min() {
            None => return Err(unusable("the name has no address")),
            Some(address) if address.port() == 0 => return Err(unusable("the others could not find port 0")),
            Some(address) if addresses.contains(&address) => return Err(unusable("it is listed twice")),
            Some(address) if hosts.secret.is_empty() && !address.ip().is_loopback() => {
                return Err(SpillError::Host(name.clone(), HostError::NoSecret));
            }
            Some(address) => addresses.push(address),
        }
    }
    Ok(addresses)
}

fn prepare(socket: &TcpStream) -> io::Result<()> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(STEP))
}

impl Greeter {
    /// Until it succeeds, or the meeting is over.
    fn keep_calling(&self, process: usize, address: SocketAddr) {
        loop {
            let called = TcpStream::connect_timeout(&address, STEP).and_then(|mut socket| {
                prepare(&socket)?;
                handshake::call(&mut socket, &self.secret, self.hello).map(|hello| (socket, hello))
            });
            let is_done = called.is_ok();
            if self.news.send((Some(process), called)).is_err() || is_done {
                return;
            }
            thread::sleep(CALL_EVERY);
        }
    }

    fn answer(&self, mut socket: TcpStream, knock: Token) {
        let hello = prepare(&socket).and_then(|()| handshake::answer(&mut socket, &self.secret, knock, self.hello));
        drop(self.news.send((None, hello.map(|hello| (socket, hello)))));
    }
}

/// Lets in those who knock. A stranger costs no thread and no waiting.
struct Door {
    listener: TcpListener,
    waiting: VecDeque<(TcpStream, Token, usize)>,
}

impl Door {
    fn look(&mut self, greeter: &Arc<Greeter>, callers: usize) {
        let come = self.listener.incoming().take(MOST_WAITING / 2).map_while(io::Result::ok);
        self.waiting.extend(
            come.filter(|socket| socket.set_nonblocking(true).is_ok()).map(|socket| (socket, Token::default(), 0)),
        );
        self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING));
        for (mut socket, mut knock, heard) in std::mem::take(&mut self.waiting) {
            match socket.read(&mut knock.as_flattened_mut()[heard..]) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.waiting.push_back((socket, knock, heard)),
                Ok(0) | Err(_) => {}
                Ok(more) if heard + more < size_of::<Token>() => self.waiting.push_back((socket, knock, heard + more)),
                Ok(_)
                    if handshake::is_knock(&greeter.secret, knock)
                        && Arc::strong_count(greeter) <= callers + MOST_WAITING =>
                {
                    let greeter = Arc::clone(greeter);
                    drop(thread::Builder::new().spawn(move || greeter.answer(socket, knock)));
                }
                Ok(_) => {}
            }
        }
    }
}

fn last_heard(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => "it hangs up; is its secret another?".into(),
        ErrorKind::WouldBlock | ErrorKind::TimedOut => "it does not answer".into(),
        _ => error.to_string(),
    }
}

/// Waits for all the hosts, and stops listening once they are there.
pub(crate) fn meet(
    hosts: &Hosts,
    question: u128,
    threads: usize,
    check: impl Fn() -> Result<(), Reason>,
) -> Result<Meeting> {
    let (addresses, own) = (resolve(hosts)?, hosts.process);
    let blame = |process: usize, error| Trouble::from(SpillError::Host(hosts.addresses[process].clone(), error));
    let listener =
        TcpListener::bind(addresses[own]).and_then(|listener| listener.set_nonblocking(true).map(|()| listener));
    let listener = listener.map_err(|error| blame(own, HostError::Address(format!("cannot listen there: {error}"))))?;
    let (hello, (news, heard)) = (Hello::new(question, own, addresses.len(), threads), channel());
    let (greeter, mut door) =
        (Arc::new(Greeter { secret: hosts.secret.clone(), hello, news }), Door { listener, waiting: VecDeque::new() });
    for (process, &address) in addresses[..own].iter().enumerate() {
        let greeter = Arc::clone(&greeter);
        thread::Builder::new().spawn(move || greeter.keep_calling(process, address)).map_err(Trouble::no_thread)?;
    }

    let mut meeting = Meeting { sockets: addresses.iter().map(|_| None).collect(), threads };
    // What was last heard of each host that has not joined.
    let silence = |process| if process < own { "it does not answer" } else { "it has not called with the secret" };
    let mut missing =
        Vec::from_iter((0..addresses.len()).map(|process| (process != own).then(|| silence(process).to_string())));
    let (began, mut patience, mut refusal, mut told) = (Instant::now(), hosts.timeout, None, 0);
    loop {
        let awaited = Vec::from_iter((0..missing.len()).filter(|&process| missing[process].is_some()));
        let Some(&first) = awaited.first() else { return refusal.map_or(Ok(meeting), Err) };
        if began.elapsed() >= patience {
            let names = Vec::from_iter(awaited.iter().map(|&process| &*hosts.addresses[process])).join(" and ");
            let error = HostError::Missing(hosts.timeout, missing[first].take().unwrap_or_default());
            return Err(refusal.unwrap_or(SpillError::Host(names, error).into()));
        }
        if let Some(watcher) =
            hosts.watcher.as_ref().filter(|_| std::mem::replace(&mut told, awaited.len()) != awaited.len())
        {
            watcher(&Vec::from_iter(awaited.iter().map(|&process| &*hosts.addresses[process])));
        }
        check()?;
        door.look(&greeter, own);
        let (called, socket, other) = match heard.recv_timeout(LOOK_EVERY) {
            Ok((called, Ok((socket, other)))) => (called, socket, other),
            Ok((Some(called), Err(error))) => {
                missing[called] = Some(last_heard(&error));
                continue;
            }
            Ok((None, Err(_))) | Err(_) => continue,
        };
        let claimed = usize::try_from(other.process).ok().filter(|process| *process > own && awaited.contains(process));
        let process = called.or(claimed);
        let is_in_place = process.is_some_and(|process| process as u64 == other.process);
        let verdict = hello.compare(other).and(if is_in_place { Ok(()) } else { Err(HostError::OtherPlace) });
        if let (Err(error), None) = (verdict, &refusal) {
            let unlisted =
                || socket.peer_addr().map_or("a caller".into(), |address| format!("a caller at {}", address.ip()));
            let name = process.map_or_else(unlisted, |process| hosts.addresses[process].clone());
            (refusal, patience) =
                (Some(SpillError::Host(name, error).into()), patience.min(began.elapsed() + AFTER_REFUSAL));
        }
        if let Some(process) = process {
            (missing[process], meeting.sockets[process]) = (None, Some(socket));
            meeting.threads = other.threads.clamp(1, meeting.threads as u64) as usize;
        }
    }
}
