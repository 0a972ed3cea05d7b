//! The rules that filter SQL can break.

use crate::diagnostic::rule::{Level, Rule};
use crate::model::target::Target;

/// Every rule that a [`super::Finding`] can name.
pub static RULES: &[&Rule] = &[
    &SYNTAX,
    &NOT_A_QUERY,
    &TOO_COMPLEX,
    &UNSUPPORTED,
    &WRONG_DIALECT,
    &AMBIGUOUS_DIALECT,
    &UNTRANSLATABLE,
    &UNKNOWN_COLUMN,
    &AMBIGUOUS_COLUMN,
    &TYPE_MISMATCH,
    &RESULT,
    &READS_OWN_HISTORY,
    &UNKNOWN_FUNCTION,
    &MISSPELT_TABLE,
    &MISPLACED_TABLE,
    &NEVER_DELETES,
    &EVERYTHING,
    &EMPTY,
    &NOT_REPEATABLE,
    &ALIAS_IN_WHERE,
    &DATE_MEETS_TIME,
    &LOCAL_TIME,
    &UNQUALIFIED,
    &OUTDATED,
];

/// One object around the settings that an example is about.
macro_rules! example {
    ($($line:literal),+) => {
        concat!(
            "Connection: erp\nDataPlatformObjectname: orders\nHistorySettings:\n",
            $($line, "\n",)+
            "Columns:\n",
            "  - {SourceColumn: OrderId, SourceDataType: int, IsPrimaryKey: true}\n",
            "  - {SourceColumn: Company, SourceDataType: varchar(20)}\n",
            "  - {SourceColumn: OrderDate, SourceDataType: date}\n",
            "  - {SourceColumn: ShippedAt, SourceDataType: datetime2}\n",
            "  - {SourceColumn: Amount, SourceDataType: money}\n",
        )
    };
}

pub static SYNTAX: Rule = Rule {
    name: "filter-syntax",
    level: Level::Error,
    summary: "A filter is not valid SQL.",
    explanation: "histc parses a filter and prints it anew for each target, so a filter that it cannot parse cannot \
        run. Correct the SQL at the marked spot. A filter takes no parameters or variables: a value that changes \
        from run to run belongs in a table that the filter reads.",
    example: example!(
        "  BronzeDeleteFilterQuery: SELECT OrderDate FROM his.erp_orders WHERE YEAR(OrderDate) = AND 1 = 1"
    ),
    example_targets: &[],
};

pub static NOT_A_QUERY: Rule = Rule {
    name: "filter-not-a-query",
    level: Level::Error,
    summary: "A filter is something else than one read-only query.",
    explanation: "A filter runs inside the load, with the load's rights, so it must not change anything. Write one \
        `SELECT`, without `INTO` and without a second statement. A delete scope does not delete by itself: it \
        returns the values of the rows that may be deleted. `DeletedWhen` and a delivery check are conditions, and only \
        the check can hold subqueries.",
    example: example!("  BronzeDeleteFilterQuery: DELETE FROM his.erp_orders WHERE Company = 'North'"),
    example_targets: &[],
};

pub static TOO_COMPLEX: Rule = Rule {
    name: "filter-too-complex",
    level: Level::Error,
    summary: "A filter is nested too deeply, or chains too many operators.",
    explanation: "A filter may nest 64 levels deep and chain 1,000 operators; the engines give up not far beyond \
        that. Write a long run of `OR` as `IN (…)`, or move the logic into a view and read that.",
    example: example!(
        "  SourceFilterQuery: >-",
        "    (((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((",
        "    Amount > 0",
        "    )))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))"
    ),
    example_targets: &[],
};

pub static UNSUPPORTED: Rule = Rule {
    name: "filter-unsupported",
    level: Level::Error,
    summary: "A filter uses SQL that histc does not take.",
    explanation: "histc prints a filter from its own understanding of it, and refuses what it does not understand \
        rather than drop it. Say the same in plainer SQL, or put the query in a view and let the filter read that \
        view.",
    example: example!("  BronzeDeleteFilterQuery: SELECT Company FROM dbo.companies TABLESAMPLE (10 PERCENT)"),
    example_targets: &[],
};

