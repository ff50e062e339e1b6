import writeFileAtomic from 'write-file-atomic'

/** Replaces a file whole or not at all, through symbolic links, readable by its owner alone. */
export const writeFileAtomically = (file: string, text: string): void =>
  writeFileAtomic.sync(file, text, { mode: 0o600 })
