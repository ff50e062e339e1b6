import { ExecuteToolStage, type LocalAgent, type Tool } from '@strands-agents/sdk'

const READERS = new Set(['read_file', 'glob', 'grep', 'git_diff', 'fetch', 'explore', 'skill'])

const onlyReads = (tool?: Tool): boolean =>
  READERS.has(tool?.name ?? '') || tool?.toolSpec.annotations?.readOnlyHint === true

/**
 * Reads that follow each other in an answer run at once. Any other call waits for all before it, and holds back all
 * after it: a model that writes a file and runs it in one answer means them to happen in that order.
 */
export function keepCallsInOrder(agent: LocalAgent): void {
  let lastChange: Promise<unknown> = Promise.resolve()
  let allSoFar: Promise<unknown> = Promise.resolve()
  agent.addMiddleware(ExecuteToolStage, async function* (context, next) {
    const { promise: ended, resolve: end } = Promise.withResolvers<void>()
    const turn = onlyReads(context.tool) ? lastChange : allSoFar
    allSoFar = allSoFar.then(() => ended)
    if (!onlyReads(context.tool)) lastChange = ended
    try {
      await turn
      return yield* next(context)
    } finally {
      end()
    }
  })
}
