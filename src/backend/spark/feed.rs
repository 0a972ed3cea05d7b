//! A feed on Delta, where the events and history are two commits.

use minijinja::{Value, context};

use super::{TARGET, columns, load, values};
use crate::backend::feed::{self, Progress};
use crate::backend::filters::as_returned;
use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::Speller;
use crate::backend::render::render;
use crate::backend::table::TableSql;
use crate::model::history::DeliveryKind;
use crate::model::table::Column;
use crate::plan::load::{Load, Purpose};
use crate::plan::names::Steps;
use crate::plan::phrase::{Fact, OfBatch, OfChange, OfKey};

/// The facts that a feed's statements read elsewhere than a snapshot's.
pub fn fact(table: &TableSql, fact: Fact) -> Option<Sql> {
    const LAST_BATCH: &str = "coalesce(last_event_batch, last_written)";
    let own = match fact {
        Fact::Batch(OfBatch::LastWriter) => sql!("last_written"),
        Fact::Batch(OfBatch::AsOf(column)) => sql!("{}", feed::as_of(table, column)),
        Fact::Key(OfKey::LatestCopies) => sql!("e.{}latest_rows", table.helper),
        Fact::Change(OfChange::LastBatch) => sql!("{LAST_BATCH}"),
        Fact::Change(OfChange::LastBatchIsNotOlder) => sql!("array_contains(not_older, {LAST_BATCH})"),
        _ => return None,
    };
    table.history.has_events().then_some(own)
}

/// What `spark/feed_changes.sql` prints. `of_bad_rows` are named columns that only a bad row has a value for.
pub fn compared(
    table: &TableSql,
    names: &Steps,
    load: &Load,
    speller: &Speller,
    gate: &str,
    of_bad_rows: &[(&str, Sql)],
) -> Value {
    let (history, helper, is_preview) = (table.history, &table.helper, load.purpose == Purpose::Preview);
    let version = |value: &dyn Fn(&Column) -> Sql| {
        let values = load.carried.iter().map(|column| table.named(value(column), column));
        sql!("struct({}) AS version", Sql::filled(values).hanging())
    };
    let of_events = [("floor", "since"), ("is_delete", "is_delete"), ("new_at", "new_at"), ("new_state", "new_state")];
    let of_events: Vec<_> =
        of_events.iter().filter(|_| !is_preview).map(|(own, name)| sql!("e.{helper}{own} AS {name}")).collect();
    let unset = of_bad_rows.iter().map(|(name, _)| sql!("NULL AS {name}"));
    let facts: Vec<_> =
        [version(&|column| table.stored("e", column))].into_iter().chain(of_events.clone()).chain(unset).collect();
    let facts_of_bad_row =
        [version(&|column| table.landed("d", column))].into_iter().chain(of_events.iter().map(|_| sql!("NULL")));
    let as_of = history.sequence().iter().map(|at| {
        let column = as_returned(table.column(*at));
        sql!("max({}) AS {}", values::read(&table.stored("l", &column), &column), feed::as_of(table, *at))
    });
    let progress = Progress {
        prefix: "p.",
        join: &format!("{gate} CROSS JOIN progress AS p"),
        batch: (!is_preview).then(|| [sql!("p.batch_id"), sql!("p.batch_date")]),
    };
    let (events, no_facts) = (history.events_as_history(), ", NULL".repeat(facts.len()));
    context! {
        progress => feed::progress(table),
        as_of => matches!(history.delivery, DeliveryKind::Extract { .. }).then(|| Sql::join(as_of, ",\n")),
        decision => feed::decision(table, names, &names.typed, gate, &progress),
        stored_guards => speller.guards(&load.stored_guards),
        bad_row_guards => speller.guards(load.row_guards()),
        stored_types => columns::stored_types(table, &no_facts),
        event_types => columns::stored_types(&TableSql::new(&events, table.settings, TARGET), &no_facts),
        facts => Sql::filled(facts),
        facts_of_bad_row => Sql::filled(facts_of_bad_row.chain(of_bad_rows.iter().map(|(_, value)| value.clone()))),
    }
}

pub fn insertion(table: &TableSql) -> Sql {
    feed::insertion(table, sql!("c.batch_id"), |column| table.stored("c.version", column), |name| sql!("c.{name}"))
}

/// The statement that changes history, in a load and in a rollback.
pub fn apply(table: &TableSql) -> String {
    let style = feed::Style { history: sql!("own_history"), carries: load::is_carried(table) };
    let own = context! {
        key => table.each_key(", ", |key| table.stored("e", key)),
        steps => feed::steps(table, &style),
        same_version => feed::same_version(table),
        writes => feed::writes(table, &style),
    };
    render("spark/feed_apply.sql", context! { ..own, ..table.context() })
}
