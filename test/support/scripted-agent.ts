// An ACP agent for tests, with no dependencies. It does what its prompt says, and really writes files and runs commands.
//
//   import { script, scriptedAgent } from './scripted-agent.ts'
//   settings: { agents: { mine: scriptedAgent({ store: dir }) } }          // { command, args }
//   prompt:   script({ say: 'Hi' }, { run: 'touch a.txt' }, { waitForCancel: true })
//
// A prompt is a script when one of its lines starts a JSON array of steps that runs to the end of the text, so a script
// may follow a title line or a hand-off. Any other prompt is answered with "You said: <prompt>". `Step` and `Flags`
// below list all that it can do. Without `store`, sessions last as long as the process.
import { join } from 'node:path'

type Json = Record<string, any>

/** Steps that are tool calls ask first, unless `ask` is false, and take effect only when allowed. */
interface CallOptions {
  id?: string
  title?: string
  ask?: boolean
}

export type Step =
  /** Text, `times` over, `everyMs` apart. `{n}` stands for the count, from 1. Without a pause it floods. */
  | { say: string; times?: number; everyMs?: number }
  | { think: string }
  /** Any `session/update`, on this session or on `sessionId`. */
  | { update: Json; sessionId?: string }
  | ({ read: string } & CallOptions)
  | ({ write: string; content: string } & CallOptions)
  /** A shell command, with its output streamed. `background`: it is left running, in a session of its own. */
  | ({ run: string; background?: boolean } & CallOptions)
  /** A call with these ACP fields that does nothing. `output` is its result. */
  | ({ tool: Json; output?: string } & CallOptions)
  /** A command whose every update repeats all earlier output and adds `line`. */
  | { cumulative: string; times: number }
  /** A bare permission request with this `toolCall`. Says "<label>: <option id or cancelled>" when answered. */
  | { permission: Json; options?: Json[]; label?: string; withdrawAfterMs?: number }
  /** Any request to the client, with `sessionId` filled in. Says the JSON of the result or the error. */
  | { request: string; params?: Json }
  | { notify: string; params?: Json }
  /** Runs the lists side by side, and waits for all. */
  | { together: Step[][] }
  /** Runs once the turn has ended. */
  | { afterTurn: Step[] }
  | { sleep: number }
  /** Waits until the file exists, so that a test decides when the turn goes on. */
  | { waitForFile: string }
  | { waitForCancel: true }
  /** Runs steps as this sub-agent, which the script announces first. A cancel of it ends them. Then it is idle. */
  | { subagent: string; steps: Step[] }
  /** From here on a cancel is ignored, or answered with this JSON-RPC error code. */
  | { onCancel: 'ignore' | number }
  /** Never ends the turn, not even when cancelled. */
  | { hang: true }
  /** Raw text on stdout or stderr. Add the newline yourself. */
  | { stdout: string; times?: number }
  | { stderr: string }
  | { exit: number }
  /** Fails the prompt. */
  | { error: { code: number; message: string; data?: unknown } }
  /** Fails it with a usage limit that lasts this long. With `ifExists`, only while that file exists. */
  | { limitMs: number; ifExists?: string }
  /** Ends the turn with this response, such as `{ stopReason: 'max_tokens' }`. */
  | { respond: Json }
  /**
   * Says JSON. `context`: the texts of the session's earlier prompts. `prompt`: this prompt's blocks. `session`: its id,
   * mode, options, how it was opened and with what. `process`: pid, argv, cwd and env. `initialize`: the client's request.
   */
  | { report: 'context' | 'prompt' | 'session' | 'process' | 'initialize' }

export interface Flags {
  /** A folder for sessions, so that load, resume and list work after a restart. */
  store?: string
  /** A file to which every message received is appended, one JSON object a line. */
  log?: string
  /** Capabilities to leave out. */
  without?: (
    | 'load'
    | 'resume'
    | 'list'
    | 'close'
    | 'delete'
    | 'title'
    | 'systemPrompt'
    | 'additionalDirectories'
    | 'image'
    | 'http'
    | 'authStatus'
  )[]
  /** Offers the modes `default`, `plan` and `auto` and starts every opening in `auto`, with two models and a switch. */
  modes?: boolean
  /** Needs a login until this file exists. `authenticate` creates it, and so does the terminal method. */
  loginFile?: string
  /** Looks for the login at start-up only. */
  staleLogin?: boolean
  /** Methods that are never answered, such as `initialize`. */
  hangOn?: string[]
  /** Methods that fail. */
  failOn?: string[]
  /** Answers to give in place of the usual ones, by method. */
  answers?: Record<string, unknown>
  /** Steps to run at start-up, such as `stderr`, `stdout` and `exit`. */
  atStart?: Step[]
  /** Steps to run before `session/new` is answered. */
  beforeNew?: Step[]
  /** Takes one request at a time, whatever its session. */
  serial?: boolean
  /** Steps to run for a prompt that is no script, such as one of Weft's. */
  otherwise?: Step[]
  /** Sends each prompt back as a user message. */
  echo?: boolean
  /** Replays a loaded session after the answer instead of before it. */
  lateReplay?: boolean
  /** Ignores the end of its input, and SIGTERM. */
  stubborn?: boolean
  /** Starts two stubborn children, one in a session of its own, and writes their pids to this file as JSON. */
  children?: string
  /** Sessions in a page of `session/list`; 2 by default. */
  pageSize?: number
}

export const scriptedAgent = (flags: Flags = {}) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, 'scripted-agent', 'start.mjs'), JSON.stringify(flags)],
})

export const script = (...steps: Step[]) => JSON.stringify(steps)
