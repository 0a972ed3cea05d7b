name: with no settings, an empty or short delivery is refused
variants:
  in one step: {selftest: all}
  in two steps: {run: [delete, merge]}
steps:
  - deliver: !keys [1, 59, a]
  - {deliver: [], run: [load], refused: [the delivery is empty, Allow_Mass_Delete]}
  - {deliver: !keys [1, 6, a], run: [load], refused: [would delete 53 of 59 live rows, MaxDeletePercent 50]}
  - {deliver: !keys [1, 30, a], preview: {delete: 29}}
  - {batch: {allows: t_<name>}, deliver: !keys [1, 6, a], preview: {delete: 24}}
  - {preview: {}}
---
name: with no settings, the limit applies from ten deletes
steps:
  - deliver: !keys [1, 11, a]
  - {deliver: [[1, a]], refused: would delete 10 of 11 live rows}
  - {deliver: !keys [1, 2, a], preview: {delete: 9}}
  - {preview: {}}
---
name: the settings can switch both guards off
settings: {AllowEmptyDelivery: true, MaxDeletePercent: 100}
steps:
  - deliver: !keys [1, 12, a]
  - {deliver: [], history: !keys [1, 12, a, 1, 2, low, t2, 1, 1]}
---
name: with no settings, flagged rows have no limit, and missing keys do
columns: {id: int, n: int, gone: {type: bit, IsStored: false}}
variants:
  the whole table: {settings: {DeletedWhen: gone = 1}}
  a scope: {settings: {DeletedWhen: gone = 1, BronzeDeleteFilterQuery: SELECT 1 AS n}}
steps:
  - deliver: !keys [1, 20, 1, 0]
  - {deliver: !keys [1, 5, 1, 1], refused: would delete 15 of 20 live rows}
  - {batch: same, deliver: !keys [1, 18, 1, 1], history: !keys [1, 20, 1, 1, 2, low, t2, 1, 1]}
---
name: with no settings, a feed's deletes have no limit, and its full load does
columns: {id: int, seq: {type: int, IsStored: false}, gone: {type: bit, IsStored: false}}
settings: {SequenceColumns: seq, DeletedWhen: gone = 1}
object: {FullLandingTable: dbo.full_<name>, FullAsOfQuery: SELECT 5 AS seq}
steps:
  - deliver: !keys [1, 20, 1, 0]
  - {full: [], refused: the delivery is empty}
  - {batch: same, full: [[1, 0]], refused: would delete 19 of 20 live rows}
  - {batch: same, deliver: !keys [1, 20, 6, 1], history: !keys [1, 20, 1, 2, low, t2, 1, 1]}
---
name: a delivery with no good row is empty
columns: {id: varchar(5), n: int}
settings: {MaxRejectedRows: 5}
steps:
  - deliver: !keys [1, 5, 0]
  - {deliver: [[id, n]], refused: the delivery is empty, rejects: []}
  - {deliver: [[1, 0], [1, 0]], refused: the delivery is empty}
---
name: the limit holds for each value of a scope on the landing table
columns: {id: int, company: int}
variants:
  by a column: {settings: {MaxDeletePercent: 20, BronzeDeleteFilterQuery: SELECT company FROM <landing>}}
  by a part of the key, with rejects and flags:
    key: [id, company]
    settings: {MaxDeletePercent: 20, MaxRejectedRows: 1, DeletedWhen: id < 0, BronzeDeleteFilterQuery: SELECT company FROM <landing>}
steps:
  - deliver: !join [!keys [1, 400, 1], !keys [401, 460, 2]]
  - deliver: !join [!keys [1, 400, 1], !keys [401, 403, 2]]
    refused: [would delete 57 of 60 live rows with company = 2, MaxDeletePercent 20]
  # The company has as many rows as before, under other keys.
  - {deliver: !join [!keys [1, 400, 1], !keys [501, 560, 2]], preview: {insert: 60, delete: 60}}
  # It loses 49.
  - {deliver: !join [!keys [1, 400, 1], !keys [501, 511, 2]], preview: {delete: 49}}
  - {preview: {}}
