/** Transcripts and their search index. docs/storage.md describes the format. */
export const journal = `
CREATE TABLE journals (
  session INTEGER PRIMARY KEY REFERENCES sessions (key) ON DELETE CASCADE,
  seq INTEGER NOT NULL DEFAULT 0,
  item_count INTEGER NOT NULL DEFAULT 0,
  tail_size INTEGER NOT NULL DEFAULT 0,
  -- The item of the prompt whose turn has not finished.
  open_turn INTEGER
);

-- The newest entries, one row for each commit. seq is that of the row's last entry.
CREATE TABLE tail (
  session INTEGER NOT NULL REFERENCES sessions (key) ON DELETE CASCADE,
  seq INTEGER NOT NULL,
  entries TEXT NOT NULL,
  PRIMARY KEY (session, seq)
);

-- The entries that one item has in one slice of the journal. A slice is named by its last seq.
CREATE TABLE runs (
  -- The time of the first entry, or the next free number, so that the index lists matches newest first.
  id INTEGER PRIMARY KEY,
  session INTEGER NOT NULL REFERENCES sessions (key) ON DELETE CASCADE,
  item INTEGER NOT NULL,
  slice INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  -- Set when the run only adds this many characters to a tool's output, so that it can be passed over unread.
  output_length INTEGER,
  is_plan INTEGER NOT NULL,
  timing BLOB NOT NULL,
  -- JSON, as text or deflated.
  parts BLOB NOT NULL
);
CREATE INDEX runs_by_item ON runs (session, item, slice);
CREATE INDEX runs_by_slice ON runs (session, slice);
CREATE INDEX runs_of_plans ON runs (session, item) WHERE is_plan;

CREATE VIRTUAL TABLE search USING fts5(words, content='', detail=none, columnsize=0, tokenize=ascii);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE search_words USING fts5vocab(search, instance);

-- The runs that a rebuild of the index has not reached yet.
CREATE TABLE search_backlog (id INTEGER PRIMARY KEY);
`
