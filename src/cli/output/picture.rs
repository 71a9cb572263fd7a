//! Saves a picture to a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Picture;
use crate::cli::exit::{Error, Result};

/// Where a picture goes, and in which format.
#[derive(Clone)]
pub(crate) struct Target {
    path: PathBuf,
    render: fn(&Picture, &mut Vec<u8>) -> io::Result<()>,
}

impl Target {
    pub(crate) fn new(path: PathBuf) -> Result<Self, &'static str> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "svg" => Ok(Self { path, render: |picture, out| picture.write_svg(out) }),
            Some(extension) if extension == "dot" => Ok(Self { path, render: |picture, out| picture.write_dot(out) }),
            _ => Err("expected a name that ends in .svg or .dot"),
        }
    }

    /// Writes beside the file and then renames, so that a failure leaves an earlier picture whole.
    pub(crate) fn save(&self, picture: &Picture) -> Result<()> {
        let mut text = Vec::new();
        (self.render)(picture, &mut text)?;
        let write = || {
            // A link is followed rather than replaced, and what is not a plain file cannot be replaced at all.
            let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
            let earlier = path.metadata().ok();
            if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
                return std::fs::write(&path, &text);
            }
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            earlier.into_iter().try_for_each(|earlier| draft.as_file().set_permissions(earlier.permissions()))?;
            draft.as_file_mut().write_all(&text)?;
            draft.as_file().sync_all()?;
            draft.persist(path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| Error::Input(format!("cannot write {}: {error}", self.path.display())))
    }
}
