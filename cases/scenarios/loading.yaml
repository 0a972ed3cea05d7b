name: update, delete in place and insert
columns: {id: int, closed: datetime2(3), rate: "decimal(9,2)"}
variants:
  from text: {}
  from typed columns: {landing: typed, quick: [spark41, fabric], session: {stock: yes}, selftest: [tsql, fabric]}
  in two steps: {run: [delete, merge], quick: [spark35]}
steps:
  - deliver: [[1, ~, 80], [2, 2024-11-05T09:00:00Z, 95.5], [3, ~, ~]]
  - deliver: [[1, 2025-03-02T16:45:10.250Z, 80], [3, ~, ~], [4, ~, 110]]
    history:
      - [1, ~, 80, 1, 2, low, t2, 0, 0]
      - [1, 2025-03-02T16:45:10.250Z, 80, 2, 0, t2, high, 1, 0]
      - [2, 2024-11-05T09:00:00Z, 95.5, 1, 2, low, t2, 1, 1]
      - [3, ~, ~, 1, 0, low, high, 1, 0]
      - [4, ~, 110, 2, 0, low, high, 1, 0]
---
name: deletes, returns and changes over five batches
# 1 stays. 2 is deleted once. 3 comes and goes. 4 changes and then stays. 5 goes late. 6 returns changed.
variants:
  in one step: {quick: [fabric], selftest: [tsql, fabric]}
  in two steps: {run: [delete, merge]}
steps:
  - deliver: [[1, a], [2, b], [3, c], [4, d], [5, e], [6, f]]
  - deliver: [[1, a], [4, x], [5, e]]
  - deliver: [[1, a], [3, c], [4, x]]
  - deliver: [[1, a], [4, x], [6, y]]
  - deliver: [[1, a], [3, c], [4, x], [6, y]]
    history:
      - [1, a, 1, 0, low, high, 1, 0]
      - [2, b, 1, 2, low, t2, 1, 1]
      - [3, c, 1, 2, low, t2, 0, 1]
      - [3, c, 3, 4, t3, t4, 0, 1]
      - [3, c, 5, 0, t5, high, 1, 0]
      - [4, d, 1, 2, low, t2, 0, 0]
      - [4, x, 2, 0, t2, high, 1, 0]
      - [5, e, 1, 3, low, t3, 1, 1]
      - [6, f, 1, 2, low, t2, 0, 1]
      - [6, y, 4, 0, t4, high, 1, 0]
  - {run: [load], history: unchanged}
---
name: an empty delivery that is allowed deletes everything, once
settings: {AllowEmptyDelivery: true}
steps:
  - {deliver: [], history: []}
  - deliver: [[1, a], [2, b]]
  - deliver: []
    history: [[1, a, 2, 3, low, t3, 1, 1], [2, b, 2, 3, low, t3, 1, 1]]
  - {deliver: [], history: unchanged}
---
name: NULL, blank, letter case and spaces are all changes
selftest: all
quick: [spark41, fabric]
steps:
  - deliver: [[1, ~], [2, delft], [3, " a"], [4, ~], [5, ~], [6, ""], [7, e]]
  - deliver: [[1, x], [2, Delft], [3, a], [4, ""], [5, ~], [6, " "], [7, e]]
  - deliver: [[1, ~], [2, Delft], [3, "a "], [4, ""], [5, ~], [6, " "], [7, é]]
    history:
      - [1, ~, 1, 2, low, t2, 0, 0]
      - [1, x, 2, 3, t2, t3, 0, 0]
      - [1, ~, 3, 0, t3, high, 1, 0]
      - [2, delft, 1, 2, low, t2, 0, 0]
      - [2, Delft, 2, 0, t2, high, 1, 0]
      - [3, " a", 1, 2, low, t2, 0, 0]
      - [3, a, 2, 3, t2, t3, 0, 0]
      - [3, "a ", 3, 0, t3, high, 1, 0]
      - [4, ~, 1, 2, low, t2, 0, 0]
      - [4, "", 2, 0, t2, high, 1, 0]
      - [5, ~, 1, 0, low, high, 1, 0]
      - [6, "", 1, 2, low, t2, 0, 0]
      - [6, " ", 2, 0, t2, high, 1, 0]
      - [7, e, 1, 3, low, t3, 0, 0]
      - [7, é, 3, 0, t3, high, 1, 0]
