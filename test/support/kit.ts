import { readFileSync } from 'node:fs'
import { Effect, Stream } from 'effect'
import { foldAll, type ItemOf, Sequencer, type TranscriptItem } from '../../common/transcript/index.ts'
import type { AcpSessionHandle, AgentPart, PermissionCallback } from '../../main/kit/index.ts'

export const blocks = (text: string) => [{ type: 'text', text } as const]

export const allow: PermissionCallback = ({ allowOptionId }) => Effect.succeed({ optionId: allowOptionId! })

/** The transcript that these parts make. */
export function itemsOf(parts: readonly AgentPart[]) {
  const sequencer = new Sequencer()
  return foldAll(parts.map((part) => sequencer.place(part, 0)))
}

export const only = <Type extends TranscriptItem['type']>(type: Type, items: readonly TranscriptItem[]) =>
  items.filter((item): item is ItemOf<Type> => item.type === type)

export const textOf = (parts: readonly { type: string; delta?: string }[]) =>
  parts.map((part) => (part.type === 'text-delta' ? part.delta : '')).join('')

/** All that a stream gives before it ends or fails. */
export function drain<Part, Failure>(stream: Stream.Stream<Part, Failure>) {
  const parts: Part[] = []
  return Stream.runForEach(stream, (part) => Effect.sync(() => parts.push(part))).pipe(
    Effect.match({ onSuccess: () => undefined, onFailure: (error) => error }),
    Effect.map((error) => ({ parts, error })),
  )
}

export const turn = (session: AcpSessionHandle, prompt: string) =>
  Stream.runCollect(session.promptParts(blocks(prompt)))

/** A process that has ended counts as gone, even if nobody has collected its status. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
