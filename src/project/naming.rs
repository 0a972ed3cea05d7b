//! The names of an object's tables, and whether each target and each file system can take them.

use std::collections::BTreeMap;

use super::gather::{Findings, Member};
use super::rules::{CONFLICTING_CONNECTION, UNKNOWN_CONNECTION, UNSAFE_TABLE_NAME};
use crate::diagnostic::near_miss::closest;
use crate::diagnostic::{Diagnostic, Located, Place, Report, quoted};
use crate::input::Connection;
use crate::input::object::Object;
use crate::input::project_file::{Deployment, Layer};
use crate::input::rules::{UNKNOWN_KEY, UNSPELLABLE_NAME};
use crate::model::settings::Settings;
use crate::model::table::{Table, TableName};
use crate::model::target::Target;
use crate::sql::quote::{refused_by_catalog, unspellable};
use crate::sql::tsql::LONGEST_NAME;

const LANDING_SCHEMA: &str = "dbo";
const HISTORY_SCHEMA: &str = "his";

pub struct Naming<'a> {
    deployment: &'a Deployment,
    /// By name, in lower case.
    connections: BTreeMap<String, &'a Connection>,
    targets: &'a [Target],
}

impl<'a> Naming<'a> {
    pub fn new(
        deployment: &'a Deployment,
        declared: &'a [Connection],
        targets: &'a [Target],
        findings: &mut Findings,
    ) -> Self {
        let mut connections = BTreeMap::new();
        for connection in declared {
            let first: &Connection = connections.entry(connection.name.value.to_lowercase()).or_insert(connection);
            if prefix_of(first) != prefix_of(connection) {
                let message = format!(
                    "the connection {} is defined twice, with different prefixes",
                    quoted(&connection.name.value)
                );
                let help = "keep one; the prefix decides which history table each of its objects writes to";
                let label = |connection| format!("the prefix is {}", quoted(prefix_of(connection)));
                let mut found = Diagnostic::new(&CONFLICTING_CONNECTION, connection.name.place.clone(), message, help);
                found.label(label(connection)).also(first.name.place.clone(), label(first));
                findings.add(true, [found]);
            } else if (first.duplicates, &first.spelling) != (connection.duplicates, &connection.spelling) {
                let message = format!(
                    "the connection {} is defined twice, and histc ignores this one's settings",
                    quoted(&connection.name.value)
                );
                let mut found = Diagnostic::new(&UNKNOWN_KEY, connection.name.place.clone(), message, "keep one");
                found.also(first.name.place.clone(), "these count");
                findings.add(true, [found]);
            }
        }
        let naming = Naming { deployment, connections, targets };
        let Deployment { landing, history, batch_table, .. } = deployment;
        let configured = [
            (&landing.database, false),
            (&landing.schema, false),
            (&history.database, false),
            (&history.schema, true),
            (batch_table, true),
        ];
        for (parts, is_created) in
            configured.into_iter().filter_map(|(parts, is_created)| Some((parts.as_ref()?, is_created)))
        {
            let has_database = history.database.is_some() || parts.value.len() > 2;
            findings.add(
                true,
                naming.misspelling(
                    &parts.value,
                    &parts.place,
                    is_created.then_some(has_database),
                    "choose another name",
                ),
            );
        }
        naming
    }

    pub fn batch_table(&self) -> TableName {
        let given = self.deployment.batch_table.as_ref();
        resolve(given, &Settings::default().batch_table.name, &self.deployment.history, HISTORY_SCHEMA)
    }

    pub fn batch_table_place(&self) -> Option<&Place> {
        self.deployment.batch_table.as_ref().map(|parts| &parts.place)
    }

    pub fn table_name(&self, object: &Object) -> Option<String> {
        let connection = &object.connection.as_ref()?.value;
        let prefix = self
            .connections
            .get(&connection.to_lowercase())
            .map_or(default_prefix(connection), |known| prefix_of(known));
        Some(format!("{prefix}_{}", object.name.as_ref()?.value))
    }

    /// Gives the object what it leaves to its connection, and takes its columns.
    pub fn table(&self, name: String, object: &mut Object) -> Table {
        let connection = object.connection.as_ref().and_then(|name| self.connections.get(&name.value.to_lowercase()));
        if let Some(connection) = connection {
            object.inherit(connection);
        }
        Table {
            landing: resolve(object.landing_table.as_ref(), &name, &self.deployment.landing, LANDING_SCHEMA),
            history: resolve(object.history_table.as_ref(), &name, &self.deployment.history, HISTORY_SCHEMA),
            columns: object.take_columns(),
            inactive: std::mem::take(&mut object.columns.inactive),
            name,
        }
    }

    pub fn full_landing(&self, object: &Object) -> Option<TableName> {
        Some(resolve(Some(object.full_landing_table.as_ref()?), "", &self.deployment.landing, LANDING_SCHEMA))
    }

