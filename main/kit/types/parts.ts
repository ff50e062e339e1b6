import type {
  AgentPart,
  PromptBlock,
  SessionControls,
  ToolDetail,
  TranscriptUpdate,
  Usage,
} from '../../../common/transcript/index.ts'

/** A change of mode, model, title, commands or context usage. `controls` holds what changed. */
export interface ControlsUpdate {
  readonly kind: 'controls'
  readonly controls: SessionControls
}

/** An update that becomes one event as it is. */
export interface UpdatePart {
  readonly type: 'update'
  readonly update: TranscriptUpdate | ControlsUpdate
}

/** Something complete, made by folding deltas. */
export type LiveTranscriptEvent =
  | { readonly type: 'prompt'; readonly blocks: readonly PromptBlock[] }
  | { readonly type: 'text' | 'reasoning'; readonly id: string; readonly text: string }
  | {
      readonly type: 'tool_call'
      readonly toolCallId: string
      readonly toolName: string
      readonly title?: string
      readonly input?: unknown
      readonly detail: ToolDetail
    }
  | {
      readonly type: 'tool_result'
      readonly toolCallId: string
      readonly status: 'completed' | 'failed' | 'cancelled'
      readonly output: string
      readonly errorText?: string
      readonly exitCode?: number
    }
  | UpdatePart
  | { readonly type: 'finish'; readonly finishReason: string; readonly usage?: Usage }

export type TranscriptStreamPart =
  | AgentPart
  | UpdatePart
  | { readonly type: 'event'; readonly event: LiveTranscriptEvent }
