/** A summary of each finished turn, and a search index that is to be filled again, since it now has more of an item's words. */
export const history = `
-- Every measure is null where the agent did not report it.
CREATE TABLE finished_turns (
  session INTEGER NOT NULL REFERENCES sessions (key) ON DELETE CASCADE,
  -- The item and the time of the turn's finish.
  last_item INTEGER NOT NULL,
  at INTEGER NOT NULL,
  agent TEXT NOT NULL,
  model TEXT,
  working_ms INTEGER,
  tokens REAL,
  cost REAL,
  -- What the agent said that the whole session had cost by then.
  cost_so_far REAL,
  currency TEXT,
  -- A Routine, as JSON, when the turn has calls to fold.
  routine TEXT,
  PRIMARY KEY (session, last_item)
) WITHOUT ROWID;
CREATE INDEX finished_turns_by_time ON finished_turns (at);

-- The sessions whose turns have no rows yet.
CREATE TABLE turns_backlog (session INTEGER PRIMARY KEY REFERENCES sessions (key) ON DELETE CASCADE);
INSERT INTO turns_backlog SELECT key FROM sessions;

INSERT INTO search (search) VALUES ('delete-all');
REPLACE INTO search_backlog SELECT id FROM runs;

-- The stored layout no longer repeats its sessions' titles.
UPDATE view_state SET value = json_replace(value, '$.panels', json((
  SELECT json_group_object(panel.key, json_remove(panel.value, '$.title')) FROM json_each(view_state.value, '$.panels') AS panel
)))
WHERE key = 'layout' AND session_id IS NULL AND json_valid(value)
`
