//! A diff for a terminal, a pull request or a program.

use serde_json::{Value, json};

use super::sentence::{Change, Risk};
use super::{Diff, TableDiff};
use crate::diagnostic::{counted, printable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    /// For a pull request's comment or a pipeline's summary
    Markdown,
    Json,
}

pub fn render(diff: &Diff, format: Format) -> String {
    match format {
        Format::Human => human(diff),
        Format::Markdown => markdown(diff),
        Format::Json => format!("{:#}\n", json(diff)),
    }
}

fn changed<'a>(diff: &'a Diff) -> impl Iterator<Item = &'a TableDiff<'a>> {
    diff.tables.iter().filter(|table| !table.changes.is_empty() || !table.migrations.is_empty())
}

fn targets(table: &TableDiff) -> Vec<&'static str> {
    table.migrations.iter().map(|migration| migration.target.name()).collect()
}

struct Section<'a> {
    /// None is the project.
    table: Option<&'a TableDiff<'a>>,
    changes: &'a [Change],
}

impl Section<'_> {
    fn migration(&self) -> Option<String> {
        let targets = self.table.map(targets).filter(|targets| !targets.is_empty())?;
        Some(format!("Deploy it, or run its migrate.sql, before the next load, on {}.", targets.join(", ")))
    }
}

fn sections<'a>(diff: &'a Diff) -> Vec<Section<'a>> {
    let project = (!diff.project.is_empty()).then_some(Section { table: None, changes: &diff.project });
    let tables = changed(diff).map(|table| Section { table: Some(table), changes: &table.changes });
    let mut sections: Vec<_> = project.into_iter().chain(tables).collect();
    sections.sort_by_key(|section| section.changes.first().map_or(Risk::Low, |change| change.risk));
    sections
}

fn summary(diff: &Diff) -> String {
    let changes = diff.project.len() + changed(diff).map(|table| table.changes.len()).sum::<usize>();
    let migrated = changed(diff).filter(|table| !table.migrations.is_empty()).count();
    match (diff.errors(), migrated) {
        (0, 0) if changes == 0 => "Nothing changes for the data.".to_owned(),
        (0, 0) => format!("{}, and no table to migrate.", counted(changes, "change")),
        (0, _) => format!("{}, and {} to migrate.", counted(changes, "change"), counted(migrated, "table")),
        (errors, _) => format!("{}, of which {errors} would lose or misread history.", counted(changes, "change")),
    }
}

fn label(risk: Risk) -> &'static str {
    match risk {
        Risk::Error => "error",
        Risk::High => "high",
        Risk::Medium => "medium",
        Risk::Low => "low",
    }
}

fn filters(change: &Change) -> impl Iterator<Item = (&'static str, String)> {
    let both = [("Before", &change.before), ("After", &change.after)];
    both.into_iter().filter_map(|(title, sql)| Some((title, printable(sql.as_ref()?))))
}

fn one_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}

fn in_ticks(value: &str) -> String {
    format!("`{}`", one_line(value))
}

fn human(diff: &Diff) -> String {
    let mut lines = Vec::new();
    for section in sections(diff) {
        lines.push(section.table.map_or("The project".to_owned(), |table| {
            one_line(&format!("{} ({})", table.history.table.name, table.history.defined_in))
        }));
        for change in section.changes {
            lines.push(format!("  {:<6}  {}", label(change.risk), change.sentence(in_ticks)));
            for (title, sql) in filters(change) {
                lines.push(format!("{:10}{title}:", ""));
                lines.extend(sql.lines().map(|line| format!("{:12}{line}", "")));
            }
        }
        lines.extend(section.migration().map(|words| format!("  {words}")));
        lines.push(String::new());
    }
    lines.push(summary(diff));
    lines.join("\n") + "\n"
}

/// More back-ticks than `text` has in a row, so that it cannot end its own code span or block.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}

fn code(value: &str) -> String {
    let value = one_line(value);
    let fence = fence(&value, 1);
    let pad = if value.is_empty() || value.contains('`') { " " } else { "" };
    format!("{fence}{pad}{value}{pad}{fence}")
}

fn markdown(diff: &Diff) -> String {
    let mut lines = vec!["## What this change means for history".to_owned(), String::new(), summary(diff)];
    for section in sections(diff) {
        let title = section.table.map_or("The project".to_owned(), |table| {
            format!("{} in {}", code(&table.history.table.name), code(&table.history.defined_in))
        });
        lines.extend([String::new(), format!("### {title}"), String::new()]);
        for change in section.changes {
            let emphasis = if change.risk <= Risk::High { "**" } else { "" };
            lines.push(format!("- {emphasis}{}{emphasis}: {}", label(change.risk), change.sentence(code)));
            for (title, sql) in filters(change) {
                let fence = fence(&sql, 3);
                lines.extend([String::new(), format!("  {title}:"), format!("  {fence}sql")]);
                lines.extend(sql.lines().chain([fence.as_str()]).map(|line| format!("  {line}")));
            }
        }
        lines.extend(section.migration().map(|words| format!("- {words}")));
    }
    lines.join("\n") + "\n"
}

fn json(diff: &Diff) -> Value {
    let changes = |changes: &[Change]| -> Vec<Value> {
        let change = |own: &Change| {
            let (risk, message) = (label(own.risk), own.sentence(in_ticks));
            json!({ "risk": risk, "message": message, "before": own.before, "after": own.after })
        };
        changes.iter().map(change).collect()
    };
    let table = |own: &TableDiff| {
        json!({
            "table": own.history.table.name,
            "file": own.history.defined_in,
            "changes": changes(&own.changes),
            "migrate": targets(own),
        })
    };
    json!({ "project": changes(&diff.project), "tables": changed(diff).map(table).collect::<Vec<_>>() })
}
