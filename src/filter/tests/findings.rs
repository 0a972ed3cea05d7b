//! What is reported, and where.

use super::*;

/// Each filter with the rule that it breaks and the text that is marked.
pub fn assert_found(case: Case, expected: &[(&str, &str, &str)]) {
    let differences = expected.iter().filter_map(|(text, rule, marked)| {
        let found: Vec<_> =
            case.analyse(text).1.into_iter().map(|finding| (finding.rule.name, &text[finding.range])).collect();
        (found != [(*rule, *marked)]).then(|| format!("{text}\n  expected {:?}\n  found {found:?}", (rule, marked)))
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

pub fn assert_clean(case: Case, texts: &[&str]) {
    let noisy: Vec<_> = texts.iter().filter(|text| !case.rules(text).is_empty()).copied().collect();
    assert!(noisy.is_empty(), "{}", case.reports(&noisy));
}

#[test]
fn a_keyword_is_no_function() {
    let cases = [
        ("Paid = 1 AND SELECT (Amount > 0)", "filter-syntax", "SELECT"),
        ("Paid = 1 AND AND (Amount > 0)", "filter-syntax", "AND"),
        ("Amount = where(1)", "filter-syntax", "where"),
    ];
    assert_found(SOURCE, &cases);
}

#[test]
fn only_one_query_that_reads() {
    const RULE: &str = "filter-not-a-query";
    assert_found(
        SCOPE,
        &[
            ("DELETE FROM his.erp_orders", RULE, "DELETE"),
            ("EXEC dbo.purge", RULE, "EXEC"),
            ("SELECT Yr INTO dbo.copy FROM dbo.years", RULE, "INTO"),
            ("WITH x AS (DELETE FROM dbo.years) SELECT Yr FROM x", RULE, "DELETE"),
            ("WITH x AS (SELECT 1 AS Yr) INSERT INTO t SELECT * FROM x", RULE, "INSERT"),
            ("SELECT Yr FROM dbo.years; DROP TABLE x", RULE, "DROP TABLE x"),
            ("SELECT Yr FROM dbo.years y DROP TABLE x", RULE, "DROP"),
            ("SELECT Yr FROM OPENQUERY(other, 'x')", RULE, "OPENQUERY"),
            ("SELECT reflect('a', 'b') AS Yr", RULE, "reflect"),
            ("Yr = 2025", RULE, "Yr = 2025"),
            ("-- none", RULE, "-- none"),
        ],
    );
    assert_found(SOURCE, &[("TRUNCATE TABLE x", RULE, "TRUNCATE"), ("1 = 1; SELECT 1", RULE, "SELECT 1")]);
    assert_clean(
        SCOPE,
        &["/* a /* b */ ; */ ;WITH y AS (SELECT 2025 AS Yr) SELECT Yr FROM y ;; -- DROP", "(SELECT ';' AS Company)"],
    );
}

#[test]
fn syntax_errors_are_placed_by_byte() {
    const RULE: &str = "filter-syntax";
    assert_found(
        SOURCE,
        &[
            ("Company = 'Zürich'\r\n  AND AND Paid = 1 Day", RULE, "Paid"),
            ("Company = 'né' Paid", RULE, "Paid"),
            ("Company = 'open", RULE, "'"),
            ("Company IN ('a',", RULE, ","),
            ("Company = @name", RULE, "@name"),
            ("Company = ${name}", RULE, "${name}"),
            ("Company = ‘x’", RULE, "‘"),
            ("Paid = 1 /* why", RULE, "/*"),
            ("Day = MAX(Day)", RULE, "MAX(Day)"),
            ("RANK() OVER (ORDER BY Day) = 1", RULE, "RANK() OVER (ORDER BY Day)"),
            ("SELECT Company, MAX(Day) AS Day FROM dbo.erp_orders", RULE, "Company"),
        ],
    );
    assert_found(SCOPE, &[("SELCT Yr FROM x", RULE, "SELCT"), ("SELECT Yr FROM dbo.a JOIN dbo.b", RULE, "JOIN dbo.b")]);
}

#[test]
fn names_are_followed_through_every_construct() {
    const RULE: &str = "filter-unknown-column";
    assert_found(
        SCOPE,
        &[
            ("SELECT Yr FROM his.erp_orders WHERE Company = 'é' AND Compny = 'x'", RULE, "Compny"),
            ("SELECT o.Yrr AS Yr FROM his.erp_orders o", RULE, "Yrr"),
            ("SELECT x.Yr FROM his.erp_orders o", RULE, "x.Yr"),
            ("SELECT Yr FROM dbo.erp_orders", RULE, "Yr"),
            ("SELECT Yr FROM (SELECT Company FROM his.erp_orders) t", RULE, "Yr"),
            ("WITH t AS (SELECT * FROM his.erp_people) SELECT Day FROM t", RULE, "Day"),
            ("SELECT Yr FROM dbo.years UNION SELECT Yr FROM his.erp_people", RULE, "Yr"),
            ("SELECT Yr FROM his.erp_orders WHERE Day IN (SELECT Snce FROM his.erp_people)", RULE, "Snce"),
            ("SELECT YEAR(Since) AS Yr FROM his.erp_people WHERE Yr = 1", RULE, "Yr"),
            ("SELECT Company FROM his.erp_orders, his.erp_people", "filter-ambiguous-name", "Company"),
            ("SELECT 1 AS Yr FROM dbo.a t, dbo.b T", "filter-ambiguous-name", "T"),
            ("SELECT Company FROM his.erp_peple", "misspelt-table", "his.erp_peple"),
            ("SELECT Company FROM hist.erp_people", "misplaced-table", "hist.erp_people"),
            ("SELECT Company FROM Sea.his.erp_people", "misplaced-table", "Sea.his.erp_people"),
            ("SELECT Company FROM erp_people", "misplaced-table", "erp_people"),
        ],
    );
    assert_clean(SCOPE, &["SELECT Company FROM his.erp_people2", "SELECT Company FROM archive.erp_people"]);
    assert_clean(SCOPE, &["SELECT Company FROM dbo.erp_people WHERE Born > '2000-01-01'"]);
}

#[test]
fn what_is_returned_must_match_history() {
    const RULE: &str = "filter-result";
    assert_found(
        SCOPE,
        &[
            ("SELECT YEAR(CAST(Stamp AS date)) FROM dbo.erp_orders", RULE, "YEAR(CAST(Stamp AS date))"),
            ("SELECT 1 AS Yr, 2 AS YR", RULE, "YR"),
            ("SELECT FiscalYear FROM dbo.erp_orders", RULE, "FiscalYear"),
            ("SELECT 'a' Compny", RULE, "Compny"),
            ("SELECT * FROM dbo.years", RULE, "*"),
            ("SELECT Company AS Day FROM his.erp_people", "filter-type-mismatch", "Company"),
            ("SELECT 'soon' AS Day", "filter-type-mismatch", "'soon'"),
            ("SELECT 1 AS Yr UNION SELECT Since FROM his.erp_people", "filter-type-mismatch", "Since"),
            ("SELECT 1 AS Yr UNION SELECT 1, 2", "filter-type-mismatch", "SELECT 1, 2"),
        ],
    );
    assert_clean(
        SCOPE,
        &["SELECT * FROM (VALUES ('2025-01-31')) v (Day)", "SELECT 2025 AS Company", "SELECT 1 AS Paid"],
    );
}

#[test]
fn values_must_fit_each_other() {
    const RULE: &str = "filter-type-mismatch";
    assert_found(
        SOURCE,
        &[
            ("Day > 2025", RULE, "2025"),
            ("Day > 2025-01-31", RULE, "2025-01-31"),
            ("Day IN ('2025-01-31', '2025-02-30')", RULE, "'2025-02-30'"),
            ("Amount > '1,5'", RULE, "'1,5'"),
            ("Company", RULE, "Company"),
            ("YEAR(Day, 1) = 1", RULE, "YEAR(Day, 1)"),
            ("DATEADD('day', 1, Day) > Stamp", RULE, "'day'"),
            ("Stamp - Stamp > 1", RULE, "Stamp - Stamp"),
        ],
    );
}

#[test]
fn a_source_filter_cannot_read_its_own_history() {
    for table in ["his.erp_orders", "Vault.his.ERP_ORDERS", "Bronze.his.erp_orders_current", "his.erp_orders_timeline"]
    {
        assert_found(SOURCE, &[(&format!("Day IN (SELECT Day FROM {table})"), "source-filter-reads-history", table)]);
    }
    assert_clean(SOURCE, &["Day IN (SELECT Since FROM his.erp_people_current)"]);
}

#[test]
fn what_a_filter_reads_is_recorded() {
    let text = "SELECT FiscalYear FROM dbo.erp_orders WHERE EXISTS (SELECT * FROM dbo.erp_orders, his.erp_people_changes) AND Paid = 1";
    let filter = SOURCE.analyse(text).0.unwrap();
    assert_eq!(filter.landing_columns, [5, 6]);
    assert_eq!(filter.histories, ["erp_People"]);
    assert_eq!((filter.returns[0].column, filter.returns[0].exact_type), (6, Some(DataType::SmallInt)));

    let filter = SOURCE.analyse("Company IN (SELECT c.name FROM Companies c)").0.unwrap();
    assert_eq!(filter.bare_names(), ["c", "companies"]);
    assert_eq!(filter.landing_columns, [1]);
}

#[test]
fn scopes_that_are_accidents() {
    const NEVER: &str = "scope-never-deletes";
    const EMPTY: &str = "scope-is-empty";
    assert_found(
        SCOPE,
        &[
            ("SELECT orderid, Company FROM Bronze.dbo.erp_orders WHERE Paid = 1", NEVER, "Bronze.dbo.erp_orders"),
            ("WITH d AS (SELECT OrderId AS k FROM dbo.erp_orders) SELECT k AS OrderId FROM d", NEVER, "dbo.erp_orders"),
            ("SELECT OrderId FROM dbo.keys INTERSECT SELECT OrderId FROM dbo.erp_orders", NEVER, "dbo.erp_orders"),
            (
                "SELECT h.OrderId FROM his.erp_orders h JOIN dbo.erp_orders d ON d.OrderId = h.OrderId",
                NEVER,
                "dbo.erp_orders",
            ),
            (
                "SELECT OrderId FROM his.erp_orders WHERE OrderId IN (SELECT OrderId FROM dbo.erp_orders)",
                NEVER,
                "dbo.erp_orders",
            ),
            ("SELECT Yr FROM his.erp_orders WHERE Paid = 1 AND 'a' = 'b'", EMPTY, "Paid = 1 AND 'a' = 'b'"),
            ("SELECT Yr FROM his.erp_orders WHERE Yr = NULL", EMPTY, "Yr = NULL"),
            ("SELECT Yr FROM (SELECT Yr FROM dbo.years WHERE false) t", EMPTY, "false"),
            ("SELECT TOP (0) Yr FROM his.erp_orders", EMPTY, "TOP (0)"),
            ("SELECT Yr FROM his.erp_orders LIMIT 0", EMPTY, "LIMIT 0"),
            ("SELECT TOP 5 Yr FROM his.erp_orders", "filter-not-repeatable", "TOP 5"),
            (
                "SELECT CAST(Stamp AS date) AS Stamp FROM dbo.erp_orders",
                "date-matches-midnight-only",
                "CAST(Stamp AS date)",
            ),
            ("SELECT Stamp AS Day FROM dbo.erp_orders", "date-matches-midnight-only", "Stamp"),
            ("SELECT d AS Day FROM dbo.dates WHERE YEAR(day) = 2025", "alias-in-where", "day"),
            ("SELECT Yr FROM dbo.years WHERE dbo.is_open(Yr) = 1", "unknown-function", "dbo.is_open"),
        ],
    );
    assert_found(
        SCOPE.on(&[Target::Spark]),
        &[("SELECT Yr FROM dbo.years WHERE rand() < 0.5", "filter-not-repeatable", "rand()")],
    );
    for text in [
        "SELECT OrderId FROM his.erp_orders",
        "SELECT DISTINCT Yr FROM his.erp_orders WHERE Row_Is_Latest = 1 AND Row_Is_Deleted <> 1 AND 1 = 1",
        "SELECT OrderId FROM his.erp_orders_current",
        "SELECT * FROM his.erp_orders",
        "SELECT OrderId FROM dbo.erp_orders UNION SELECT OrderId FROM (SELECT * FROM his.erp_orders) t",
    ] {
        assert_eq!(SCOPE.rules(text), ["scope-is-everything"], "{text}");
    }
}

#[test]
fn scopes_that_only_look_like_accidents() {
    assert_clean(
        SCOPE,
        &[
            "SELECT DISTINCT Company FROM dbo.erp_orders",
            "SELECT OrderId - 1 AS OrderId FROM dbo.erp_orders",
            "SELECT PersonId AS OrderId FROM dbo.erp_people",
            "SELECT OrderId FROM dbo.erp_orders UNION SELECT OrderId FROM dbo.cancelled",
            "SELECT h.OrderId FROM his.erp_orders h JOIN dbo.erp_orders d ON d.Company = h.Company AND Row_Is_Latest = 1",
            "SELECT h.OrderId FROM his.erp_orders h LEFT JOIN dbo.erp_orders d ON d.OrderId = h.OrderId WHERE h.OrderId > 1",
            "SELECT OrderId FROM his.erp_orders_current WHERE Yr = 1 OR OrderId IN (SELECT OrderId FROM dbo.erp_orders)",
            "SELECT OrderId FROM his.erp_orders_current WHERE OrderId NOT IN (SELECT OrderId FROM dbo.erp_orders) AND Yr = 1",
            "SELECT OrderId FROM his.erp_orders WHERE Yr = 2025 AND Row_Is_Latest = 1",
            "SELECT OrderId FROM his.erp_orders EXCEPT SELECT OrderId FROM dbo.protected",
            "SELECT OrderId, 'North' AS Company FROM his.erp_orders",
            "SELECT Company FROM his.erp_people",
            "SELECT MAX(Yr) AS Yr FROM his.erp_orders",
            "SELECT TOP 1 Yr FROM his.erp_orders ORDER BY Yr DESC",
            "SELECT Yr FROM his.erp_orders WHERE 1 = 0 OR Yr = 2025",
            "SELECT Yr FROM his.erp_orders WHERE 1 = 0 UNION SELECT 2025",
            "SELECT COUNT(*) AS Yr FROM his.erp_orders WHERE 1 = 0",
            "SELECT Yr FROM dbo.years WHERE EXISTS (SELECT TOP 1 * FROM dbo.erp_orders)",
            "SELECT Yr AS yr FROM dbo.years WHERE Yr > 2020",
            "SELECT CAST(Day AS date) AS Day FROM dbo.dates WHERE Day > '2025-01-01'",
            "SELECT Stamp FROM his.erp_orders WHERE CAST(Stamp AS date) = '2025-01-31'",
        ],
    );
    assert_clean(Case { has_source_filter: true, ..SCOPE }, &["SELECT OrderId FROM dbo.erp_orders"]);
    assert_clean(SOURCE, &["SELECT OrderId FROM dbo.erp_orders WHERE Paid = 1"]);
}

#[test]
fn scopes_that_choose_by_old_values() {
    const RULE: &str = "scope-reads-old-values";
    assert_found(
        SCOPE,
        &[
            ("SELECT Yr FROM his.erp_orders WHERE [Order No] = 'x' AND Row_Is_Latest = 1", RULE, "[Order No]"),
            ("SELECT Yr FROM his.erp_orders_current h JOIN dbo.open o ON o.n = h.[Order No]", RULE, "h.[Order No]"),
        ],
    );
    for text in [
        "SELECT OrderId FROM his.erp_orders WHERE Yr = 2025",
        "SELECT OrderId, Company FROM his.erp_orders WHERE Paid = 0 AND Row_Is_Deleted = 0",
        "SELECT h.OrderId FROM his.erp_orders h JOIN dbo.erp_orders d ON d.Company = h.Company",
        "WITH k AS (SELECT OrderId FROM his.erp_orders WHERE Paid = 0) SELECT 1 AS OrderId UNION SELECT * FROM k",
    ] {
        assert_eq!(SCOPE.rules(text), [RULE], "{text}");
    }
    assert_clean(
        SCOPE,
        &[
            "SELECT OrderId, Yr FROM his.erp_orders WHERE Yr = 2025",
            "SELECT OrderId FROM his.erp_orders WHERE Paid = 0 AND Row_End_Date > '9999-01-01'",
            "SELECT Yr FROM his.erp_orders WHERE Paid = 0",
            "SELECT Company FROM dbo.erp_orders WHERE [Order No] = 'x'",
            "SELECT PersonId AS OrderId FROM his.erp_people WHERE Company = 'x'",
        ],
    );
}

#[test]
fn text_with_two_meanings_is_never_guessed() {
    let texts = [
        "Paid = 1 AND OrderId / 100 = 7",
        "Company = 'C:\\new'",
        "Company <> \"Order No\"",
        "DATEDIFF(month, Day, Stamp) > 1",
        "LEN(Company) = 3",
        "CONCAT(Company, 'x') = 'x'",
        "Company LIKE '[a]%'",
        "Company = 2025",
        "Day IN (SELECT d FROM dbo.dates WHERE d > '20250101')",
        "OrderId IN (SELECT p / 100 FROM dbo.periods)",
    ];
    for text in texts {
        assert_eq!(SOURCE.rules(text), ["ambiguous-dialect"], "{text}");
        assert_clean(SOURCE.on(&[Target::Spark]), &[text]);
        assert_clean(SOURCE.on(&[Target::Tsql, Target::Fabric]), &[text]);
    }
    snapshot("ambiguous", &SOURCE.reports(&texts));
    assert_clean(
        SOURCE,
        &[
            "Company = \"North\"",
            "\"Company\" = 'North'",
            "Amount / 100 > 1 AND OrderId % 2 = 0 AND OrderId / 2.0 > 1",
            "DATEDIFF(day, Day, '2025-01-31') > 1 AND Day + 1 > '2025-01-31'",
            "DATEADD(hour, 1, Stamp) > DATEADD(day, 1, Day)",
            "LEFT(UPPER(Company), 2) = SUBSTRING(Company, 1, 2) AND COALESCE(Paid, 0) = 0",
        ],
    );
}

#[test]
fn a_dialect_is_kept_to() {
    const RULE: &str = "wrong-dialect";
    assert_found(
        SOURCE.written_in(Dialect::Spark),
        &[
            ("Day < GETDATE()", RULE, "GETDATE"),
            ("ISNULL(Company, '') = ''", RULE, "ISNULL"),
            ("Company = N'x'", RULE, "N'x'"),
            ("[Order No] = 'x'", RULE, "[Order No]"),
            ("Company + 'x' = 'y'", RULE, "Company + 'x'"),
            ("CAST(Day AS datetime2) > Stamp", RULE, "datetime2"),
            ("\"Company\" <> 'x'", RULE, "\"Company\""),
        ],
    );
    assert_found(
        SOURCE.written_in(Dialect::Tsql),
        &[
            ("Day < current_date", RULE, "current_date"),
            ("Paid", RULE, "Paid"),
            ("Paid = true", RULE, "true"),
            ("Company || 'x' = 'y'", RULE, "||"),
            ("Day IN (SELECT d FROM dbo.dates ORDER BY d LIMIT 1)", RULE, "LIMIT"),
        ],
    );
    // A slip in a quoted name must not turn it into Spark's text.
    assert_found(SOURCE, &[("\"Compny\" <> 'x'", "filter-unknown-column", "\"Compny\"")]);
}

#[test]
fn what_has_no_translation_is_refused_for_that_target_only() {
    let refused = |dialect, native: &'static [Target], cases: &[(&str, &str)]| {
        for (text, marked) in cases {
            assert_found(SOURCE.written_in(dialect), &[(text, "untranslatable-filter", marked)]);
            assert_clean(SOURCE.written_in(dialect).on(native), &[text]);
        }
    };
    refused(
        Dialect::Tsql,
        &[Target::Tsql, Target::Fabric],
        &[
            ("DATEPART(weekday, Day) = 1", "DATEPART(weekday, Day)"),
            ("Company LIKE '[a-c]%'", "'[a-c]%'"),
            ("Company LIKE [Order No] + '%'", "[Order No] + '%'"),
            ("ISNULL([Order No], 'longer than ten') = 'x'", "ISNULL([Order No], 'longer than ten')"),
            ("CAST(Stamp AS varchar(11)) = 'x'", "CAST(Stamp AS varchar(11))"),
            ("CONVERT(varchar(10), Day, 103) = 'x'", "CONVERT(varchar(10), Day, 103)"),
            ("OrderId > (SELECT AVG(PersonId) FROM his.erp_people)", "AVG(PersonId)"),
            ("OrderId IN (SELECT a + b FROM dbo.t)", "a + b"),
            ("OrderId IN (SELECT [${x}] FROM dbo.t)", "[${x}]"),
        ],
    );
    refused(
        Dialect::Spark,
        &[Target::Spark],
        &[
            ("Company RLIKE 'x'", "Company RLIKE 'x'"),
            ("datediff(MONTH, Day, Stamp) > 1", "datediff(MONTH, Day, Stamp)"),
            ("substring(Company, -2) = 'x'", "substring(Company, -2)"),
            ("date_format(Day, 'MMM') = 'Jan'", "date_format(Day, 'MMM')"),
            ("Stamp > '2025-01-31 10:00+02:00'", "'2025-01-31 10:00+02:00'"),
            ("OrderId IN (SELECT year(d) AS y FROM dbo.t GROUP BY y)", "y"),
        ],
    );
}
