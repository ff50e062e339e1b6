import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Tasks } from '../../../main/tasks/index.ts'
import type { Files } from '../../support/repository.ts'
import { scriptedAgent } from '../../support/scripted-agent.ts'
import { Bench, type Session } from '../workspace/open-workspace.ts'

/** Keeps both sides of every conflict. */
export const KEEP_BOTH = `grep -rl '^<<<<<<< ' . | xargs -r sed -i.bak -E '/^(<{7}|={7}|>{7})/d'; find . -name '*.bak' -delete`

/** A repository with tasks. A test plays each first turn itself; Weft's own prompts go to a real agent that runs `onPrompt`. */
export class Day extends Bench {
  readonly #log = join(this.weft.scratch, 'agent.log')
  readonly #script = join(this.weft.scratch, 'agent.sh')
  #count = 0

  constructor(files?: Files, project: object = {}) {
    super(files)
    this.configure(project)
    this.onPrompt('true')
  }

  configure(project: object, rest: object = {}) {
    const helper = scriptedAgent({
      log: this.#log,
      otherwise: [{ run: `sh ${this.#script}`, ask: false }, { say: 'Done' }],
    })
    const projects = { [this.project.root]: project }
    this.weft.writeSettings({ agents: { helper }, policy: { preset: 'full' }, sandbox: 'off', projects, ...rest })
  }

  onPrompt(script: string) {
    writeFileSync(this.#script, script)
  }

  /** The prompts that the agent has had. */
  prompts(): string[] {
    const messages = existsSync(this.#log)
      ? readFileSync(this.#log, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : []
    return messages.filter(({ method }) => method === 'session/prompt').map(({ params }) => params.prompt.at(-1).text)
  }

  /** A task that has done some work. */
  async start(work: Files | ((session: Session) => unknown), title = `Task ${++this.#count}`) {
    const session = await this.worktree(
      { branch: `weft/${crypto.randomUUID().slice(0, 8)}/work` },
      { agent: 'helper', title },
    )
    await this.turn(session, typeof work === 'function' ? () => work(session) : work)
    return session
  }

  async tasks<A>(use: (tasks: Tasks['Service']) => Parameters<typeof this.run<A, unknown>>[0]) {
    return this.run(use(await this.run(Tasks)))
  }

  land(...sessions: Session[]) {
    return this.tasks((tasks) => tasks.land(sessions.map(({ id }) => id)))
  }

  async task({ id }: Session) {
    await this.tasks((tasks) => tasks.refresh([id]))
    return this.tasks((tasks) => tasks.get(id))
  }

  /** All of the user's uncommitted work. */
  uncommitted(folder = this.project) {
    const changed = (...options: string[]) =>
      folder
        .git('diff', '--unified=0', ...options)
        .split('\n')
        .filter((line) => /^[+-]/.test(line))
    return { status: folder.git('status', '--porcelain'), staged: changed('--cached'), unstaged: changed() }
  }

  subjects(branch = 'main') {
    return this.project.git('log', '--first-parent', '--format=%s', branch).split('\n')
  }
}
