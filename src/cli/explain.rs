//! `histc explain`, whose text is also the reference of rules and of refusals.

use super::{Outcome, print};
use crate::diagnostic::rule::{self, Level, Rule};
use crate::diagnostic::{Failure, printable, quoted};
use crate::model::preset::{PRESETS, Preset, PresetColumn};
use crate::plan::guards::codes::{self, Code};
use crate::project::rules;

/// Explain a finding of check, a refusal of a load, or a value of Feed
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  histc explain scope-never-deletes\n  histc explain too-many-deletes\n  histc explain sqlserver-cdc"
)]
pub struct Args {
    /// The name in the brackets of a finding or a refusal, or a value of Feed [default: list them all]
    rule: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    let text = match &args.rule {
        Some(name) => match (codes::ALL.iter().find(|code| code.name == name), Preset::named(name)) {
            (Some(code), _) => refusal(code),
            (_, Some(preset)) => feed(preset),
            _ => section(
                rule::named(rules::all(), name)
                    .map_err(|help| Failure(format!("there is no rule or refusal {}; {help}", quoted(name))))?,
            ),
        },
        None => {
            let rules = rules::all().iter().map(|rule| (rule.name, level(rule), rule.summary.to_owned()));
            let first_sentence =
                |code: &Code| without_links(code.cause.split_inclusive(". ").next().unwrap_or_default());
            let refusals = codes::ALL.iter().map(|code| (code.name, "refusal", first_sentence(code)));
            let feeds = PRESETS.iter().map(|preset| (preset.name, "feed", "A value of Feed.".to_owned()));
            let all: Vec<_> = rules.chain(refusals).chain(feeds).collect();
            let width = all.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
            all.iter()
                .map(|(name, level, summary)| format!("{name:width$}  {level:16}  {}\n", summary.trim_end()))
                .collect()
        }
    };
    print(&text)?;
    Ok(Outcome::Clean)
}

fn level(rule: &Rule) -> &'static str {
    if rule.level == Level::Allowable { "error, allowable" } else { rule.level.name() }
}

fn phrases(code: &Code) -> String {
    code.phrases.iter().map(|phrase| format!("`{phrase}`")).collect::<Vec<_>>().join(", ")
}

/// A link leads nowhere outside the manual.
fn without_links(markdown: &str) -> String {
    let pieces = markdown.split("](").enumerate();
    let text =
        pieces.map(|(at, piece)| if at == 0 { piece } else { piece.split_once(')').map_or(piece, |(_, rest)| rest) });
    text.collect::<String>().replace('[', "")
}

fn refusal(code: &Code) -> String {
    let actions = [
        ("{again}", "run again"),
        ("{anew}", "run again in a new batch"),
        ("{allow}", "run with `--allow-deletes TABLE`"),
        ("{full}", "run with `--full`"),
        ("{rollback}", "run with `--rollback N`"),
        ("{later}", "run with `--rollback N` for each such batch"),
        ("{deploy}", "run with `--deploy`"),
    ];
    let advice = actions.iter().fold(code.advice.to_owned(), |advice, (hole, words)| advice.replace(hole, words));
    let (name, cause, phrases) = (code.name, without_links(code.cause), phrases(code));
    format!("## {name}\n\n**refusal**: {cause}\n\nIts message has: {phrases}.\n\nNext: {advice}.\n")
}

