import { File } from 'lucide-react'
import type { SlashCommand } from '../../common/transcript/index.ts'
import { getDraft, setDraft } from '../app/index.ts'
import { useCall } from '../connection/index.ts'
import { baseName, type Option } from '../ui/index.ts'
import { mentionOf } from './attachments.ts'
import styles from './Composer.module.css'
import type { Trigger } from './trigger.ts'

function matchingCommands(commands: readonly SlashCommand[], query: string): SlashCommand[] {
  const place = ({ name }: SlashCommand): number => name.toLowerCase().indexOf(query.toLowerCase())
  return commands
    .filter((command) => place(command) >= 0)
    .sort((a, b) => place(a) - place(b) || Number(b.name === query) - Number(a.name === query))
}

/** The agent's slash commands or the project's files, for the word that is being typed. */
export function useSuggestions(
  sessionId: string,
  trigger: Trigger | undefined,
  commands: readonly SlashCommand[],
  complete: (word: string) => void,
): Option[] {
  const files = useCall('workspace.findFiles', trigger?.kind === '@' ? { sessionId, query: trigger.query } : undefined)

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

  return (files.value ?? []).map(({ path, absolute }) => ({
    key: path,
    content: (
      <>
        <File size={14} />
        <span className={styles.suggestion}>{baseName(path)}</span>
        <span className={styles.suggestionNote}>{path}</span>
      </>
    ),
    pick() {
      const others = getDraft(sessionId).attachments.filter((block) => !('name' in block && block.name === path))
      setDraft(sessionId, { attachments: [...others, mentionOf(path, absolute)] })
      complete(`@${path}`)
    },
  }))
}