    pub fn check(&self, member: &Member, report: &mut Report) {
        let Member { object, table, .. } = member;
        self.check_connection(object, report);
        if !object.keeps_history {
            return;
        }
        let rename = "change `DataPlatformObjectname` or the prefix; `LandingTable` and `HistoryTable` can keep the tables' own names";
        if let Some(reason) = unsafe_name(&table.name) {
            report.add_at(
                &UNSAFE_TABLE_NAME,
                member.name_place(),
                format!("{} cannot name a table: {reason}", quoted(&table.name)),
                rename,
            );
            return;
        }
        let usual = Located { value: vec![table.name.clone()], place: member.name_place().clone() };
        let (landing, history) =
            (object.landing_table.as_ref().unwrap_or(&usual), object.history_table.as_ref().unwrap_or(&usual));
        let has_database = !table.history.database.is_empty();
        let fault = self
            .misspelling(
                &history.value,
                &history.place,
                Some(has_database),
                "give the history table another name, with `HistoryTable`",
            )
            .or_else(|| {
                let help = "read the delivery through a view, set as `LandingTable`";
                let mut landings = [landing].into_iter().chain(&object.full_landing_table);
                landings.find_map(|name| self.misspelling(&name.value, &name.place, None, help))
            });
        let mut generated = member
            .owned()
            .skip(1)
            .map(|(owned, name)| (name.name, if owned.is_procedure() { &usual.place } else { &history.place }));
        if let Some(fault) = fault {
            report.found.push(fault);
        } else if let Some((name, place)) = generated.find(|(name, _)| name.encode_utf16().count() > LONGEST_NAME) {
            let message = format!("the generated name {} is longer than {LONGEST_NAME} characters", quoted(&name));
            let most = if member.full_landing.is_some() { 118 } else { 119 };
            report.add_at(&UNSAFE_TABLE_NAME, place, message, format!("shorten the table's name to {most} characters"));
        }
    }

    fn check_connection(&self, object: &Object, report: &mut Report) {
        let Some(Located { value: written, place }) = &object.connection else { return };
        if self.connections.contains_key(&written.to_lowercase()) {
            return;
        }
        let meant = closest(written, self.connections.keys().map(String::as_str)).map(|name| self.connections[name]);
        if let Some(meant) = meant.filter(|meant| prefix_of(meant) != default_prefix(written)) {
            let (prefix, name) = (quoted(default_prefix(written)), quoted(&meant.name.value));
            let message = format!("no connection is named {}, so this table gets the prefix {prefix}", quoted(written));
            report
                .add_at(&UNKNOWN_CONNECTION, place, message, format!("write {name}, or define this connection too"))
                .also(meant.name.place.clone(), format!("this one has the prefix {}", quoted(prefix_of(meant))));
        }
    }

    /// `created` is set for a name that the scripts create, and says whether it lies in a named database.
    fn misspelling(&self, parts: &[String], place: &Place, created: Option<bool>, help: &str) -> Option<Diagnostic> {
        let (target, part, reason) = self.targets.iter().find_map(|&target| {
            parts.iter().rev().enumerate().find_map(|(from_end, part)| {
                let created = created.filter(|_| from_end < 2);
                Some((target, part, unspellable(target, part).or_else(|| refused_by_catalog(target, part, created?))?))
            })
        })?;
        let message = format!("{} cannot be a name on `{target}`: {reason}", quoted(part));
        Some(Diagnostic::new(&UNSPELLABLE_NAME, place.clone(), message, help))
    }
}

fn prefix_of(connection: &Connection) -> &str {
    connection.prefix.as_ref().map_or(default_prefix(&connection.name.value), |prefix| &prefix.value)
}

pub fn default_prefix(connection: &str) -> &str {
    connection.split_once('-').map_or(connection, |(prefix, _)| prefix)
}

/// The parts that `given` leaves out are the layer's.
fn resolve(given: Option<&Located<Vec<String>>>, usual: &str, layer: &Layer, usual_schema: &str) -> TableName {
    let parts_of = |name: Option<&Located<Vec<String>>>| name.map(|name| name.value.clone()).unwrap_or_default();
    let mut parts = parts_of(given);
    let name = parts.pop().unwrap_or_else(|| usual.to_owned());
    let schema =
        parts.pop().or_else(|| parts_of(layer.schema.as_ref()).pop()).unwrap_or_else(|| usual_schema.to_owned());
    TableName { database: if parts.is_empty() { parts_of(layer.database.as_ref()) } else { parts }, schema, name }
}

/// A table's name is also a folder's, on every system, and an item of `Allow_Mass_Delete`.
fn unsafe_name(name: &str) -> Option<&'static str> {
    const LONGEST_FOLDER_BYTES: usize = 255;
    let lower = name.to_ascii_lowercase();
    let is_device = match lower.split('.').next().unwrap_or_default().trim_end().as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
        _ => false,
    };
    if name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c)) {
        Some(r#"a folder's name cannot hold a control character or any of `/\:*?"<>|`"#)
    } else if name.contains(',') {
        Some("a comma separates the tables in `Allow_Mass_Delete`")
    } else if name.starts_with('_') || [".json", ".py", ".sql", ".notebook"].iter().any(|end| lower.ends_with(end)) {
        Some("its folder could be taken for one of histc's own folders or files")
    } else if name.starts_with(['.', ' ']) || name.ends_with(['.', ' ']) {
        Some("a folder's name cannot start or end with a dot or a space")
    } else if is_device {
        Some("Windows keeps that name for a device")
    } else if name.len() > LONGEST_FOLDER_BYTES {
        Some("it is too long for a folder's name")
    } else {
        None
    }
}
