use super::*;
use crate::diagnostic::rule::{Level, Rule};
use crate::diagnostic::{Format, render};
use crate::input::rules::{NOT_A_DEFINITION, NOTHING_TO_READ};
use crate::project::rules::SHARED_HISTORY;

/// The rule's example, with `comment` in each of its documents.
fn example(rule: &Rule, comment: &str) -> Folder {
    let text = format!("{comment}{}", rule.example.replace("\n---\n", &format!("\n---\n{comment}")));
    let mut folder = Folder::of(&text);
    if rule == &NOT_A_DEFINITION {
        folder.select(&["orders.yaml"]);
    } else if rule == &NOTHING_TO_READ {
        folder.write("other.yaml", orders("", "").as_bytes());
    } else if rule == &SHARED_HISTORY {
        folder = Folder::with(&[("histc.yaml", &text), ("orders.yaml", &orders("", ""))]);
    }
    folder.targets(rule.example_targets);
    folder
}

#[test]
fn each_example_breaks_its_own_rule_and_no_other() {
    for &rule in crate::project::rules::all() {
        let folder = example(rule, "");
        let found = folder.checked().diagnostics;
        assert!(!found.is_empty() && found.iter().all(|found| found.rule == rule), "{}: {found:#?}", rule.name);
        assert!(found.iter().all(|found| !found.help.is_empty()), "{} gives no help", rule.name);

        let root = dunce::canonicalize(folder.root.path()).unwrap().to_string_lossy().replace('\\', "/");
        let drawn = render(&found, crate::project::rules::all(), Format::Human, false).replace(&root, "objects");
        let snapshots = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots/rules");
        insta::with_settings!({ snapshot_path => snapshots, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(rule.name, drawn);
        });
    }
}

#[test]
fn what_means_wrong_history_stops_a_build_until_it_is_allowed() {
    let rules = crate::project::rules::all().iter().filter(|rule| rule.level == Level::Allowable);
    let mut names = Vec::new();
    for &rule in rules {
        let (name, folder) = (*names.push_mut(rule.name), example(rule, ""));
        let comment = format!("# histc: allow({name})");
        assert_error(&folder, name);
        assert!(folder.finding().help.contains(&comment), "{name}");
        assert!(!example(rule, &format!("{comment}\n")).project().histories.is_empty(), "{name}");

        let config = fs::read_to_string(folder.root.path().join("histc.yaml")).unwrap_or_default();
        for (level, findings) in [("allow", 0), ("warn", 1)] {
            folder.write("histc.yaml", format!("{config}Lint: {{ {name}: {level} }}").as_bytes());
            assert_eq!(folder.rules().len(), findings, "{name}");
            assert!(!folder.checked().into_project().unwrap().unwrap().histories.is_empty(), "{name}");
        }
    }
    let expected = "date-matches-midnight-only decimal-without-size filter-not-repeatable filter-on-local-time \
        history-cycle ignored-settings inactive-key misplaced-table nothing-to-read scope-never-deletes \
        scope-reads-old-values sequence-in-local-time shared-history unknown-connection unqualified-column unstable-key";
    assert_eq!(names.join(" "), expected);
}

#[test]
fn no_two_rules_have_one_name() {
    let rules = crate::project::rules::all();
    let repeated: Vec<_> =
        rules.windows(2).filter(|pair| pair[0].name == pair[1].name).map(|pair| pair[0].name).collect();
    assert!(repeated.is_empty(), "{repeated:?}");
}
