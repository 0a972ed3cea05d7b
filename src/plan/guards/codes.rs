//! The code of each refusal. A message shows it in brackets, runs choose their advice by it, and `histc explain` knows it.

#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// Each message has one of these. Users' tests match on them, so they stay.
    pub phrases: &'static [&'static str],
    /// In Markdown, with links from `docs/refusals.md`.
    pub cause: &'static str,
    /// What a run tells its operator. It puts its own command in place of each word in braces.
    pub advice: &'static str,
}

/// For a failure that has no code.
pub const FIX_THE_CAUSE: &str = "history is unchanged. Fix the cause, and {again}";
const FIX_THE_ROWS: &str = "history is unchanged. Fix the bad rows, which rejects.sql lists, and {again}";
const FOLLOW_THE_MESSAGE: &str = "history is unchanged. Do what the message says before you load the table again";
const ALLOW_THE_DELETES: &str =
    "history is unchanged. Land the whole delivery, and {again}. If the deletes are right, {allow}";
const DEPLOY_FIRST: &str = "history is unchanged. Fix the cause, {deploy}, and {again}";
const UNDO_THE_BATCH: &str = "history is unchanged. To replace the batch's delivery, {rollback}, and {again}. For a newer \
    delivery, {anew}";

macro_rules! codes {
    ($($constant:ident: $name:literal, $phrases:expr, $advice:expr, $cause:literal;)*) => {
        $(pub static $constant: Code = Code { name: $name, phrases: &$phrases, cause: $cause, advice: $advice };)*
        pub static ALL: &[&Code] = &[$(&$constant),*];
    };
}

