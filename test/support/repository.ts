import { execFileSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, posix } from 'node:path'

/** By path. Null deletes the file. */
export type Files = Record<string, string | Buffer | null>

/** A folder that a test fills, runs git in and reads back. */
export class Repository {
  readonly root: string

  constructor(root: string) {
    this.root = root
  }

  /** A repository on `main`, with one commit if there are files. */
  static create(root: string, files?: Files) {
    mkdirSync(root, { recursive: true })
    const repository = new Repository(root)
    repository.git('init', '--quiet', '--initial-branch=main', '--template=')
    writeFileSync(join(root, '.git/config'), '[user]\nname = Test User\nemail = user@example.com\n', { flag: 'a' })
    if (files) repository.commit(files)
    return repository
  }

  git(...args: string[]) {
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' }
    return execFileSync('git', ['-c', 'core.quotePath=false', '-c', 'maintenance.auto=false', ...args], {
      cwd: this.root,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd()
  }

  path(name: string) {
    return join(this.root, name)
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      if (content === null) rmSync(this.path(name), { recursive: true })
      else {
        mkdirSync(dirname(this.path(name)), { recursive: true })
        writeFileSync(this.path(name), content)
      }
    }
  }

  commit(files: Files, message = 'Start') {
    this.write(files)
    this.git('add', '--all')
    this.git('commit', '--quiet', '--message', message)
  }

  hook(name: string, script: string) {
    mkdirSync(this.path('.git/hooks'), { recursive: true })
    writeFileSync(this.path(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  }

  /** Adds a bare repository as `origin`. */
  addRemote(root: string) {
    this.git('init', '--quiet', '--bare', '--template=', root)
    this.git('remote', 'add', 'origin', root)
    this.git('push', '--quiet', 'origin', 'main')
    return new Repository(root)
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8')
  }

  /** Every file outside .git, with a byte for each character. */
  files(): Record<string, string> {
    // It never looks into .git, where folders come and go while Weft runs.
    const under = (folder: string): [string, string][] =>
      readdirSync(this.path(folder), { withFileTypes: true }).flatMap((entry) => {
        const name = posix.join(folder, entry.name)
        if (entry.name === '.git') return []
        if (entry.isDirectory()) return under(name)
        const path = this.path(name)
        return [[name, entry.isSymbolicLink() ? `-> ${readlinkSync(path)}` : readFileSync(path, 'latin1')]]
      })
    return Object.fromEntries(under(''))
  }
}
