import { useAgents } from '../agents/index.ts'
import { shortPath, useSessions } from '../app/index.ts'
import { AgentMark, type SelectOption } from '../ui/index.ts'

/** Stands for "no choice" in a select, which has no empty value. No agent or folder has this name. */
export const ANY = '\0any'

export const chosen = <T extends string>(value: T | typeof ANY): T | undefined =>
  value === ANY ? undefined : (value as T)

export function useAgentOptions(anyLabel: string): SelectOption<string>[] {
  const present = useAgents()?.filter(({ status }) => status !== 'missing') ?? []
  return [
    { value: ANY, label: anyLabel },
    ...present.map(({ id, name }) => ({ value: id, label: name, icon: <AgentMark agent={id} /> })),
  ]
}

export function useProjectOptions(anyLabel: string, current?: string): SelectOption<string>[] {
  const projects = new Set([...(current ? [current] : []), ...useSessions().map(({ project }) => project)])
  return [{ value: ANY, label: anyLabel }, ...[...projects].map((value) => ({ value, label: shortPath(value) }))]
}
