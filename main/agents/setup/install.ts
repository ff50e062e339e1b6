import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Effect, Exit } from 'effect'
import { messageOf, WeftError } from '../../../common/errors.ts'
import type { AcpProfile } from '../../kit/index.ts'
import { DataFolder } from '../../storage/data-folder.ts'
import { withFileLock } from '../../storage/file-lock.ts'
import { explainNotStarted, runProcess, TerminalEnvironment } from '../../processes/index.ts'
import { COMPLETE, copiesFolder, installedCopy, programsOf } from '../installed-copies.ts'
import { Launcher } from '../launcher.ts'
import { findNpm } from '../own-node.ts'
import { Pool } from '../pool.ts'
import { findProgram } from '../program.ts'
import { Statuses } from '../statuses.ts'
import { checkAgent } from './check.ts'

type Package = NonNullable<AcpProfile['npm']>
type Report = (message: string) => void

const onDisk = <A>(work: () => Promise<A>): Effect.Effect<A, WeftError> =>
  Effect.tryPromise({
    try: work,
    catch: (error) => new WeftError({ message: `The data folder could not be changed: ${messageOf(error)}` }),
  })

const remove = (folder: string): Effect.Effect<void, WeftError> =>
  onDisk(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }))

/** Turns npm's log into a line of progress, where it tells of any. */
function progressReader(report: Report): (log: string) => void {
  let downloaded = 0
  return (log) => {
    const archives = log.match(/^npm http (fetch GET 200|cache) \S+\.tgz/gm)?.length ?? 0
    downloaded += archives
    if (/^npm info run /m.test(log)) report('Running its install script')
    else if (archives > 0) report(`Downloaded ${downloaded} ${downloaded === 1 ? 'package' : 'packages'}`)
  }
}

const runNpm = Effect.fnUntraced(function* (npm: Package, folder: string, report: Report) {
  const env = yield* (yield* TerminalEnvironment).forPrograms()
  const starter = findNpm(env)
  if (!starter)
    return yield* new WeftError({ message: 'Installing an agent needs npm. Install Node.js, then try again.' })

  const manifest = { private: true, allowScripts: npm.scripts ? { [npm.package]: true } : undefined }
  yield* onDisk(() => writeFile(join(folder, 'package.json'), JSON.stringify(manifest)))
  const flags = ['--no-audit', '--no-fund', '--no-update-notifier', '--color=false', '--loglevel=info']
  if (!npm.scripts) flags.push('--ignore-scripts')

  let log = ''
  const readProgress = progressReader(report)
  report(`Fetching ${npm.package}`)
  const { status } = yield* runProcess(
    {
      purpose: 'install',
      command: starter.command,
      args: [...starter.args, 'install', '--prefix', folder, ...flags, npm.package],
      cwd: folder,
      env: { ...env, ...starter.env },
    },
    {
      onOutput: (text) => {
        log = (log + text).slice(-20_000)
        readProgress(text)
      },
    },
  ).pipe(Effect.mapError(explainNotStarted))
  if (status === 0) return
  const complaints = log.split('\n').filter((line) => !/^npm (info|http|verbose)/.test(line))
  return yield* new WeftError({
    message: `npm could not install ${npm.package}. Check your connection and npm's settings, then try again.`,
    detail: complaints.slice(-20).join('\n').trim(),
  })
})

/** Installs the latest version beside any earlier copy, which stays in use unless the new one is whole. */
export const installAgent = Effect.fnUntraced(function* (id: string, report: Report) {
  const { name, profile, configured } = yield* (yield* Launcher).find(id)
  const { npm } = profile
  if (!npm) return yield* new WeftError({ message: `${name} is not on npm. Install it as its vendor describes.` })
  if (configured.command) {
    const message = `The settings run ${name} as "${configured.command}". Remove that command to use a copy from npm.`
    return yield* new WeftError({ message })
  }
  const data = yield* DataFolder
  const copies = copiesFolder(data, id)
  yield* onDisk(() => mkdir(copies, { recursive: true, mode: 0o700 }))

  yield* Effect.gen(function* () {
    // The copy now in use stays until the next update, since a turn may be running from it.
    const inUse = installedCopy(data, id)
    const older = (yield* onDisk(() => readdir(copies))).map((copy) => join(copies, copy))
    for (const copy of older) if (copy !== inUse) yield* remove(copy)

    const folder = join(copies, String(Date.now()))
    yield* Effect.addFinalizer((exit) => (Exit.isSuccess(exit) ? Effect.void : Effect.ignore(remove(folder))))
    yield* onDisk(() => mkdir(folder))
    yield* runNpm(npm, folder, report)
    if (!findProgram(profile.command, { PATH: programsOf(folder) }, folder))
      return yield* new WeftError({ message: `${npm.package} no longer has a program named ${profile.command}.` })
    yield* onDisk(() => writeFile(join(folder, COMPLETE), ''))
  }).pipe(Effect.scoped, withFileLock(copies))

  report(`Checking that ${name} starts`)
  yield* checkAgent(id)
})

/** Removes Weft's copies of an agent. Its login and its sessions are the vendor's files, and stay. */
export const uninstallAgent = Effect.fnUntraced(function* (id: string) {
  const agent = yield* (yield* Launcher).find(id)
  const data = yield* DataFolder
  const copy = agent.kind === 'known' ? installedCopy(data, id) : undefined
  if (!copy) return yield* new WeftError({ message: `Weft has no copy of ${agent.name} to remove.` })
  yield* (yield* Pool).stop(id)
  yield* withFileLock(dirname(copy))(remove(dirname(copy)))
  yield* (yield* Statuses).note(agent, undefined)
})
