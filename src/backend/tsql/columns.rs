//! The check of a script's tables and columns against the catalogue.

use minijinja::context;

use crate::backend::fragment::{Sql, sql};
use crate::backend::phrases::{Speller, unknown};
use crate::backend::render::render;
use crate::backend::table::{TableSql, type_text};
use crate::model::data_type::DataType;
use crate::model::spelling::LandingTypes;
use crate::model::table::{Column, Table, TableName};
use crate::model::target::Target;
use crate::plan::guards;
use crate::plan::landing::{self, Kind};
use crate::plan::phrase::{Fact, OfColumn};
use crate::sql::quote;

/// The catalogue of a table's database as `row`, and the condition for the table's rows there.
fn catalogue_and_condition(table: &TableName, row: &str, target: Target) -> (Sql, Sql) {
    let database: String = table.database.iter().map(|part| quote::name(target, part) + ".").collect();
    let [schema, name] = [&table.schema, &table.name].map(|part| Sql::text(target, part));
    (
        sql!("{database}INFORMATION_SCHEMA.COLUMNS AS {row}"),
        sql!("{row}.TABLE_SCHEMA = {schema} AND {row}.TABLE_NAME = {name}"),
    )
}

/// What follows a JOIN to the table's rows in the catalogue.
pub fn catalogue(table: &TableName, row: &str, target: Target) -> Sql {
    let (catalogue, is_own) = catalogue_and_condition(table, row, target);
    sql!("{catalogue} ON {is_own}")
}

/// Statements that put a note in `@message` if the landing table has more columns than are declared.
pub fn undeclared(table: &TableSql) -> Option<String> {
    let own = &table.history.table;
    let (catalogue, is_landing) = catalogue_and_condition(&own.landing, "l", table.target);
    let declared = Sql::filled(landing::declared_names(own).map(|name| table.text(name)));
    let context = context! { catalogue, is_landing, declared, opening => table.text(landing::UNDECLARED), ..super::spellings(table.target) };
    // The catalogue of another server cannot be asked.
    (own.landing.database.len() < 2).then(|| render("tsql/procedures/undeclared.sql", context))
}

/// The words for the types that the column must not land as: a family's, or a type's own name.
fn refused_types(column: &Column, target: Target) -> Vec<&'static str> {
    let kinds = landing::refused_kinds(column, target);
    let mut words: Vec<_> = (kinds.iter())
        .map(|kind| match kind {
            Kind::Text => "text",
            Kind::Bit => "bit",
            Kind::Exact => "number",
            Kind::Float => "float real",
            Kind::Date => "date",
            Kind::Time => "time",
            Kind::Binary => "binary varbinary",
        })
        .collect();
    if target == Target::Tsql {
        // These have no text, so only a column that is read by value can take them.
        let is_binary = matches!(column.data_type, DataType::Binary { .. });
        words.extend((!is_binary || column.spelling.types != LandingTypes::Typed).then_some("image timestamp"));
        let is_by_value = !column.data_type.is_text() && !landing::is_parsed(column, target);
        words.extend((is_by_value && column.data_type != DataType::Uuid).then_some("uniqueidentifier"));
        words.extend((column.data_type.is_text() && column.spelling.types != LandingTypes::Text).then_some("xml"));
    }
    words
}

/// Statements that set `@refusal` if history is not as declared, or `read` cannot be read as its landing table is.
pub fn check(table: &TableSql, read: Option<&Table>, others: &[&TableName], optional: Option<&str>) -> Sql {
    let (target, own) = (table.target, &table.history.table);
    // The catalogue of another server cannot be asked.
    let is_local = |name: &&TableName| name.database.len() < 2;
    let landing = read.map(|read| &read.landing).filter(is_local);
    let fact = |fact| {
        let Fact::Column(fact) = fact else { unknown(fact) };
        match (fact, landing) {
            (OfColumn::TableName, _) => sql!("t.name"),
            (OfColumn::SourceName, _) => sql!("c.source"),
            (OfColumn::StoredName, _) => sql!("c.name"),
            (OfColumn::DeclaredType, _) => sql!("c.type"),
            (OfColumn::WantedType, _) => sql!("c.wanted"),
            (OfColumn::LandedType, _) => sql!("l.DATA_TYPE COLLATE DATABASE_DEFAULT"),
            (OfColumn::StoredType, _) => sql!("t.stored"),
            (OfColumn::IsNotStored, _) => sql!("c.name IS NOT NULL AND h.DATA_TYPE IS NULL"),
            (OfColumn::LandsAsRefusedKind, _) => sql!("CHARINDEX(' ' + t.kind + ' ', ' ' + c.refused + ' ') > 0"),
            // A synonym has no columns in the catalogue.
            (OfColumn::IsNotLanded, Some(landing)) => {
                let (catalogue, is_own) = catalogue_and_condition(landing, "o", target);
                sql!("l.DATA_TYPE IS NULL AND EXISTS (SELECT 1 FROM {catalogue} WHERE {is_own})")
            }
            _ => unknown(fact),
        }
    };
    let columns = read.filter(|_| landing.is_some()).unwrap_or(own).columns.iter();
    let columns: Vec<_> = columns
        .filter(|column| (landing.is_some() || column.is_stored) && Some(column.source.as_str()) != optional)
        .map(|column| (column, refused_types(column, target)))
        .collect();
    let row = |(column, refused): &(&Column, Vec<&str>)| {
        let stored = match column.is_stored {
            true => sql!("{}, {}", table.text(&column.name), type_text(column.data_type, target)),
            false => sql!("NULL, NULL"),
        };
        match landing {
            Some(_) => {
                sql!("({stored}, {}, '{}', '{}')", table.text(&column.source), column.data_type, refused.join(" "))
            }
            None => sql!("({stored})"),
        }
    };
    let is_refused = |word| columns.iter().any(|(_, refused)| refused.contains(&word));
    let guards = [
        landing.map(guards::landed_columns).unwrap_or_default(),
        vec![guards::missing_stored_column(), guards::stored_type()],
    ]
    .concat();
    let tables = landing.into_iter().chain([&own.history]).chain(others.iter().copied()).filter(is_local);
    let context = context! {
        tables => Sql::join(tables.map(|name| sql!("({0}, OBJECT_ID({0}))", table.text(&quote::table(target, name)))), ", "),
        is_missing => Speller { target, fact: &fact }.message(&guards::missing_table()),
        declared => Sql::join(columns.iter().map(row), ",\n"),
        landed => landing.map(|landing| catalogue(landing, "l", target)),
        stored => catalogue(&own.history, "h", target),
        refuses_text => is_refused("text"),
        refuses_numbers => is_refused("number"),
        guards => Speller { target, fact: &fact }.guards(&guards),
    };
    Sql::assembled(render("tsql/columns.sql", context).trim_end().to_owned())
}
