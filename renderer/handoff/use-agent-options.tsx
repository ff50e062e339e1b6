import { useAgents } from '../agents/index.ts'
import { AgentMark, type SelectOption } from '../ui/index.ts'

/** The agents that can work in the user's folders, as options of a Select. One that is not ready says why. */
export const useAgentOptions = (): SelectOption<string>[] =>
  (useAgents() ?? [])
    .filter(({ demo, status }) => !demo && status !== 'missing')
    .map(({ id, name, status, problem }) => ({
      value: id,
      label: name,
      icon: <AgentMark agent={id} />,
      description: problem,
      disabled: status === 'needs-model' || status === 'needs-login',
    }))
