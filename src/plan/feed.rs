//! The guards of a table that keeps events. `templates/feed` says how they become history, in every dialect alike.

use super::guards::{Guard, guard};
use super::phrase::{OfBatch, OfKey, phrase};
use crate::model::history::{DeliveryKind, History};

pub fn tied_events() -> Guard {
    guard(phrase![OfKey::DeliveredCopies, " > 1"], phrase!["two different rows have one key and sequence"])
}

/// These hold whatever is delivered.
pub fn of_table(history: &History) -> Vec<Guard> {
    use OfBatch::*;
    let mut guards = vec![
        guard(
            phrase![UndoneBatch, " IS NOT NULL"],
            phrase!["the rollback of batch ", UndoneBatch, " has not finished: run rollback.sql again"],
        ),
        // Working out such a key's versions from its events would remove what that batch wrote.
        guard(
            phrase![LastWriter, " > ", LastEventBatch],
            phrase![
                "history was changed by batch ",
                LastWriter,
                ", which stored no events: roll it back with its own scripts"
            ],
        ),
    ];
    if let DeliveryKind::Extract { sequence, .. } = &history.delivery {
        let nulls = sequence.iter().flat_map(|at| phrase![" OR ", AsOf(*at), " IS NULL"]);
        guards.push(guard(
            phrase![AsOfRows, " <> 1"].into_iter().chain(nulls).collect(),
            phrase!["FullAsOfQuery must return one row, with a valid value for each sequence column"],
        ));
    }
    guards
}
