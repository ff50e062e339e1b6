/** The audit log of the permission policy, and the rules that hold for one session. */
export const audit = `
CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  item INTEGER NOT NULL,
  agent TEXT NOT NULL,
  cwd TEXT NOT NULL,
  project TEXT NOT NULL,
  preset TEXT NOT NULL,
  tool TEXT NOT NULL,
  kind TEXT NOT NULL,
  effect TEXT NOT NULL,
  outcome TEXT NOT NULL,
  decided_by TEXT,
  -- What the request was reduced to, as JSON, for previews of new rules.
  actions TEXT NOT NULL,
  subject TEXT NOT NULL,
  reason TEXT NOT NULL,
  rule TEXT,
  note TEXT
);
CREATE INDEX audit_by_session ON audit (session_id);
CREATE INDEX audit_by_user ON audit (id) WHERE decided_by = 'user';

CREATE TABLE session_grants (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  rule TEXT NOT NULL,
  UNIQUE (session_id, rule)
);
`
