/** What a session still owes. The queue moves here from the view state, and notes from the session's record. */
export const turns = `
CREATE TABLE turn_states (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  -- A TurnState.
  state TEXT NOT NULL,
  -- Set when Weft wrote the prompt.
  automatic INTEGER NOT NULL DEFAULT 0,
  -- Set when the prompt should reach the running turn, or else go ahead of the queue.
  urgent INTEGER NOT NULL DEFAULT 0,
  -- A TurnResult, as JSON.
  result TEXT,
  -- Both are cleared when the turn ends. The blocks of a refused prompt stay, for Retry.
  preview TEXT,
  blocks TEXT
);
CREATE INDEX turns_by_session ON turn_states (session_id, state);
CREATE INDEX turns_refused ON turn_states (session_id, state) WHERE blocks IS NOT NULL;

CREATE TABLE agent_notes (
  key INTEGER PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
  kind TEXT NOT NULL,
  -- Set while the running turn carries the note.
  sent INTEGER NOT NULL DEFAULT 0,
  text TEXT NOT NULL
);
CREATE INDEX agent_notes_by_session ON agent_notes (session_id);

-- A row while a session's turn waits for the user, in the program that holds the lease.
CREATE TABLE waits (
  session_id TEXT PRIMARY KEY REFERENCES leases (session_id) ON DELETE CASCADE,
  program TEXT NOT NULL
) WITHOUT ROWID;

-- The sessions whose last turn was cut short by a kill, until the files that it changed have been listed.
CREATE TABLE killed_turns (session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE) WITHOUT ROWID;

INSERT INTO turn_states (id, session_id, state, preview, blocks)
SELECT prompt.value ->> 'id', session_id, 'held',
  coalesce(substr(prompt.value ->> '$.blocks[0].text', 1, 300), 'An attachment'), prompt.value -> 'blocks'
FROM view_state, json_each(view_state.value) AS prompt
WHERE view_state.key = 'queue' AND session_id IS NOT NULL
ORDER BY view_state.rowid, prompt.key;
DELETE FROM view_state WHERE key = 'queue';

INSERT INTO agent_notes (session_id, kind, text)
SELECT id, iif(rest ->> 'handoff' LIKE 'The user has put these files back%', 'fact', 'account'), rest ->> 'handoff'
FROM sessions WHERE rest ->> 'handoff' != '';
UPDATE sessions SET rest = json_remove(rest, '$.handoff') WHERE rest ->> 'handoff' IS NOT NULL
`
