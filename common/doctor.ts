/** One thing that Weft needs of the machine, and whether it is there. */
export interface Diagnosis {
  readonly name: string
  readonly ok: boolean
  readonly problem: string | null
  /** A command for a terminal, where one helps. */
  readonly fix: string | null
}
