//! Filling an empty history table from another tool's.

use super::guards::{self, Guard};
use crate::model::data_type::DataType;
use crate::model::history::History;
use crate::model::settings::Settings;
use crate::model::spelling::{LandingTypes, Spelling};
use crate::model::table::{Column, Table, TableName};
use crate::model::target::Target;
use crate::model::zone::Zone;
use crate::sql::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Tool {
    /// An EasyFabric history table
    Easyfabric,
    /// A dbt snapshot, under any hard_deletes mode
    Dbt,
}

/// The columns that the other tool adds to the source's.
#[derive(Clone, Debug)]
pub struct Stamps {
    pub start: String,
    /// With none, a version ends where the next starts, and a negative start marks a delete.
    pub end: Option<String>,
    pub deleted: DeleteFlag,
}

/// A column that is true in a row that only marks a delete.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeleteFlag {
    None,
    Named(String),
    /// dbt's own, which only `hard_deletes: new_record` has.
    Usual,
}

pub const DBT_FLAG: &str = "dbt_is_deleted";

/// What else a snapshot holds, unless it was renamed.
pub const OTHER_DBT_COLUMNS: [&str; 2] = ["dbt_scd_id", "dbt_updated_at"];

/// Follows the name of a column that is neither declared nor dbt's own, in a snapshot without [`DBT_FLAG`].
pub const MAY_BE_THE_FLAG: &str = " is not declared, and could be dbt_is_deleted under another name: give --deleted-flag with that name, or with none";

impl Tool {
    pub fn stamps(self) -> Stamps {
        match self {
            Tool::Easyfabric => Stamps { start: "SYSTEMSTATETIMESTAMP".into(), end: None, deleted: DeleteFlag::None },
            Tool::Dbt => {
                Stamps { start: "dbt_valid_from".into(), end: Some("dbt_valid_to".into()), deleted: DeleteFlag::Usual }
            }
        }
    }
}

impl Stamps {
    pub fn flag(&self) -> Option<&str> {
        match &self.deleted {
            DeleteFlag::None => None,
            DeleteFlag::Named(name) => Some(name),
            DeleteFlag::Usual => Some(DBT_FLAG),
        }
    }

    pub fn columns(&self) -> Vec<(&str, DataType)> {
        let stamp = if self.end.is_some() { DataType::DateTime2(7) } else { DataType::BigInt };
        let stamps = [&self.start].into_iter().chain(&self.end).map(|name| (name.as_str(), stamp));
        stamps.chain(self.flag().map(|name| (name, DataType::Bit))).collect()
    }
}

pub struct Adoption<'a> {
    pub history: &'a History,
    pub settings: &'a Settings,
    pub target: Target,
    pub tool: Tool,
    pub stamps: Stamps,
    pub source: &'a TableName,
    /// Of the old stamps.
    pub zone: &'a Zone,
}

impl Adoption<'_> {
    /// Safe in a comment.
    pub fn header(&self) -> [String; 2] {
        let kind = if self.tool == Tool::Dbt { "dbt snapshot" } else { "EasyFabric history" };
        let (history, source) = (self.history, self.source);
        let purpose = quote::comment(&format!(
            "Fills {}, defined in {}, from the {kind} {source}, which it only reads.",
            history.table.history, history.defined_in
        ));
        [purpose, "Run it in a batch of its own, and begin another for the first load.".to_owned()]
    }

    /// The old table, to be read as a landing table is: the stored columns, and then the tool's own.
    pub fn old_table(&self) -> Table {
        let table = &self.history.table;
        // `LandingTypes` describes the landing table, not this one.
        let stored = table.stored().cloned().map(|mut column| {
            if !column.data_type.is_text() {
                column.spelling.types = LandingTypes::Any;
            }
            column
        });
        let own = self.stamps.columns().into_iter().map(|(name, data_type)| Column {
            source: name.to_owned(),
            name: name.to_owned(),
            data_type,
            is_key: false,
            is_nullable: true,
            ignore_changes: false,
            is_stored: false,
            // `--time-zone` is applied afterwards.
            spelling: Spelling { time_zone: data_type.is_timestamp().then(|| "UTC".into()), ..Spelling::default() },
        });
        Table {
            name: table.name.clone(),
            landing: self.source.clone(),
            history: table.history.clone(),
            columns: stored.chain(own).collect(),
        }
    }

    pub fn batch_guards(&self) -> Vec<Guard> {
        [
            guards::current_batch(self.settings),
            vec![guards::not_empty("adopt before the first load, or roll back first")],
        ]
        .concat()
    }
}

/// On every row of the old table, and on those that become versions: a row that marks a delete is not copied.
pub fn row_guards(old: &Table) -> (Vec<Guard>, Vec<Guard>) {
    let (mut every, mut versions) = (Vec::new(), Vec::new());
    for (index, column) in old.columns.iter().enumerate() {
        if column.is_key || !column.is_stored { &mut every } else { &mut versions }.push(guards::misfit(index, column));
    }
    let keys = old.columns.iter().enumerate().filter(|(_, column)| column.is_key);
    every.extend(keys.map(|(index, key)| guards::null_key(index, key)));
    (every, versions)
}
