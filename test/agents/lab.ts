import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { Effect } from 'effect'
import type { Rule } from '../../common/rules.ts'
import {
  connectAgent,
  type ConnectAgentOptions,
  type McpServerConfig,
  type PermissionRequest,
  resolveProfile,
} from '../../main/kit/index.ts'
import { allow } from '../support/kit.ts'
import { startMock } from '../support/mock-model.ts'
import type { RealAgent } from './install.ts'
import { realAgent } from './recipes.ts'

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), contents)
  }
}

/** A scratch project, home folder and mock model for one real agent, which last as long as the scope. */
export const labFor = Effect.fnUntraced(function* (agent: RealAgent) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'weft-agents-')))
  yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(root, { recursive: true, force: true })))
  const [project, home] = [join(root, 'project'), join(root, 'home')]
  writeFiles(root, { 'project/notes.txt': 'alpha\nbeta\ngamma\n', 'home/.keep': '' })
  const mock = yield* Effect.acquireRelease(
    Effect.promise(() => startMock({ dir: project })),
    (started) => Effect.promise(() => started.close()),
  )
  const asked: PermissionRequest['toolCall'][] = []

  /** Launches as the app does, in a folder other than the session's. Allows all but what names "rejected" or a secret. */
  function launch({
    loggedIn = true,
    rules = [] as Rule[],
    mcpServers = [] as McpServerConfig[],
    env: added = {},
  } = {}) {
    const { command, args, env } = realAgent(agent, { url: mock.url, home, loggedIn })
    const extra = resolveProfile({ agent }).launchOptions({
      rules,
      mcpServers,
      cwd: project,
      env,
      dir: join(root, 'launch'),
    })
    writeFiles('/', extra.files)
    const options: ConnectAgentOptions = {
      cwd: home,
      mcpServers,
      env: { ...env, ...added, ...extra.env },
      providers: [{ agent, command, args: [...args, ...extra.args] }],
      handshakeTimeoutMs: 90_000,
      requestTimeoutMs: 90_000,
      cancelTimeoutMs: 20_000,
      onTraffic: process.env.TRAFFIC ? (direction, line) => console.error(direction, line) : undefined,
      onPermission(request) {
        asked.push(request.toolCall)
        return /rejected|secrets|\.env/.test(JSON.stringify(request.toolCall.detail))
          ? Effect.undefined
          : allow(request)
      },
    }
    return {
      options,
      connect: connectAgent(agent, options),
      session: { cwd: project, meta: extra.sessionMeta },
      passed: extra.passed,
    }
  }

  const open = Effect.fnUntraced(function* (choices?: Parameters<typeof launch>[0]) {
    const { connect, session } = launch(choices)
    const connection = yield* connect
    return { connection, session: yield* connection.newSession(session) }
  })
  return { agent, project, mock, asked, launch, open }
})

export type Lab = Effect.Success<ReturnType<typeof labFor>>
