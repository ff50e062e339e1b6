import type * as acp from '@agentclientprotocol/sdk'
import type { Command } from './config.ts'

type Send = (update: acp.SessionUpdate) => void

/** A session's slash commands. They are listed again for each prompt, since they may come from files. */
export class Commands {
  list: () => acp.MaybePromise<Command[]> = () => []
  #announced = '[]'

  /** Tells the client of the commands, if they have changed. */
  async announce(send: Send): Promise<Command[]> {
    const commands = await this.list()
    const availableCommands = commands.map(({ name, description, input }) => ({ name, description, input }))
    const json = JSON.stringify(availableCommands)
    if (json !== this.#announced) send({ sessionUpdate: 'available_commands_update', availableCommands })
    this.#announced = json
    return commands
  }

  /** Runs the command that the prompt's last text starts with, if any. Gives what the model should then be asked. */
  async expand(prompt: acp.ContentBlock[], send: Send, signal: AbortSignal): Promise<acp.ContentBlock[] | undefined> {
    const commands = await this.announce(send)
    const block = prompt.findLast((candidate) => candidate.type === 'text')
    const [, name, input = ''] = /^\s*\/(\S+)(.*)$/s.exec(block?.text ?? '') ?? []
    const command = commands.find((candidate) => candidate.name === name)
    if (!command) return prompt
    const result = await command.run(input.trim(), signal)
    if ('prompt' in result) return prompt.map((one) => (one === block ? { type: 'text', text: result.prompt } : one))
    send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: result.answer } })
    return undefined
  }
}
