import spawn from 'cross-spawn'
import { Effect } from 'effect'
import { WeftError } from '../../../common/errors.ts'
import { stopProcessTree } from '../../kit/index.ts'
import type { ProcessPlan } from '../launcher.ts'
import { ProcessRegistry } from '../process-registry.ts'

export interface CommandIo {
  readonly onOutput: (text: string) => void
  /** Gets the function that types into the command. */
  readonly onInput?: (type: (text: string) => void) => void
}

export const notStarted = (command: string, error: Error): WeftError =>
  new WeftError({ message: `${command} could not be started: ${error.message}` })

/** Runs a command to its end and gives its exit status. Interrupting it ends its whole process tree. */
export const runCommand = Effect.fnUntraced(function* ({ command, args, cwd, env }: ProcessPlan, io: CommandIo) {
  const registration = yield* (yield* ProcessRegistry).register
  return yield* Effect.callback<number | null, WeftError>((resume) => {
    const child = spawn(command, args, {
      cwd,
      env: { ...env, ...registration.env },
      detached: process.platform !== 'win32',
      windowsHide: true,
    })
    const { pid, stdin, stdout, stderr } = child
    if (pid) registration.onSpawn(pid)
    for (const output of [stdout, stderr]) output?.setEncoding('utf8').on('data', io.onOutput)
    stdin?.on('error', () => {})
    if (io.onInput) io.onInput((text) => stdin?.write(text))
    else stdin?.end()
    child.on('error', (error) => resume(Effect.fail(notStarted(command, error))))
    child.on('exit', () => stdin?.end())
    child.on('close', (status) => resume(Effect.succeed(status)))
    return Effect.promise(async () => pid && stopProcessTree(pid)).pipe(Effect.asVoid)
  })
}, Effect.scoped)
