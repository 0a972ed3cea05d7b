//! The names that a script makes up, kept apart from the user's.

use crate::model::history::History;
use crate::model::table::Table;
use crate::model::target::Target;

/// The steps that follow the filters. A filter cannot see them, but its own steps must not be called the same.
pub const LATER_STEPS: &[&str] = &["checked", "delivery", "latest", "compared", "batch", "counted", "judged"];

/// Opens the name of each column that a script adds: the shortest run of underscores that opens no declared name.
pub fn helper_prefix(table: &Table) -> String {
    prefix_apart_from(table.columns.iter().flat_map(|column| [column.source.as_str(), &column.name]))
}

pub fn prefix_apart_from<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let taken: Vec<usize> = names.map(|name| name.len() - name.trim_start_matches('_').len()).collect();
    let free = (1..).find(|length| !taken.contains(length)).expect("names are finite");
    "_".repeat(free)
}

/// The names that a filter could see, and so must not share with its tables.
pub struct Steps {
    pub typed: String,
    pub source_filter: String,
    pub delete_scope: String,
    /// The alias of a delivered row.
    pub row: String,
}

impl Steps {
    pub fn new(history: &History, target: Target) -> Steps {
        let filters = [history.source_filter.as_ref(), history.deletes().scope()];
        let taken: Vec<String> = filters
            .iter()
            .filter_map(|filters| filters.as_ref()?.get(target))
            .flat_map(|own| own.bare_names())
            .collect();
        let free = |name: &str| {
            let mut name = name.to_owned();
            while taken.contains(&name) {
                name.push('_');
            }
            name
        };
        Steps {
            typed: free("typed"),
            source_filter: free("source_filter"),
            delete_scope: free("delete_scope"),
            row: free("d"),
        }
    }
}
