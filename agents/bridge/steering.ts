import * as acp from '@agentclientprotocol/sdk'
import type { ContentBlock } from '@strands-agents/sdk'
import { fieldsOf } from './call-description.ts'

/** Not part of ACP. The Claude and Codex adapters take the same request. */
export const STEERING_METHOD = '_session/steering'

export type SteeringResponse = { outcome: 'injected' } | { outcome: 'promptRequired'; reason: 'noRunningTurn' }

const TEXT_FIELD: Record<string, string> = { text: 'text', image: 'data', resource_link: 'uri' }

function isBlock(value: unknown): boolean {
  const block = fieldsOf(value)
  if (block.type === 'resource') return typeof fieldsOf(block.resource).uri === 'string'
  return typeof block[TEXT_FIELD[String(block.type)] ?? ''] === 'string'
}

export function parseSteering(params: unknown): acp.PromptRequest {
  const { sessionId, prompt } = fieldsOf(params)
  if (typeof sessionId === 'string' && Array.isArray(prompt) && prompt.every(isBlock)) return { sessionId, prompt }
  throw acp.RequestError.invalidParams(undefined, 'steering takes a sessionId and a prompt of content blocks')
}

/** The messages that the user adds to a running turn. */
export class Steering {
  readonly #blocks: ContentBlock[] = []
  #taken = 0

  get isWaiting(): boolean {
    return this.#taken < this.#blocks.length
  }

  add(blocks: ContentBlock[]): void {
    this.#blocks.push(...blocks)
  }

  /** What the model has not been given yet. */
  take(): ContentBlock[] {
    const waiting = this.#blocks.slice(this.#taken)
    this.#taken = this.#blocks.length
    return waiting
  }

  /** For when the message that held them is taken out of the context. */
  putBack(): void {
    this.#taken = 0
  }
}
