//! What a run tells its operator to do about a refusal, by a phrase of the message.

pub const NEEDS_NEW_BATCH: &str = "begin a new batch";
pub const NOT_SET_ASIDE: &str = "are not yet set aside";

/// For a message that has none of the phrases below.
pub const OTHERWISE: &str = "Mend the cause";

/// The first that fits is given, and is followed by how to load the table again.
pub const BY_PHRASE: [(&[&str], &str); 4] = [
    (&["Allow_Mass_Delete"], "Land the whole delivery, or allow the deletes if they are right"),
    (&["the delivery check "], "Land a delivery that passes the check"),
    (&["run rollback.sql"], "Finish the rollback"),
    (
        &[
            " is not a valid ",
            "NULL in key column",
            "NULL in sequence column",
            "IsNullable is false",
            "delivered twice",
            "one key and sequence",
        ],
        "Mend the bad rows, which rejects.sql lists",
    ),
];
