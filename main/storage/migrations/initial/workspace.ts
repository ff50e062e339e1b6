/** Checkpoints and worktrees. */
export const workspace = `
-- "before" and "after" are snapshots of the work tree at "root", in the store of the repository at "origin".
CREATE TABLE checkpoints (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  origin TEXT NOT NULL,
  root TEXT NOT NULL,
  kind TEXT NOT NULL,
  item INTEGER,
  label TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  "before" TEXT NOT NULL,
  "after" TEXT,
  -- JSON arrays: the paths that changed, and those where a rewind replaced somebody else's work.
  paths TEXT NOT NULL DEFAULT '[]',
  overwritten TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX checkpoints_by_session ON checkpoints (session_id);
CREATE INDEX checkpoints_by_root ON checkpoints (root, ended_at);

-- A worktree may serve several sessions, and may outlive them all.
CREATE TABLE worktrees (root TEXT PRIMARY KEY, origin TEXT NOT NULL, record TEXT NOT NULL);
`
