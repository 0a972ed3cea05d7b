//! Undoing one batch.

use super::guards::{self, Guard, guard};
use super::phrase::{OfBatch, phrase};
use crate::model::history::History;
use crate::model::settings::Settings;

/// `OfBatch::Id` is the batch to undo, which need not be in the batch table.
pub fn guards(history: &History, settings: &Settings) -> Vec<Guard> {
    use OfBatch::*;
    let later = |batch: OfBatch| {
        guard(
            phrase![batch, " > ", Id],
            phrase!["a later batch, ", batch, ", has changed this table since batch ", Id, ": roll that back first"],
        )
    };
    let mut all =
        vec![guard(phrase![Id, " IS NULL"], phrase![guards::no_batch(settings)]), guards::batch_not_positive()];
    all.extend(history.has_events().then(|| later(LastEventBatch)));
    all.push(later(LastWriter));
    all.extend(history.has_events().then(|| {
        guard(
            phrase![LastWriter, " = ", Id, " AND COALESCE(", LastEventBatch, ", 0) < ", Id],
            phrase!["batch ", Id, " changed this table before it was a feed: roll it back with its own scripts"],
        )
    }));
    all
}
