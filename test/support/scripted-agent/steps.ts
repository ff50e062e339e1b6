import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { setImmediate as nextTask, setTimeout as sleep } from 'node:timers/promises'
import { findBash } from '../../../agents/tools/find-bash.ts'
import { onWindows } from '../systems.ts'
import type { Step } from '../scripted-agent.ts'
import { save, type Session } from './sessions.ts'
import { request, send, write } from './wire.ts'

const OPTIONS = [
  { optionId: 'always', name: 'Always allow', kind: 'allow_always' },
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
]
/** A flood is not kept for replay. */
const MAX_HISTORY = 5000

export const text = (value: string) => ({ type: 'text', text: value })
const textContent = (value: string) => [{ type: 'content', content: text(value) }]

/** By the id of a session or a sub-agent. */
export const running = new Map<string, Run>()

/** One run of a script. */
export class Run {
  session: Session
  reports: Record<string, unknown>
  onCancel: 'ignore' | number | undefined
  response: object | undefined
  later: Step[] = []
  readonly #abort = new AbortController()
  readonly #aborted = once(this.#abort.signal, 'abort')

  constructor(session: Session, reports = {}) {
    this.session = session
    this.reports = reports
  }

  get cancelled() {
    return this.#abort.signal.aborted
  }

  cancel() {
    if (this.onCancel !== 'ignore') this.#abort.abort()
  }

  async steps(steps: Step[]) {
    for (const step of steps) if (!this.cancelled && !this.response) await this.#step(step)
  }

  update(update: object, sessionId = this.session.sessionId) {
    if (this.session.history.length < MAX_HISTORY) this.session.history.push(update)
    return send({ method: 'session/update', params: { sessionId, update } })
  }

