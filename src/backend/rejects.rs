//! What the scripts say about bad rows, in every dialect alike.

use super::fragment::{Sql, sql};
use super::phrases::Speller;
use super::table::TableSql;
use crate::model::names::Owned;
use crate::model::table::Column;
use crate::plan::delivery::{Delivery, is_landed};

/// The landing table, as the rejects name it.
pub fn landing_text(table: &TableSql) -> Sql {
    table.text(&table.history.table.landing.to_string())
}

/// The declared columns that the landing table has.
pub fn landed_columns<'a>(table: &TableSql<'a>) -> impl Iterator<Item = (usize, &'a Column)> {
    let history = table.history;
    history.table.columns.iter().enumerate().filter(|(at, _)| is_landed(history, *at))
}

/// The names of the rejects' own columns, and then of the landed ones.
pub fn inserted(table: &TableSql) -> Sql {
    let (own, declared): (Vec<_>, Vec<_>) =
        table.history.owned_table(Owned::Rejects).columns.into_iter().partition(|column| !column.is_declared);
    let landed = landed_columns(table).map(|(at, _)| &declared[at]);
    Sql::filled(own.iter().chain(landed).map(|column| Sql::name(table.target, &column.name)))
}

/// For `rejects.sql`: each column's name, its value as it landed, and what is wrong with it or NULL.
pub fn findings(table: &TableSql, plan: &Delivery, speller: &Speller, text: impl Fn(usize) -> Sql) -> Vec<[Sql; 3]> {
    let finding = |(at, column): (usize, &Column)| {
        let arms = speller.guards(plan.value_guards().filter(|own| own.column == at).map(|own| &own.guard));
        (!arms.as_str().is_empty()).then(|| [table.text(&column.source), text(at), sql!("CASE {} END", arms.hanging())])
    };
    landed_columns(table).filter_map(finding).collect()
}
