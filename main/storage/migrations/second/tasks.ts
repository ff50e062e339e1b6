/** Tasks. Each worktree becomes one, with its sessions, and so does each other session. */
export const tasks = `
-- "root" is the task's worktree. A task in the user's own folder has none, and has the id of its first session.
CREATE TABLE tasks (id TEXT PRIMARY KEY, root TEXT UNIQUE, record TEXT NOT NULL);
CREATE INDEX tasks_by_parent ON tasks (record ->> 'parent');
CREATE TABLE task_sessions (
  session_id TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
  task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  review INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX task_sessions_by_task ON task_sessions (task_id);

-- A JSON array of the paths that others changed since the task's previous checkpoint.
ALTER TABLE checkpoints ADD COLUMN gap TEXT;
-- The commit that was checked out when a turn ended.
ALTER TABLE checkpoints ADD COLUMN head TEXT;
-- The checkpoint that a rewind went back to.
ALTER TABLE checkpoints ADD COLUMN restores INTEGER;

-- A worktree's folder ends in eight random digits.
INSERT INTO tasks (id, root, record)
SELECT substr(worktrees.root, -8), worktrees.root, json_patch(
  json_object('createdAt', min(rest ->> 'createdAt')),
  iif(record ->> 'outcome' = 'kept', json_object('outcome', json_object('kind', 'kept', 'checkpoint',
    (SELECT max(checkpoints.id) FROM checkpoints, json_each(record, '$.sessions') AS keeper
     WHERE kind = 'keep' AND session_id = keeper.value))), '{}'))
FROM worktrees, json_each(record, '$.sessions') AS member JOIN sessions ON sessions.id = member.value GROUP BY worktrees.root;

INSERT OR IGNORE INTO task_sessions (session_id, task_id, review)
SELECT sessions.id, substr(worktrees.root, -8), member.key > 0 AND rest ->> 'preset' IS 'read-only'
FROM worktrees, json_each(record, '$.sessions') AS member JOIN sessions ON sessions.id = member.value ORDER BY sessions.key;

DELETE FROM worktrees WHERE root NOT IN (SELECT root FROM tasks);
UPDATE worktrees SET record = json_patch(record, json_object(
  'task', substr(root, -8), 'worked', json('true'), 'sessions', NULL, 'begun', NULL, 'check', NULL,
  'flatBranch', iif(record ->> 'branch' GLOB 'weft/*' AND record ->> 'branch' NOT GLOB '*/*/*', record ->> 'branch', NULL),
  'outcome', nullif(record ->> 'outcome', 'kept'),
  'snapshots', json_object(
    'first', coalesce(record ->> '$.snapshots.unprepared', record ->> '$.snapshots.start'),
    'start', coalesce(record ->> '$.snapshots.kept', record ->> '$.snapshots.start'),
    'unkept', record ->> '$.snapshots.start',
    'unprepared', NULL, 'kept', NULL, 'landed', NULL)));

INSERT INTO tasks (id, record)
SELECT id, json_object('createdAt', rest ->> 'createdAt') FROM sessions WHERE id NOT IN (SELECT session_id FROM task_sessions);
INSERT INTO task_sessions (session_id, task_id) SELECT id, id FROM tasks WHERE root IS NULL
`
