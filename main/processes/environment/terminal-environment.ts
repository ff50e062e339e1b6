import { Context, Effect, Fiber, Layer, Record } from 'effect'
import { isModelKey } from '../../../common/providers.ts'
import { Secrets, SettingsFile } from '../../settings/index.ts'
import type { Variables } from '../plan.ts'
import { applyDirenv, type DirenvBoundary } from './direnv.ts'
import { comesFromShell, mergeWithShell, readLoginShell } from './login-shell.ts'
import { withoutModelKeys } from './model-keys.ts'
import { startedByNpm, withoutNpm } from './npm-variables.ts'

/** These describe one process and not the user's set-up. direnv's also hold a packed copy of every value that it set. */
const NOT_PASSED_ON = /^(ELECTRON_RUN_AS_NODE|PWD|OLDPWD|_|DIRENV_(DIFF|DIR|FILE|WATCHES))$/

const given = (): Variables => withoutNpm(Record.remove(process.env as Variables, 'ELECTRON_RUN_AS_NODE'))

/** The environment that the user's terminal has, however Weft was started. With a folder, the one that it has there. */
export class TerminalEnvironment extends Context.Service<
  TerminalEnvironment,
  {
    /** For any program that Weft starts. It has no model keys. */
    forPrograms(folder?: string): Effect.Effect<Variables>
    /** For finding a model key. Never hand all of it to a program. */
    withKeys(folder?: string): Effect.Effect<Variables>
    /** main/sandbox calls this at the start. It depends on this service, so it cannot be imported here. */
    confineDirenv(boundaryFor: DirenvBoundary): void
    /** Asks the login shell afresh, as its rc files may have changed. */
    readonly reload: Effect.Effect<void>
    readonly shellAnswers: Effect.Effect<boolean>
  }
>()('weft/TerminalEnvironment') {
  static readonly layer = Layer.effect(
    TerminalEnvironment,
    Effect.gen(function* () {
      const scope = yield* Effect.scope
      const settingsFile = yield* SettingsFile
      const { redactor } = yield* Secrets
      const runFork = Effect.runForkWith(yield* Effect.context<never>())
      const byFolder = new Map<string, Variables>()
      let direnvBoundary: DirenvBoundary | undefined
      let shell: Fiber.Fiber<Variables> | undefined

      // The shell runs in a fiber of its own, so that a caller who gives up does not end it for the others.
      const askShell = (): Fiber.Fiber<Variables> =>
        Fiber.runIn(runFork(Effect.map(readLoginShell(given()), (read) => mergeWithShell(given(), read))), scope)

      const atLogin = Effect.suspend(() => {
        // The user's own `npm_config_*` cannot be told from npm's, so the shell is asked for them again.
        const isComplete = comesFromShell(given()) && !startedByNpm(process.env as Variables)
        if (!shell && isComplete) return Effect.succeed(given())
        return Fiber.join((shell ??= askShell()))
      })

      const withKeys = Effect.fnUntraced(function* (folder?: string) {
        let variables = yield* atLogin
        if (folder !== undefined) {
          variables = yield* applyDirenv(variables, byFolder.get(folder) ?? variables, folder, direnvBoundary)
          if (variables.DIRENV_DIR === undefined) byFolder.delete(folder)
          else byFolder.set(folder, variables)
        }
        const { settings } = yield* settingsFile.current
        redactor.addVariables(variables)
        for (const [name, value] of Object.entries(variables)) if (isModelKey(name, settings)) redactor.add(value)
        return Record.filter(variables, (_, name) => !NOT_PASSED_ON.test(name))
      })

      return TerminalEnvironment.of({
        withKeys,
        confineDirenv: (boundaryFor) => void (direnvBoundary = boundaryFor),
        forPrograms: (folder) =>
          Effect.zipWith(withKeys(folder), settingsFile.current, (variables, { settings }) =>
            withoutModelKeys(variables, settings),
          ),
        shellAnswers: Effect.suspend(() =>
          Effect.map(readLoginShell(given()), (read) => process.platform === 'win32' || 'PATH' in read),
        ),
        reload: Effect.suspend(() => {
          byFolder.clear()
          shell = askShell()
          return Effect.asVoid(atLogin)
        }),
      })
    }),
  )
}
