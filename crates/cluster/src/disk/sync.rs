//! Makes a file last through a loss of power, without making anyone wait for the disk.

use std::fs::File;
use std::io;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The least time between two syncs, however many layers end in it.
const EVERY: Duration = Duration::from_secs(1);

/// Its thread ends once it is dropped, and is not waited for.
pub(super) struct Syncer {
    wishes: SyncSender<()>,
    failure: Arc<OnceLock<io::Error>>,
}

impl Syncer {
    /// The thread keeps `file` open, so that must not be the handle that holds the lock.
    pub(super) fn start(file: File) -> io::Result<Self> {
        let ((wishes, wished), failure) = (sync_channel(1), Arc::new(OnceLock::new()));
        let failed = Arc::clone(&failure);
        std::thread::Builder::new().spawn(move || {
            let synced = wished.iter().try_for_each(|()| file.sync_data().map(|()| std::thread::sleep(EVERY)));
            synced.map_err(|error| failed.set(error))
        })?;
        Ok(Self { wishes, failure })
    }

    /// Asks for a sync soon, and fails if an earlier one has.
    pub(super) fn request(&self) -> Result<(), &io::Error> {
        let _ = self.wishes.try_send(());
        self.failure.get().map_or(Ok(()), Err)
    }
}
