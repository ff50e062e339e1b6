import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { Effect, ManagedRuntime } from 'effect'
import type { SessionRecord } from '../../../common/sessions.ts'
import { pathsOf } from '../../../common/workspace.ts'
import { SessionStore } from '../../../main/history/index.ts'
import { servicesIn } from '../../../main/services.ts'
import * as workspace from '../../../main/workspace/index.ts'
import { type Files, Repository } from '../../support/repository.ts'
import { Weft } from '../../support/weft.ts'
import { newRecord } from '../history/store.ts'

export const servicesOn = (data: string) => ManagedRuntime.make(servicesIn(data))

export type Session = SessionRecord & { files: Repository }

type WorktreeRequest = Partial<Record<'project' | 'base' | 'branch', string>> & { exact?: boolean }

/** The services on a scratch data folder, beside a repository. A test plays the agent by changing files. */
export class Bench {
  readonly weft = new Weft()
  readonly project: Repository
  #runtime = servicesOn(this.weft.data)
  #items = 0

  constructor(files?: Files) {
    for (const name of Object.keys(process.env)) if (name !== 'TMPDIR') delete process.env[name]
    Object.assign(process.env, this.weft.env)
    this.project = Repository.create(this.weft.project, files)
  }

  run: ReturnType<typeof servicesOn>['runPromise'] = (effect) => this.#runtime.runPromise(effect)

  async restart() {
    await this.#runtime.dispose()
    this.#runtime = servicesOn(this.weft.data)
    await this.run(Effect.void)
  }

  async session(fields: Partial<SessionRecord> = {}): Promise<Session> {
    const cwd = fields.cwd ?? this.project.root
    const record = newRecord({ cwd, project: cwd, ...fields })
    await this.run(SessionStore.use((store) => store.create(record)))
    return { ...record, files: new Repository(record.cwd) }
  }

  /** A session in a new task. Its worktree is checked out when it gets ready, or has a turn. */
  async worktree(
    { project = this.project.root, base, branch = 'weft/run', exact = false }: WorktreeRequest = {},
    fields: Partial<SessionRecord> = {},
  ) {
    const requests = [{ branch: { whole: branch, exact } }]
    const [worktree] = await this.run(workspace.createTasks({ project, base }, requests, Effect.succeed))
    return this.sessionIn(worktree!, fields)
  }

  async sessionIn(worktree: workspace.Worktree, fields: Partial<SessionRecord> = {}) {
    const { root, branch, project, task } = worktree
    const session = await this.session({
      cwd: workspace.folderIn(worktree),
      project,
      worktree: { root, branch },
      ...fields,
    })
    await this.run(workspace.joinTask(task, session.id))
    return session
  }

  record(session: Session) {
    return this.run(workspace.taskOf(session.id))
  }

  async changes(session: Session) {
    return this.run(workspace.changesOf(await this.record(session)))
  }

  keep(session: Session) {
    return this.run(workspace.keep(session.id))
  }

  async check(session: Session, command: string) {
    const { id } = await this.record(session)
    return this.run(workspace.Checks.use((checks) => checks.run(id, { command })))
  }

  ready(session: Session) {
    return this.run(workspace.Workspace.use((service) => service.ready(session)))
  }

  async turn(session: Session, work: Files | (() => unknown)) {
    const service = await this.run(workspace.Workspace)
    await this.run(service.beforeTurn(session, { item: (this.#items += 10), text: 'Do it' }))
    if (typeof work === 'function') await work()
    else session.files.write(work)
    const changes = await this.run(service.afterTurn(session))
    const checkpoint = await this.run(workspace.checkpointAt(session, this.#items)).catch(() => undefined)
    return { ...changes, item: this.#items, checkpoint: checkpoint?.id as number }
  }

  /** Rewinds all that the plan shows. */
  async rewind(session: Session, checkpoint: number) {
    const plan = await this.run(workspace.planRewind(session, checkpoint))
    const { undo } = await this.run(
      workspace.rewind(session, { checkpoint, seen: plan.from, paths: plan.files.flatMap(pathsOf) }),
    )
    return undo
  }

  async discard(session: Session) {
    const { worktree } = await this.record(session)
    return this.run(workspace.Worktrees.use((worktrees) => worktrees.close(worktree!, 'discarded')))
  }

  async delete(session: Session) {
    await this.run(workspace.Workspace.use((service) => service.forget(session)))
    await this.run(SessionStore.use((store) => store.delete(session.id)))
    await this.restart()
  }

  /** Every object in the checkpoint stores. */
  storedText() {
    const stores = join(this.weft.data, 'checkpoints/v1')
    const dump = (store: string) =>
      execFileSync('git', ['--git-dir', join(stores, store), 'cat-file', '--batch-all-objects', '--batch'])
    return readdirSync(stores).map(dump).join('')
  }

  async [Symbol.asyncDispose]() {
    await this.#runtime.dispose()
    await this.weft.dispose()
  }
}

export const lines = (count: number, changed: Record<number, string> = {}) =>
  Array.from({ length: count }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join('')

export const summary = (files: readonly { path: string; status: string; from?: string }[]) =>
  files.map(({ path, status, from }) => `${status} ${from ? `${from} > ` : ''}${path}`).sort()

export const authors = (files: readonly { path: string; author: string }[]) =>
  Object.fromEntries(files.map(({ path, author }) => [path, author]))
