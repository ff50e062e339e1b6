import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { homedir, userInfo } from 'node:os'
import { basename, delimiter } from 'node:path'
import { Context, Effect } from 'effect'
import type { Variables } from '../plan.ts'
import { sendSignal } from '../system/process-table.ts'

/** How long rc files may take before the command that they are in counts as stuck. With nvm and conda, 5 s is common. */
export const ShellPatienceMs = Context.Reference('weft/ShellPatienceMs', { defaultValue: () => 10_000 })

const SYSTEM_FOLDER = /^(\/usr(\/local)?)?\/(s?bin|games)$|^\/snap\/bin$/

/** On macOS it is the terminal app that sets this. Without it, shells and tools take text for ASCII. */
const LOCALE: Variables = process.platform === 'darwin' ? { LANG: 'en_US.UTF-8' } : {}

const foldersOf = (path = ''): string[] => path.split(delimiter).filter(Boolean)

/** Whether a shell has already prepared these variables, as opposed to a desktop launcher or a service manager. */
export function comesFromShell(given: Variables): boolean {
  if (process.platform === 'win32') return true
  if (foldersOf(given.PATH).every((folder) => SYSTEM_FOLDER.test(folder))) return false
  // A graphical session is often started by a script or from the console, and hands on its SHLVL and TERM.
  if (given.XDG_CURRENT_DESKTOP) return given.TERM !== undefined && !['linux', 'dumb'].includes(given.TERM)
  return given.TERM !== undefined || Number(given.SHLVL) > 0
}

/** What Weft was given wins, except that the shell orders the folders that both have on their PATH. */
export function mergeWithShell(given: Variables, shell: Variables): Variables {
  if (shell.PATH === undefined) return given
  const known = foldersOf(shell.PATH)
  const extra = foldersOf(given.PATH).filter((folder) => !known.includes(folder))
  return { ...LOCALE, ...shell, ...given, PATH: [...new Set([...extra, ...known])].join(delimiter) }
}

function argumentsFor(shell: string, script: string): string[] {
  const name = basename(shell)
  if (name.endsWith('csh')) return ['-i', '-c', script]
  // A terminal's bash reads .bashrc, but a login bash does so only if its profile says so.
  const bashrc = 'grep -qs bashrc ~/.bash_profile ~/.bash_login ~/.profile || . ~/.bashrc; '
  return ['-i', '-l', '-c', name === 'bash' ? bashrc + script : script]
}

function parse(listing: string): Variables {
  const pairs = listing.split('\0').map((pair) => /^([^=]+)=(.*)$/s.exec(pair)?.slice(1))
  return Object.fromEntries(pairs.filter((pair) => pair !== undefined))
}

/** It is not started through `Processes`, since what an rc file leaves running, such as ssh-agent, is meant to stay. */
const askShell = (given: Variables, patienceMs: number): Effect.Effect<Variables> =>
  Effect.callback<Variables>((resume) => {
    const shell = given.SHELL || userInfo().shell || '/bin/sh'
    const mark = randomUUID()
    // Without a session of its own, an interactive shell would take over the terminal that Weft runs in.
    const child = spawn(shell, argumentsFor(shell, `echo ${mark}; /usr/bin/env -0; echo ${mark}`), {
      cwd: homedir(),
      env: given,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    })
    const signal = (name: NodeJS.Signals): boolean => child.pid !== undefined && sendSignal(-child.pid, name)
    const finish = (variables: Variables): void => {
      timers.forEach(clearTimeout)
      child.stdout.destroy()
      child.unref()
      resume(Effect.succeed(variables))
    }
    const giveUp = (): void => {
      signal('SIGKILL')
      finish({})
    }
    const timers = [
      // An interactive shell ignores SIGTERM, so this ends only the command that it hangs on, and the rc file goes on.
      setTimeout(() => signal('SIGTERM'), patienceMs),
      setTimeout(giveUp, 2 * patienceMs),
    ]

    let output = ''
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-4_000_000)
      const [, listing, after] = output.split(`${mark}\n`)
      if (listing !== undefined && after !== undefined) finish(parse(listing))
    })
    child.on('error', () => finish({})).on('close', () => finish({}))
    return Effect.sync(giveUp)
  }).pipe(Effect.catchDefect(() => Effect.succeed({})))

/** The variables of the user's login shell, or none if it does not report them in time. */
export const readLoginShell = Effect.fnUntraced(function* (given: Variables) {
  if (process.platform === 'win32') return {}
  const variables = yield* askShell(given, yield* ShellPatienceMs)
  if (variables.PATH === undefined) yield* Effect.logWarning('The login shell did not report its environment')
  return variables
})
