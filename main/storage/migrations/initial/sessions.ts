/** Sessions and what belongs to each, apart from its transcript. */
export const sessions = `
CREATE TABLE sessions (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  -- Set while a session is being imported or deleted, which may take many transactions.
  hidden INTEGER NOT NULL,
  agent TEXT NOT NULL,
  project TEXT NOT NULL,
  "group" TEXT,
  updated_at INTEGER NOT NULL,
  pinned INTEGER NOT NULL,
  archived INTEGER NOT NULL,
  agent_session_id TEXT,
  title TEXT NOT NULL,
  -- Without case and accents, for search.
  plain_title TEXT NOT NULL,
  -- The other fields of the SessionRecord, as JSON.
  rest TEXT NOT NULL
);
CREATE INDEX sessions_by_time ON sessions (updated_at);
CREATE INDEX sessions_pinned ON sessions (updated_at) WHERE pinned;
CREATE INDEX sessions_hidden ON sessions (key) WHERE hidden;
CREATE INDEX sessions_by_group ON sessions ("group") WHERE "group" IS NOT NULL;
CREATE INDEX sessions_by_agent_session ON sessions (agent_session_id) WHERE agent_session_id IS NOT NULL;

-- The latest change of every session, deleted ones included, for other processes to follow.
CREATE TABLE session_changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);

-- A row for each deletion whose traces may be left, with how far their removal has got.
CREATE TABLE erasures (id INTEGER PRIMARY KEY AUTOINCREMENT, stage TEXT NOT NULL DEFAULT 'new');

-- Lists of commands and options are long and alike, so sessions share them by hash.
CREATE TABLE shared_lists (hash TEXT PRIMARY KEY, list TEXT NOT NULL);
CREATE TABLE session_controls (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  commands TEXT,
  options TEXT,
  rest TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE leases (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  pid INTEGER NOT NULL,
  started TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE view_state (session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE, key TEXT NOT NULL, value TEXT NOT NULL);
CREATE INDEX view_state_by_key ON view_state (session_id, key);
`
