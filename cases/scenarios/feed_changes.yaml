name: an event takes effect at its date, though its batch began earlier
selftest: all
columns: {id: int, v: varchar(10), seq: {type: int, IsStored: false}, made: {type: datetime2(6), IsStored: false}}
settings: {SequenceColumns: seq, EffectiveDateColumn: made}
steps:
  - {batch: {at: d2}, deliver: [[1, a, 1, d1]]}
  - batch: {at: d3}
    deliver: [[1, b, 2, d4], [1, c, 3, d5], [1, d, 4, d6]]
    history:
      - [1, a, 1, 2, low, d4, 0, 0]
      - [1, b, 2, 2, d4, d5, 0, 0]
      - [1, c, 2, 2, d5, d6, 0, 0]
      - [1, d, 2, 0, d6, high, 1, 0]
    audit: []
---
name: what a full load found gives way to the events that come after it
columns: {id: int, v: varchar(10), seq: {type: int, IsStored: false}, made: {type: datetime2(6), IsStored: false}}
settings: {SequenceColumns: seq, EffectiveDateColumn: made}
object: {FullLandingTable: dbo.full_<name>, FullAsOfQuery: SELECT 8 AS seq}
steps:
  - {batch: {at: d2}, deliver: [[1, a, 1, d1]], run: [views, load]}
  - {batch: {at: d12}, full: [[1, b]]}
  - batch: {at: d20}
    deliver: [[1, b, 7, d7], [1, c, 10, d10], [1, d, 18, d18]]
    history:
      - [1, a, 1, 3, low, d7, 0, 0]
      - [1, b, 3, 3, d7, d10, 0, 0]
      - [1, c, 3, 3, d10, d18, 0, 0]
      - [1, d, 3, 0, d18, high, 1, 0]
    believed:
      d12: [[1, a, low, d12], [1, b, d12, high]]
      d20: [[1, a, low, d7], [1, b, d7, d10], [1, c, d10, d18], [1, d, d18, high]]
  - {rollback: current, history: [[1, a, 1, 2, low, d12, 0, 0], [1, b, 2, 0, d12, high, 1, 0]], audit: []}
---
name: an extract keeps its sequence, and is refused if it is older than its as-of
quick: [fabric]
selftest: [tsql, fabric]
columns: {id: int, v: varchar(10), made: datetime2(0)}
settings: {SequenceColumns: made, EffectiveDateColumn: made}
object: {FullLandingTable: dbo.full_<name>, FullAsOfQuery: SELECT made FROM dbo.mark_<name>}
variants:
  from text: {}
  from typed columns: {landing: typed}
steps:
  - deliver: [[1, a, d1], [2, a, d1], [3, a, d1], [1, b, d5], [4, new, d5]]
  - tables: {dbo.mark_<name>: {columns: {made: datetime2(0)}, rows: [[d8]]}}
    full: [[1, a, d1], [2, a, d1], [3, a, d1]]
    refused: older than its as-of
  - batch: same
    full: [[1, b, d5], [2, missed, d6], [4, new, d5], [5, unseen, d7]]
    history:
      - [1, a, d1, 1, 1, low, d5, 0, 0]
      - [1, b, d5, 1, 0, d5, high, 1, 0]
      - [2, a, d1, 1, 2, low, d6, 0, 0]
      - [2, missed, d6, 2, 0, d6, high, 1, 0]
      - [3, a, d1, 1, 2, low, t2, 1, 1]
      - [4, new, d5, 1, 0, low, high, 1, 0]
      - [5, unseen, d7, 2, 0, low, high, 1, 0]
  # It was stamped before the as-of, and committed after the extract.
  - {deliver: [[1, c, "2025-01-07T23:59:00Z"]], preview: {update: 1}}
  - {full: [[1, b, d5], [2, missed, d6], [4, new, d5], [5, unseen, d7]], history: unchanged, events: unchanged}
  - tables: {dbo.mark_<name>: {columns: {made: datetime2(0)}, rows: [[d15]]}}
    full: [[1, c, "2025-01-07T23:59:00Z"], [2, missed, d6], [3, a, d1], [4, new, d5], [5, unseen, d7]]
    history:
      - [1, a, d1, 1, 1, low, d5, 0, 0]
      - [1, b, d5, 1, 3, d5, "2025-01-07T23:59:00Z", 0, 0]
      - [1, c, "2025-01-07T23:59:00Z", 3, 0, "2025-01-07T23:59:00Z", high, 1, 0]
      - [2, a, d1, 1, 2, low, d6, 0, 0]
      - [2, missed, d6, 2, 0, d6, high, 1, 0]
      - [3, a, d1, 1, 2, low, t2, 0, 1]
      - [3, a, d15, 5, 0, t5, high, 1, 0]
      - [4, new, d5, 1, 0, low, high, 1, 0]
      - [5, unseen, d7, 2, 0, low, high, 1, 0]
  - {tables: {dbo.mark_<name>: {columns: {made: datetime2(0)}, rows: [["2999-01-01T00:00:00Z"]]}}, run: [reconcile], refused: FullAsOfQuery}
