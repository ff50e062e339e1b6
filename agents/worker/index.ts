import type { WorkerConfig } from '../../common/worker-config.ts'
import manifest from '../../package.json' with { type: 'json' }
import { createStdioServer, SessionRegistry } from '../bridge/index.ts'

/**
 * Serves a bundled agent on stdio until the client goes or a signal comes. `getConfig` gets the `_meta` of `initialize`,
 * and is called, like all that is slow, only once a session is needed.
 */
export async function serveWorker(
  getConfig: (meta: Record<string, unknown>) => WorkerConfig | Promise<WorkerConfig>,
): Promise<void> {
  // It made Electron act as Node for this process, and would do the same to any Electron app that a command starts.
  delete process.env.ELECTRON_RUN_AS_NODE
  const sessions = new SessionRegistry()
  const connection = createStdioServer({
    agentInfo: { name: 'weft', title: 'Weft', version: manifest.version },
    sessions,
    async load(request) {
      const [{ sessionConfig }, { setUpProcess }, config] = await Promise.all([
        import('./session-config.ts'),
        import('./process-setup.ts'),
        getConfig(request._meta ?? {}),
      ])
      setUpProcess()
      return sessionConfig(config)
    },
  })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => connection.close())
  await connection.closed
  await sessions.closeAll()
}
