//! A migration on Delta, which adds columns in place and rewrites the table to widen one.

use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::TARGET;
use super::layout::{self, COLUMN_MAPPING, DELETION_VECTORS, Properties};
use crate::backend::fragment::Sql;
use crate::backend::render::render;
use crate::backend::table::{ColumnSql, TableSql, type_text};
use crate::model::table::{Column, HISTORY_COLUMNS};
use crate::plan::migration::{ADVICE, Definition, Migration};
use crate::sql::quote;

/// A declared column, and the types that the table can have for it: before the migration, or after.
#[derive(Serialize)]
struct Accepted {
    #[serde(flatten)]
    column: ColumnSql,
    types: Sql,
    is_added: bool,
}

fn properties((history, settings): Definition) -> Properties {
    layout::properties(&history.table, settings)
}

/// Turning deletion vectors off would not make a table that has them readable, so a deployed table keeps them.
pub fn settable(properties: Properties) -> impl Iterator<Item = (String, String)> {
    properties.into_iter().filter(|own| (own.0.as_str(), own.1.as_str()) != (DELETION_VECTORS, "false"))
}

fn new_properties(migration: &Migration) -> Properties {
    let old = properties(migration.old);
    settable(properties(migration.new)).filter(|own| !old.contains(own)).collect()
}

pub fn is_needed(migration: &Migration) -> bool {
    migration.changes_columns() || !new_properties(migration).is_empty()
}

pub fn script(migration: &Migration) -> String {
    let table = TableSql::new(migration.new.0, migration.new.1, TARGET);
    let accepted = |column: &Column| {
        let was = migration.widened.iter().find(|(own, _)| own.name == column.name).map(|(_, was)| *was);
        Accepted {
            column: ColumnSql::declared(column, TARGET),
            types: Sql::join(was.into_iter().chain([column.data_type]).map(|own| type_text(own, TARGET)), ", "),
            is_added: migration.added.iter().any(|own| own.name == column.name),
        }
    };
    let own = context! {
        added => Serde(migration.added.iter().map(|column| ColumnSql::declared(column, TARGET)).collect::<Vec<_>>()),
        widens => !migration.widened.is_empty(),
        accepted => Serde(table.history.table.stored().map(accepted).collect::<Vec<_>>()),
        properties => layout::clause(&properties_to_write(migration)),
        advice => table.text(&format!(": {ADVICE}")),
    };
    render("spark/migrate.sql", context! { ..own, ..table.context_with_columns() })
}

/// All of them for a rewrite, which replaces the table's own, or else those that change.
fn properties_to_write(migration: &Migration) -> Properties {
    let is_mapping = |own: &(String, String)| own.0.eq_ignore_ascii_case(COLUMN_MAPPING);
    let mut all = properties(migration.new);
    if migration.widened.is_empty() {
        let mut written = new_properties(migration);
        if written.iter().any(is_mapping) {
            // The least that column mapping needs. Delta keeps a protocol that is higher.
            let protocol = [("delta.minReaderVersion", "2"), ("delta.minWriterVersion", "5")];
            let unset = protocol.iter().filter(|(name, _)| all.iter().all(|own| own.0 != *name));
            written.extend(unset.map(|(name, value)| (name.to_string(), value.to_string())));
        }
        return written;
    }
    if !all.iter().any(is_mapping) {
        // A column that needs it stays in the table after it has left the definition.
        all.extend(properties(migration.old).into_iter().find(is_mapping));
    }
    let required =
        migration.new.0.table.keys().map(|key| key.name.as_str()).chain(HISTORY_COLUMNS.map(|(name, _)| name));
    let conditions: Vec<_> = required.map(|name| format!("{} IS NOT NULL", quote::name(TARGET, name))).collect();
    all.push(("delta.constraints.histc_not_null".to_owned(), conditions.join(" AND ")));
    all
}
