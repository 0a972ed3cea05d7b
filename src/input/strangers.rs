//! Keys that a section does not have. A setting that was meant but is ignored can delete a table.

use super::keys::{self, Section, Strangers};
use super::rules::{INVALID_VALUE, MISPLACED_KEY, MISSPELT_KEY, UNKNOWN_KEY};
use crate::diagnostic::near_miss::{closest, completion};
use crate::diagnostic::{Report, quoted};
use crate::yaml::{Entry, INVISIBLE_ADVICE, Node, is_invisible};

static OBJECT_SECTIONS: &[&Section] = &[&keys::HISTORY, &keys::OBJECT, &keys::COLUMN];
static PROJECT_SECTIONS: &[&Section] = &[&keys::HISTORY, &keys::DEFAULT_POLICY, &keys::PROJECT, &keys::LAYER];

/// EasyFabric's keys whose job histc does in another way.
const EASYFABRIC_ADVICE: &[(&str, &str)] = &[
    ("Prefix", "give the prefix as `ConnectionPrefix`, in a document with the connection's `ConnectionName`"),
    ("Fields", "list the columns under `Columns`, each with a `SourceColumn` and a `SourceDataType`"),
];

/// Reports `entry` as it deserves, and returns whether that was as an error.
pub fn report(entry: &Entry, section: &Section, report: &mut Report) -> bool {
    let (neighbours, accepted): (&[&Section], &[&str]) = match section.strangers {
        Strangers::Object => (OBJECT_SECTIONS, keys::OTHER_LAYERS),
        Strangers::Project => (PROJECT_SECTIONS, &[]),
        Strangers::Connection if entry.is("Prefix") => {
            report_misspelt(entry, keys::CONNECTION_PREFIX.name, report);
            return true;
        }
        Strangers::Connection => (&OBJECT_SECTIONS[..1], &[]),
        Strangers::Filter => {
            let message =
                format!("a filter is SQL, or SQL under `spark` and `tsql`, but this has {}", quoted(entry.name()));
            let help = "`tsql` serves the `fabric` target too; write SQL that holds `: ` as a block after `|`";
            report.add(&INVALID_VALUE, &entry.key.range, message, help);
            return true;
        }
    };
    let is_accepted = accepted.iter().any(|name| entry.is(name));
    let guarded = &accepted[..accepted.len().min(keys::OTHER_LAYERS_AT_FIRST_RELEASE)];
    let slip = (!is_accepted).then(|| slip(entry, section, neighbours, guarded)).flatten();
    let mistake = slip.map(|meant| (entry, meant)).or_else(|| buried_setting(entry)).or_else(|| {
        let meant =
            completion(entry.name(), names(section)).or_else(|| completion(entry.name(), names(&keys::HISTORY)));
        // A key that is only there to hold an anchor has a name of the user's own.
        let is_own_word = is_accepted || entry.value.has_anchor;
        Some((entry, meant.filter(|_| !is_own_word)?))
    });
    match mistake {
        Some((mistaken, meant)) => {
            let is_at_home = std::ptr::eq(mistaken, entry) && has(section, meant);
            let home = neighbours.iter().find(|other| has(other, meant));
            match home.filter(|_| !is_at_home && !mistaken.name().contains(is_invisible)) {
                Some(home) => report_misplaced(mistaken, meant, home, section, report),
                None => report_misspelt(mistaken, meant, report),
            }
        }
        None if is_accepted || section.strangers == Strangers::Connection => {}
        None => {
            let message = format!("histc does not know the key {}, and ignores it", quoted(entry.name()));
            report.add(&UNKNOWN_KEY, &entry.key.range, message, advice(entry, section, neighbours));
        }
    }
    mistake.is_some()
}

/// The keys whose near misses are errors.
fn names(section: &Section) -> impl Iterator<Item = &'static str> {
    section.keys().filter(|key| section.was_released_with(key)).map(|key| key.name)
}

fn advice(entry: &Entry, section: &Section, neighbours: &[&Section]) -> String {
    if let Some((_, advice)) = EASYFABRIC_ADVICE.iter().find(|(name, _)| entry.is(name)) {
        return (*advice).to_owned();
    }
    if section.strangers == Strangers::Project && entry.is(keys::FULL_LANDING_TABLE.name) {
        return "give it on each object: a full load deletes all that this table lacks, so it has no default"
            .to_owned();
    }
    let meant = |home: &Section| closest(entry.name(), home.keys().map(|key| key.name));
    if let Some(meant) = meant(section) {
        return format!("write `{meant}`, if that is what you mean");
    }
    let elsewhere = neighbours.iter().find_map(|home| Some(format!("`{}` belongs {}", meant(home)?, home.place)));
    elsewhere.unwrap_or("remove it, or keep it with the comment `# histc: allow(unknown-key)`".to_owned())
}

fn has(section: &Section, name: &str) -> bool {
    names(section).any(|own| own == name)
}

/// Without a space after the colon, `{Key:value}` is all key.
fn before_colon(name: &str) -> &str {
    name.split([':', '=']).next().unwrap_or_default()
}

/// The known key, of this level or another, that `entry` is or nearly is.
fn slip(entry: &Entry, section: &Section, neighbours: &[&Section], accepted: &[&'static str]) -> Option<&'static str> {
    let written = before_colon(entry.name());
    let known = || names(section).chain(neighbours.iter().flat_map(|other| names(other)));
    known()
        .find(|name| written.eq_ignore_ascii_case(name))
        .or_else(|| closest(written, names(section)))
        .or_else(|| closest(written, known().chain(accepted.iter().copied())))
}

/// A history setting somewhere under `entry`, unless it is there to be aliased or is a notebook's parameter.
fn buried_setting<'a>(entry: &'a Entry<'a>) -> Option<(&'a Entry<'a>, &'static str)> {
    fn within<'a>(node: &'a Node<'a>) -> Option<(&'a Entry<'a>, &'static str)> {
        if node.has_anchor {
            return None;
        }
        let setting = |inner: &'a Entry<'a>| Some((inner, names(&keys::HISTORY).find(|name| inner.is(name))?));
        let in_mapping =
            node.entries().unwrap_or_default().iter().find_map(|inner| setting(inner).or_else(|| within(&inner.value)));
        in_mapping.or_else(|| node.items()?.iter().find_map(within))
    }
    within(&entry.value).filter(|_| !entry.name().to_ascii_lowercase().ends_with("params"))
}

fn report_misspelt(entry: &Entry, meant: &str, report: &mut Report) {
    let message = format!("{} is not a key, so its value would be ignored", quoted(entry.name()));
    let colon = if before_colon(entry.name()) == entry.name() { "" } else { ", then a colon and a space" };
    let help =
        if entry.name().contains(is_invisible) { INVISIBLE_ADVICE.into() } else { format!("write `{meant}`{colon}") };
    report.add(&MISSPELT_KEY, &entry.key.range, message, help);
}

fn report_misplaced(entry: &Entry, meant: &str, home: &Section, section: &Section, report: &mut Report) {
    let message = format!("{} is at the wrong level, where it would be ignored", quoted(entry.name()));
    let within = match section.strangers {
        Strangers::Project if std::ptr::eq(home, &keys::HISTORY) => ", within `Defaults`",
        Strangers::Connection => ", on an object",
        _ => "",
    };
    report.add(&MISPLACED_KEY, &entry.key.range, message, format!("`{meant}` belongs {}{within}", home.place));
}
