//! The scripts that only read history, which are the same in every dialect: its views and its audit.

use minijinja::context;
use minijinja::value::Serde;

use super::feed;
use super::fragment::{Sql, sql};
use super::render::render;
use super::table::TableSql;
use crate::model::data_type::DataType;
use crate::model::names::{Owned, View, beside};
use crate::model::table::TableName;

pub struct Style<'a> {
    pub create: &'a str,
    /// Ends each statement.
    pub end: &'a str,
    /// Whether a view can be created in another database than the current one.
    pub has_database: bool,
}

pub fn script(table: &TableSql, style: &Style) -> String {
    let (own, target) = (&table.history.table, table.target);
    let view = |view, added: &[&str]| {
        let name = own.name_of(Owned::View(view));
        let columns = own
            .stored()
            .map(|column| (table.name(column), Sql::name(target, &beside(&column.name, added, own.stored()))));
        context! {
            name => Sql::table(target, &if style.has_database { name } else { TableName { database: Vec::new(), ..name } }),
            columns => Serde(columns.collect::<Vec<_>>()),
        }
    };
    let views = context! {
        create => style.create,
        beliefs => table.history.has_events().then(|| feed::beliefs(table)),
        end => style.end,
        current => view(View::Current, &[]),
        changes => view(View::Changes, &["Batch_Execution_Id", "Change"]),
        timeline => view(View::Timeline, &["Valid_From", "Valid_To", "Known_From", "Known_To"]),
    };
    render("views.sql", context! { ..views, ..table.context_with_columns() })
}

pub fn audit(table: &TableSql) -> String {
    let own = context! {
        shown_key => table.shown_key("", |key| table.stored("h", key)),
        key => table.each_key(", ", |key| table.stored("h", key)),
        steps => table.history.has_events().then(|| feed::audited_steps(table)),
        shown_step_start => super::of(table.target).shown(&sql!("h.Row_Effective_Date"), DataType::DateTime2(6)),
        shown_start => super::of(table.target).shown(&sql!("v.Row_Effective_Date"), DataType::DateTime2(6)),
    };
    render("audit.sql", context! { ..own, ..table.context_with_columns() })
}