---
name: values are compared column by column, to the last character
selftest: [tsql, fabric]
columns: {id: int, a: varchar(max), b: nvarchar(5), raw: varbinary(4)}
steps:
  - deliver: [[1, !text [[x, 8999], a], ~, ~], [2, ab, c, ~], [3, q, ~, ~], [4, ~, ~, 0x01]]
  - deliver: [[1, !text [[x, 8999], b], ~, ~], [2, a, bc, ~], [3, ~, q, ~], [4, ~, ~, 0x0100]]
    history:
      - [1, !text [[x, 8999], a], ~, ~, 1, 2, low, t2, 0, 0]
      - [1, !text [[x, 8999], b], ~, ~, 2, 0, t2, high, 1, 0]
      - [2, ab, c, ~, 1, 2, low, t2, 0, 0]
      - [2, a, bc, ~, 2, 0, t2, high, 1, 0]
      - [3, q, ~, ~, 1, 2, low, t2, 0, 0]
      - [3, ~, q, ~, 2, 0, t2, high, 1, 0]
      - [4, ~, ~, 0x01, 1, 2, low, t2, 0, 0]
      - [4, ~, ~, 0x0100, 2, 0, t2, high, 1, 0]
---
name: another spelling of a value is no change
columns: {id: int, amount: "decimal(6,2)", flag: bit, day: date}
steps:
  - deliver: [[1, 1.5, 1, 2025-01-02]]
  - {deliver: [[" 01", 1.500, "TRUE", "2025-01-02 00:00:00"]], history: unchanged}
  - {deliver: [[1, 1.5, 1, 2025-01-02]], landing: typed, history: unchanged}
---
name: keys that differ in case or padding are different keys on Spark and DuckDB
targets: [spark, duckdb]
columns: {id: varchar(5), v: int}
steps:
  - deliver: [[a, 1], [A, 2], ["a ", 3]]
    history:
      - [a, 1, 1, 0, low, high, 1, 0]
      - [A, 2, 1, 0, low, high, 1, 0]
      - ["a ", 3, 1, 0, low, high, 1, 0]
---
name: keys that SQL Server calls equal are one key
targets: [tsql]
columns: {id: varchar(5), v: int}
steps:
  - {deliver: [[a, 1], [A, 2]], refused: delivered twice}
  - {deliver: [[a, 1], ["a ", 3]], refused: delivered twice}
  - deliver: [[a, 1], [b, 2]]
  - deliver: [[A, 1], ["b ", 2]]
    history:
      - [a, 1, 3, 4, low, t4, 0, 0]
      - [A, 1, 4, 0, t4, high, 1, 0]
      - [b, 2, 3, 4, low, t4, 0, 0]
      - ["b ", 2, 4, 0, t4, high, 1, 0]
  - {rollback: current, history: [[a, 1, 3, 0, low, high, 1, 0], [b, 2, 3, 0, low, high, 1, 0]]}
---
name: Fabric tells keys apart by case but not by padding
targets: [fabric]
columns: {id: varchar(5), v: int}
steps:
  - {deliver: [[a, 1], ["a ", 3]], refused: delivered twice}
  - deliver: [[a, 1], [A, 2]]
  - deliver: [["a ", 1], [A, 2]]
    history:
      - [a, 1, 2, 3, low, t3, 0, 0]
      - ["a ", 1, 3, 0, t3, high, 1, 0]
      - [A, 2, 2, 0, low, high, 1, 0]
---
name: a table of key columns only
selftest: [tsql]
columns: {a: int, b: varchar(3)}
key: [a, b]
steps:
  - deliver: [[1, x], [1, y], [2, x]]
  - deliver: [[1, x], [2, y]]
  - deliver: [[1, x], [1, y], [2, y]]
    history:
      - [1, x, 1, 0, low, high, 1, 0]
      - [1, y, 1, 2, low, t2, 0, 1]
      - [1, y, 3, 0, t3, high, 1, 0]
      - [2, x, 1, 2, low, t2, 1, 1]
      - [2, y, 2, 0, low, high, 1, 0]
