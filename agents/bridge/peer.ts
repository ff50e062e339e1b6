import type * as acp from '@agentclientprotocol/sdk'
import { fieldsOf } from './call-description.ts'
import type { Form } from './config.ts'

/** The client, as one session sees it during one request. */
export class Peer {
  readonly #client: acp.AgentContext
  readonly #capabilities: acp.ClientCapabilities
  readonly #sessionId: string
  #sent: Promise<void> = Promise.resolve()

  constructor(client: acp.AgentContext, capabilities: acp.ClientCapabilities, sessionId: string) {
    this.#client = client
    this.#capabilities = capabilities
    this.#sessionId = sessionId
  }

  /** Whether a running tool's output can be sent piece by piece, instead of all of it again each time. */
  get takesOutputDeltas(): boolean {
    return this.#capabilities._meta?.terminal_output_delta === true
  }

  /** Settles when the transport has taken all that was sent. Waiting for it holds a fast model back. */
  get sent(): Promise<void> {
    return this.#sent
  }

  send(wanted: acp.SessionUpdate): void {
    const update = this.#fit(wanted)
    // A client that has gone cancels the turn through the request's signal.
    if (update)
      this.#sent = this.#client.notify('session/update', { sessionId: this.#sessionId, update }).catch(() => {})
  }

  ask(
    toolCall: acp.ToolCallUpdate,
    options: acp.PermissionOption[],
    signal: AbortSignal,
  ): Promise<acp.RequestPermissionResponse> {
    return this.#client.request(
      'session/request_permission',
      { sessionId: this.#sessionId, toolCall, options },
      { cancellationSignal: signal, stopWaitingOnCancel: true },
    )
  }

  async askUser(form: Form, signal: AbortSignal): Promise<Record<string, unknown> | undefined> {
    if (!this.#capabilities.elicitation?.form) return undefined
    const response = await this.#client.request(
      'elicitation/create',
      { ...form, mode: 'form', sessionId: this.#sessionId },
      { cancellationSignal: signal, stopWaitingOnCancel: true },
    )
    return response.action === 'accept' ? fieldsOf(response.content) : undefined
  }

  /** ACP lets an agent send notices and compactions only to a client that has asked for them. */
  #fit(update: acp.SessionUpdate): acp.SessionUpdate | undefined {
    const { notices, compaction } = this.#capabilities.session ?? {}
    if (update.sessionUpdate === 'compaction_update' && !compaction) return undefined
    if (update.sessionUpdate !== 'notice' || notices) return update
    const text = `\n\n> **${update.title}** ${update.description ?? ''}\n\n`
    return { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }
  }
}