---
name: a full load follows the feed in one batch, once
columns: {id: int, v: varchar(10), seq: {type: int, IsStored: false}}
settings: {SequenceColumns: seq}
object: {FullLandingTable: dbo.full_<name>, FullAsOfQuery: SELECT MAX(seq) AS seq FROM <landing>}
landing: typed
steps:
  - deliver: [[1, a, 1], [2, a, 2], [3, a, 3]]
  - deliver: [[1, b, 4], [3, b, 5]]
  - batch: same
    full: [[1, b], [3, newer], [4, missed]]
    history:
      - [1, a, 1, 2, low, t2, 0, 0]
      - [1, b, 2, 0, t2, high, 1, 0]
      - [2, a, 1, 2, low, t2, 1, 1]
      - [3, a, 1, 2, low, t2, 0, 0]
      - [3, b, 2, 0, t2, high, 1, 0]
      - [4, missed, 2, 0, low, high, 1, 0]
  - {batch: same, full: [[1, b], [3, b], [4, other]], refused: begin a new batch}
  - {rollback: current, history: !keys [1, 3, a, 1, 0, low, high, 1, 0]}
---
name: a source filter keeps the same rows in a full load
columns: {id: int, country: char(2), op: {type: int, IsStored: false}, seq: {type: int, IsStored: false}}
settings: {SequenceColumns: [seq, op], DeletedWhen: op = 1, SourceFilterQuery: op <> 3 AND (op = 1 OR country = 'NL')}
object: {FullLandingTable: dbo.full_<name>, FullAsOfQuery: "SELECT 9 AS seq, 9 AS op"}
steps:
  - {full: [[1, NL], [2, DE], [3, ~]], history: [[1, NL, 1, 0, low, high, 1, 0]]}
---
name: a rejected row is sent again after its column is widened, and late events still find their place
columns: {id: int, v: varchar(3), seq: {type: int, IsStored: false}, made: {type: datetime2(6), IsStored: false}}
settings: {SequenceColumns: seq, EffectiveDateColumn: made, MaxRejectedRows: 5}
steps:
  - deliver: [[1, a, 1, d1], [1, longer, 2, d2], [1, c, 4, d4]]
  - define: {columns: {id: int, v: varchar(10), seq: {type: bigint, IsStored: false}, made: {type: datetime2(6), IsStored: false}}}
    migrate: run
    deliver: [[1, longer, 2, d2], [1, b, 3, d3]]
    history:
      - [1, a, 1, 2, low, d2, 0, 0]
      - [1, longer, 2, 2, d2, d3, 0, 0]
      - [1, b, 2, 2, d3, d4, 0, 0]
      - [1, c, 1, 0, d4, high, 1, 0]
---
name: a column that is removed merges no versions, and a rollback keeps its values
columns: {id: int, v: varchar(10), w: int, made: {type: datetime2(6), IsStored: false}}
settings: {SequenceColumns: made, EffectiveDateColumn: made}
steps:
  - deliver: [[1, a, 1, d1], [1, b, 7, d5], [2, a, 1, d1], [2, a, 2, d5]]
    history: &before
      - [1, a, 1, 1, 1, low, d5, 0, 0]
      - [1, b, 7, 1, 0, d5, high, 1, 0]
      - [2, a, 1, 1, 1, low, d5, 0, 0]
      - [2, a, 2, 1, 0, d5, high, 1, 0]
  - deliver: [[1, b, 7, d3]]
  - {define: {columns: {id: int, v: varchar(10), made: {type: datetime2(6), IsStored: false}}}, migrate: none}
  - {rollback: 2, history: *before}
  - {deliver: [[2, a, d3], [2, a, d9]], history: *before}
---
name: a sequence that starts again is refused, until it gains a generation
quick: [fabric]
selftest: [tsql]
columns: {id: int, v: varchar(10), gone: {type: bit, IsStored: false}, seq: {type: varchar(12), IsStored: false}, made: {type: datetime2(6), IsStored: false}}
settings: {SequenceColumns: seq, DeletedWhen: gone = 1, EffectiveDateColumn: made}
steps:
  - deliver: [[1, a, 0, "900", d10], [2, a, 0, "9", d10]]
  - {deliver: [[1, b, 0, "3", d40], [1, ~, 1, "4", d41]], run: [load, preview], refused: [has started again, generation]}
  - {batch: same, deliver: [[2, b, 0, "10", d40]], refused: has started again}
  - {batch: same, deliver: [[3, a, 0, 0/FFFF28, d40], [3, b, 0, 0/1000060, d41]], refused: has started again}
  - define:
      columns: {id: int, v: varchar(10), gone: {type: bit, IsStored: false}, seq: {type: varchar(12), IsStored: false}, made: {type: datetime2(6), IsStored: false}, generation: {type: int, IsStored: false}}
      settings: {SequenceColumns: [generation, seq], DeletedWhen: gone = 1, EffectiveDateColumn: made}
    migrate: run
    batch: same
    deliver: [[1, b, 0, "3", d40, 2], [1, ~, 1, "4", d41, 2], [2, b, 0, "1", d40, 2], [2, c, 0, "1", d41, 3]]
    history:
      - [1, a, 1, 2, low, d40, 0, 0]
      - [1, b, 2, 2, d40, d41, 1, 1]
      - [2, a, 1, 2, low, d40, 0, 0]
      - [2, b, 2, 2, d40, d41, 0, 0]
      - [2, c, 2, 0, d41, high, 1, 0]
    audit: []
