# Tests that use every kind of table and value. They must pass on every engine.
Landing: {Database: Bronze, Schema: raw}
History: {Database: Bronze}
BatchId: 999
