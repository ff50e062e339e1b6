export type DiskKind =
  | 'history'
  | 'checkpoints'
  | 'worktrees'
  | 'leftovers'
  | 'caches'
  | 'agents'
  | 'logs'
  | 'backups'
  | 'other'

/** A file or folder of Weft's. */
export interface DiskPart {
  readonly kind: DiskKind
  readonly path: string
  /** Without the parts inside it, and without files that are also linked from outside Weft's folders. */
  readonly bytes: number
  /** Only parts that are worth listing one by one have a name. */
  readonly name?: string
  readonly note?: string
}
