import { Asterisk, Bot, Braces, Code, Compass, Eye, Hexagon, type LucideIcon, Sparkle, Triangle } from 'lucide-react'
import { createElement, type ReactNode } from 'react'
import styles from './indicators.module.css'

/** Each of these has a colour and a shape to itself. Any other agent shows its initial. */
const usualAgents = new Map<string, LucideIcon>([
  ['coder', Code],
  ['claude', Asterisk],
  ['codex', Hexagon],
  ['gemini', Sparkle],
  ['qwen', Triangle],
  ['copilot', Bot],
  ['reviewer', Eye],
  ['opencode', Braces],
  ['tour', Compass],
])
const slots = [...usualAgents.keys()]

/** The agent's colour, as a CSS value. */
export function agentColor(agent: string): string {
  const hash = (): number => new TextEncoder().encode(agent).reduce((sum, byte) => (sum * 31 + byte) % 997, 0)
  return `var(--agent-${usualAgents.has(agent) ? slots.indexOf(agent) : hash() % slots.length})`
}

/** A tile in the agent's colour. It is decoration: name the agent beside it. */
export function AgentMark({ agent, size = 16 }: { readonly agent: string; readonly size?: number }): ReactNode {
  const shape = usualAgents.get(agent)
  const [initial] = shape ? [] : agent.toUpperCase()
  return (
    <span
      className={styles.agentMark}
      style={{ color: agentColor(agent), fontSize: size }}
      data-initial={initial}
      aria-hidden
    >
      {shape &&
        createElement(shape, size > 20 ? { size: 2 * Math.round(size * 0.29) } : { size: size - 4, strokeWidth: 2.4 })}
    </span>
  )
}
