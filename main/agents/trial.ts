import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Effect, Stream } from 'effect'
import type { WorkerConfig } from '../../common/worker-config.ts'
import { Connector } from './connector.ts'
import { Launcher } from './launcher.ts'

/** One turn on the given model, through the real worker, with no tools and nothing kept. Gives the answer. */
export const trial = Effect.fnUntraced(function* (models: Pick<WorkerConfig, 'models' | 'defaultModel'>, text: string) {
  const launch = yield* (yield* Launcher).plan('coder')
  const storeDir = yield* Effect.acquireRelease(
    Effect.sync(() => mkdtempSync(join(tmpdir(), 'weft-trial-'))),
    (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 })),
  )
  const weft = {
    ...models,
    agent: { id: 'trial', systemPrompt: 'Answer briefly.', tools: [] },
    storeDir,
    hiddenPaths: [],
  }

  return yield* Effect.gen(function* () {
    const connection = yield* (yield* Connector).connect({ ...launch, process: { ...launch.process, meta: { weft } } })
    const session = yield* connection.newSession({ cwd: storeDir })
    const parts = yield* Stream.runCollect(session.promptParts([{ type: 'text', text }]))
    return parts.map((part) => (part.type === 'text-delta' ? part.delta : '')).join('')
  }).pipe(Effect.mapError(launch.explain))
}, Effect.scoped)
