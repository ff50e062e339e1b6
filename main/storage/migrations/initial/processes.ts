/** Agent processes and the Weft that started each, so that those which a crash left behind can be ended. */
export const processes = `
CREATE TABLE processes (
  mark TEXT PRIMARY KEY,
  pid INTEGER NOT NULL,
  started TEXT NOT NULL,
  owner_pid INTEGER NOT NULL,
  owner_started TEXT NOT NULL
) STRICT, WITHOUT ROWID;
`