---
name: a stray row does not empty a closed period, and rows that move are no deletes
columns: {id: int, period: int}
settings: {BronzeDeleteFilterQuery: SELECT period FROM <landing>}
steps:
  - deliver: !join [!keys [1, 60, 1], !keys [101, 200, 2]]
  - {deliver: !join [[[61, 1]], !keys [101, 200, 2]], refused: would delete 60 of 60 live rows with period = 1}
  - {deliver: !join [!keys [101, 120, 2], !keys [121, 199, 3]], preview: {update: 79, delete: 1}}
  - {batch: {allows: t_<name>}, deliver: [[61, 1]], preview: {insert: 1, delete: 60}}
  - {preview: {}}
---
name: a rejected row does not make the source filter delete the others
columns: {id: int, day: int, n: int}
settings: {MaxRejectedRows: 2, AllowEmptyDelivery: true, SourceFilterQuery: day = (SELECT MAX(l.day) FROM <landing> AS l)}
steps:
  - deliver: !keys [1, 4, 1, 0]
  - {deliver: !join [!keys [1, 4, 2, 0], [[5, 3, x]]], refused: which the source filter reads, rejects: []}
  # Key 4 is not delivered at all, so its delete does not rest on the filter.
  - {deliver: [[1, 1, 0], [2, 1, 0], [3, 1, x]], preview: {delete: 1, reject: 1}}
  - {deliver: [[1, 2, 0], [2, 2, 0], [3, 1, 0]], preview: {update: 2, delete: 1}}
  - {preview: {}}
---
name: nor in a feed's full load
columns: {id: int, day: int, n: int, seq: {type: int, IsStored: false}}
settings: {SequenceColumns: seq, MaxRejectedRows: 2, SourceFilterQuery: day >= (SELECT MAX(l.day) FROM <landing> AS l) - 1}
object: {FullLandingTable: dbo.full_<name>, FullAsOfQuery: SELECT 5 AS seq}
steps:
  - deliver: [[1, 1, 0, 1], [2, 2, 0, 1]]
  - {full: [[1, 1, 0], [2, 2, 0], [3, 3, x]], refused: which the source filter reads}
---
name: an old delivery adds no key behind a newer one
variants:
  the whole table: {}
  no deletes: {settings: {BronzeSkipDelete: true}}
steps:
  - {batch: {at: 2025-01-10}, deliver: [[1, a], [2, a]]}
  - {batch: {at: 2024-06-01}, deliver: [[1, a], [2, a], [3, a]], refused: [was last changed by batch 1, oldest first]}
  - {batch: same, deliver: [[1, a], [2, a]], history: unchanged}
---
name: a second delivery in one batch says how to go on
steps:
  - deliver: [[1, a]]
  - {batch: same, deliver: [[1, b]], refused: [was last changed by batch 1, roll the batch back first]}
---
name: no load uses a batch that is dated far ahead
steps:
  - {batch: {at: 2962-01-01}, deliver: [[1, a]], refused: [ahead of the clock, WHERE Batch_Execution_Id = 1]}
---
name: the refusal of a value names only what would help
columns: {id: int, n: "decimal(6,2)", day: date, v: varchar(3)}
steps:
  - {deliver: [[3000000000, 1, ~, a]], refused: "int: 3000000000. If the value is right, widen the type ("}
  - {deliver: [[1, 1, ~, long]], refused: "long. If the value is right, widen the type ("}
  - {deliver: [[1, "4,210.50", ~, a]], refused: "4,210.50. See NumberFormat ("}
  - {deliver: [[1, (310.25), ~, a]], refused: "(310.25). See NumberFormat ("}
  - {deliver: [[1, "12,50", ~, a]], refused: "12,50. If that is a decimal comma, see DecimalSeparator. For groups of digits, see NumberFormat ("}
  - {deliver: [[1, 2.50-, ~, a]], refused: "2.50-. See NumberFormat ("}
  - {deliver: [[1, 1.2E-1, ~, a]], refused: "1.2E-1. See NumberFormat ("}
  - {deliver: [[1, N/A, ~, a]], refused: "N/A. If it stands for NULL, see NullText ("}
  - {deliver: [[1, 1, 19000, a]], refused: "date: 19000. See DateFormat ("}
  - {deliver: [[1, 1, 2025-02-30, a]], refused: "2025-02-30 ("}
  - {deliver: [[1, 1, 1/2/2025, a]], refused: "1/2/2025. See DateFormat ("}
  - {deliver: [[1, 1, 20250201, a]], refused: "20250201. See DateFormat ("}
  - {deliver: [[1, 1, 2025/02/01, a]], refused: "2025/02/01. See DateFormat ("}
