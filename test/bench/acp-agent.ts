import { spawn } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'

export interface Program {
  command: string
  args: string[]
  env: NodeJS.ProcessEnv
}

/** Starts an agent under a client that allows every call and shows nothing. */
export async function startAgent({ command, args, env }: Program, cwd: string, _meta?: Record<string, unknown>) {
  const child = spawn(command, args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] })
  const { agent } = acp
    .client()
    .onNotification('session/update', () => {})
    .onRequest('session/request_permission', ({ params }) => ({
      outcome: { outcome: 'selected', optionId: params.options.find(({ kind }) => kind === 'allow_once')!.optionId },
    }))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream))
  await agent.request('initialize', { protocolVersion: 1, _meta })
  const open = () => agent.request('session/new', { cwd, mcpServers: [] })
  const prompt = (sessionId: string, text: string) =>
    agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
  return { child, agent, open, prompt }
}

const MS_PER_TICK = 10

/** The CPU time of a process and of all that it has started, whether they have ended or not. Linux only. */
export function cpuMs(top: number): number {
  const all = readdirSync('/proc').flatMap((name) => {
    try {
      const fields = readFileSync(`/proc/${Number(name)}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ')
        .map(Number)
      return { pid: Number(name), parent: fields[1], ticks: fields.slice(11, 15).reduce((a, b) => a + b) }
    } catch {
      return []
    }
  })
  const below = (pid: number): number =>
    all.reduce((sum, one) => sum + (one.pid === pid ? one.ticks : one.parent === pid ? below(one.pid) : 0), 0)
  return below(top) * MS_PER_TICK
}
