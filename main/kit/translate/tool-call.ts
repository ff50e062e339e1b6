import { isDeepStrictEqual } from 'node:util'
import type { AgentPart, FileDiff, PromptBlock } from '../../../common/transcript/index.ts'
import type { Dialect, ReportedCall } from '../profiles/dialect.ts'
import { at, defined, isObject, type Json, number, object, objects, string } from '../wire/json.ts'
import { blockOf, rawJson, rawText } from './content.ts'
import { type CallDescription, describeCall, diffsIn, type Location, locationsIn } from './tool-detail.ts'

export interface CallContext {
  readonly dialect: Dialect
  readonly cwd: string
  readonly emit: (part: AgentPart) => void
  /** The turn is being cancelled. Agents report the calls that they stop as failed, or even as completed. */
  cancelling: boolean
}

const MAX_OUTPUT_CHARACTERS = 16 * 2 ** 20
const MAX_ERROR_CHARACTERS = 500
/**
 * Output that is rewritten instead of extended, as inside a code fence or under a spinner, has to go out whole. Unless
 * it is short, it waits until the number of rewrites has grown by this share: the total stays linear.
 */
const REWRITE_GROWTH = 1.25
const SHORT_OUTPUT_CHARACTERS = 512
const INPUT_FIELDS = ['kind', 'name', 'title', 'rawInput', 'locations']

const isFragmentOf = (whole: FileDiff | undefined, diff: FileDiff): boolean =>
  whole?.path === diff.path &&
  whole.newText.includes(diff.newText) &&
  (whole.oldText ?? '').includes(diff.oldText ?? '')

/** One call: what the agent has reported, and what of that has gone out as parts. */
export class ToolCall implements ReportedCall {
  readonly id: string
  /** Differs from `id` when the agent has used that for another call of the same turn. */
  readonly toolCallId: string
  done = false
  failed = false
  kind?: string
  name?: string
  firstTitle?: string
  title?: string
  firstText?: string
  rawInput?: unknown
  rawOutput?: unknown
  meta: Json = {}
  locations: readonly Location[] = []
  diffs: readonly FileDiff[] = []
  /** Whether the current turn's stream has had the call's start and input. */
  mentioned = false
  /** The agent announced it as pending while another call was open, and has not started it since. */
  queued = false
  /** Whether a turn has ended while the call was open. */
  outlivedTurn = false
  /** The agent was not allowed the call, so it will not run on after its turn. */
  refused = false
  /** What the agent said about the call in a permission request that has not been answered yet. */
  openRequest: Json | undefined
  readonly #context: CallContext
  /** The folder of the sub-agent that made the call, when it has one of its own. */
  readonly #folder: string | undefined
  #description: CallDescription | undefined
  #cancelled = false
  #exitCode: number | undefined
  #output = ''
  #streamed = false
  #outputIsJson = false
  #heldOutput: string | undefined
  #rewrites = 0
  #rewritesWhenSent = 0
  #blocks: PromptBlock[] = []
  readonly #unknownTypes = new Set<unknown>()

  constructor(id: string, toolCallId: string, context: CallContext, folder: string | undefined) {
    this.id = id
    this.toolCallId = toolCallId
    this.#context = context
    this.#folder = folder
  }

