import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { basename, isAbsolute } from 'node:path'
import spawn from 'cross-spawn'
import { Effect } from 'effect'
import which from 'which'
import { messageOf, WeftError } from '../../common/errors.ts'
import { TerminalEnvironment } from '../processes/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { expandHome } from '../storage/data-folder.ts'

type Launch = readonly [program: string, ...args: string[]]

/** The system's own "open" is never used on a file: an agent chooses the path, and it may be a program. */
const EDITORS = ['code', 'cursor', 'zed', 'subl', 'codium', 'idea', 'gnome-text-editor', 'gedit', 'kate', 'notepad']

function editorLaunch(editor: string, path: string, line: number | undefined): Launch {
  const name = basename(editor).replace(/\.(exe|cmd)$/i, '')
  if (line !== undefined && /^(code|codium|cursor)/.test(name)) return [editor, '--goto', `${path}:${line}`]
  if (line !== undefined && /^(zed|subl)/.test(name)) return [editor, `${path}:${line}`]
  return [editor, path]
}

/** Each of these starts in the folder that it is given as its working directory. */
function terminalLaunches(preferred: string | undefined): Launch[] {
  if (process.platform === 'darwin') return [['open', '-a', 'Terminal', '.']]
  if (process.platform === 'win32')
    return [
      ['wt', '-d', '.'],
      ['cmd', '/c', 'start', 'cmd'],
    ]
  return [
    ...(preferred ? [preferred] : []),
    'x-terminal-emulator',
    'gnome-terminal',
    'konsole',
    'xfce4-terminal',
    'kitty',
    'alacritty',
    'xterm',
  ].map((name) => [name])
}

const launchFirst = (
  launches: readonly Launch[],
  options: { cwd?: string; env: NodeJS.ProcessEnv },
  whenNone: string,
): Effect.Effect<void, WeftError> =>
  Effect.tryPromise({
    async try() {
      const fileOf = ([program]: Launch): string | null =>
        which.sync(program, { path: options.env.PATH, nothrow: true })
      const found = launches.find(fileOf)
      if (!found) throw new Error(whenNone)
      // By its full path, since Windows would look in the folder first.
      const child = spawn(fileOf(found) ?? found[0], found.slice(1), { ...options, detached: true, stdio: 'ignore' })
      await once(child, 'spawn')
      child.unref()
    },
    catch: (error) => new WeftError({ message: messageOf(error) }),
  })

const mustExist = (path: string): Effect.Effect<void, WeftError> =>
  isAbsolute(path) && existsSync(path)
    ? Effect.void
    : Effect.fail(new WeftError({ message: `${path} does not exist.` }))

export const openInEditor = Effect.fnUntraced(function* (path: string, line: number | undefined) {
  yield* mustExist(path)
  const env = yield* (yield* TerminalEnvironment).forPrograms()
  const { editor } = (yield* (yield* SettingsFile).current).settings
  if (editor)
    return yield* launchFirst(
      [editorLaunch(expandHome(editor), path, line)],
      { env },
      `The editor "${editor}" was not found. Give a program's name or path in Settings.`,
    )
  const launches = EDITORS.map((name) => editorLaunch(name, path, line))
  if (process.platform === 'darwin') launches.push(['open', '-t', path])
  yield* launchFirst(launches, { env }, 'No editor was found. Name yours in Settings.')
})

export const openTerminal = Effect.fnUntraced(function* (folder: string) {
  yield* mustExist(folder)
  const env = yield* (yield* TerminalEnvironment).forPrograms()
  yield* launchFirst(
    terminalLaunches(env.TERMINAL),
    { cwd: folder, env },
    'No terminal was found. Name yours in the TERMINAL environment variable.',
  )
})
