//! A socket as `timely` sees it. It never fails: once a peer is lost it raises the alarm, and ends as if in good order.
//!
//! What travels is frames of a kind, a number, a checksum and perhaps some bytes. A peer that is only busy still sends
//! a beat, so silence means that it is frozen or cut off.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use fewest_search::parts::lock;
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;
use xxhash_rust::xxh3::xxh3_64;

/// The kinds of frame. Data has so many bytes, and a beat is data without any. A farewell names the lost process.
const DATA: u32 = 0;
const FAREWELL: u32 = 1;

/// Well within the least timeout that a peer may have.
const BEAT_EVERY: Duration = Duration::from_millis(200);

const LONGEST_FRAME: usize = 256 << 10;

/// What ends a stream of `timely`: the header of an empty message.
const END: [u8; size_of::<[u64; 6]>()] = [0; _];

/// Which process was lost first, and how. It may be this one, if that gives up.
pub(crate) type Alarm = Arc<OnceLock<(usize, String)>>;

struct Shared {
    own: usize,
    peer: usize,
    timeout: Duration,
    alarm: Alarm,
    socket: TcpStream,
    /// The frame that is being written. `None` once nothing more may be.
    frame: Mutex<Option<Vec<u8>>>,
}

pub(crate) struct Link {
    shared: Arc<Shared>,
    reader: Option<BufReader<TcpStream>>,
    /// What has arrived, and how much of that has been read.
    arrived: Vec<u8>,
    read: usize,
    /// So much of it is whole messages. A stream can only be ended between those.
    whole: usize,
    has_ended: bool,
}

fn checksum(kind: u32, number: u32, bytes: &[u8]) -> u64 {
    xxh3_64(bytes) ^ (u64::from(kind) << 32 | u64::from(number))
}

impl Shared {
    /// Returns whether more may follow. After an alarm only that is sent, so that the peer blames the right process.
    fn send(&self, bytes: &[u8]) -> bool {
        let mut open = lock(&self.frame);
        let Some(frame) = open.as_mut() else { return false };
        let (kind, number, bytes) =
            self.alarm.get().map_or((DATA, bytes.len() as u32, bytes), |&(lost, _)| (FAREWELL, lost as u32, &[]));
        frame.clear();
        frame.extend([kind, number].map(u32::to_le_bytes).as_flattened());
        frame.extend(checksum(kind, number, bytes).to_le_bytes());
        frame.extend(bytes);
        // It is for the reader to say why a write failed, since a farewell may still be on its way there.
        if (&self.socket).write_all(frame).is_err() || kind == FAREWELL {
            *open = None;
        }
        open.is_some()
    }
}

impl Link {
    pub(crate) fn new(
        socket: TcpStream,
        own: usize,
        peer: usize,
        timeout: Duration,
        alarm: &Alarm,
    ) -> io::Result<Self> {
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        let frame = Mutex::new(Some(Vec::new()));
        let shared = Arc::new(Shared { own, peer, timeout, alarm: Arc::clone(alarm), socket, frame });
        let beating = Arc::downgrade(&shared);
        std::thread::Builder::new().spawn(move || {
            while Weak::upgrade(&beating).is_some_and(|shared| shared.send(&[])) {
                std::thread::sleep(BEAT_EVERY);
            }
        })?;
        Ok(Self::of(shared))
    }

    fn of(shared: Arc<Shared>) -> Self {
        Self { shared, reader: None, arrived: Vec::new(), read: 0, whole: 0, has_ended: false }
    }

    pub(crate) fn share(&self) -> Self {
        Self::of(Arc::clone(&self.shared))
    }

    /// Wakes whatever is reading or writing it.
    pub(crate) fn cut(&self) {
        let _ = self.shared.socket.shutdown(Shutdown::Both);
    }

    /// Takes in one frame, and gives the process that it names if it is a farewell.
    fn receive(&mut self) -> io::Result<Option<usize>> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            none => none.insert(BufReader::new(self.shared.socket.try_clone()?)),
        };
        let (mut head, mut sum, start) = ([[0; 4]; 2], [0; 8], self.arrived.len());
        reader.read_exact(head.as_flattened_mut())?;
        reader.read_exact(&mut sum)?;
        let [kind, number] = head.map(u32::from_le_bytes);
        self.arrived.resize(start + if kind == DATA { LONGEST_FRAME.min(number as usize) } else { 0 }, 0);
        reader.read_exact(&mut self.arrived[start..])?;
        if u64::from_le_bytes(sum) != checksum(kind, number, &self.arrived[start..]) {
            return Err(io::Error::other("what it sent has arrived damaged"));
        }
        while let Some(header) = MessageHeader::try_read(&self.arrived[self.whole..]).filter(|_| !self.has_ended) {
            (self.whole, self.has_ended) = (self.whole + header.required_bytes(), header.length == 0);
        }
        Ok((kind == FAREWELL).then_some(number as usize))
    }

    fn lose(&mut self, process: usize, cause: String) {
        let _ = self.shared.alarm.set((process, cause));
        self.arrived.truncate(self.whole);
        self.arrived.extend(END);
        (self.whole, self.has_ended) = (self.arrived.len(), true);
    }
}

impl Read for Link {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.read == self.whole && !self.has_ended {
            self.arrived.drain(..self.whole);
            (self.read, self.whole) = (0, 0);
            let Shared { own, peer, timeout, .. } = *self.shared;
            match self.receive() {
                Ok(None) => {}
                Ok(Some(lost)) if lost == peer => self.lose(peer, "it has given up".into()),
                Ok(Some(lost)) if lost == own => self.lose(peer, "it has stopped hearing this host".into()),
                Ok(Some(lost)) => self.lose(lost, "so another host reports".into()),
                Err(error) => {
                    let cause = match error.kind() {
                        ErrorKind::WouldBlock | ErrorKind::TimedOut => format!("it has been silent for {timeout:?}"),
                        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => "it has hung up".into(),
                        _ => error.to_string(),
                    };
                    self.lose(peer, cause);
                    self.cut();
                }
            }
        }
        let count = (&self.arrived[self.read..self.whole]).read(bytes)?;
        self.read += count;
        Ok(count)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(LONGEST_FRAME)];
        self.shared.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.share())
    }

    /// It always blocks, which is all that `timely` asks for.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        *lock(&self.shared.frame) = None;
        let _ = self.shared.socket.shutdown(how);
        Ok(())
    }
}
