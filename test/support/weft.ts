import { type ChildProcess, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'

export const ROOT = resolve(import.meta.dirname, '../..')
export const CLI = join(ROOT, 'dist/node/weft.js')

type Variables = Record<string, string | undefined>

const ownVariables = (...names: string[]) => Object.fromEntries(names.map((name) => [name, process.env[name]]))

export const jsonLines = (output: string) =>
  output
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))

/** Reads a stream until what it has given matches, and leaves the rest unread. */
export async function untilOutput(stream: Readable, pattern: RegExp) {
  let seen = ''
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) if (pattern.test((seen += chunk))) return seen
  throw new Error(`The output ended without ${pattern}:\n${seen}`)
}

/** Ends a process that a test started, and waits for it. */
export async function stop(child: ChildProcess, signal: NodeJS.Signals = 'SIGTERM') {
  if (child.exitCode !== null || child.signalCode !== null) return
  const exited = once(child, 'exit')
  child.kill(signal)
  await exited
}

/** The built product, with a scratch data folder, project and home. Use it with `await using`, or call `dispose`. */
export class Weft {
  readonly scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'weft-')))
  readonly data = join(this.scratch, 'data')
  readonly project = join(this.scratch, 'project')
  readonly home = join(this.scratch, 'home')
  /** Nothing is inherited, so that no real key or login can reach a test. */
  readonly env: Variables = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    ...(process.platform === 'win32' && {
      ...ownVariables('PATH', 'PATHEXT', 'SystemRoot', 'ComSpec', 'TEMP', 'TMP', 'ProgramFiles', 'PSModulePath'),
      // Git for Windows converts line endings unless it is told otherwise.
      GIT_CONFIG_NOSYSTEM: '1',
      USERPROFILE: this.home,
    }),
    HOME: this.home,
    WEFT_HOME: this.data,
    LANG: 'C.UTF-8',
    TERM: 'dumb',
    AWS_EC2_METADATA_DISABLED: 'true',
  }
  /** The command line's script. A test of an installed copy names that one. */
  script = CLI
  readonly #children: ChildProcess[] = []

  constructor(settings?: object) {
    for (const folder of [this.data, this.project, this.home]) mkdirSync(folder)
    if (settings) this.writeSettings(settings)
  }

  writeSettings(settings: object | string) {
    writeFileSync(
      join(this.data, 'settings.json'),
      typeof settings === 'string' ? settings : JSON.stringify(settings, null, 2),
    )
  }

  writeFiles(files: Record<string, string>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.project, name)), { recursive: true })
      writeFileSync(join(this.project, name), content)
    }
  }

  /** The files of the data folder that hold this text, in any case. One that Weft removes meanwhile holds nothing. */
  filesHolding(words: string) {
    const { stdout, error } = spawnSync('grep', ['-rliF', '-e', words, '.'], { cwd: this.data, encoding: 'utf8' })
    if (error) throw error
    return stdout.split('\n').filter(Boolean)
  }

  start(args: string[], env: Variables = {}) {
    const child = spawn(process.execPath, [this.script, ...args], { cwd: this.project, env: { ...this.env, ...env } })
    this.#children.push(child)
    return child
  }

  async cli(args: string[], { env, input }: { env?: Variables; input?: string } = {}) {
    const child = this.start(args, env)
    child.stdin.end(input)
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
    return { status: status as number, stdout, stderr }
  }

  /** One turn through `weft run --json`, which must succeed. */
  async run(...args: string[]) {
    const { status, stdout, stderr } = await this.cli(['run', '--json', ...args])
    if (status !== 0) throw new Error(`weft run exited with ${status}: ${stderr}`)
    const [session, ...parts] = jsonLines(stdout)
    const answer: string = parts.map((part) => (part.type === 'text-delta' ? part.delta : '')).join('')
    return { id: session.id as string, cwd: session.cwd as string, parts, answer, stderr }
  }

  async serve(env?: Variables) {
    const child = this.start(['serve'], env)
    child.stderr.pipe(process.stderr, { end: false })
    for await (const url of createInterface({ input: child.stdout })) {
      return { url, child, stop: (signal?: NodeJS.Signals) => stop(child, signal) }
    }
    throw new Error('weft serve printed no address')
  }

  async dispose() {
    await Promise.all(this.#children.map((child) => stop(child)))
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 10 })
  }

  [Symbol.asyncDispose]() {
    return this.dispose()
  }
}
