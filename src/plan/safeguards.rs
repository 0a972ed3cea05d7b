//! The guards that a table's `Safeguards` ask for.

use super::guards::{Guard, deleting, guard};
use super::phrase::{OfBatch, OfChange, OfKey, Phrase, phrase};
use crate::model::history::{DeletePolicy, History, Percent};

/// The change of a row that is set aside. It writes nothing to history.
pub const REJECT: &str = "reject";

pub fn checks(history: &History) -> impl Iterator<Item = Guard> {
    history.safeguards.checks.iter().enumerate().map(|(at, (name, _))| {
        guard(phrase![OfBatch::PassesCheck(at), " = 0"], phrase![format!("the delivery check {name} is not true")])
    })
}

/// The guards against deleting too much.
pub fn of_deletes(history: &History) -> Vec<Guard> {
    use OfChange::*;
    let safeguards = &history.safeguards;
    let advice = format!(": if that is right, put {} in Allow_Mass_Delete of the batch", history.table.name);
    let unless_allowed = |when: Phrase| deleting([when, phrase![" AND ", OfBatch::MayMassDelete, " = 0"]].concat());
    let empty = (safeguards.refuses_empty && history.deletes_missing_keys()).then(|| {
        guard(
            unless_allowed(phrase![OfBatch::DeliveredRows, " = 0"]),
            phrase!["the delivery is empty, and the load would delete rows", advice.clone()],
        )
    });
    let in_scope = (phrase![LiveRowsInScope], "live rows in scope");
    let in_all = (phrase![OfBatch::LiveRows], "live rows");
    let measures = match (history.deletes(), &history.deleted_when) {
        (DeletePolicy::None, _) => vec![(phrase![Deletes], in_all)],
        _ if history.has_events() => vec![(phrase![Deletes], in_all)],
        (DeletePolicy::Scoped(_), Some(_)) => {
            vec![(phrase![MissingKeys], in_scope), (phrase![FlaggedDeletes], in_all)]
        }
        _ => vec![(phrase![Deletes], in_scope)],
    };
    let too_many = |(deletes, (live, rows)): (Phrase, (Phrase, &str))| {
        let Percent(limit) = safeguards.delete_limit?;
        let least = Some(safeguards.delete_limit_from).filter(|least| *least > 1);
        let enough = least.map(|least| [deletes.clone(), phrase![format!(" >= {least} AND ")]].concat());
        let share = [deletes.clone(), phrase![" * 100 > "], live.clone(), phrase![format!(" * {limit}")]].concat();
        let rest = phrase![format!(" {rows}, more than MaxDeletePercent {limit}{advice}")];
        Some(guard(
            unless_allowed([enough.unwrap_or_default(), share].concat()),
            [phrase!["the load would delete "], deletes, phrase![" of "], live, rest].concat(),
        ))
    };
    empty.into_iter().chain(measures.into_iter().filter_map(too_many)).collect()
}

fn rejecting(condition: Phrase) -> Phrase {
    [phrase![OfChange::Kind, format!(" = '{REJECT}' AND ")], condition].concat()
}

pub fn is_not_rejected() -> Phrase {
    phrase![OfChange::Kind, format!(" <> '{REJECT}'")]
}

pub fn too_many_rejects(most: u32) -> Guard {
    use OfChange::*;
    guard(
        rejecting(phrase![Rejects, format!(" > {most}")]),
        phrase![
            Rejects,
            format!(" rows are bad, more than MaxRejectedRows {most}: rejects.sql lists them. One: "),
            Reason
        ],
    )
}

pub fn unreadable_key() -> Guard {
    guard(
        phrase![OfKey::KeyProblem, " IS NOT NULL"],
        phrase![OfKey::KeyProblem, ". A row whose key cannot be read is not set aside, since its key would be deleted"],
    )
}

/// For engines that write rejects and history in two commits, between which the delivery or the batch can change.
pub fn rejects_not_stored() -> Guard {
    guard(
        rejecting(phrase![OfChange::Rejects, " <> ", OfBatch::StoredRejects]),
        phrase!["the bad rows of this delivery are not yet set aside: run the whole script again"],
    )
}
