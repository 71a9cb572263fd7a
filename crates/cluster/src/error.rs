//! Why a search on disk has no report.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fewest_search::Reason;

/// Why a search could not answer. `E` is the error of the space's own functions.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error<E> {
    /// What a search in memory fails with too.
    #[error(transparent)]
    Search(#[from] fewest_search::Error<E>),
    /// Anything to do with the folder or the hosts.
    #[error(transparent)]
    Spill(#[from] SpillError),
}

/// Why a search cannot go on in its folder, or with its hosts. Whole layers stay in the folder.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpillError {
    /// The search is not one that goes layer by layer.
    #[error("{0}, and only a search by layers can go on disk")]
    Refused(Unsuited),
    /// The journal, or its folder, cannot be used.
    #[error("{path}: {1}", path = .0.display())]
    File(PathBuf, FileError),
    /// One of the hosts, by its address, cannot be worked with.
    #[error("{0} {1}")]
    Host(String, HostError),
    /// The list of hosts is wrong as a whole, or a thread or a socket cannot be had.
    #[error("{0}")]
    Setup(String),
}

/// What keeps a search in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsuited {
    /// Moves have costs.
    #[error("these moves have costs")]
    Costs,
    /// There is an estimate, and no breadth-first engine is forced.
    #[error("this search would follow the estimate")]
    Estimate,
    /// Lower bounds are to be derived from the first state.
    #[error("this search would follow derived bounds")]
    Bounds,
    /// A solution is wanted sooner than a proof.
    #[error("only the proof that a solution is least can go on there")]
    Aim,
    /// Another engine is forced.
    #[error("this engine goes by cost")]
    Engine,
    /// Solutions are to be counted.
    #[error("counting keeps every cheapest route in memory")]
    Count,
}

/// What is wrong with a file of a search, or with its folder.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// A search that is running holds it.
    #[error("another search is using it; each needs a folder of its own")]
    InUse,
    /// Its digest is not this question's.
    #[error("it holds the search for another question; use another folder, or remove it to begin again")]
    OtherQuestion,
    /// It was written as this process, of so many.
    #[error("it holds the part of process {0} of {1}; resume it as that, or remove it to begin again")]
    OtherProcess(u64, u64),
    /// Its format has this version.
    #[error("it has format {0}, which only a later version reads")]
    Later(u64),
    /// It does not begin as a journal does.
    #[error("it is damaged, or no journal of a search; use another folder, or remove it to begin again")]
    Foreign,
    /// A checksum has failed in mid-search.
    #[error("what was written there has come back damaged; run again to go on from the last sound layer")]
    Damaged,
    /// The hosts' journals are each sound, but do not add up to the layers.
    #[error("the hosts' folders are not from one run; remove it to begin again")]
    Mixed,
    /// It should hold the secret of this user's processes, and cannot, for this cause.
    #[error("it cannot serve as the hosts' secret: {0}")]
    NoSecret(String),
    /// What the system says.
    #[error("{0}")]
    System(String),
}

/// What is wrong with a host.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// Its address is of no use, for this cause.
    #[error("cannot be used as an address: {0}")]
    Address(String),
    /// It is not loopback, and there is no secret.
    #[error("is not a loopback address, so the hosts need a secret")]
    NoSecret,
    /// It has not joined in this time. The text is what was last heard of it.
    #[error("did not join within {0:?} ({1})")]
    Missing(Duration, String),
    /// It has proved the secret, but runs another version.
    #[error("is refused: it runs another version")]
    OtherVersion,
    /// It has proved the secret, but has another question.
    #[error("is refused: it was given another question, or other choices that bear on the answer")]
    OtherQuestion,
    /// It has proved the secret, but has another list of hosts, or a number that is taken.
    #[error("is refused: it was given another number of hosts, or another place among them")]
    OtherPlace,
    /// It has died, frozen or been cut off.
    #[error("is lost ({0}); start all again to resume")]
    Lost(String),
    /// It is process 0, and has ended or been lost before the answer was out.
    #[error("has not written the answer out ({0}); start all again to have it from the last layer")]
    Undelivered(String),
    /// It has ended with this error.
    #[error("has failed: {0}")]
    Failed(String),
}

/// Why a worker does not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    /// Some other worker cannot, and will say why.
    Halted,
    /// A function of the space has failed. The worker keeps its error.
    Fault,
    Stopped(Reason),
    /// The space has broken its contract, in this way. The worker keeps the error.
    Broken(String),
    Failed(SpillError),
}

pub(crate) type Result<T, E = Trouble> = std::result::Result<T, E>;

impl From<Reason> for Trouble {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

impl From<SpillError> for Trouble {
    fn from(error: SpillError) -> Self {
        Self::Failed(error)
    }
}

impl Trouble {
    pub(crate) fn in_file(path: &Path, error: FileError) -> Self {
        SpillError::File(path.into(), error).into()
    }

    /// A full disk is a stop like any other.
    pub(crate) fn of_io(path: &Path, error: &io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull, UnexpectedEof};
        match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Reason::Disk.into(),
            UnexpectedEof => Self::in_file(path, FileError::Damaged),
            _ => Self::in_file(path, FileError::System(error.to_string())),
        }
    }

    pub(crate) fn no_thread(error: io::Error) -> Self {
        SpillError::Setup(format!("cannot start a thread: {error}")).into()
    }
}