pub static WRONG_DIALECT: Rule = Rule {
    name: "wrong-dialect",
    level: Level::Error,
    summary: "A filter uses SQL that its dialect does not have.",
    explanation: "A filter is either Spark SQL or T-SQL from start to end. Use the spelling of the dialect that the \
        rest is written in, or correct `FilterDialect`.",
    example: example!(
        "  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_orders WHERE OrderDate > GETDATE()",
        "FilterDialect: spark"
    ),
    example_targets: &[],
};

pub static AMBIGUOUS_DIALECT: Rule = Rule {
    name: "ambiguous-dialect",
    level: Level::Error,
    summary: "A filter means one thing in Spark SQL and another in T-SQL.",
    explanation: "The same text can select different rows on different engines: `7 / 2` is 3.5 on Spark and 3 in \
        T-SQL. When the targets span both, in one environment or across several, histc does not guess. \
        Set `FilterDialect: spark` or `FilterDialect: tsql` \
        on the object or in `histc.yaml`, and every target gets that meaning.",
    example: example!("  BronzeDeleteFilterQuery: SELECT OrderId FROM his.erp_orders WHERE OrderId / 100 = 7"),
    example_targets: &[Target::Spark, Target::Tsql],
};

pub static UNTRANSLATABLE: Rule = Rule {
    name: "untranslatable-filter",
    level: Level::Error,
    summary: "A part of a filter has no equivalent on a target.",
    explanation: "histc translates a filter only where the translation selects the same rows. Rewrite the marked \
        part with what both dialects can say, or give the filter once for each dialect, as `{spark: …, tsql: …}`.",
    example: example!("  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_orders WHERE Company RLIKE '^N'"),
    example_targets: &[Target::Tsql],
};

pub static UNKNOWN_COLUMN: Rule = Rule {
    name: "filter-unknown-column",
    level: Level::Error,
    summary: "A filter names a column that its tables do not have.",
    explanation: "The load would fail on the warehouse. A landing table has the `SourceColumn` names; a history \
        table has the `HistoryColumn` names and the six columns that histc adds. Correct the name, or declare the \
        column.",
    example: example!("  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_orders WHERE YEAR(OrderDat) = 2025"),
    example_targets: &[],
};

pub static AMBIGUOUS_COLUMN: Rule = Rule {
    name: "filter-ambiguous-name",
    level: Level::Error,
    summary: "A name in a filter can stand for two things.",
    explanation: "Two tables of a join have the column, or two tables have one alias, and the load would fail on the \
        warehouse. Give each table its own alias, and write it before the column.",
    example: example!(
        "  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_orders h JOIN dbo.erp_orders d ON h.OrderId = d.OrderId"
    ),
    example_targets: &[],
};

pub static TYPE_MISMATCH: Rule = Rule {
    name: "filter-type-mismatch",
    level: Level::Error,
    summary: "A filter brings together values that do not fit each other.",
    explanation: "Depending on the engine and its settings, comparing a date with a number, or with text that is no \
        ISO 8601 date, fails or silently matches nothing. Write dates as `'2025-01-31'`, `CAST` one side to the \
        other's type, and give a function the arguments that it takes.",
    example: example!("  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_orders WHERE OrderDate >= '01-02-2025'"),
    example_targets: &[],
};

pub static RESULT: Rule = Rule {
    name: "filter-result",
    level: Level::Error,
    summary: "A filter returns a column that cannot be matched to the history table.",
    explanation: "Rows are matched to a filter's result by column name. So each returned column needs a name, no \
        name may come twice, and each must be a column of this object. Name an expression with `AS`, and return only \
        the columns to match on. `FullAsOfQuery` returns exactly the sequence columns.",
    example: example!("  BronzeDeleteFilterQuery: SELECT YEAR(OrderDate) AS OrderYear FROM dbo.erp_orders"),
    example_targets: &[],
};

