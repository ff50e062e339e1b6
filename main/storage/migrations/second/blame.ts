/** Which lines each turn wrote. Lines are kept as hashes, and go when their checkpoint does. */
export const blame = `
CREATE TABLE written_files (
  id INTEGER PRIMARY KEY,
  checkpoint INTEGER NOT NULL REFERENCES checkpoints (id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  -- A 32-bit hash of each line of the file as the turn left it.
  lines BLOB NOT NULL,
  -- The lines that the turn wrote, as a JSON array of Stretch.
  stretches TEXT NOT NULL
);
CREATE INDEX written_files_by_path ON written_files (path);
CREATE INDEX written_files_by_checkpoint ON written_files (checkpoint);

-- A few of those lines, by which a file is recognised after it was renamed.
CREATE TABLE written_samples (
  line INTEGER NOT NULL,
  file INTEGER NOT NULL REFERENCES written_files (id) ON DELETE CASCADE,
  PRIMARY KEY (line, file)
) WITHOUT ROWID;
CREATE INDEX written_samples_by_file ON written_samples (file);

-- The turns that changed files and have no rows yet.
CREATE TABLE written_backlog (checkpoint INTEGER PRIMARY KEY REFERENCES checkpoints (id) ON DELETE CASCADE);
INSERT INTO written_backlog SELECT id FROM checkpoints WHERE kind = 'turn' AND paths != '[]';
CREATE TRIGGER turn_changed_files AFTER UPDATE OF "after" ON checkpoints WHEN new.kind = 'turn' AND new.paths != '[]'
BEGIN
  INSERT OR IGNORE INTO written_backlog VALUES (new.id);
END
`
