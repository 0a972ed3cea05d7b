name: preview and the views
selftest: all
steps:
  - {deliver: [[1, a], [2, b], [3, c]], batch: same, run: [views], preview: {insert: 3}}
  - {batch: next, run: [load]}
  - deliver: [[1, a], [2, b]]
  - deliver: [[1, x], [3, c], [4, d], [5, e]]
    preview: {insert: 2, update: 1, delete: 1, reinstate: 1}
    audit: []
    views:
      current:
        - [1, x, 3, 0, t3, high, 1, 0]
        - [3, c, 3, 0, t3, high, 1, 0]
        - [4, d, 3, 0, low, high, 1, 0]
        - [5, e, 3, 0, low, high, 1, 0]
      changes:
        - [1, a, 1, insert]
        - [2, b, 1, insert]
        - [3, c, 1, insert]
        - [3, c, 2, delete]
        - [1, x, 3, update]
        - [2, b, 3, delete]
        - [3, c, 3, reinstate]
        - [4, d, 3, insert]
        - [5, e, 3, insert]
      timeline:
        - [1, a, low, high, t1, t3]
        - [1, a, low, t3, t3, high]
        - [1, x, t3, high, t3, high]
        - [2, b, low, high, t1, t3]
        - [2, b, low, t3, t3, high]
        - [3, c, low, high, t1, t2]
        - [3, c, low, t2, t2, high]
        - [3, c, t3, high, t3, high]
        - [4, d, low, high, t3, high]
        - [5, e, low, high, t3, high]
---
name: preview and audit only read
steps:
  - deliver: [[1, a], [2, b]]
  - {deliver: [[1, x]], run: [preview, audit], history: unchanged}
---
name: the audit finds each kind of damage
selftest: all
quick: [fabric]
steps:
  - batches: [{id: 1}, {id: 2}, {id: 3}]
    plant:
      - [1, sound, 1, 2, low, t2, 0, 1]
      - [1, sound, 3, 0, t3, high, 1, 0]
      - [2, two latest, 1, 2, low, t2, 1, 1]
      - [2, two latest, 3, 0, t3, high, 1, 0]
      - [3, no latest, 1, 2, low, t2, 0, 0]
      - [4, overlap, 1, 3, low, t3, 0, 0]
      - [4, overlap, 3, 0, t2, high, 1, 0]
      - [5, gap, 1, 2, low, t2, 0, 0]
      - [5, gap, 3, 0, t3, high, 1, 0]
      - [6, backwards, 2, 3, t2, t1, 1, 1]
      - [7, live ended, 1, 0, low, t2, 1, 0]
      - [8, never ends, 1, 2, low, high, 1, 1]
      - [9, no batch, 7, 0, low, high, 1, 0]
      - [10, no ender, 1, 7, low, t2, 1, 1]
      - [11, flag is 2, 1, 0, low, high, 1, 2]
    audit:
      - [two latest rows, id = 2]
      - [no latest row, id = 3]
      - [overlap, id = 4]
      - [gap without a delete, id = 5]
      - [end before start, id = 6]
      - [flags against dates, id = 7]
      - [flags against dates, id = 8]
      - [unknown batch, id = 9]
      - [unknown batch, id = 10]
      - [flags against dates, id = 11]
