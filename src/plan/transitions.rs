//! What each change does to history.

use super::phrase::{OfBatch, OfChange, Phrase, phrase};
use crate::model::history::{FirstVersion, History};
use crate::model::table::HISTORY_COLUMNS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Insert,
    Update,
    Delete,
    Reinstate,
}

impl Change {
    pub const ALL: [Change; 4] = [Change::Insert, Change::Update, Change::Delete, Change::Reinstate];

    pub fn word(self) -> &'static str {
        match self {
            Change::Insert => "insert",
            Change::Update => "update",
            Change::Delete => "delete",
            Change::Reinstate => "reinstate",
        }
    }

    /// `end` writes to the key's latest version, and `open` adds one.
    pub fn steps(self) -> &'static [&'static str] {
        match self {
            Change::Insert => &["open"],
            Change::Delete => &["end"],
            Change::Update | Change::Reinstate => &["end", "open"],
        }
    }

    /// The history columns, in their order, of the version that it ends. None stays as it is.
    fn ended(self) -> [Option<Phrase>; 6] {
        let (batch, effective) = (Some(phrase![OfBatch::Id]), Some(phrase![OfChange::Effective]));
        match self {
            Change::Insert => Default::default(),
            Change::Update => [None, batch, None, effective, Some(phrase!["0"]), None],
            Change::Delete => [None, batch, None, effective, None, Some(phrase!["1"])],
            Change::Reinstate => [None, None, None, None, Some(phrase!["0"]), None],
        }
    }

    /// The history columns of the version that it opens.
    fn opened(self, first_version: FirstVersion) -> [Phrase; 6] {
        let start = match (self, first_version) {
            (Change::Insert, FirstVersion::LowDate) => phrase![OfBatch::LowDate],
            _ => phrase![OfChange::Effective],
        };
        [phrase![OfBatch::Id], phrase!["0"], start, phrase![OfBatch::HighDate], phrase!["1"], phrase!["0"]]
    }
}

fn with_step<'a>(changes: &'a [Change], step: &'a str) -> impl Iterator<Item = Change> + 'a {
    changes.iter().copied().filter(move |change| change.steps().contains(&step))
}

/// The assignments that end a version, for the history columns that any of `changes` sets. The table's alias is `h`.
pub fn ending(changes: &[Change]) -> Vec<Phrase> {
    let assignment = |(at, (name, _)): (usize, (&str, _))| {
        let values: Vec<_> = with_step(changes, "end").map(|change| (change, change.ended()[at].clone())).collect();
        values.iter().any(|(_, value)| value.is_some()).then(|| {
            let values =
                values.into_iter().map(|(change, value)| (change, value.unwrap_or(phrase![format!("h.{name}")])));
            [phrase![format!("{name} = ")], by_change(values.collect())].concat()
        })
    };
    HISTORY_COLUMNS.into_iter().enumerate().filter_map(assignment).collect()
}

/// The history columns of a new version, or nothing if none of `changes` opens one.
pub fn opening(changes: &[Change], history: &History) -> Vec<Phrase> {
    let values = |at: usize| -> Vec<_> {
        with_step(changes, "open").map(|change| (change, change.opened(history.first_version)[at].clone())).collect()
    };
    (0..HISTORY_COLUMNS.len()).map(values).filter(|values| !values.is_empty()).map(by_change).collect()
}

/// One expression for all the changes, in which the commonest value is the ELSE.
fn by_change(values: Vec<(Change, Phrase)>) -> Phrase {
    let count = |value: &Phrase| values.iter().filter(|(_, other)| other == value).count();
    let usual =
        values.iter().map(|(_, value)| value).max_by_key(|value| count(value)).expect("some change has the step");
    let others = values.iter().filter(|(_, value)| value != usual);
    let arms: Phrase = others
        .flat_map(|(change, value)| [phrase![format!(" WHEN '{}' THEN ", change.word())], value.clone()].concat())
        .collect();
    if arms.is_empty() {
        return usual.clone();
    }
    [phrase!["CASE ", OfChange::Kind], arms, phrase![" ELSE "], usual.clone(), phrase![" END"]].concat()
}

/// When a change takes effect under `EffectiveDateColumn`: the first of these pairs whose condition holds, or else at the batch.
pub fn effective_dates(changes: &[Change], history: &History) -> Vec<(Phrase, Phrase)> {
    use OfChange::*;
    let (own, batch) = (phrase![OwnDate], phrase![OfBatch::Date]);
    let mut rules = vec![(phrase![OwnDate, " > ", OfBatch::Date], batch.clone())];
    if changes.contains(&Change::Update) {
        if history.effective_column().is_some_and(|column| column.is_stored) {
            // A first version starts at the low date, but must not end before it happened.
            rules.push((
                phrase![
                    Kind,
                    " = 'update' AND ",
                    OwnDate,
                    " < ",
                    PreviousDate,
                    " AND ",
                    PreviousDate,
                    " <= ",
                    OfBatch::Date
                ],
                batch,
            ));
        }
        rules.push((phrase![Kind, " = 'update' AND ", OwnDate, " > ", Since], own.clone()));
        rules.push((phrase![Kind, " = 'reinstate' AND ", OwnDate, " >= ", Since], own.clone()));
    }
    if changes.contains(&Change::Delete) && history.deleted_when.is_some() {
        // A source often flags a row without touching its date, which then says nothing about the delete.
        if history.effective_column().is_some_and(|column| column.is_stored) {
            rules.push((phrase![Kind, " = 'delete' AND ", OwnDate, " <= ", PreviousDate], phrase![OfBatch::Date]));
        }
        rules.push((phrase![Kind, " = 'delete' AND ", OwnDate, " > ", Since], own.clone()));
    }
    if changes.contains(&Change::Insert) && history.first_version == FirstVersion::Batch {
        rules.push((phrase![Kind, " = 'insert' AND ", OwnDate, " IS NOT NULL"], own));
    }
    rules
}
