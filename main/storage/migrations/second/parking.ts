/** Sessions whose turn met a usage limit or a lost network, and that go on by themselves. */
export const parking = `
CREATE TABLE parked_sessions (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  reason TEXT NOT NULL,
  message TEXT NOT NULL,
  -- When to try again. NULL while that try runs.
  until INTEGER,
  -- How often in a row it has been parked.
  times INTEGER NOT NULL
) WITHOUT ROWID
`