fn feed(preset: &Preset) -> String {
    let Preset { name, landing, date, deleted_when, .. } = preset;
    let column = |column: &PresetColumn| {
        let unstored = if column.is_stored { "" } else { ", IsStored: false" };
        let format = match (column.name == *date && preset.is_commit_time, preset.is_debezium) {
            (true, true) => ", DateFormat: epoch-millis",
            (true, false) => ", TimeZone: UTC",
            (false, _) => "",
        };
        let stand_in =
            column.stand_in.map(|(landed, other)| format!(" # {} counts as {other}", landed.unwrap_or("NULL")));
        let (name, data_type) = (column.name, column.data_type);
        format!(
            "  - {{ SourceColumn: {name}, SourceDataType: {data_type}{unstored}{format} }}{}\n",
            stand_in.unwrap_or_default()
        )
    };
    let notes = [
        (preset.is_commit_time, " The date is a commit time, so it is always believed."),
        (preset.has_filler, " A source filter can drop a delete only by its key, or by the columns below."),
    ];
    format!(
        "## {name}\n\n**feed**: {landing}{}\n\nIt declares:\n\n```yaml\nHistorySettings:\n  SequenceColumns: [{}]\n  \
        DeletedWhen: \"{deleted_when}\"\n  EffectiveDateColumn: {date}\nColumns:\n{}```\n",
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect::<String>(),
        preset.sequence.join(", "),
        preset.columns.iter().map(column).collect::<String>(),
    )
}

/// In Markdown.
fn section(rule: &Rule) -> String {
    let Rule { name, level: _, summary, explanation, example, example_targets } = rule;
    let flags: Vec<_> = example_targets.iter().map(|target| format!("--target {target}")).collect();
    let with = if flags.is_empty() { String::new() } else { format!(", with `{}`", flags.join(" ")) };
    let (level, example) = (level(rule), printable(example.trim_end()));
    format!(
        "## {name}\n\n**{level}**: {summary}\n\n{explanation}\n\nThis breaks the rule{with}:\n\n```yaml\n{example}\n```\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPENING: &str = "\
# Rules

Every finding of [`histc check`](check.md) names one of these rules. A comment or `Lint` can
[allow](check.md#allowing-a-finding) a warning or an allowable error, and no other error. `histc explain RULE` prints a
section of this page, which is generated from the same source by `UPDATE_DOCS=1 cargo test rule_reference`.

| Rule | Level | Finding |
|---|---|---|
";

    const REFUSALS: &str = "| Code | The message has | Cause |\n|---|---|---|\n";

    #[test]
    fn refusal_reference_is_current() {
        let row = |code: &&Code| format!("| `{}` | {} | {} |\n", code.name, phrases(code), code.cause);
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/refusals.md");
        let current = std::fs::read_to_string(path).unwrap();
        let (before, rest) = current.split_once(REFUSALS).unwrap();
        let after = rest.split_once("\n\n").unwrap().1;
        let page = format!("{before}{REFUSALS}{}\n{after}", codes::ALL.iter().map(row).collect::<String>());
        if std::env::var_os("UPDATE_DOCS").is_some() {
            return std::fs::write(path, &page).unwrap();
        }
        assert!(current == page, "docs/refusals.md is out of date: run `UPDATE_DOCS=1 cargo test refusal_reference`");
    }

    #[test]
    fn no_two_rules_or_refusals_share_a_name() {
        let names = rules::all().iter().map(|rule| rule.name).chain(codes::ALL.iter().map(|code| code.name));
        let names: Vec<_> = names.collect();
        assert_eq!(names.iter().collect::<std::collections::BTreeSet<_>>().len(), names.len());
    }

    #[test]
    fn a_refusal_is_explained_without_links() {
        let text = refusal(&codes::TOO_MANY_DELETES);
        assert!(text.contains("would pass a limit on deletes. `Allow") && text.ends_with("deletes TABLE`.\n"));
        assert_eq!(codes::ALL.iter().map(|code| refusal(code)).find(|text| text.contains('{')), None);
    }

    #[test]
    fn rule_reference_is_current() {
        let rules = rules::all();
        let row = |rule: &&Rule| {
            format!("| [`{0}`](#{0}) | {1} | {2} |\n", rule.name, level(rule), rule.summary.replace('|', "\\|"))
        };
        let sections = rules.iter().map(|rule| format!("\n{}", section(rule)));
        let page: String = [OPENING.to_owned()].into_iter().chain(rules.iter().map(row)).chain(sections).collect();
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        let current = std::fs::read_to_string(path).unwrap();
        assert!(current == page, "docs/rules.md is out of date: run `UPDATE_DOCS=1 cargo test rule_reference`");
    }
}
