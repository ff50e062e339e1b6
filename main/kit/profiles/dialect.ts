import type { ToolDetail } from '../../../common/transcript/index.ts'
import type { Json } from '../wire/json.ts'

/** All that an agent has said about a call, merged. */
export interface ReportedCall {
  readonly id: string
  readonly done: boolean
  readonly failed: boolean
  readonly kind?: string
  readonly name?: string
  readonly firstTitle?: string
  readonly title?: string
  /** The first text content, which some agents use to describe the call. */
  readonly firstText?: string
  readonly rawInput?: unknown
  readonly rawOutput?: unknown
  readonly meta: Json
}

export interface CallFacts extends Partial<Pick<ToolDetail, 'kind' | 'command' | 'cwd' | 'url' | 'mcp'>> {
  readonly name?: string
  readonly title?: string
  /** The tool's arguments, when the raw input wraps them. */
  readonly input?: unknown
  /** Paths that the call touches besides its locations. */
  readonly paths?: readonly string[]
}

/** Where an agent departs from plain ACP. Each hook that is left out means that it does not. */
export interface Dialect {
  /** `_meta` of the client's capabilities. */
  readonly clientMeta?: Json
  /** Turns an update into the one that ACP has for its purpose, or into nothing. */
  readonly rewrite?: (update: Json) => Json | undefined
  /** The update that a private notification stands for. */
  readonly notification?: (method: string, params: Json) => Json | undefined
  /** Facts that the agent keeps outside the usual fields. */
  readonly describe?: (call: ReportedCall) => CallFacts
  /** A call's output so far, given the text content of its latest update. `undefined` leaves it as it was. */
  readonly output?: (call: ReportedCall, text: string | undefined) => string | undefined
  readonly exitCode?: (call: ReportedCall) => number | undefined
  /** Whether this update says that the text after it is an error. */
  readonly announcesError?: (update: Json) => boolean
  /** Whether this text is an error, provided that the turn ends after it. */
  readonly isErrorText?: (text: string) => boolean
  /** The tokens of one model request, for an agent that reports none for the turn. */
  readonly requestUsage?: (update: Json) => unknown
  /** A turn's usage counts the whole session. */
  readonly cumulativeUsage?: boolean
  /** The id of the option that allows once, where several have that kind. */
  readonly allowOnceId?: string
  /** Config options, other than the mode, with the value at which the agent asks. */
  readonly askingOptions?: Readonly<Record<string, string>>
  /** A prompt that is sent into a turn while a request is open comes too late for the next call, or is dropped. */
  readonly cannotSteerWhileAsking?: boolean
  /** The agent reads a file through the client before creating it, and gives up on an error. */
  readonly readsMissingFiles?: boolean
}
