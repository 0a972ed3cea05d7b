//! A table's source filter and delete scope, as steps of its load.

use super::fragment::{Sql, sql};
use super::table::TableSql;
use crate::filter::{self, Surroundings};
use crate::model::data_type::DataType;
use crate::model::filter::{Filter, Returned};
use crate::model::spelling::{LandingTypes, Spelling};
use crate::model::table::{Column, Table};
use crate::model::target::Target;
use crate::plan::names::{LATER_STEPS, Steps};
use crate::sql::quote;

pub struct FilterSql<'a> {
    pub filter: &'a Filter,
    /// Each `name AS (…),`. The last is the filter itself, if that is a query.
    pub steps: Vec<Sql>,
    /// Otherwise it is this.
    pub condition: Option<Sql>,
}

pub struct Filters<'a> {
    pub source: Option<FilterSql<'a>>,
    pub scope: Option<FilterSql<'a>>,
}

impl<'a> Filters<'a> {
    /// `delivery` stands for the own landing table, in its declared types.
    pub fn new(table: &TableSql<'a>, names: &Steps, delivery: &str) -> Self {
        let (history, target) = (table.history, table.target);
        let [source, scope] = [history.source_filter.as_ref(), history.deletes().scope()].map(|own| own?.get(target));
        let own_steps = [&names.typed, &names.source_filter, &names.delete_scope].map(String::as_str);
        let mut reserved: Vec<String> = own_steps.iter().chain(LATER_STEPS).map(|name| name.to_string()).collect();
        let taken: Vec<String> = source.iter().chain(&scope).flat_map(|filter| filter.bare_names()).collect();
        let mut lower = |filter: Option<&'a Filter>, other: Option<&Filter>, name: &str, comment: &str| {
            let filter = filter?;
            let (mut landings, mut steps) = (Vec::new(), Vec::new());
            for (other, read) in &filter.other_landings {
                let mut names = (1..).map(|number| format!("landing_{number}"));
                let name =
                    names.find(|name| !reserved.contains(name) && !taken.contains(name)).expect("names are finite");
                steps.push(other_landing(&name, other, read, target));
                reserved.push(name.clone());
                landings.push((other.name.clone(), name));
            }
            // Both filters share one WITH, so neither may name a step as the other names anything.
            let avoided = [reserved.clone(), other.map(Filter::bare_names).unwrap_or_default()].concat();
            let printed = filter::print(
                filter,
                target,
                &Surroundings { delivery, row: &names.row, reserved: &avoided, landings: &landings },
            );
            reserved.extend(printed.ctes.iter().map(|(name, _)| name.trim_matches(['`', '[', ']']).to_lowercase()));
            steps.extend(printed.ctes.into_iter().map(|(name, query)| step(&name, query)));
            if filter.returns.is_empty() {
                return Some(FilterSql { filter, steps, condition: Some(Sql::assembled(printed.body)) });
            }
            steps.push(sql!("-- {comment}\n{}", step(name, printed.body)));
            Some(FilterSql { filter, steps, condition: None })
        };
        Filters {
            source: lower(
                source,
                scope,
                &names.source_filter,
                "SourceFilterQuery: only rows that match it are delivered.",
            ),
            scope: lower(
                scope,
                source,
                &names.delete_scope,
                "BronzeDeleteFilterQuery: only live rows that match it can be deleted.",
            ),
        }
    }

    /// The steps of the source filter, and those of the scope if it is wanted.
    pub fn steps(&self, with_scope: bool) -> Vec<Sql> {
        let filters = self.source.iter().chain(self.scope.iter().filter(|_| with_scope));
        filters.flat_map(|filter| filter.steps.iter().cloned()).collect()
    }
}

fn step(name: &str, query: String) -> Sql {
    sql!("{name} AS (\n  {}\n),", Sql::assembled(query).hanging())
}

/// Its own load checks its values. Here one that does not fit is NULL, and text is never too long.
fn other_landing(name: &str, other: &Table, read: &[usize], target: Target) -> Sql {
    let columns = read.iter().map(|at| &other.columns[*at]).map(|column| match column.data_type {
        DataType::Text { .. } => {
            Column { data_type: DataType::Text { length: None, unicode: true, fixed: false }, ..column.clone() }
        }
        _ => column.clone(),
    });
    let query = super::of(target).typed_rows(&other.landing, &columns.collect::<Vec<_>>());
    sql!(
        "-- {}, as its own load reads it.\n{}",
        quote::comment(&other.landing.to_string()),
        step(name, query.to_string())
    )
}

/// How to read what a filter returns for `column`, under the column's name in history. None if it can be compared as it is.
pub fn returned_as(returned: &Returned, column: &Column) -> Option<Column> {
    let declared = column.data_type;
    let is_comparable = returned.exact_type.is_some_and(|own| {
        own == declared || own.is_whole_number() && declared.is_whole_number() || own.is_text() && declared.is_text()
    });
    // Nothing is cut into a match. The decimal comma is the landing table's: a filter's own text has a point.
    let data_type = if let DataType::Binary { .. } = declared { DataType::Binary { length: None } } else { declared };
    let spelling =
        Spelling { types: LandingTypes::Any, decimal_comma: false, null_texts: None, ..column.spelling.clone() };
    (!is_comparable).then(|| Column { source: column.name.clone(), data_type, spelling, ..column.clone() })
}
