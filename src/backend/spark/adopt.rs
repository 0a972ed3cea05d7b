//! An adoption as one MERGE.

use minijinja::context;

use super::load::{row_fact, typed};
use super::{TARGET, batch_fact, columns};
use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::{Speller, unknown};
use crate::backend::render::render;
use crate::backend::table::TableSql;
use crate::backend::{Statements, adoption};
use crate::diagnostic::quoted;
use crate::model::zone::Zone;
use crate::plan::adoption::{Adoption, DBT_FLAG, DeleteFlag, row_guards};
use crate::plan::phrase::Fact;

pub fn statements(plan: &Adoption) -> Result<Statements, String> {
    let to_utc = match plan.zone {
        Zone::Named(name) if name.contains(' ') => {
            return Err(format!("Spark has no zone {}; give an IANA name, such as Europe/Amsterdam", quoted(name)));
        }
        Zone::Named(name) => [sql!("to_utc_timestamp("), sql!(", {})", Sql::text(TARGET, name))],
        Zone::Offset(0) => Default::default(),
        Zone::Offset(east) => [sql!("timestamp_micros(unix_micros("), sql!(") - {east} * 60000000L)")],
    };
    let (table, old) = (TableSql::new(plan.history, plan.settings, TARGET), plan.old_table());
    let fact = |fact| match fact {
        Fact::Batch(fact) => batch_fact(plan.settings, fact, ""),
        Fact::Row(fact, at) => row_fact(&table, "d", &old.columns[at], fact),
        _ => unknown(fact),
    };
    let speller = Speller { target: TARGET, fact: &fact };
    let (every_row, versions) = row_guards(&old);
    let own = context! {
        to_utc,
        values => typed(&table, &old.columns),
        row_guards => speller.guards(&every_row),
        version_guards => speller.guards(&versions),
        batch_guards => speller.guards(&plan.batch_guards()),
        stored_types => columns::stored_types(&table, ", NULL, NULL, NULL, NULL, NULL"),
        events => "events",
        batch_date => format!("{}batch_date", table.helper),
        batch_join => format!("CROSS JOIN (SELECT batch_date AS {}batch_date FROM batch)", table.helper),
        ..adoption::context(plan, &table, &old)
    };
    let may_lack_flag = plan.stamps.deleted == DeleteFlag::Usual;
    let check = columns::check(&table, &old, may_lack_flag.then_some(DBT_FLAG));
    Ok(vec![check, render("spark/adopt.sql", own)])
}
