//! What the deployments of all targets share.

use minijinja::context;

use super::fragment::Sql;
use super::render::render;
use super::run::Run;
use super::table::TableSql;
use super::views::{self, Style};
use crate::model::names::{Owned, View};
use crate::model::script::Script;
use crate::model::table::TableName;

/// No name or literal can hold it.
const VIEW_END: &str = "\0";

/// Each view with its statement. A project that builds no `views.sql` may have views of its own under these names.
pub fn views(run: &Run, table: &TableSql, create: &str, has_database: bool) -> Vec<(TableName, String)> {
    if !run.project.scripts.iter().flatten().any(|script| *script == Script::Views) {
        return Vec::new();
    }
    let script = views::script(table, &Style { create, end: VIEW_END, has_database });
    let names = View::ALL.map(|view| table.history.table.name_of(Owned::View(view)));
    names.into_iter().zip(script.split(VIEW_END).map(|statement| statement.trim().to_owned())).collect()
}

/// A query that has a row if history was kept by another key.
pub fn key_check(table: &TableSql) -> String {
    let own = context! {
        key => table.each_key(", ", |key| table.stored("h", key)),
        has_null => table.each_key(" OR ", |key| Sql::assembled(format!("{} IS NULL", table.stored("h", key)))),
        matched_key => table.each_key(", ", |key| super::of(table.target).matched(table.stored("h", key), key.data_type)),
    };
    render("key_check.sql", context! { ..own, ..table.context() }).trim_end().to_owned()
}

/// Changes whenever what is deployed for a table does.
pub fn fingerprint(deployed: &str) -> String {
    uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, deployed.as_bytes()).to_string()
}
