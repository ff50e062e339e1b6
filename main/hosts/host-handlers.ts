import { readdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, resolve } from 'node:path'
import { Effect } from 'effect'
import { HostContract } from '../../common/contract/host.ts'
import { WeftError } from '../../common/errors.ts'
import { DataFolder, expandHome } from '../storage/data-folder.ts'
import { Installation } from '../storage/installation.ts'
import { diagnose } from './doctor.ts'
import { Host } from './host.ts'
import { openInEditor, openTerminal } from './outside-programs.ts'

const MAX_FOLDERS = 50

/** Completions keep the spelling of what was typed, `~` included. */
async function foldersStartingWith(prefix: string): Promise<string[]> {
  const parent = prefix.replace(/[^\\/]*$/, '')
  const start = prefix.slice(parent.length).toLowerCase()
  const entries = parent ? await readdir(resolve(expandHome(parent)), { withFileTypes: true }).catch(() => []) : []
  return entries
    .filter(
      (entry) =>
        entry.isDirectory() &&
        entry.name.toLowerCase().startsWith(start) &&
        (start !== '' || !entry.name.startsWith('.')),
    )
    .slice(0, MAX_FOLDERS)
    .map(({ name }) => parent + name)
}

export const HostHandlers = HostContract.toLayer(
  Effect.gen(function* () {
    const host = yield* Host
    const { version } = yield* Installation
    const { root } = yield* DataFolder
    const startFolder = ['/', homedir(), dirname(process.execPath)].includes(process.cwd()) ? undefined : process.cwd()
    const onThisScreen = <A, R>(open: Effect.Effect<A, WeftError, R>): Effect.Effect<A, WeftError, R> =>
      host.kind === 'remote'
        ? Effect.fail(new WeftError({ message: "That is on another machine. Use the session's Files and Terminal." }))
        : open
    return {
      'host.info': () =>
        Effect.succeed({
          kind: host.kind,
          version,
          platform: process.platform,
          home: homedir(),
          dataFolder: root,
          startFolder,
        }),
      'host.doctor': () => diagnose,
      'host.pickFolder': () => host.pickFolder,
      'host.folders': ({ prefix }) => Effect.promise(() => foldersStartingWith(prefix)),
      'host.openInEditor': ({ path, line }) => onThisScreen(openInEditor(path, line)),
      'host.openTerminal': ({ folder }) => onThisScreen(openTerminal(folder)),
      'host.connect': (request) => host.connect(request.host),
      'host.focus': () => host.focus,
      'host.requests': () => host.requests,
    }
  }),
)
