name: a key delivered twice
selftest: all
quick: [fabric]
steps:
  - {deliver: [[1, a], [1, b]], refused: [delivered twice, id = 1]}
  - {deliver: [[1, a], ["01", a]], refused: [delivered twice, id = 1]}
  - deliver: [[1, a], [2, b]]
  - {deliver: [[1, a], [1, a], [2, b]], refused: [delivered twice, id = 1]}
  - {deliver: [[1, x], [7, a], [7, b]], run: [load, merge, delete, preview], refused: [delivered twice, id = 7]}
---
name: a NULL in a key
selftest: all
quick: [fabric]
columns: {a: int, b: varchar(3), v: int}
key: [a, b]
steps:
  - {deliver: [[1, x, 1], [1, ~, 2]], run: [load, delete], refused: NULL in key column b}
  - {deliver: [[" ", x, 1]], run: [merge], refused: NULL in key column a}
  - {deliver: [[1, x, 1], [1, y, 2], [2, x, 3], [1, y, 4]], refused: [delivered twice, "a = 1, b = y"]}
---
name: a value that does not fit
selftest: all
quick: [spark35]
columns: {id: int, qty: tinyint, day: date, code: varchar(3), name: {type: varchar(9), IsNullable: false}}
steps:
  - deliver: [&good [1, 255, 2024-02-29, abc, ""], [2, 0, ~, ~, b]]
  - {deliver: [*good, [3, many, ~, ~, c]], run: [load, delete], refused: [is not a valid tinyint, qty, many]}
  - {deliver: [*good, [3, 256, ~, ~, c]], refused: [is not a valid tinyint, qty, "256"]}
  - {deliver: [*good, [3, ~, 2025-02-29, ~, c]], run: [merge], refused: [is not a valid date, day, 2025-02-29]}
  - {deliver: [*good, [3, ~, ~, abcd, c]], refused: [is not a valid varchar(3), code]}
  - {deliver: [*good, [3, ~, ~, ~, ~]], refused: ["is NULL, but IsNullable is false", name]}
  # Read as NULL, this would be no change at all.
  - {deliver: [*good, [2, 0, soon, ~, b]], refused: [is not a valid date, soon]}
---
name: a key that is no number
steps:
  - {deliver: [[one, a]], refused: [is not a valid int, one]}
---
name: a typed value that does not fit
selftest: [tsql, fabric]
columns: {id: int, n: smallint, amount: "decimal(5,2)", day: date, raw: varbinary(2)}
landing: {n: "decimal(12,1)", amount: "decimal(12,4)", day: datetime2(6), raw: varbinary(10)}
session: {zone: UTC}
steps:
  - deliver: [[1, 2.0, 1.005, 2025-01-02, 0x0102]]
    history: [[1, 2, 1.01, 2025-01-02, 0x0102, 1, 0, low, high, 1, 0]]
  - {deliver: [[1, 1.9, ~, ~, ~]], refused: is not a valid smallint}
  - {deliver: [[1, 40000, ~, ~, ~]], refused: is not a valid smallint}
  - {deliver: [[1, ~, 999.995, ~, ~]], refused: "is not a valid decimal(5,2)"}
  - {deliver: [[1, ~, ~, 2025-01-02T00:00:01, ~]], refused: is not a valid date}
  - {deliver: [[1, ~, ~, ~, 0x010203]], refused: is not a valid varbinary(2)}
  - {deliver: [[1, 2.5, ~, ~, ~]], landing: {n: float}, refused: is not a valid smallint}
---
name: no usable batch, even for an empty delivery
variants:
  load: {selftest: all}
  two steps: {run: [delete, merge]}
  skip-delete: {settings: {BronzeSkipDelete: true}}
steps:
  - {batches: [], deliver: [[1, a]], refused: no current batch}
  - {batches: [], deliver: [], refused: no current batch}
  - {batches: [{id: 1}, {id: 2}, {id: 2, at: t3}], deliver: [], refused: is repeated}
  - {batches: [{id: 0}], deliver: [[1, a]], refused: is not positive}
  - {batches: [{id: -3}], deliver: [], refused: is not positive}
---
name: a second change in one batch
selftest: all
steps:
  - deliver: [[1, a], [2, b], [3, c]]
  - {batch: same, deliver: [[1, x], [2, b], [3, c]], refused: [was last changed by batch 1, id = 1]}
  - deliver: [[1, a], [2, b]]
  - {batch: same, deliver: [[1, a], [2, b], [3, c]], refused: [was last changed by batch 2, id = 3]}
  - {batch: same, deliver: [[1, a]], refused: has already deleted from}
---
name: a batch may go on with keys that it has not changed
steps:
  - deliver: [[1, a], [2, b], [3, c]]
  - {batch: same, deliver: [[1, a], [2, b]], refused: was last changed by batch 1}
  - deliver: [[1, x], [2, b], [3, c]]
  - batch: same
    deliver: [[1, x], [2, y], [4, d]]
    history:
      - [1, a, 1, 2, low, t2, 0, 0]
      - [1, x, 2, 0, t2, high, 1, 0]
      - [2, b, 1, 2, low, t2, 0, 0]
      - [2, y, 2, 0, t2, high, 1, 0]
      - [3, c, 1, 2, low, t2, 1, 1]
      - [4, d, 2, 0, low, high, 1, 0]
---
name: a batch dated before the last change, though that starts at the low date
steps:
  - {batch: {at: t3}, deliver: [[1, a]]}
  - {batch: {at: t1}, deliver: [[1, b]], refused: was last changed by batch 1}
  - {batch: {at: t3}, deliver: [], refused: was last changed by batch 1}
---
name: two steps refuse together what one step refuses
steps:
  - deliver: [[1, a], [2, b]]
  - deliver: [[1, x], [2, b]]
  - {batch: same, deliver: [[1, y]], run: [load, delete, merge], refused: was last changed by batch 2}
---
name: a wider type without its migration
selftest: [tsql, fabric]
quick: [fabric]
settings: {AllowEmptyDelivery: true}
columns: {id: int, amount: "decimal(18,2)"}
steps:
  - deliver: [[1, 1.25]]
  - define: {columns: {id: int, amount: "decimal(20,4)"}}
    deliver: [[1, 1.2549]]
    run: [load, merge, delete, preview]
    refused: [histc diff, amount]
  - {deliver: [], refused: histc diff}
---
name: a key column dropped without a migration
columns: {a: int, b: int, v: varchar(10)}
key: [a, b]
steps:
  - deliver: [[1, 1, x], [1, 2, x]]
  - define: {columns: {a: int, v: varchar(10)}, key: [a]}
    deliver: [[1, x]]
    refused: [histc diff, a = 1]
---
name: a new column without its migration
selftest: all
quick: [fabric]
steps:
  - define: {columns: {id: int, v: varchar(10), w: int}}
    deliver: [[1, a, 1]]
    run: [load, preview]
    refused: histc diff
