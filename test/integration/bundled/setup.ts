import { spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { InitializeRequest } from '@agentclientprotocol/sdk'
import { expect, onTestFinished, vi } from 'vitest'
import { createAgentApp, SessionRegistry } from '../../../agents/bridge/index.ts'
import { sessionConfig } from '../../../agents/worker/session-config.ts'
import type { WorkerConfig } from '../../../common/worker-config.ts'
import { connectTo, scratchFolder, startProgram } from '../../support/bridge-client.ts'
import { type MockOptions, startMock } from '../../support/mock-model.ts'

const worker = join(import.meta.dirname, '../../../dist/node/worker.js')

export const KEY = 'dummy-key-of-the-mock'

export const showsEverything: Partial<InitializeRequest> = {
  clientCapabilities: { session: { notices: {}, compaction: {} }, _meta: { terminal_output_delta: true } },
}

/** A project, a scripted model, and two ways to start a bundled agent on them. */
export async function setUp(files: Record<string, string | Buffer> = {}, options: Partial<MockOptions> = {}) {
  const root = scratchFolder()
  const project = join(root, 'project')
  const write = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(join(project, name)), { recursive: true })
    writeFileSync(join(project, name), content)
  }
  mkdirSync(project)
  // Skills are found in the home folder too.
  vi.stubEnv('HOME', root)
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const [name, content] of Object.entries(files)) write(name, content)
  const mock = await startMock({ dir: project, strict: true, ...options })
  onTestFinished(async () => {
    await mock.close()
    expect(mock.refusals).toEqual([])
  })
  const model = { ...mock.model, apiKey: KEY }
  const base: WorkerConfig = {
    agent: { id: 'coder' },
    models: { mock: model },
    storeDir: join(root, 'store'),
    tourFolder: join(root, 'tour'),
    hiddenPaths: [],
  }

  return {
    root,
    project,
    mock,
    model,
    write,
    /** In this process, with a session open. */
    start: async (config: Partial<WorkerConfig> = {}, request?: Partial<InitializeRequest>) => {
      const sessions = new SessionRegistry()
      onTestFinished(() => sessions.closeAll())
      const client = await connectTo(createAgentApp({ ...sessionConfig({ ...base, ...config }), sessions }), request)
      await client.open(project)
      /** Has the model call one tool, and gives the call as the client saw it and the result as the model did. */
      async function use(name: string, args: unknown) {
        mock.scripts.use = [{ calls: [{ name, args }] }, { text: 'Done.' }]
        await client.prompt('LAB:use')
        return { ...client.calls[0], result: JSON.parse(mock.requests.at(-1)!.results[0] ?? 'null') }
      }
      return Object.assign(client, { use })
    },
    /** The built worker, as the app starts it. */
    spawn: (config: Partial<WorkerConfig> = {}, env?: NodeJS.ProcessEnv) =>
      startProgram([worker], { _meta: { weft: { ...base, ...config } } }, { HOME: root, ...env }),
  }
}

/** A killed process stays in the table as a zombie until something reaps it, which in a container may be never. */
export const isRunning = (pid: number) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout)