  #say(value: string) {
    return this.update({ sessionUpdate: 'agent_message_chunk', content: text(value) })
  }

  #sleep(ms: number) {
    return sleep(ms, undefined, { signal: this.#abort.signal }).catch(() => {})
  }

  async #repeat(times: number, everyMs: number | undefined, action: (count: number) => Promise<void>) {
    for (let count = 1; count <= times && !this.cancelled; count++) {
      await action(count)
      if (everyMs) await this.#sleep(everyMs)
      else if (count % 256 === 0) await nextTask() // Lets a cancel be read.
    }
  }

  async #step(step: Step): Promise<unknown> {
    const { sessionId, cwd } = this.session
    if ('say' in step) {
      return this.#repeat(step.times ?? 1, step.everyMs, (count) => this.#say(step.say.replaceAll('{n}', `${count}`)))
    }
    if ('think' in step) return this.update({ sessionUpdate: 'agent_thought_chunk', content: text(step.think) })
    if ('update' in step) return this.update(step.update, step.sessionId)
    if ('read' in step) {
      const path = resolve(cwd, step.read)
      const call = {
        name: 'read_file',
        kind: 'read',
        title: `Read ${step.read}`,
        rawInput: { path },
        locations: [{ path }],
      }
      return this.#call(step, call, () => ({ content: textContent(readFileSync(path, 'utf8')) }))
    }
    if ('write' in step) return this.#write(step)
    if ('run' in step) {
      const call = { name: 'bash', kind: 'execute', title: step.run, rawInput: { command: step.run } }
      return this.#call(step, call, (toolCallId) => this.#shell(step, toolCallId))
    }
    if ('tool' in step) {
      return this.#call(step, { title: 'Tool', ...step.tool }, () =>
        step.output ? { content: textContent(step.output) } : {},
      )
    }
    if ('cumulative' in step) {
      const call = { name: 'bash', kind: 'execute', title: 'build', rawInput: { command: 'build' } }
      return this.#call({ ask: false }, call, (toolCallId) =>
        this.#repeat(step.times, undefined, (count) => {
          const update = {
            sessionUpdate: 'tool_call_update',
            toolCallId,
            content: textContent(step.cumulative.repeat(count)),
          }
          return send({ method: 'session/update', params: { sessionId, update } })
        }),
      )
    }
    if ('permission' in step) {
      const params = { sessionId, toolCall: step.permission, options: step.options ?? OPTIONS }
      const { result } = await request('session/request_permission', params, step.withdrawAfterMs)
      return this.#say(`${step.label ?? 'permission'}: ${result?.outcome.optionId ?? 'cancelled'}\n`)
    }
    if ('request' in step) {
      const { result, error } = await request(step.request, { sessionId, ...step.params })
      return this.#say(`${JSON.stringify(result ?? error)}\n`)
    }
    if ('notify' in step) return send({ method: step.notify, params: { sessionId, ...step.params } })
    if ('together' in step) return Promise.all(step.together.map((steps) => this.steps(steps)))
    if ('subagent' in step) return this.#delegate(step)
    if ('afterTurn' in step) return this.later.push(...step.afterTurn)
    if ('sleep' in step) return this.#sleep(step.sleep)
    if ('waitForFile' in step) {
      while (!existsSync(resolve(cwd, step.waitForFile)) && !this.cancelled) await this.#sleep(20)
      return undefined
    }
    if ('waitForCancel' in step) return this.#aborted
    if ('onCancel' in step) return (this.onCancel = step.onCancel)
    if ('hang' in step) return new Promise(() => {})
    if ('stdout' in step) return this.#repeat(step.times ?? 1, undefined, () => write(step.stdout))
    if ('stderr' in step) return new Promise((done) => process.stderr.write(step.stderr, done))
    if ('exit' in step) {
      if (sessionId) save(this.session)
      return new Promise(() => process.stdout.write('', () => process.exit(step.exit)))
    }
    if ('limitMs' in step) {
      if (step.ifExists && !existsSync(step.ifExists)) return
      const resetsAt = new Date(Date.now() + step.limitMs).toISOString()
      throw { code: -32003, message: 'You have hit your limit', data: { resetsAt } }
    }
    if ('error' in step) throw step.error
    if ('respond' in step) return (this.response = step.respond)
    if ('report' in step) return this.#say(JSON.stringify(this.reports[step.report]))
    throw { code: -32602, message: `Unknown step: ${JSON.stringify(step)}` }
  }

  async #delegate({ subagent: sessionId, steps }: Extract<Step, { subagent: string }>) {
    const run = new Run({ ...this.session, sessionId, history: [] })
    running.set(sessionId, run)
    void this.#aborted.then(() => run.cancel())
    await run.steps(steps)
    running.delete(sessionId)
    const state = { state: 'idle', stopReason: run.cancelled ? 'cancelled' : 'end_turn' }
    await this.update({ sessionUpdate: 'subagent_update', sessionId, state })
  }

  async #call(
    step: { id?: string; title?: string; ask?: boolean },
    fields: object,
    act: (toolCallId: string) => unknown,
  ) {
    const toolCall = { toolCallId: step.id ?? randomUUID(), ...fields, ...(step.title && { title: step.title }) }
    const { toolCallId } = toolCall
    const end = (result: object) => this.update({ sessionUpdate: 'tool_call_update', toolCallId, ...result })
    await this.update({ sessionUpdate: 'tool_call', status: 'pending', ...toolCall })
    if (step.ask !== false) {
      const params = { sessionId: this.session.sessionId, toolCall, options: OPTIONS }
      const { result } = await request('session/request_permission', params)
      if (this.cancelled) return
      if (!['allow', 'always'].includes(result?.outcome.optionId))
        return end({ status: 'failed', content: textContent('Rejected') })
    }
    try {
      const result = (await act(toolCallId)) as object | undefined
      if (!this.cancelled) await end({ status: 'completed', ...result })
    } catch (error) {
      await end({ status: 'failed', content: textContent(String(error)) })
    }
  }

  #write(step: Extract<Step, { write: string }>) {
    const { content } = step
    const path = resolve(this.session.cwd, step.write)
    const diff = { type: 'diff', path, oldText: existsSync(path) ? readFileSync(path, 'utf8') : null, newText: content }
    const call = { name: 'write_file', kind: 'edit', title: `Write ${step.write}`, rawInput: { path, content } }
    return this.#call(step, { ...call, locations: [{ path }], content: [diff] }, () => {
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, content)
    })
  }

  async #shell({ run, background }: Extract<Step, { run: string }>, toolCallId: string) {
    const options = { shell: onWindows ? findBash(process.env) : true, cwd: this.session.cwd, detached: !onWindows }
    if (background) {
      const child = spawn(run, { ...options, stdio: 'ignore' })
      child.unref()
      return { content: textContent(`${child.pid}`) }
    }
    const child = spawn(run, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
    for (const output of [child.stdout, child.stderr]) {
      output.setEncoding('utf8').on('data', (data) => {
        void this.update({ sessionUpdate: 'tool_call_update', toolCallId, _meta: { terminal_output_delta: { data } } })
      })
    }
    await Promise.race([once(child, 'close'), this.#aborted])
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL')
    return { status: child.exitCode === 0 ? 'completed' : 'failed', rawOutput: { exitCode: child.exitCode } }
  }
}
