// Speaks the messages of `effect/rpc` by hand. Every payload and result is plain JSON, so the library's client, with its
// fibers and codecs, would only add to the cost of each streamed frame.
import type { ExitEncoded, FromServerEncoded } from 'effect/rpc/RpcMessage'
import { create } from 'zustand'
import { type MainLink, openLink } from './links.ts'

export type Exit = ExitEncoded<unknown, unknown>

interface Request {
  readonly tag: string
  /** Asked for each time that the request is sent. */
  readonly payload: () => unknown
  readonly onValues?: (values: readonly unknown[]) => void
  readonly onExit: (exit: Exit) => void
  /** Without it, the request is sent again when a lost connection is back. */
  readonly onLost?: () => void
}

const retryMs = 1000
const pingMs = 2000
/** A slow link may only be busy with a large message, so the window warns long before it gives the link up. */
const unansweredPings = { warn: 3, giveUp: 15 }

export const useConnectionStatus = create<'connecting' | 'open' | 'lost'>(() => 'connecting')

const requests = new Map<number, Request>()
let link: MainLink | undefined
let lastId = 0
let heartbeat: number | undefined
let pingsUnanswered = 0

function send(id: number, { tag, payload }: Request): void {
  link?.send({ _tag: 'Request', id, tag, payload: payload(), headers: [] })
}

/** Sends a request now, or once there is a connection. The returned function withdraws it. */
export function request(wanted: Request): () => void {
  const id = ++lastId
  send(id, wanted)
  requests.set(id, wanted)
  return () => {
    if (requests.delete(id)) link?.send({ _tag: 'Interrupt', requestId: id })
  }
}

/** Main could not say which request it failed on, so every call fails rather than waiting for ever. Feeds go on. */
function failCalls(defect: unknown): void {
  for (const [id, { onValues, onExit }] of requests)
    if (!onValues && requests.delete(id)) onExit({ _tag: 'Failure', cause: [{ _tag: 'Die', defect }] })
}

/** It counts pings rather than time, since a hidden tab's timers run late. */
function ping(): void {
  if (pingsUnanswered >= unansweredPings.giveUp) {
    link?.abandon?.()
    return onClose()
  }
  if (pingsUnanswered++ >= unansweredPings.warn) useConnectionStatus.setState('lost', true)
  link?.send({ _tag: 'Ping' })
}

function receive(message: FromServerEncoded): void {
  if (pingsUnanswered > unansweredPings.warn) useConnectionStatus.setState('open', true)
  pingsUnanswered = 0
  if (message._tag === 'Defect') return failCalls(message.defect)
  if (message._tag !== 'Chunk' && message._tag !== 'Exit') return
  const requestId = Number(message.requestId)
  const waiting = requests.get(requestId)
  if (!waiting) return
  if (message._tag === 'Chunk') {
    link?.send({ _tag: 'Ack', requestId })
    waiting.onValues?.(message.values)
    return
  }
  const { exit } = message
  // Main interrupts its work as it quits, just before the connection goes.
  if (exit._tag === 'Failure' && exit.cause.every(({ _tag }) => _tag === 'Interrupt')) {
    if (!waiting.onValues && requests.delete(requestId)) waiting.onLost?.()
    return
  }
  requests.delete(requestId)
  waiting.onExit(exit)
}

function onOpen(opened: MainLink): void {
  link = opened
  opened.listen(receive, onClose)
  pingsUnanswered = 0
  if (opened.abandon) heartbeat = window.setInterval(ping, pingMs)
  for (const [id, waiting] of requests) send(id, waiting)
  useConnectionStatus.setState('open', true)
}

function onClose(): void {
  const sent = link ? [...requests] : []
  link = undefined
  clearInterval(heartbeat)
  setTimeout(connect, retryMs)
  useConnectionStatus.setState('lost', true)
  for (const [id, { onLost }] of sent) if (onLost && requests.delete(id)) onLost()
}

function connect(): void {
  openLink().then(onOpen, onClose)
}

connect()
