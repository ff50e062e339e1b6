import { CLOCK_SLACK_MS } from '../../processes/system/process-table.ts'
import type { ProcessTree } from '../../processes/system/process-tree.ts'

/** Outside Linux a scan starts a program, so it is done less often. */
const SCAN_INTERVAL_MS = process.platform === 'linux' ? 1000 : 10_000

/** Tells an agent's commands from its helpers, such as MCP servers: a command starts during a turn that has commands. */
export class CommandWatch {
  readonly #tree: ProcessTree
  readonly #root: number
  readonly #turns: { readonly from: number; to: number }[] = []

  constructor(tree: ProcessTree, root: number) {
    this.#tree = tree
    this.#root = root
  }

  /** Follows the tree through a turn, so that a command's processes are known before they are orphaned. */
  watchTurn(from: number): () => void {
    const turn = { from, to: Infinity }
    this.#turns.push(turn)
    const timer = setInterval(() => void this.#tree.scan(), SCAN_INTERVAL_MS).unref()
    return () => {
      turn.to = Date.now()
      clearInterval(timer)
      void this.#tree.scan()
    }
  }

  async anyRunning(): Promise<boolean> {
    if (this.#turns.length === 0) return false
    return (await this.#tree.scan()).some(
      ({ pid, startedAt }) =>
        pid !== this.#root &&
        this.#turns.some(({ from, to }) => startedAt >= from - CLOCK_SLACK_MS && startedAt <= to + CLOCK_SLACK_MS),
    )
  }
}