  get description(): CallDescription {
    return (this.#description ??= describeCall(this, this.#context.dialect, this.#context.cwd, this.#folder))
  }

  /** `asking`: the update comes in a permission request, so the call has not run, whatever its status says. */
  apply(update: Json, asking: boolean): void {
    const wasDone = this.done
    const content = objects(update.content)
    const text = this.#readText(content)
    const starts = this.queued && (asking || update.status === 'in_progress')
    if (starts) this.queued = false
    if (!wasDone) this.#mergeInput(update, content, asking)
    if (starts && !wasDone) this.#emitInput()
    this.#keepOtherContent(content)
    this.rawOutput = update.rawOutput ?? this.rawOutput
    if (!wasDone && !asking && (update.status === 'completed' || update.status === 'failed')) {
      this.done = true
      this.failed = update.status === 'failed'
    }

    const meta = object(update._meta)
    const data = string(at(meta.terminal_output_delta ?? meta.terminal_output, 'data'))
    if (data) this.#append(data)
    const hadExitCode = this.#exitCode
    this.#exitCode = number(at(meta.terminal_exit, 'exit_code')) ?? this.#readExitCode() ?? this.#exitCode
    const output = this.#readOutput(text, update) ?? this.#heldOutput
    this.#heldOutput = undefined

    if (!this.done || (wasDone && this.#exitCode === hadExitCode)) return this.#report(output)
    const stopped = this.failed || (this.description.detail.kind === 'execute' && this.#exitCode !== 0)
    if (!wasDone) this.#cancelled = this.#context.cancelling && stopped
    this.#emitResult(output)
  }

  /** Repeats the call's start and input, unless this turn has had them. */
  mention(): void {
    if (this.mentioned) return
    this.mentioned = true
    const { toolName, title } = this.description
    this.#context.emit(defined({ type: 'tool-input-start', toolCallId: this.toolCallId, toolName, title }))
    this.#emitInput()
  }

  sendHeldOutput(): void {
    if (this.#heldOutput !== undefined) this.#emitPartial(this.#heldOutput, undefined)
  }

  /** Gives a result to a call that will get none from the agent. */
  abandon(): void {
    this.mention()
    this.sendHeldOutput()
    this.done = true
    this.#cancelled = true
    this.#emitResult(undefined)
  }

  #mergeInput(update: Json, content: readonly Json[], asking: boolean): void {
    const cwd = this.#folder ?? this.#context.cwd
    const diffs = diffsIn(content, cwd)
    if (this.mentioned && diffs.length === 0 && !INPUT_FIELDS.some((field) => update[field] != null)) return
    this.kind = string(update.kind) ?? this.kind
    this.name = string(update.name) || this.name
    this.title = string(update.title) ?? this.title
    this.firstTitle ??= this.title
    this.meta = { ...this.meta, ...object(update._meta) }
    // A request may restate only part of the input, or restate it under other keys.
    const merge = asking && isObject(this.rawInput) && isObject(update.rawInput)
    this.rawInput = merge
      ? { ...object(this.rawInput), ...object(update.rawInput) }
      : (update.rawInput ?? this.rawInput)
    const locations = locationsIn(update.locations, cwd)
    if (locations.length > 0) this.locations = locations
    // A result often repeats just the changed lines of a diff that was given with its context.
    const repeats = update.status === 'completed' && diffs.every((diff, index) => isFragmentOf(this.diffs[index], diff))
    if (diffs.length > 0 && !repeats) this.diffs = diffs

    const earlier = this.#description
    this.#description = describeCall(this, this.#context.dialect, cwd, this.#folder)
    if (!this.mentioned) this.mention()
    else if (!isDeepStrictEqual(earlier, this.#description)) this.#emitInput()
  }

  #emitInput(): void {
    const { toolCallId, description, queued } = this
    this.#context.emit({ type: 'tool-input-available', toolCallId, ...description, ...(queued && { queued }) })
  }

  #readText(content: readonly Json[]): string | undefined {
    const texts = content.flatMap((item) => string(at(item, 'content', 'text')) ?? [])
    this.firstText ??= texts[0]
    return texts.length > 0 ? texts.join('\n') : undefined
  }

  #keepOtherContent(content: readonly Json[]): void {
    const blocks: PromptBlock[] = []
    for (const item of content) {
      const inner = object(item.content)
      if (item.type === 'diff' || item.type === 'session' || typeof inner.text === 'string') continue
      // Agents name a terminal that the client never made as the place of a command's streamed output.
      if (item.type === 'terminal' && item.terminalId === this.id) continue
      if (item.type === 'terminal' && this.meta.terminal_info) continue
      const block = item.type === 'content' ? blockOf(inner) : undefined
      if (block) blocks.push(block)
      else this.#emitUnknown(string(inner.type) ?? string(item.type) ?? 'content', item)
    }
    if (blocks.length > 0) this.#blocks = blocks
  }

  /** Content is resent with every update, so each type is shown once. */
  #emitUnknown(name: string, value: Json): void {
    if (this.#unknownTypes.has(name)) return
    this.#unknownTypes.add(name)
    this.#context.emit({ type: 'update', update: { kind: 'unknown', name, value } })
  }

  #readExitCode(): number | undefined {
    if (!this.done) return undefined
    const { exitCode, exit_code } = object(this.rawOutput)
    return this.#context.dialect.exitCode?.(this) ?? number(exitCode) ?? number(exit_code)
  }

  #readOutput(text: string | undefined, update: Json): string | undefined {
    const { output } = this.#context.dialect
    const stated = output ? output(this, text) : text
    if (stated !== undefined || this.#streamed || this.diffs.length > 0) {
      this.#outputIsJson = false
      return stated
    }
    // Raw output stands in for content. It does not replace more than it brings.
    const raw = rawText(update.rawOutput)
    if (this.#output !== '' && !this.#outputIsJson) return raw && raw.length > this.#output.length ? raw : undefined
    this.#outputIsJson = !raw
    return raw === undefined ? rawJson(update.rawOutput) : raw || undefined
  }

  #append(data: string): void {
    this.#streamed = true
    const room = MAX_OUTPUT_CHARACTERS - this.#output.length
    if (room < 0) return
    const delta = data.length > room ? `${data.slice(0, room)}\n[Output past 16 MiB is not kept.]\n` : data
    this.#emitPartial(this.#output + delta, delta)
  }

  #report(output: string | undefined): void {
    if (output === undefined || output === this.#output) return
    if (output.startsWith(this.#output)) return this.#emitPartial(output, output.slice(this.#output.length))
    const due = ++this.#rewrites >= this.#rewritesWhenSent * REWRITE_GROWTH
    if (due || this.done || output.length <= SHORT_OUTPUT_CHARACTERS) this.#emitPartial(output, undefined)
    else this.#heldOutput = output
  }

  #emitPartial(output: string, delta: string | undefined): void {
    this.#output = output
    this.#heldOutput = undefined
    this.#rewritesWhenSent = this.#rewrites
    const part = { type: 'tool-output-partial', toolCallId: this.toolCallId, output } as const
    this.#context.emit(delta === undefined ? part : { ...part, delta })
  }

  #emitResult(output: string | undefined): void {
    if (this.#output !== '' && output?.startsWith(this.#output)) this.#report(output)
    const changed = output !== undefined && output !== this.#output
    if (changed) this.#output = output
    const result = defined({
      toolCallId: this.toolCallId,
      output: changed ? output : undefined,
      exitCode: this.#exitCode,
      content: this.#blocks.length > 0 ? this.#blocks : undefined,
    })
    const { emit } = this.#context
    if (this.#cancelled) emit({ type: 'tool-output-error', ...result, errorText: 'Cancelled', cancelled: true })
    else if (this.#exitCode) emit({ type: 'tool-output-error', ...result, errorText: `Exit status ${this.#exitCode}` })
    else if (!this.failed) emit({ type: 'tool-output-available', ...result })
    else emit({ type: 'tool-output-error', ...result, errorText: this.#errorText(output) })
  }

  #errorText(output: string | undefined): string {
    const text = output?.trim().slice(0, MAX_ERROR_CHARACTERS)
    return text || (this.refused ? 'Not allowed' : 'The call failed')
  }
}
