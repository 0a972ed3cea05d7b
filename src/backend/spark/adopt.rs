//! An adoption as one MERGE.

use minijinja::context;

use super::delivery::{row_fact, typed};
use super::{TARGET, batch_fact, columns, values};
use crate::backend::Statements;
use crate::backend::adoption::AdoptionSql;
use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::{Speller, unknown};
use crate::backend::render::render;
use crate::diagnostic::quoted;
use crate::model::zone::Zone;
use crate::plan::adoption::{Adoption, row_guards};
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
    let shared = AdoptionSql::new(plan);
    let AdoptionSql { table, old, read, .. } = &shared;
    let fact = |fact| match fact {
        Fact::Batch(fact) => batch_fact(plan.settings, fact, ""),
        Fact::Row(fact, at) => row_fact(table, "d", &read[at], fact),
        _ => unknown(fact),
    };
    let speller = Speller { target: TARGET, fact: &fact };
    let (every_row, versions) = row_guards(old);
    let own = context! {
        to_utc,
        values => Sql::join([typed(table, read)].into_iter().chain(shared.undeclared("l")), ",\n"),
        row_guards => speller.guards(&every_row),
        version_guards => speller.guards(&versions),
        batch_guards => speller.guards(&plan.batch_guards()),
        stored_types => columns::stored_types(table, ", NULL, NULL, NULL, NULL, NULL"),
        events => "events",
        batch_date => format!("{}batch_date", table.helper),
        batch_join => format!("CROSS JOIN (SELECT batch_date AS {}batch_date FROM batch)", table.helper),
        ..shared.context(values::matched)
    };
    let checks = shared.old_tables().map(|old| columns::check(table, &old, shared.optional()));
    Ok(checks.chain([render("spark/adopt.sql", own)]).collect())
}