pub static READS_OWN_HISTORY: Rule = Rule {
    name: "source-filter-reads-history",
    level: Level::Error,
    summary: "A source filter reads the object's own history.",
    explanation: "The load changes history, so the same delivery would be filtered differently on a second run, and \
        rows that it dropped would be deleted. Filter on the delivery's own columns or on another table. To limit \
        what is deleted, use `BronzeDeleteFilterQuery`.",
    example: example!("  SourceFilterQuery: OrderId NOT IN (SELECT OrderId FROM his.erp_orders)"),
    example_targets: &[],
};

pub static UNKNOWN_FUNCTION: Rule = Rule {
    name: "unknown-function",
    level: Level::Warning,
    summary: "A filter calls a function that histc does not know.",
    explanation: "The call is passed to every target as written. If it is a slip, or a target lacks the function, \
        the load fails; if it means something else there, the filter selects other rows. Correct the name, or check \
        the function on each target and allow this warning.",
    example: example!(
        "  BronzeDeleteFilterQuery: SELECT OrderDate FROM his.erp_orders WHERE fiscal_year(OrderDate) = 2025"
    ),
    example_targets: &[],
};

pub static MISSPELT_TABLE: Rule = Rule {
    name: "misspelt-table",
    level: Level::Warning,
    summary: "A filter reads a table whose name is nearly one of the project's.",
    explanation: "A table that is not the project's is passed through: its columns are not checked, and its name \
        does not follow the environment. Correct the name, or allow this warning if it really is another table.",
    example: example!("  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_ordres WHERE Amount > 0"),
    example_targets: &[],
};

pub static MISPLACED_TABLE: Rule = Rule {
    name: "misplaced-table",
    level: Level::Allowable,
    summary: "A filter names one of the project's tables with another schema or database.",
    explanation: "histc would take it for an outside table. It could not check the filter, would not load that table \
        first, and would read the same table in every environment. So one environment's rows could decide what another \
        deletes. Write `dbo.x`, `his.x` or the table's name at the top level of `histc.yaml`: each follows the \
        environment. If it really is another table, allow this rule.",
    example: example!("  BronzeDeleteFilterQuery: SELECT OrderId FROM Sales.dbo.erp_orders"),
    example_targets: &[],
};

pub static NEVER_DELETES: Rule = Rule {
    name: "scope-never-deletes",
    level: Level::Allowable,
    summary: "A delete scope holds only keys that were delivered.",
    explanation: "A row is deleted when it is in scope and missing from the delivery. A scope that takes the whole \
        key from the object's own landing table holds no missing row, so nothing is ever deleted. Return a column \
        that a missing row shares with delivered ones, such as a period or a company; or say `BronzeSkipDelete: \
        true`.",
    example: example!("  BronzeDeleteFilterQuery: SELECT OrderId FROM dbo.erp_orders"),
    example_targets: &[],
};

pub static EVERYTHING: Rule = Rule {
    name: "scope-is-everything",
    level: Level::Warning,
    summary: "A delete scope covers the whole history table.",
    explanation: "The scope takes its values from every live row, so a partial delivery deletes all that it does not \
        hold, as a full load would. Add a `WHERE` for the part that the source delivers; or remove the filter, if \
        deliveries are complete.",
    example: example!("  BronzeDeleteFilterQuery: SELECT OrderId FROM his.erp_orders"),
    example_targets: &[],
};

pub static EMPTY: Rule = Rule {
    name: "scope-is-empty",
    level: Level::Warning,
    summary: "A delete scope can never return a row.",
    explanation: "Its condition is always false, or it takes zero rows, so nothing is ever deleted. If that is the \
        intent, `BronzeSkipDelete: true` says so and loads faster.",
    example: example!("  BronzeDeleteFilterQuery: SELECT Company FROM his.erp_orders WHERE 1 = 0"),
    example_targets: &[],
};

