import { File } from 'lucide-react'
import { mentionBlock } from '../../common/mentions.ts'
import type { PromptBlock, SlashCommand } from '../../common/transcript/index.ts'
import { getDraft, setDraft } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { AgentMark, baseName, type Option } from '../ui/index.ts'
import { mentionOf } from './attachments.ts'
import styles from './Composer.module.css'
import type { Trigger } from './trigger.ts'
import { useMentions } from './use-mentions.ts'

const filesAhead = 4

function matchingCommands(commands: readonly SlashCommand[], query: string): SlashCommand[] {
  const place = ({ name }: SlashCommand): number => name.toLowerCase().indexOf(query.toLowerCase())
  return commands
    .filter((command) => place(command) >= 0)
    .sort((a, b) => place(a) - place(b) || Number(b.name === query) - Number(a.name === query))
}

/** The agent's slash commands, or the project's files, its sessions and the agents, for the word that is being typed. */
export function useSuggestions(
  sessionId: string,
  trigger: Trigger | undefined,
  commands: readonly SlashCommand[],
  complete: (word: string) => void,
): Option[] {
  const files = useCall('workspace.findFiles', trigger?.kind === '@' ? { sessionId, query: trigger.query } : undefined)
  const mentions = useMentions(sessionId, trigger?.kind === '@' ? trigger.query : undefined)

  if (trigger?.kind === '/') {
    return matchingCommands(commands, trigger.query).map(({ name, hint, description }) => ({
      key: `/${name}`,
      content: (
        <>
          <span className={styles.suggestion}>/{name}</span>
          {hint && <code className="truncate">{hint}</code>}
          <span className={styles.suggestionNote}>{description}</span>
        </>
      ),
      pick: () => complete(`/${name}`),
    }))
  }

  function mention(name: string, link: PromptBlock): void {
    const others = getDraft(sessionId).attachments.filter((block) => !('name' in block && block.name === name))
    setDraft(sessionId, { attachments: [...others, link] })
    complete(`@${name}`)
  }

  const fileOptions = (files.value ?? []).map(({ path, absolute }): Option => ({
    key: path,
    content: (
      <>
        <File size={14} />
        <span className={styles.suggestion}>{baseName(path)}</span>
        <span className={styles.suggestionNote}>{path}</span>
      </>
    ),
    pick: () => mention(path, mentionOf(path, absolute)),
  }))
  const otherOptions = mentions.map((each): Option => ({
    key: `${each.kind} ${each.id}`,
    content: (
      <>
        <AgentMark agent={each.agent} size={14} />
        <span className={styles.suggestion}>{each.name}</span>
        <span className={styles.suggestionNote}>{each.kind === 'agent' ? 'Agent' : 'Session'}</span>
      </>
    ),
    pick: () => mention(each.name, mentionBlock(each)),
  }))
  // The best files stay first, and the rest must not push sessions and agents out of sight.
  return fileOptions.toSpliced(filesAhead, 0, ...otherOptions)
}