---
name: a timestamp without a zone is UTC, and another session's zone is never taken for it
targets: [spark]
quick: [spark35]
columns: {id: int, at: datetime2(0)}
project: {Defaults: {}}
session: {zone: Asia/Kolkata}
steps:
  - {deliver: [[1, 2025-01-02 05:30]], history: &utc [[1, 2025-01-02T05:30:00, 1, 0, low, high, 1, 0]]}
  - {deliver: [[1, 2025-01-02 05:30]], run: [load, preview], refused: ["Set TimeZone: Asia/Kolkata if", "Otherwise set TimeZone: UTC"]}
  - {deliver: [[1, 2025-01-02 05:30]], landing: typed, history: *utc}
  - {define: {object: {TimeZone: UTC}}, deliver: [[1, 2025-01-02 05:30]], history: *utc}
---
name: TimeZone converts the date that dates versions
columns: {id: int, v: varchar(3), at: {type: datetime2(0), IsStored: false}}
variants:
  a snapshot: {settings: {EffectiveDateColumn: at}, object: {TimeZone: Europe/Amsterdam}, selftest: [tsql, fabric]}
  a feed: {settings: {EffectiveDateColumn: at, SequenceColumns: at}, object: {TimeZone: Europe/Amsterdam}, project: {Lint: {sequence-in-local-time: allow}}}
steps:
  - {batch: {at: 2025-08-01}, deliver: [[1, a, 2025-01-01 10:00]]}
  - {batch: {at: 2025-08-02}, deliver: [[1, b, 2025-01-02 10:00]]}
  - batch: {at: 2025-08-03}
    deliver: [[1, c, 2025-07-02 10:00]]
    history:
      - [1, a, 1, 2, low, 2025-01-02T09:00:00, 0, 0]
      - [1, b, 2, 3, 2025-01-02T09:00:00, 2025-07-02T08:00:00, 0, 0]
      - [1, c, 3, 0, 2025-07-02T08:00:00, high, 1, 0]
---
name: a scope by the month of a local time ends at that zone's midnight
columns: {id: int, at: datetime2(0)}
session: {zone: UTC}
variants:
  a named zone:
    object: {TimeZone: Europe/Amsterdam}
    settings:
      BronzeDeleteFilterQuery:
        spark: SELECT at FROM <history> WHERE month(from_utc_timestamp(at, 'Europe/Amsterdam')) = 7
        tsql: SELECT at FROM <history> WHERE MONTH(at) = 7
  an offset:
    object: {TimeZone: "+02:00"}
    settings:
      BronzeDeleteFilterQuery:
        spark: SELECT at FROM <history> WHERE month(from_utc_timestamp(at, '+02:00')) = 7
        tsql: SELECT at FROM <history> WHERE MONTH(at) = 7
project: {Lint: {ineffective-setting: allow}}
steps:
  - deliver: [[1, 2025-07-01 00:30], [2, 2025-07-15 12:00], [3, 2025-08-01 00:30], [4, 2025-08-01 01:30]]
  # July comes without its first row. In UTC that row is in June, and the last two are in July.
  - {deliver: [[2, 2025-07-15 12:00]], preview: {delete: 1}}
---
name: where a local time is stored as it is, an offset converts it, and a value with its own is refused
targets: [tsql, fabric]
columns: {id: int, at: datetime2(0)}
settings: {EffectiveDateColumn: at}
object: {TimeZone: "-05:00"}
steps:
  - deliver: [[1, 2025-01-01 10:00]]
  - deliver: [[1, 2025-01-02 10:00]]
    history:
      - [1, 2025-01-01T10:00:00, 1, 2, low, 2025-01-02T15:00:00, 0, 0]
      - [1, 2025-01-02T10:00:00, 2, 0, 2025-01-02T15:00:00, high, 1, 0]
  - {deliver: [[1, 2025-01-03T10:00:00Z]], refused: has an offset}
  - {deliver: [[1, 2025-01-03T10:00:00-05:00]], refused: has an offset}
