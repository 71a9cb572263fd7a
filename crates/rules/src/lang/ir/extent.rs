//! What a piece of a program depends on, and how large it is.

/// It counts every call as written out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) reads_state: bool,
    /// The first slot that it reads and does not declare itself.
    pub(crate) oldest: Option<u16>,
    pub(crate) depth: u32,
    pub(crate) size: u32,
}

impl Extent {
    /// That of one operation on `parts`.
    pub(crate) fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self { depth: 1, size: 1, ..Self::default() }, |whole, part| Self {
            reads_state: whole.reads_state || part.reads_state,
            oldest: whole.oldest.into_iter().chain(part.oldest).min(),
            depth: whole.depth.max(part.depth + 1),
            size: whole.size.saturating_add(part.size),
        })
    }

    /// The same for a piece that declares the slots from `first` on.
    pub(super) fn declaring(self, first: usize) -> Self {
        Self { oldest: self.oldest.filter(|&slot| usize::from(slot) < first), ..self }
    }
}
