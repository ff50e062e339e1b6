import { stripVTControlCharacters } from 'node:util'
import { type Json, parseObject, prune } from './json.ts'

/** Parsing takes any depth, but comparing, cloning and storing a value overflow the stack. */
const MAX_DEPTH = 200
const KEPT_SENT = 64
const KEPT_SENT_CHARACTERS = 2 ** 16

export interface Finding {
  readonly message?: Json
  /** The part of the line that is not the message. */
  readonly noise?: string
}

function parseMessage(text: string): Json | undefined {
  const message = parseObject(text)
  if (message?.jsonrpc !== '2.0') return undefined
  if (text.length > 2 * MAX_DEPTH) prune(message, MAX_DEPTH)
  return message
}

function isEscaped(line: string, index: number): boolean {
  let start = index
  while (line[start - 1] === '\\') start--
  return (index - start) % 2 === 1
}

/** Where the object that ends the line begins. It reads backwards, as the text in front may hold braces and quotes. */
function lastObjectStart(line: string): number {
  let depth = 0
  let inString = false
  for (let index = line.length - 1; index >= 0; index--) {
    const character = line[index]
    if (character === '"' && !isEscaped(line, index)) inString = !inString
    else if (!inString && character === '}') depth++
    else if (!inString && character === '{' && --depth === 0) return index
  }
  return -1
}

/**
 * Finds the message on a line of stdout, also behind log text that had no newline. A log of the traffic looks the same,
 * so such a message does not count when it repeats one of ours, or the agent's own on the line before or after.
 */
export class MessageFinder {
  readonly #sent: string[] = []
  /** The latest message, until its copy has been seen. */
  #last = ''
  #lastFollowedLog = false

  noteSent(line: string): void {
    if (line.length <= KEPT_SENT_CHARACTERS && this.#sent.push(line) > KEPT_SENT) this.#sent.shift()
  }

  find(line: string): Finding {
    const whole = line.startsWith('{') ? parseMessage(line) : undefined
    if (whole) return this.#isCopy(line, false) ? { noise: line } : { message: whole }

    const start = line.includes('"jsonrpc"') ? lastObjectStart(line) : -1
    const text = line.slice(start)
    const message = start > 0 ? parseMessage(text) : undefined
    if (!message) return { noise: line }
    const noise = line.slice(0, start)
    const followsLog = stripVTControlCharacters(noise).trim() !== ''
    const isOurs = followsLog && this.#sent.includes(JSON.stringify(message))
    if (isOurs || this.#isCopy(text, followsLog)) return { noise: line }
    return followsLog ? { message, noise } : { message }
  }

  /** An agent may well say the same thing twice, so a copy is only the one of a pair that differs in its log text. */
  #isCopy(text: string, followsLog: boolean): boolean {
    const isCopy = followsLog !== this.#lastFollowedLog && text === this.#last
    this.#last = isCopy ? '' : text
    this.#lastFollowedLog = followsLog
    return isCopy
  }
}