---
name: a date in the sequence that is ahead of the clock is a bad value
columns: {id: int, v: varchar(10), made: datetime2(0)}
settings: {SequenceColumns: made, EffectiveDateColumn: made}
steps:
  - {deliver: [[1, a, "2999-01-01T00:00:00Z"]], refused: ahead of the clock}
  - define: {settings: {SequenceColumns: made, EffectiveDateColumn: made, MaxRejectedRows: 1}}
    migrate: run
    deliver: [[1, a, "2999-01-01T00:00:00Z"], [1, b, d2]]
    history: [[1, b, d2, 2, 0, low, high, 1, 0]]
---
name: a feed's rejects stay when its batch is run again
columns: {id: int, n: int, seq: int}
settings: {SequenceColumns: seq, MaxRejectedRows: 5}
steps:
  - {deliver: [[1, bad, 1], [2, 1, 1]], rejects: &one [[1, id = 1, not a valid int, "1", bad, "1"]]}
  - {batch: same, deliver: [], rejects: *one}
  - batch: same
    deliver: [[1, bad, 1], [1, bad, 2]]
    rejects: [[1, id = 1, not a valid int, "1", bad, "1"], [1, id = 1, not a valid int, "1", bad, "2"]]
---
name: an event from before the last snapshot is late
columns: {id: int, v: varchar(10)}
steps:
  - {batch: {at: d10}, deliver: [[1, a], [2, a], [3, a]]}
  - {batch: {at: d20}, deliver: [[1, b], [2, a]]}
  - define:
      columns: {id: int, v: varchar(10), seq: {type: int, IsStored: false}, made: {type: datetime2(6), IsStored: false}}
      settings: {SequenceColumns: seq, EffectiveDateColumn: made}
    migrate: run
    batch: {at: d30}
    deliver: [[1, older, 15, d15], [2, older, 5, d5], [2, newer, 25, d25], [3, older, 15, d15]]
    history:
      - [1, a, 1, 2, low, d20, 0, 0]
      - [1, b, 2, 0, d20, high, 1, 0]
      - [2, a, 1, 3, low, d25, 0, 0]
      - [2, newer, 3, 0, d25, high, 1, 0]
      - [3, a, 1, 2, low, d20, 1, 1]
---
name: a key with a collation of its own tells letter case apart
columns: {id: {type: varchar(5), Collation: Latin1_General_100_BIN2}, gone: {type: bit, IsStored: false}, seq: {type: int, IsStored: false}}
settings: {SequenceColumns: seq, DeletedWhen: gone = 1, MaxRejectedRows: 1}
steps:
  - deliver: [[a, 0, 1], [A, 0, 2]]
  - {deliver: [[a, 1, 3]], history: [[a, 1, 2, low, t2, 1, 1], [A, 1, 0, low, high, 1, 0]]}
---
name: a delete may hold a date that Spark 3.5 cannot write
quick: [spark35]
session: {stock: yes}
columns: {id: int, day: date, at: datetime2(0), gone: {type: bit, IsStored: false}, seq: {type: int, IsStored: false}}
settings: {SequenceColumns: seq, DeletedWhen: gone = 1}
steps:
  - deliver: [[1, 2025-01-01, d1, 0, 1]]
  - {deliver: [[1, 0001-01-03, "0001-01-03T00:00:00Z", 1, 2]], history: [[1, 2025-01-01, d1, 1, 2, low, t2, 1, 1]]}
---
name: events that commit after those of a later batch are applied by the next load
targets: [spark]
columns: {id: int, v: varchar(10), seq: {type: int, IsStored: false}}
settings: {SequenceColumns: seq}
steps:
  - deliver: [[1, a, 1], [2, a, 1]]
  - {batch: next}
  - deliver: [[2, b, 3]]
  - damage:
      - INSERT INTO <history>_events SELECT id, 'b', 2, 2, 0, 0, TIMESTAMP '2025-03-02 22:30:00.123456Z', Row_Low_Date, 99, Row_Definition_Id, 0 FROM <history>_events WHERE id = 1
  - deliver: []
    history:
      - [1, a, 1, 2, low, t2, 0, 0]
      - [1, b, 2, 0, t2, high, 1, 0]
      - [2, a, 1, 3, low, t3, 0, 0]
      - [2, b, 3, 0, t3, high, 1, 0]
