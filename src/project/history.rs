//! From a named object to its `History`: the settings that refer to columns, and the filters.

use std::sync::Arc;

use super::gather::Member;
use super::rules::{INVALID_EFFECTIVE_DATE, MISSING_FILTER_DIALECT};
use crate::diagnostic::near_miss::closest;
use crate::diagnostic::rule::Level;
use crate::diagnostic::{Diagnostic, Located, Place, Report, quoted};
use crate::filter::{self, Catalog, Finding, Role};
use crate::input::filter_text::{FilterText, Sql};
use crate::input::policy::Deletes;
use crate::input::rules::{INVALID_IGNORE_CHANGES, INVALID_VALUE};
use crate::model::history::{DeletePolicy, DeliveryKind, Filters, History, Safeguards};
use crate::model::target::Target;

/// The history is only sound if no error was found, here or in reading the object.
pub fn check(member: &Member, catalog: &Catalog, targets: &[Target]) -> (Option<History>, Vec<Diagnostic>) {
    let object = &member.object;
    if object.columns.is_partial {
        return (None, Vec::new());
    }
    let mut checker = Checker { member, catalog, targets, report: Report::new(&object.start.source) };
    let history = checker.history();
    let mut diagnostics = checker.report.without(&object.allowed);
    for found in diagnostics.iter_mut().filter(|found| !found.place.is_in_file_of(&object.start)) {
        found.also(member.name_place().clone(), "this object takes that default");
    }
    (history, diagnostics)
}

struct Checker<'a> {
    member: &'a Member<'a>,
    catalog: &'a Catalog,
    targets: &'a [Target],
    report: Report,
}

impl Checker<'_> {
    fn history(&mut self) -> Option<History> {
        let Member { object, table, file, .. } = self.member;
        let policy = &object.policy;
        // The project's defaults are meant for histories, and need not fit an object that has none.
        let applies = |place: &Place| object.keeps_history || place.is_in_file_of(&object.start);
        let limit = policy.delete_limit.as_ref().map(|limit| limit.value);
        let deletes = match &policy.deletes {
            Deletes::All => Some(DeletePolicy::All),
            Deletes::None => Some(DeletePolicy::None),
            Deletes::Scoped(text) if !applies(&text.key) => None,
            Deletes::Scoped(text) => self.scope(text).map(DeletePolicy::Scoped),
        };
        let source_filter = policy.source_filter.as_ref().filter(|text| applies(&text.key));
        let source_filter = source_filter.map(|text| self.filters(text, Role::SourceFilter).ok_or(()));
        let effective_date = policy.effective_date.as_ref().filter(|name| applies(&name.place));
        let effective_date = effective_date.map(|name| self.effective_date(name).ok_or(()));
        Some(History {
            table: Arc::clone(table),
            defined_in: file.defined_in.clone(),
            delivery: DeliveryKind::Snapshot { deletes: deletes?, duplicates: policy.duplicates.unwrap_or_default() },
            source_filter: source_filter.transpose().ok()?,
            deleted_when: None,
            safeguards: Safeguards { delete_limit: limit, ..Safeguards::default() },
            full_landing: None,
            first_version: policy.first_version,
            effective_date: effective_date.transpose().ok()?,
        })
    }

    fn scope(&mut self, text: &FilterText) -> Option<Filters> {
        let scope = self.filters(text, Role::DeleteScope)?;
        for (column, place) in &self.member.object.columns.ignored {
            if scope.0.iter().flat_map(|(_, filter)| &filter.returns).any(|returned| returned.column == *column) {
                let name = quoted(&self.member.table.columns[*column].source);
                let message = format!("changes in {name} cannot be ignored, because the delete scope goes by it");
                let help =
                    "remove `IgnoreChanges`; a row that kept its old value would be deleted with the wrong scope";
                self.report
                    .add_at(&INVALID_IGNORE_CHANGES, place, message, help)
                    .also(text.key.clone(), "this returns the column");
            }
        }
        Some(scope)
    }

    /// One filter for every target, or an error.
    fn filters(&mut self, text: &FilterText, role: Role) -> Option<Filters> {
        let mut filters = Vec::new();
        let mut unserved = self.targets.to_vec();
        for (dialect, sql) in &text.versions {
            let targets: Vec<_> =
                unserved.extract_if(.., |target| dialect.is_none_or(|own| own == target.dialect())).collect();
            let Some(sql) = sql.as_ref().filter(|_| !targets.is_empty()) else { continue };
            let policy = &self.member.object.policy;
            let context = filter::Context {
                role,
                own: &self.member.table,
                catalog: self.catalog,
                dialect: dialect.or(policy.dialect),
                targets: &targets,
                has_source_filter: policy.source_filter.is_some(),
            };
            let (filter, findings) = filter::analyse(&sql.text, &context);
            let is_refused = findings.iter().any(|finding| finding.rule.level == Level::Error);
            findings.into_iter().for_each(|finding| self.add_finding(finding, sql));
            match filter.map(Arc::new) {
                Some(filter) => filters.extend(targets.into_iter().map(|target| (target, Arc::clone(&filter)))),
                None if is_refused => {}
                None => {
                    _ = self.report.add_at(
                        &INVALID_VALUE,
                        &text.key,
                        "histc cannot read this filter",
                        "write it more simply",
                    )
                }
            }
        }
        if let Some(target) = unserved.first() {
            let message = format!("this filter has no text for the target `{target}`");
            let help = format!("add a `{}:` text, or write one filter for every target", target.dialect().name());
            self.report.add_at(&MISSING_FILTER_DIALECT, &text.key, message, help);
        }
        (filters.len() == self.targets.len()).then_some(Filters(filters))
    }

    fn add_finding(&mut self, finding: Finding, sql: &Sql) {
        let Finding { rule, message, range, label, help } = finding;
        // A column whose type was refused stands in as text, and what follows from that is not the filter's fault.
        let mut untyped = self.member.object.columns.untyped.iter().map(|index| &self.member.table.columns[*index]);
        if !untyped.any(|column| message.to_lowercase().contains(&quoted(&column.name).to_lowercase())) {
            self.report.add_at(rule, &sql.place(&range), message, help).label(label);
        }
    }

    fn effective_date(&mut self, name: &Located<String>) -> Option<usize> {
        let columns = &self.member.table.columns;
        let wanted = name.value.to_lowercase();
        let found = columns.iter().position(|column| column.source.to_lowercase() == wanted);
        let (message, help) = match found {
            Some(index)
                if columns[index].data_type.has_date() || self.member.object.columns.untyped.contains(&index) =>
            {
                return found;
            }
            Some(index) => (
                format!(
                    "{} is of type `{}`, so it cannot date a change",
                    quoted(&name.value),
                    columns[index].data_type
                ),
                "name a column that is declared `date`, `datetime`, `datetime2` or `datetimeoffset`".to_owned(),
            ),
            None => {
                let renamed = columns
                    .iter()
                    .find(|column| column.name.to_lowercase() == wanted)
                    .map(|column| column.source.as_str());
                let meant =
                    renamed.or_else(|| closest(&name.value, columns.iter().map(|column| column.source.as_str())));
                let help = meant.map_or("give the `SourceColumn` of a date column".to_owned(), |meant| {
                    format!("write {}", quoted(meant))
                });
                (format!("no active column has the `SourceColumn` {}", quoted(&name.value)), help)
            }
        };
        self.report.add_at(&INVALID_EFFECTIVE_DATE, &name.place, message, help);
        None
    }
}