pub static NOT_REPEATABLE: Rule = Rule {
    name: "filter-not-repeatable",
    level: Level::Allowable,
    summary: "A filter can return other rows each time that it runs.",
    explanation: "`TOP` or `LIMIT` without `ORDER BY`, and random functions, leave it to the engine which rows \
        count, and so which rows are deleted. Add an `ORDER BY` that settles the choice, or select the rows by a \
        condition.",
    example: example!("  BronzeDeleteFilterQuery: SELECT DISTINCT Company FROM dbo.erp_orders LIMIT 1"),
    example_targets: &[],
};

pub static ALIAS_IN_WHERE: Rule = Rule {
    name: "alias-in-where",
    level: Level::Warning,
    summary: "A filter's `WHERE` names one of its own output aliases.",
    explanation: "`WHERE` sees the table's columns, not the names given with `AS`. The query runs only if the table \
        happens to have a column of that name too, and then it filters on that column. Repeat the aliased expression \
        in `WHERE`.",
    example: example!(
        "  BronzeDeleteFilterQuery: SELECT cal_day AS OrderDate FROM dbo.calendar WHERE YEAR(OrderDate) = 2025"
    ),
    example_targets: &[],
};

pub static DATE_MEETS_TIME: Rule = Rule {
    name: "date-matches-midnight-only",
    level: Level::Allowable,
    summary: "A filter matches dates against values that have a time of day.",
    explanation: "A date equals a timestamp only at midnight, so rows at any other time never match. Return the \
        column's own values, and put the dates in the `WHERE`: `SELECT ShippedAt FROM his.erp_orders WHERE \
        CAST(ShippedAt AS date) = …`. If every value is at midnight, allow this rule.",
    example: example!("  BronzeDeleteFilterQuery: SELECT CAST(ShippedAt AS date) AS ShippedAt FROM dbo.erp_orders"),
    example_targets: &[],
};

pub static LOCAL_TIME: Rule = Rule {
    name: "filter-on-local-time",
    level: Level::Allowable,
    summary: "A filter takes the day of a local time, or compares it with a date, in another zone than its own.",
    explanation: "Spark and DuckDB store a timestamp that has a `TimeZone` as an instant, and a filter sees it in the \
        session's zone. In UTC, half past midnight on 1 February in Amsterdam is still in January, so a delivery of \
        January would delete that row. Convert the column with `from_utc_timestamp`. T-SQL keeps the local \
        time, so a project with both kinds of target writes the filter for each dialect. If the Spark session is in \
        the column's zone, allow this rule. DuckDB is always in UTC.",
    example: concat!(
        example!("  BronzeDeleteFilterQuery: SELECT ShippedAt FROM his.erp_orders WHERE YEAR(ShippedAt) = 2025"),
        "TimeZone: Europe/Amsterdam\n"
    ),
    example_targets: &[Target::Spark],
};

pub static UNQUALIFIED: Rule = Rule {
    name: "unqualified-column",
    level: Level::Allowable,
    summary: "A bare name in a filter can stand for another column than was meant, or for a function.",
    explanation: "A name is looked for in the nearest `SELECT`'s tables first, and then further out. So `c.Company = \
        Company` compares a column with itself, and a name that joined outside tables lack becomes the outer \
        query's. Write the table or its alias before the name. In a condition, the delivered row goes by the name of \
        its landing table.",
    example: example!("  SourceFilterQuery: EXISTS (SELECT 1 FROM dbo.companies c WHERE c.Company = Company)"),
    example_targets: &[],
};

pub static OUTDATED: Rule = Rule {
    name: "scope-reads-old-values",
    level: Level::Allowable,
    summary: "A delete scope chooses rows by a value that they may no longer have.",
    explanation: "History holds every ended version, and keeps the old value of an `IgnoreChanges` column. A scope \
        that chooses by such a value still holds a row that has moved out of it, and deletes that row when the \
        delivery lacks it. Add `Row_Is_Latest = 1`, or read the `_current` view; and choose by columns whose changes \
        are kept. If the value never changes for a key, allow this rule.",
    example: example!("  BronzeDeleteFilterQuery: SELECT OrderId FROM his.erp_orders WHERE Company = 'North'"),
    example_targets: &[],
};