---
name: each of the two steps does only its own half
selftest: all
steps:
  - deliver: [[1, a], [2, b]]
  - deliver: [[1, x], [3, c]]
    run: [delete]
    history: [[1, a, 1, 0, low, high, 1, 0], [2, b, 1, 2, low, t2, 1, 1]]
  - deliver: [[3, c]]
    run: [merge]
    history: [[1, a, 1, 0, low, high, 1, 0], [2, b, 1, 2, low, t2, 1, 1], [3, c, 3, 0, low, high, 1, 0]]
---
name: a load that is stopped after any statement can be run again
quick: [spark35]
steps:
  - deliver: [[1, a], [2, b]]
  - deliver: [[1, x], [3, c]]
    interrupted: yes
    history:
      - [1, a, 1, 2, low, t2, 0, 0]
      - [1, x, 2, 0, t2, high, 1, 0]
      - [2, b, 1, 2, low, t2, 1, 1]
      - [3, c, 2, 0, low, high, 1, 0]
  - rollback: current
    interrupted: yes
    history: [[1, a, 1, 0, low, high, 1, 0], [2, b, 1, 0, low, high, 1, 0]]
---
name: creating the tables again loses nothing
selftest: [tsql]
session: {stock: yes}
steps:
  - deliver: [[1, a]]
  - deliver: [[1, b]]
  - {run: [_batch/create, create, views, views], history: unchanged}
  - deliver: [[1, c]]
    history: [[1, a, 1, 2, low, t2, 0, 0], [1, b, 2, 3, t2, t3, 0, 0], [1, c, 3, 0, t3, high, 1, 0]]
    audit: []
---
name: rows are found by flag after the low and high dates change
steps:
  - deliver: [[1, a], [2, b], [3, c]]
  - define: {project: {LowDate: 1970-01-01, HighDate: 2999-12-31}}
    deliver: [[1, b], [3, c], [4, d]]
    history:
      - [1, a, 1, 2, low, t2, 0, 0]
      - [1, b, 2, 0, t2, 2999-12-31, 1, 0]
      - [2, b, 1, 2, low, t2, 1, 1]
      - [3, c, 1, 0, low, high, 1, 0]
      - [4, d, 2, 0, 1970-01-01, 2999-12-31, 1, 0]
---
name: landing columns of other types than the declared ones, and one that is not declared
selftest: [tsql, fabric]
columns: {id: bigint, code: varchar(10), flag: bit, amount: "decimal(9,2)", ratio: float, at: datetime2(0), day: varchar(10)}
landing: {id: smallint, code: int, flag: int, amount: money, ratio: "decimal(5,2)", at: date, day: date, extra: int}
session: {zone: UTC}
steps:
  - deliver: [[1, 42, 1, 1234567.25, 0.1, 2025-01-02, 2025-01-02, 7]]
    history: &loaded [[1, 42, 1, 1234567.25, 0.1, 2025-01-02, 2025-01-02, 1, 0, low, high, 1, 0]]
  - {deliver: [[1, 42, 1, 1234567.25, 0.1, 2025-01-02, 2025-01-02]], landing: text, history: *loaded}
  - {deliver: [[1, 42, 2, ~, ~, ~, ~, ~]], refused: is not a valid bit}
---
name: float keys, where zero has two signs
selftest: [tsql]
columns: {id: float, v: float}
settings: {BronzeDeleteFilterQuery: SELECT v FROM <landing>}
steps:
  - deliver: [[0, 1], [0.1, 1]]
  - {deliver: [[0.0, 1], [-0.0, 1]], refused: delivered twice}
  - deliver: [[-0.0, 1]]
    history: [[0, 1, 1, 0, low, high, 1, 0], [0.1, 1, 1, 3, low, t3, 1, 1]]
---
name: three-part names on Spark
targets: [spark]
project: {Landing: {Database: spark_catalog}, History: {Database: spark_catalog}}
settings: {BronzeDeleteFilterQuery: SELECT v FROM Bronze.<history> WHERE v = 'b', AllowEmptyDelivery: true}
steps:
  - deliver: [[1, a], [2, b]]
  - deliver: []
    run: [load, views]
    history: [[1, a, 1, 0, low, high, 1, 0], [2, b, 1, 2, low, t2, 1, 1]]
  - {rollback: current, views: {current: [[1, a, 1, 0, low, high, 1, 0], [2, b, 1, 0, low, high, 1, 0]]}}
