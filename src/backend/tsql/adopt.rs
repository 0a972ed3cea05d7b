//! An adoption as one transaction.

use minijinja::context;

use super::comparison::matched;
use super::delivery::{message_column, row_fact};
use super::values::Reading;
use super::{batch_fact, columns, spellings, staged, temporary_table};
use crate::backend::adoption::AdoptionSql;
use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::{Speller, unknown};
use crate::backend::render::render;
use crate::diagnostic::quoted;
use crate::model::zone::Zone;
use crate::plan::adoption::{Adoption, row_guards};
use crate::plan::phrase::Fact;

pub fn script(plan: &Adoption) -> Result<String, String> {
    let target = plan.target;
    let to_utc = match plan.zone {
        Zone::Named(name) if name.contains('/') => {
            return Err(format!(
                "T-SQL has no zone {}; give a Windows name, such as \"W. Europe Standard Time\"",
                quoted(name)
            ));
        }
        Zone::Named(name) => {
            [sql!("CONVERT(datetime2(6), SWITCHOFFSET("), sql!(" AT TIME ZONE {}, '+00:00'))", Sql::text(target, name))]
        }
        Zone::Offset(0) => Default::default(),
        Zone::Offset(east) => [sql!("DATEADD(MINUTE, {}, ", -east), sql!(")")],
    };
    let shared = AdoptionSql::new(plan);
    let AdoptionSql { table, old, read, .. } = &shared;
    let mut reading = Reading::new(target);
    let reads: Vec<_> = read.iter().map(|column| reading.read(column)).collect();
    let fact = |fact| match fact {
        Fact::Batch(fact) => batch_fact(table, fact),
        Fact::Row(fact, at) => row_fact(&reads[at], fact),
        _ => unknown(fact),
    };
    let speller = Speller { target, fact: &fact };
    let (every_row, versions) = row_guards(old);
    let optional = shared.optional();
    let check = |old| columns::check(table, Some(&old), &[&plan.settings.batch_table], optional);
    let declared = plan.deleted_when.iter().flat_map(|filter| &filter.landing_columns);
    let asked = declared.map(|at| table.landed("v", &read[*at])).chain(shared.undeclared("l"));
    let sources = || old.stored().map(|column| Sql::name(target, &column.source));
    let required = old.columns.iter().filter(|column| Some(column.source.as_str()) != optional);
    let own = context! {
        to_utc,
        column_check => Sql::join(shared.old_tables().map(check), "\n"),
        asked => Sql::filled(asked),
        catalogue => (plan.source.database.len() < 2).then(|| columns::catalogue(plan.source, "l", target)),
        staged_columns => Sql::filled(sources().zip(old.stored()).map(|(name, column)| staged(&name, column.data_type, target))),
        misfit_column => message_column(table, "misfit"),
        problem_column => message_column(table, "problem"),
        sources => Sql::filled(sources()),
        values => Sql::filled(old.stored().map(|column| table.landed("v", column))),
        written_values => Sql::filled(old.stored().map(|column| table.landed("c", column))),
        required => Sql::filled(required.map(|column| table.landed("o", column))),
        applies => reading.applies(),
        row_guards => speller.guards(&every_row),
        version_guards => speller.guards(&versions),
        batch_guards => speller.guards(&plan.batch_guards()),
        events => temporary_table(table, "old_rows"),
        versions => temporary_table(table, "versions"),
        batch_date => "@this_batch_date",
        batch_join => (),
        allowed_name => (),
        ..spellings(target)
    };
    Ok(render(
        "tsql/adopt.sql",
        context! { ..own, ..shared.context(|value, declared| matched(value, declared, target)) },
    ))
}