codes! {
    MISSING_TABLE: "missing-table", ["does not exist"], FIX_THE_CAUSE,
        "A table is missing, or may not be read. Spark says so in its own words.";
    MISSING_COLUMN: "missing-column", ["has no column"], FIX_THE_CAUSE,
        "The landing table lacks a declared column.";
    LANDING_TYPE: "landing-type", ["lands as"], FIX_THE_CAUSE,
        "The column's type is [never read](values.md#typed-values) as the declared one, or `LandingTypes` rules it out.";
    NO_TIME_ZONE: "no-time-zone", ["has no TimeZone"], FIX_THE_CAUSE,
        "The Spark session is not in UTC, and the column does not name its [time zone](values.md#time-zones).";
    NOT_DEPLOYED: "not-deployed", ["histc diff"], DEPLOY_FIRST,
        "A [migration](changes.md) was skipped: history lacks a column, or stores it in another type.";
    COLLATED_COLUMN: "collated-column", ["hides changes"], FIX_THE_CAUSE,
        "On Spark, a column of history has a collation.";
    INVALID_TEXT: "invalid-text", ["is not a valid"], FIX_THE_ROWS,
        "A text is too long, or holds a character that SQL Server's `varchar` would lose.";
    INVALID_NUMBER: "invalid-number", ["is not a valid"], FIX_THE_ROWS,
        "A value is not a number of its type, or is out of range. The message names a setting that would admit it, if \
        there is one.";
    INVALID_DATE: "invalid-date", ["is not a valid"], FIX_THE_ROWS,
        "A value is not a date or timestamp of its type, or is out of range.";
    INVALID_FORMAT: "invalid-format", ["is not a valid"], FIX_THE_ROWS,
        "A value is not a `bit`, `time`, `uniqueidentifier` or binary value of its type.";
    OFFSET_IN_LOCAL_TIME: "offset-in-local-time", ["has an offset"], FIX_THE_ROWS,
        "On T-SQL, the `EffectiveDateColumn` is in a local [time zone](values.md#time-zones), but a value has a zone of its own.";
    CUT_TEXT: "cut-text", ["may have been cut"], FIX_THE_CAUSE,
        "On `fabric`, a text fills the 8,000 bytes that a lakehouse's SQL endpoint gives. Load that table on `spark`, or \
        copy it into the warehouse first.";
    NULL_KEY: "null-key", ["NULL in key column"], FIX_THE_ROWS,
        "A delivered key has a NULL.";
    NULL_SEQUENCE: "null-sequence", ["NULL in sequence column"], FIX_THE_ROWS,
        "A delivered event has a NULL in one of its `SequenceColumns`.";
    NULL_VALUE: "null-value", ["IsNullable is false"], FIX_THE_ROWS,
        "A column that must have a value is NULL.";
    REPEATED_KEY: "repeated-key", ["delivered twice"], FIX_THE_ROWS,
        "Two rows have one key. `BronzeKeyViolationAction: keepone` keeps the one with the latest `EffectiveDateColumn`, \
        and then the one that sorts first by its columns, NULL first.";
    TIED_EVENTS: "tied-events", ["one key and sequence"], FIX_THE_ROWS,
        "Two rows of a feed differ, and nothing says which came first.";
    FUTURE_SEQUENCE: "future-sequence", ["ahead of the clock"], FIX_THE_ROWS,
        "A date in an event's sequence is over a day ahead, so every real change of its key would sort before it.";
    UNKNOWN_OPERATION: "unknown-operation", ["is no operation of"], FIX_THE_ROWS,
        "The column that says what kind of change a row is has a value that the [`Feed`](feeds.md#source-systems) does not know.";
    TRUNCATE: "truncate", ["was truncated"], "history is unchanged. Land the other events and a full extract, and {full}",
        "The feed says that its source table was [emptied](feeds.md#a-truncate), and not which keys it had.";
    PLACEHOLDER: "placeholder", ["placeholder for an unchanged value"], FIX_THE_CAUSE,
        "Debezium left out a large value that had not changed, so the row is not what the source holds.";
    RESTARTED_SEQUENCE: "restarted-sequence", ["has started again"], DEPLOY_FIRST,
        "A new event sorts before another of its key, and is dated [over an hour after it](feeds.md#a-sequence-that-starts-again).";
    STALE_EXTRACT: "stale-extract", ["older than its as-of"], "history is unchanged. Land a new extract, and {full}",
        "A feed's [full extract](feeds.md#full-loads) lacks a change from before the as-of that the feed has brought.";
    TOO_MANY_REJECTS: "too-many-rejects", ["MaxRejectedRows"], FIX_THE_ROWS,
        "More rows are bad than may be set aside.";
    UNREADABLE_KEY: "unreadable-key", ["key cannot be read"], FIX_THE_ROWS,
        "A bad row can't be set aside, since nothing says which key to leave alone.";
    REJECTS_NOT_STORED: "rejects-not-stored", ["not yet set aside"], FIX_THE_CAUSE,
        "On Spark, the delivery changed during the load, or a statement of `load.sql` was left out.";
    FAILED_CHECK: "failed-check", ["the delivery check"],
        "history is unchanged. Land a delivery that passes the check, and {again}",
        "The check of that name is false or NULL.";
    INVALID_AS_OF: "invalid-as-of", ["FullAsOfQuery"], FIX_THE_CAUSE,
        "The query gave no row, several rows, a NULL, or a date that is over a day ahead.";
    INVALID_SNAPSHOT: "invalid-snapshot", ["one valid date in all rows"], FIX_THE_CAUSE,
        "The [`SnapshotColumn`](deliveries.md#several-snapshots) has a NULL, or a date in the future. A script by itself \
        also refuses a second date.";
    NO_BATCH: "no-batch", ["no current batch"], FIX_THE_CAUSE,
        "The batch table is empty, or has no row with the given id.";
    INVALID_BATCH: "invalid-batch", ["is repeated", "is not positive", "is not dated between"], FIX_THE_CAUSE,
        "The batch's row has a wrong id or date.";
    FUTURE_BATCH: "future-batch", ["ahead of the clock"], FOLLOW_THE_MESSAGE,
        "The batch is dated over a day ahead, and every later batch would be too.";
    OLDER_BATCH: "older-batch", ["was last changed by batch"],
        "history is unchanged. For the newest delivery, {anew}. For an older one, first {later}, the newest first",
        "The load would change a snapshot's history that a later batch has changed, or one dated at or after this one.";
    BATCH_ALREADY_LOADED: "batch-already-loaded",
        ["was last changed by batch", "has already deleted from", "has already written to"], UNDO_THE_BATCH,
        "A second run of the batch would change a key again, or delete more, or delete by a scope that reads the history \
        which the first run changed.";
    NEEDS_NEW_BATCH: "needs-new-batch", ["was last changed by batch"], "{anew}, which begins a new batch",
        "This batch or a later one has changed the feed. Events carry their own order, so a new batch can load them.";
    EMPTY_DELIVERY: "empty-delivery", ["the delivery is empty"], ALLOW_THE_DELETES,
        "The delivery has no good row. To allow the deletes, put the table's name (`erp_invoices`) in the batch's \
        `Allow_Mass_Delete`, a comma-separated list.";
    TOO_MANY_DELETES: "too-many-deletes", ["MaxDeletePercent"], ALLOW_THE_DELETES,
        "The load would pass a [limit on deletes](deliveries.md#limits-on-deletes). `Allow_Mass_Delete` lifts it.";
    DOUBTFUL_DELETE: "doubtful-delete", ["which the source filter reads"],
        "history is unchanged. Fix those bad rows, and {again}. If the deletes are right, {allow}",
        "A bad row may be why [the filter drops a key](deliveries.md#setting-bad-rows-aside).";
    WRONG_KEY: "wrong-key", ["histc diff"], FIX_THE_CAUSE,
        "History was kept by another key: a key has two latest rows, or a NULL.";
    HISTORY_NOT_EMPTY: "history-not-empty", ["history is not empty"], FIX_THE_CAUSE,
        "An adoption or `first_load.sql` found rows in history.";
    CANNOT_ADOPT: "cannot-adopt", ["cannot adopt"], FIX_THE_CAUSE,
        "The old table has a bad value, or versions that contradict each other. See [adoption](adopt.md).";
    OUTDATED_CACHE: "outdated-cache", ["outdated copy of history"], FIX_THE_CAUSE,
        "On Spark, the table was cached, and another cluster has written to it since. Never cache a history table.";
    UNFINISHED_ROLLBACK: "unfinished-rollback", ["has not finished"],
        "history is unchanged. To finish the rollback, {later}, and then {again}",
        "A feed's rollback was stopped. Run `rollback.sql` again.";
    BATCH_WITHOUT_EVENTS: "batch-without-events", ["stored no events", "before it was a feed"], FIX_THE_CAUSE,
        "A script from before the table was a feed wrote that batch. Roll it back with the old `rollback.sql`.";
    LOADED_LATER: "loaded-later", ["has been loaded in batch"],
        "history is unchanged. For the newest delivery, {anew}. For an older one, first {later}, the newest first",
        "A run found in the log that the table has succeeded in a batch with a higher id, which was not rolled back.";
    LATER_BATCH: "later-batch", ["a later batch"], FIX_THE_CAUSE,
        "A rollback can only undo the last batch that changed the table.";
    DROPPED_TABLE: "dropped-table", ["is gone"], FIX_THE_CAUSE,
        "A history or events table was dropped. It is only [created again on purpose](deploy.md#starting-again).";
    NOT_YET_A_FEED: "not-yet-a-feed", ["it has SequenceColumns"], DEPLOY_FIRST,
        "A run found a feed that has history but no events table. Only a deployment turns a table into a feed.";
    CHANGED_KEY: "changed-key", ["the key was", "not kept by the key"], FIX_THE_CAUSE,
        "The key is not the stored table's, so versions would be matched with the wrong rows.";
    CHANGED_SEQUENCE: "changed-sequence", ["SequenceColumns"], FIX_THE_CAUSE,
        "A feed's sequence has changed or gone, so new events would have no place among the stored ones.";
    CHANGED_TYPE: "changed-type", ["cannot change from"], FIX_THE_CAUSE,
        "The new type is no [widening](changes.md#widenings) of the stored one. That also holds for a column that comes back.";
    REQUIRED_COLUMN: "required-column", ["would need a value"], FIX_THE_CAUSE,
        "A stored table lacks a column that can't be NULL, so it may not be histc's table.";
    POSSIBLE_RENAME: "possible-rename", ["HistoryColumn", "HistoryTable"], FIX_THE_CAUSE,
        "A column or table may have been [renamed](deploy.md#renames), which would cut its history in two.";
    NEEDS_REWRITE: "needs-rewrite", ["rewrites the table"], DEPLOY_FIRST,
        "[AutoDeploy](deploy.md#autodeploy) makes no change that rewrites a table.";
    PROTECTED_COLUMN: "protected-column", ["row-level policy"], FIX_THE_CAUSE,
        "A widening could lose the values that a [mask or policy](changes.md#masks-and-row-level-security) hides.";
}
