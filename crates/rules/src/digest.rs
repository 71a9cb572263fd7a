//! What a folder knows a model by. Journals hold it, so it must stay as it is.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use crate::lang::literal::Literal;
use crate::lang::load::{Amendments, Given};

/// A hash of a model's settings and amendments, and then of its text.
#[derive(Clone)]
pub(crate) struct Digest {
    of_settings: Arc<Xxh3>,
    pub(crate) value: u128,
}

fn add(hasher: &mut Xxh3, part: &[u8]) {
    hasher.update(&(part.len() as u64).to_le_bytes());
    hasher.update(part);
}

fn written(given: Given<'_>) -> Cow<'_, str> {
    match given {
        Given::Written(text) => text.into(),
        Given::Value(Literal::Text(text)) => text.into(),
        // A parameter that takes a text gets another from an array than from the same written out.
        Given::Value(array @ Literal::Array(_)) => format!("\0{array}").into(),
        Given::Value(value) => value.to_string().into(),
    }
}

impl Digest {
    /// Neither the order of the settings counts, nor one that a later one replaces.
    pub(crate) fn new(text: &str, (settings, amendments): (&[(&str, Given)], &Amendments)) -> Self {
        let mut hasher = Xxh3::new();
        for (name, given) in BTreeMap::from_iter(settings.iter().copied()) {
            add(&mut hasher, name.as_bytes());
            add(&mut hasher, written(given).as_bytes());
        }
        // No parameter has such a name.
        let goal = amendments.goal.iter().map(|goal| ("--goal", goal));
        for (name, text) in goal.chain(amendments.avoids.iter().map(|avoid| ("--avoid", avoid))) {
            add(&mut hasher, name.as_bytes());
            add(&mut hasher, text.as_bytes());
        }
        Self { of_settings: hasher.into(), value: 0 }.with_last(text.as_bytes())
    }

    /// Of the same settings, and then of something else than its text.
    pub(crate) fn with_last(&self, part: &[u8]) -> Self {
        let mut hasher = Xxh3::clone(&self.of_settings);
        add(&mut hasher, part);
        Self { value: hasher.digest128(), ..self.clone() }
    }

    /// For a model that had some of its settings by way of `head`, which has the same text.
    pub(crate) fn after(&self, head: &Self) -> Self {
        let mut hasher = Xxh3::clone(&self.of_settings);
        add(&mut hasher, &head.value.to_le_bytes());
        Self { value: hasher.digest128(), of_settings: hasher.into() }
    }
}
