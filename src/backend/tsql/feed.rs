//! A feed in T-SQL, where one transaction writes the events and history.

use minijinja::{Value, context};

use super::load::{ChangeColumn, MOMENT};
use super::values::Reading;
use super::{own_collation, staged, temporary_table};
use crate::backend::feed::{self, Progress};
use crate::backend::filters::{Filters, as_returned};
use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::Speller;
use crate::backend::table::TableSql;
use crate::model::history::DeliveryKind;
use crate::model::names::Owned;
use crate::plan::load::{Load, Purpose};
use crate::plan::names::Steps;

/// Steps as all that follows a WITH.
pub fn with_list(steps: &[Sql]) -> Sql {
    let joined = Sql::join(steps.iter().cloned(), "\n");
    Sql::assembled(joined.as_str().strip_suffix(',').unwrap_or_default().to_owned())
}

/// The declarations that a feed's load adds.
pub fn variables(table: &TableSql) -> Vec<Sql> {
    let history = table.history;
    let progress = ["first_written", "last_written", "last_event_batch", "undone_batch", "frozen_through"];
    let mut all: Vec<_> = progress.iter().filter(|_| history.has_events()).map(|name| sql!("@{name} bigint")).collect();
    if let DeliveryKind::Extract { sequence, .. } = &history.delivery {
        let stored = |at: &usize| table.column(*at).data_type.stored_as(table.target);
        all.push(sql!("@as_of_rows bigint = 0"));
        all.extend(sequence.iter().map(|at| sql!("@{} {}", feed::as_of(table, *at), stored(at))));
    }
    all
}

pub fn change_columns(table: &TableSql, load: &Load) -> Vec<ChangeColumn> {
    let all = [
        ("since", MOMENT, "floor"),
        ("is_delete", "smallint", "is_delete"),
        ("new_at", MOMENT, "new_at"),
        ("new_state", "bigint", "new_state"),
    ];
    let column = |(name, data_type, own): (_, &str, _)| (name, data_type.to_owned(), sql!("e.{}{own}", table.helper));
    all.into_iter().filter(|_| load.purpose != Purpose::Preview).map(column).collect()
}

/// The temporary table for the steps that change history, and its columns.
pub fn versions(table: &TableSql) -> [Sql; 2] {
    let (target, history) = (table.target, table.history.owned_table(Owned::History));
    let columns = history.columns.iter().map(|own| staged(&Sql::name(target, &own.name), own.data_type, target));
    let step = sql!("{}step varchar(6){} NULL", table.helper, own_collation(target));
    [temporary_table(table, "versions"), Sql::filled(columns.chain([step]))]
}

/// What a load and a rollback both print.
pub fn context(table: &TableSql) -> Value {
    let [versions, version_columns] = versions(table);
    let style = feed::Style { history: table.owned(Owned::History), carries: false };
    context! {
        progress => feed::progress(table),
        versions,
        version_columns,
        version_steps => feed::steps(table, &style),
        version_writes => feed::writes(table, &style),
        same_version => feed::same_version(table),
        is_own_event => feed::same_key(table, "c", "e"),
    }
}

/// What the comparison and the writes of a feed print. `columns` are those of an event's change, and of a bad row's.
pub fn compared(
    table: &TableSql,
    names: &Steps,
    filters: &Filters,
    load: &Load,
    speller: &Speller,
    columns: [&[ChangeColumn]; 2],
) -> Value {
    let (helper, [of_events, of_bad_rows]) = (&table.helper, columns);
    let batch = (load.purpose != Purpose::Preview).then(|| [sql!("@this_batch"), sql!("@this_batch_date")]);
    let progress = Progress { prefix: "@", join: "", batch };
    let facts = (of_events.iter().map(|(name, _, value)| sql!("{value} AS {helper}{name}")))
        .chain(of_bad_rows.iter().map(|(name, ..)| sql!("NULL AS {helper}{name}")));
    let facts_of_bad_row =
        of_events.iter().map(|_| sql!("NULL")).chain(of_bad_rows.iter().map(|(.., value)| value.clone()));
    let as_of = filters.as_of.as_ref().map(|as_of| {
        let mut reading = Reading::new(table.target);
        let set =
            |at: &usize| sql!("@{} = {}", feed::as_of(table, *at), reading.read(&as_returned(table.column(*at))).value);
        let values = Sql::join(table.history.sequence().iter().map(set), ", ");
        context! { steps => with_list(&as_of.steps), values, applies => reading.applies() }
    });
    context! {
        as_of,
        decision => feed::decision(table, names, temporary_table(table, "landed").as_str(), "", &progress),
        changed_values => Sql::filled(load.carried.iter().map(|column| table.stored("e", column))),
        bad_values => Sql::filled(load.carried.iter().map(|column| table.landed("d", column))),
        stored_guards => speller.guards(&load.stored_guards),
        bad_row_guards => speller.guards(load.row_guards()),
        facts => facts.collect::<Vec<_>>(),
        facts_of_bad_row => facts_of_bad_row.collect::<Vec<_>>(),
        insertion => feed::insertion(table, sql!("@this_batch"), |column| table.stored("c", column), |name| sql!("c.{helper}{name}")),
        event_key => table.each_key(", ", |key| table.stored("e", key)),
        ..context(table)
    }
}
