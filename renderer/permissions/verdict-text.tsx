import { type ReactNode, useEffect, useRef } from 'react'
import type { Finding, Span } from '../../common/approvals.ts'
import type { RuleEffect } from '../../common/rules.ts'
import { Badge, type Tone } from '../ui/index.ts'
import styles from './permissions.module.css'

const TONES: Readonly<Record<RuleEffect, Tone>> = { allow: 'success', ask: 'warning', deny: 'danger' }
export const EFFECT_LABELS: Readonly<Record<RuleEffect, string>> = { allow: 'Allow', ask: 'Ask', deny: 'Deny' }

export const EffectBadge = ({ effect }: { readonly effect: RuleEffect }): ReactNode => (
  <Badge tone={TONES[effect]} className={styles.effect}>
    {EFFECT_LABELS[effect]}
  </Badge>
)

/** Spells out characters that are invisible or that reorder text, with which a command could pass for another. */
export const spelledOut = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]|\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)

/** A sentence from the policy, in which backquotes mark code. */
export const Reason = ({ text }: { readonly text: string }): ReactNode => (
  <span className={styles.reason}>
    {spelledOut(text)
      .split(/`([^`]*)`/)
      .map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece))}
  </span>
)

/** The parts that are not allowed, in order and without overlap. */
function markedSpans(findings: readonly Finding[]): { span: Span; effect: RuleEffect }[] {
  let reached = 0
  return findings
    .flatMap(({ span, effect }) => (span && effect !== 'allow' ? [{ span, effect }] : []))
    .sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1] || b.effect.localeCompare(a.effect))
    .flatMap(({ span: [start, end], effect }) => {
      const span = [Math.max(start, reached), end] as const
      reached = Math.max(reached, end)
      return span[0] < end ? [{ span, effect }] : []
    })
}

interface MarkedTextProps {
  readonly text: string
  readonly findings?: readonly Finding[]
  readonly block?: boolean
}

/** A command, path or URL, with the parts that need approval marked. */
export function MarkedText({ text, findings = [], block }: MarkedTextProps): ReactNode {
  const marks = markedSpans(findings)
  const first = useRef<HTMLElement>(null)
  // In a long command, the part that matters may lie below the fold.
  useEffect(() => {
    const box = first.current?.closest('[tabindex="0"]')
    if (!first.current || !box) return
    const below = first.current.getBoundingClientRect().top - box.getBoundingClientRect().top
    if (below > box.clientHeight - 20) box.scrollTop += below - 24
  }, [text])

  return (
    <code className={block ? styles.block : styles.inline}>
      {marks.flatMap(({ span: [start, end], effect }, index) => [
        spelledOut(text.slice(marks[index - 1]?.span[1] ?? 0, start)),
        <mark key={start} ref={index === 0 ? first : undefined} data-tone={TONES[effect]}>
          {spelledOut(text.slice(start, end))}
        </mark>,
      ])}
      {spelledOut(text.slice(marks.at(-1)?.span[1] ?? 0))}
    </code>
  )
}
