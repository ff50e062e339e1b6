/** The tasks that agents have started. */
export const delegation = `
CREATE TABLE delegations (
  -- The task's first session, and the session that started it.
  child TEXT NOT NULL UNIQUE REFERENCES sessions (id) ON DELETE CASCADE,
  parent TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  task TEXT NOT NULL,
  -- The process that sees the child's work through, as JSON. It is cleared when that work has ended or was stopped.
  minder TEXT
);
CREATE INDEX delegations_by_parent ON delegations (parent);
CREATE INDEX delegations_at_work ON delegations (minder) WHERE minder IS NOT NULL
`
