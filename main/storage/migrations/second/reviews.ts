/** The review of a task's changes. Comments move here from the view state, where they had no snapshot to be traced from. */
export const reviews = `
-- "line" is a line of "path" in "snapshot".
CREATE TABLE review_comments (
  id TEXT PRIMARY KEY,
  task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  snapshot TEXT,
  path TEXT NOT NULL,
  side TEXT NOT NULL,
  line INTEGER NOT NULL,
  text TEXT NOT NULL,
  remark TEXT NOT NULL,
  agent TEXT
);
CREATE INDEX review_comments_by_task ON review_comments (task_id);

-- A file counts as viewed for as long as it has this content.
CREATE TABLE viewed_files (
  task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (task_id, path)
) WITHOUT ROWID;

-- The snapshot of a task that the user saw last.
CREATE TABLE last_looks (
  task_id TEXT PRIMARY KEY REFERENCES tasks (id) ON DELETE CASCADE,
  snapshot TEXT NOT NULL
) WITHOUT ROWID;

-- What a sweep of the store must spare.
CREATE VIEW review_snapshots AS SELECT task_id, snapshot FROM review_comments UNION SELECT task_id, snapshot FROM last_looks;

INSERT INTO review_comments (id, task_id, path, side, line, text, remark)
SELECT lower(hex(randomblob(16))), task_id, comment.value ->> 'path', comment.value ->> 'side', comment.value ->> 'line',
  comment.value ->> 'text', comment.value ->> 'remark'
FROM view_state JOIN task_sessions USING (session_id), json_each(view_state.value, '$.value') AS comment
WHERE view_state.key = 'comments' AND comment.value ->> 'remark' != '';
DELETE FROM view_state WHERE key = 'comments'
`
