export interface IndexEntry {
  /** Read as Latin-1, which keeps every byte. */
  readonly path: string
  readonly id: string
  /** The size that the file had on disk, which no stable output of git's gives. */
  readonly size: number
  /** Not a submodule, nor in conflict, assumed unchanged, outside a sparse checkout or yet to be added. */
  readonly isOrdinary: boolean
}

/** Where an entry's fields begin, from `man gitformat-index`. */
const AT = { mode: 24, size: 36, id: 40, flags: 60, rest: 62 }
const HEADER = 12
const CHECKSUM = 20
const [ANY_FLAG, MORE_FLAGS] = [0xf000, 0x4000]
const SUBMODULE_MODE = 0o160000

/** The entries of a SHA-1 repository's index. It throws if they are not all in this file, as in a split or sparse index. */
export function entriesIn(index: Buffer): IndexEntry[] {
  const text = index.toString('latin1')
  const version = index.readUInt32BE(4)
  if (version < 2 || version > 4) throw new Error(`It has version ${version}`)
  const entries: IndexEntry[] = []
  let at = HEADER
  let path = ''
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flags = index.readUInt16BE(at + AT.flags)
    let name = at + AT.rest + (flags & MORE_FLAGS ? 2 : 0)
    // Version 4 begins a path with the number of bytes to drop from the one before, and pads no entry.
    let dropped = version === 4 ? -1 : path.length
    for (let more = version === 4; more; more = index.readUInt8(name++) > 0x7f)
      dropped = ((dropped + 1) << 7) + (index.readUInt8(name) & 0x7f)
    const end = text.indexOf('\0', name)
    path = path.slice(0, path.length - dropped) + text.slice(name, end)
    entries.push({
      path,
      id: index.toString('hex', at + AT.id, at + AT.flags),
      size: index.readUInt32BE(at + AT.size),
      isOrdinary: !(flags & ANY_FLAG) && index.readUInt32BE(at + AT.mode) !== SUBMODULE_MODE,
    })
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7)
  }
  // Only an extension whose name begins with a capital may be ignored.
  for (; at < index.length - CHECKSUM; at += 8 + index.readUInt32BE(at + 4)) {
    if (!/[A-Z]/.test(text.charAt(at))) throw new Error(`It has the extension ${text.slice(at, at + 4)}`)
  }
  return entries
}
