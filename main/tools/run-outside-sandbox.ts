import { Effect, Schema } from 'effect'
import { OUTSIDE_TOOL } from '../../common/approvals.ts'
import { explainNotStarted, OutputEnd, runProcess, TerminalEnvironment } from '../processes/index.ts'
import { Sandbox } from '../sandbox/index.ts'
import { Secrets } from '../settings/index.ts'
import { defineTool } from './tool.ts'

const OUTPUT_KEPT = 30_000

export const runOutsideSandbox = defineTool({
  name: OUTSIDE_TOOL,
  description: `Runs one Bash line in the session's folder, outside the sandbox, and gives its output and exit status. \
Use it only for what the sandbox refuses: a command that needs a hidden key or secret file (git push, ssh, gh), a \
socket such as Docker's, or a write outside the folder. The user is usually asked first, so keep the line to the one \
command that needs it. Paths that the user's rules deny stay hidden. The command has no terminal and no input, and it \
does not see the sandbox's /tmp.`,
  input: Schema.Struct({
    command: Schema.NonEmptyString.annotate({ description: 'The line to run.' }),
    reason: Schema.String.annotate({ description: 'One sentence for the user: why it cannot run in the sandbox.' }),
  }),
  asks: 'always',
  // Windows has no sandbox to leave, and may have no Bash.
  offeredTo: () => Effect.succeed(process.platform !== 'win32'),
  describe: ({ command, reason }) => ({ title: reason, detail: { kind: 'execute', command }, outside: true }),
  run: Effect.fnUntraced(function* ({ command }, session) {
    const { cwd, id: sessionId } = session
    const boundary = yield* (yield* Sandbox).outside(session)
    const env = yield* (yield* TerminalEnvironment).forPrograms(cwd)
    const output = new OutputEnd((yield* Secrets).redactor, OUTPUT_KEPT)
    const { status } = yield* runProcess(
      { purpose: 'command', command: 'bash', args: ['-c', command], cwd, env, boundary, owner: { sessionId } },
      { onOutput: output.add },
    ).pipe(Effect.mapError(explainNotStarted))
    const cut = output.dropped > 0 ? `[The first ${output.dropped} characters are left out.]\n` : ''
    const end = status === null ? 'A signal ended the command.' : `Exit status ${status}`
    return `${cut}${output.final.trimEnd()}\n${end}`.trimStart()
  }),
})
