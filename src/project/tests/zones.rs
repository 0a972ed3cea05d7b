//! `TimeZone`: its name, and what T-SQL can do with it.

use super::*;

const DATED: &str = "HistorySettings: { EffectiveDateColumn: At }";

fn with(keys: &str, declared: &str) -> Folder {
    Folder::of(&orders(keys, &format!("  - {{ SourceColumn: At, SourceDataType: {declared} }}\n")))
}

#[test]
fn a_zones_name_is_checked() {
    let found = with("TimeZone: Europe/Amsterdm", "datetime2").finding();
    assert!(found.is_error());
    assert_eq!(found.help, "write `Europe/Amsterdam`");
    let history = with("TimeZone: europe/amsterdam", "datetime2").history();
    assert_eq!(history.table.columns[1].format.time_zone.as_deref(), Some("Europe/Amsterdam"));
}

#[test]
fn tsql_converts_a_zone_or_says_that_it_does_not() {
    let (local, tsql, both) = ("TimeZone: Europe/Oslo", &[Target::Tsql][..], &[Target::Spark, Target::Fabric][..]);
    for (keys, declared, targets, rules) in [
        (format!("{local}\n{DATED}"), "datetime2", tsql, &[][..]),
        (format!("TimeZone: Antarctica/Troll\n{DATED}"), "datetime2", tsql, &["invalid-value"]),
        (local.to_owned(), "datetimeoffset", both, &["invalid-value"]),
        (local.to_owned(), "datetimeoffset, TimeZone: UTC", both, &[]),
        (local.to_owned(), "datetime2", tsql, &["ineffective-setting"]),
        (String::new(), "datetime2, TimeZone: Europe/Oslo", tsql, &["ineffective-setting"]),
        (local.to_owned(), "datetime2", both, &[]),
    ] {
        assert_eq!(with(&keys, declared).targets(targets).rules(), rules, "{keys} on {declared}");
    }
}

#[test]
fn a_filter_may_not_read_the_calendar_of_a_local_time_in_another_zone() {
    let rules = |zone: &str, target: Target, setting: &str| {
        let keys = format!("TimeZone: {zone}\nHistorySettings:\n  EffectiveDateColumn: At\n  {setting}");
        with(&keys, "datetime2").targets(&[target]).rules()
    };
    let scope = |condition: &str| format!("BronzeDeleteFilterQuery: SELECT At FROM his.erp_orders WHERE {condition}");
    for setting in [
        scope("YEAR(At) = 2025"),
        scope("At >= '2025-01-01'"),
        scope("'2025-01-01 10:00' < DATEADD(hour, 1, At)"),
        scope("At BETWEEN DATEADD(day, -7, CAST(CURRENT_TIMESTAMP AS date)) AND CURRENT_TIMESTAMP"),
        scope("At >= (SELECT CAST(MIN(At) AS date) FROM dbo.erp_orders)"),
        scope("At >= (SELECT date_trunc('DAY', MIN(At)) FROM dbo.erp_orders)"),
        scope("At IN (SELECT v FROM (SELECT At AS v FROM dbo.erp_orders) t WHERE MONTH(v) = 1)"),
        "SourceFilterQuery: CAST(At AS date) > '2020-01-01'".to_owned(),
        "DeletedWhen: At < '9999-12-31'".to_owned(),
    ] {
        for target in [Target::Spark, Target::DuckDb] {
            let mut found = rules("Europe/Oslo", target, &setting);
            found.dedup();
            assert_eq!(found, ["filter-on-local-time"], "{setting}");
        }
        for (zone, target) in [("UTC", Target::Spark), ("Europe/Oslo", Target::Tsql)] {
            assert!(rules(zone, target, &setting).is_empty(), "{setting} in {zone} on {target}");
        }
    }
    for setting in [
        scope("At >= (SELECT MIN(At) FROM dbo.erp_orders)"),
        scope("At > CURRENT_TIMESTAMP - INTERVAL 7 DAYS"),
        scope("At IS NOT NULL AND YEAR(Row_Effective_Date) = 2025"),
        scope("YEAR(from_utc_timestamp(At, 'Europe/Oslo')) = 2025"),
    ] {
        for target in [Target::Spark, Target::DuckDb] {
            assert_eq!(rules("Europe/Oslo", target, &setting), [""; 0], "{setting} on {target}");
        }
    }
    assert!(rules("Europe/Oslo", Target::Spark, &scope("At >= '2025-01-01 00:00+01:00'")).is_empty());
    let other_zone = scope("YEAR(from_utc_timestamp(At, 'PST')) = 2025");
    assert_eq!(rules("Europe/Oslo", Target::DuckDb, &other_zone), ["untranslatable-filter"]);
}
