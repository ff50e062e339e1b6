import { align, BLANK, type Hashes, NO_MATCH } from './align.ts'
import type { Evidence } from './evidence.ts'
import type { Fate, Writing } from './rows.ts'

/** A turn's claim to a line of the file as it is now. */
export interface Claim extends Evidence {
  readonly writing: Writing
  readonly rank: number
}

/** How sure it is that a work tree's lines have come into the one that is asked about. */
const RANK: Readonly<Record<Fate | 'here', number>> = {
  here: 4,
  'own folder': 3,
  delivered: 3,
  seen: 2,
  open: 1,
  discarded: 0,
}
/** A person may happen to type a line or two that an agent wrote elsewhere, but hardly this many. */
const BEYOND_CHANCE = 3
/** A file under another name is the same file if this share of the shorter one's lines is in both. */
const RENAME_LIKENESS = 1 / 3

const countText = (lines: Iterable<number>): number => [...lines].filter((line) => line !== BLANK).length

function isSameFile(writing: Writing, lines: Hashes, matches: Int32Array): boolean {
  const common = countText(lines.filter((_, at) => matches[at] !== NO_MATCH))
  const shorter = Math.min(countText(lines), countText(writing.lines))
  return common >= Math.max(shorter * RENAME_LIKENESS, Math.min(BEYOND_CHANCE, shorter))
}

/** Where the lines that a turn wrote are now. */
function survivors(
  writing: Writing,
  matches: Int32Array,
  isUnique: (line: number) => boolean,
): (Evidence & { at: number })[] {
  const places = new Int32Array(writing.lines.length).fill(NO_MATCH)
  for (let at = 0; at < matches.length; at++) if (matches[at] !== NO_MATCH) places[matches[at] as number] = at
  return writing.stretches.flatMap(({ start, count, item, certain }) => {
    // A `}` that follows several vanished lines may well be the end of some other function.
    let vanished = places[start - 1] === NO_MATCH ? 1 : 0
    return [...places.subarray(start, start + count)].flatMap((at, offset) => {
      if (at === NO_MATCH) vanished++
      else if (isUnique(writing.lines[start + offset] ?? BLANK)) vanished = 0
      return at !== NO_MATCH && vanished <= 1 ? { at, item, certain } : []
    })
  })
}

/** Work that Weft did not deliver may have been merged in a terminal. Only the lines themselves can show that. */
function hasArrived(rank: number, found: number, written: number): boolean {
  const [most, many] = [found > 0 && 2 * found > written, found >= BEYOND_CHANCE]
  return rank === RANK.open ? most || many : rank === RANK.discarded ? most && many : true
}

/** Which of two turns wrote a line that both claim, or nothing if that cannot be told. */
function stronger(earlier: Claim, later: Claim): Claim | undefined {
  if (earlier.rank !== later.rank) return earlier.rank > later.rank ? earlier : later
  if (earlier.writing.root === later.writing.root) return later
  if (later.rank < RANK.delivered) return undefined
  // A line that only appeared during a turn may have been landed into its folder meanwhile.
  return later.certain ? later : earlier
}

interface Asked {
  readonly root: string
  readonly path: string
  readonly lines: Hashes
}

/** For each line of a file, the turn that wrote it. Each turn's version is lined up with the file as it is now. */
export function claimsOn({ root, path, lines }: Asked, writings: readonly Writing[]): (Claim | undefined)[] {
  const claims = Array.from<Claim | undefined>({ length: lines.length })
  const disputed = new Set<Claim>()
  const present = Map.groupBy(lines, (line) => line)
  const isUnique = (line: number): boolean => line !== BLANK && present.get(line)?.length === 1

  for (const writing of writings.toSorted((a, b) => a.turn - b.turn)) {
    const written = writing.stretches.flatMap(({ start, count }) => [...writing.lines.subarray(start, start + count)])
    if (!written.some((line) => present.has(line))) continue
    const matches = align(writing.lines, lines)
    if (writing.path !== path && !isSameFile(writing, lines, matches)) continue

    const found = survivors(writing, matches, isUnique)
    const rank = writing.root === root && writing.fate !== 'own folder' ? RANK.here : RANK[writing.fate]
    if (!hasArrived(rank, countText(found.map(({ at }) => lines[at] ?? BLANK)), countText(written))) continue

    for (const { at, ...evidence } of found) {
      const [earlier, claim] = [claims[at], { ...evidence, writing, rank }]
      const winner = earlier ? stronger(earlier, claim) : claim
      if (!winner) disputed.add(claim)
      claims[at] = winner ?? claim
    }
  }
  return claims.map((claim) => (claim && !disputed.has(claim) ? claim : undefined))
}
