import { BeforeModelCallEvent, type LocalAgent, type Message } from '@strands-agents/sdk'

const settled = new WeakSet<Message>()

/**
 * Before each model call Strands copies every message, in case a middleware changes it, and writes each as JSON twice
 * for traces that nobody collects. That makes a call cost as much as the whole conversation. Nothing here changes a
 * message once it has been sent, so each is its own copy, and gives the traces nothing to write.
 */
export function settleMessages(agent: LocalAgent): void {
  agent.addHook(BeforeModelCallEvent, () => {
    for (const message of agent.messages.slice(agent.messages.findLastIndex((one) => settled.has(one)) + 1)) {
      settled.add(message)
      Object.defineProperty(message, 'clone', { value: itself })
      Object.defineProperty(message.content, 'toJSON', { value: nothing, configurable: true })
    }
  })
}

function itself(this: Message): Message {
  return this
}

function nothing(): void {}
