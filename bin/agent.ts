import { serveWorker } from '../agents/worker/index.ts'
import type { WorkerConfig } from '../common/worker-config.ts'
import { wrongUsage } from '../main/hosts/cli/usage.ts'
import { bundledAgents } from '../common/bundled-agents.ts'

/** `weft agent ID`: the worker in this very process, configured from the settings instead of by Weft. */
export async function serveAgent([id, ...rest]: string[]): Promise<number> {
  if (id === undefined || rest.length > 0) return wrongUsage('weft agent takes the id of one bundled agent.')
  const readConfig = async (): Promise<WorkerConfig> =>
    (await import('../main/hosts/cli/agent-config.ts')).readAgentConfig(id)
  // A bundled id needs no check, so its `initialize` is answered before the settings code has loaded.
  if (!bundledAgents.some((agent) => agent.id === id)) {
    const refusal = await readConfig().then(
      () => undefined,
      (error: Error) => error.message,
    )
    if (refusal) return wrongUsage(refusal)
  }
  await serveWorker(readConfig)
  return 0
}
