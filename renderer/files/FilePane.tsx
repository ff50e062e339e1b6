import { FileQuestion, Search, SquarePen } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import type { FileContent } from '../../common/files.ts'
import {
  closePane,
  type FileTarget,
  isRunning,
  sessionOfPane,
  setPane,
  shortcutOf,
  shownPath,
  usePane,
  useSession,
  useSessionStore,
} from '../app/index.ts'
import { useAuthorMargin } from '../blame/index.ts'
import { NumberedCode } from '../code/index.ts'
import { call, useCall, useFeed } from '../connection/index.ts'
import { Markdown } from '../markdown/index.ts'
import { attempt, Banner, EmptyState, IconButton, matchesShortcut, Segmented } from '../ui/index.ts'
import styles from './files.module.css'
import { goToFile } from './GoToFile.tsx'

const EDIT_SHORTCUT = 'E'
const views = [
  { value: 'preview', label: 'Preview' },
  { value: 'source', label: 'Source' },
] as const

function Source({ sessionId, text, target }: { sessionId: string; text: string; target: FileTarget }): ReactNode {
  // A file outside any repository has no blame, which needs no message.
  const { value: blame, reload } = useCall('blame.file', { sessionId, path: target.path })
  // A turn's lines are known once it has ended.
  const running = useSessionStore(({ byId }) => [...byId.values()].filter(isRunning).length)
  const asked = useRef({ text, running })
  useEffect(() => {
    if (text !== asked.current.text || running < asked.current.running) reload()
    asked.current = { text, running }
  }, [text, running, reload])
  return <NumberedCode code={text} language={target.path} target={target} margin={useAuthorMargin(blame)} />
}

interface ContentProps {
  readonly sessionId: string
  readonly content: FileContent
  readonly target: FileTarget
  readonly asMarkdown: boolean
}

function Content({ sessionId, content, target, asMarkdown }: ContentProps): ReactNode {
  if (content.kind === 'none') return <EmptyState icon={FileQuestion} title={content.reason} />
  if (content.kind === 'image') return <img className={styles.image} src={content.url} alt={target.path} />
  if (content.text === '') return <EmptyState title="This file is empty." />
  if (asMarkdown) return <Markdown className={styles.document} text={content.text} />
  return <Source sessionId={sessionId} text={content.text} target={target} />
}

function Viewer({ paneId, target }: { readonly paneId: string; readonly target: FileTarget }): ReactNode {
  const sessionId = sessionOfPane(paneId)
  const session = useSession(sessionId)
  const { value: file, error } = useFeed('files.watch', { sessionId, path: target.path })
  const [chosen, setChosen] = useState<{ readonly target: FileTarget; readonly view: 'preview' | 'source' }>()
  const isMarkdown = /\.(md|markdown|mdx)$/i.test(target.path) && file?.content.kind === 'text'
  const view = chosen?.target === target ? chosen.view : target.line ? 'source' : 'preview'

  const body = useRef<HTMLDivElement>(null)
  const wantsFocus = usePane(paneId, 'wantsFocus')
  useEffect(() => {
    if (!wantsFocus) return
    body.current?.focus()
    setPane(paneId, { wantsFocus: false })
  }, [paneId, wantsFocus])

  const path = file?.path ?? target.path
  const shown = shownPath(path, file?.fromProject ? session?.project : session?.cwd)
  const edit = (): void => attempt(() => call('host.openInEditor', { path, line: target.line }))

  function onKeyDown(event: KeyboardEvent): void {
    if (event.defaultPrevented) return
    if (matchesShortcut(event, EDIT_SHORTCUT)) edit()
    if (event.key === 'Escape') closePane(paneId)
  }

  return (
    <div className={styles.pane} onKeyDown={onKeyDown}>
      <div className={styles.bar}>
        <span className={styles.path} data-tooltip={path}>
          <bdi>{shown}</bdi>
        </span>
        {isMarkdown && (
          <Segmented label="Show as" value={view} options={views} onChange={(view) => setChosen({ target, view })} />
        )}
        <IconButton
          size="small"
          icon={Search}
          label="Go to file"
          shortcut={shortcutOf('file.goTo')}
          onClick={() => goToFile(sessionId)}
        />
        <IconButton size="small" icon={SquarePen} label="Open in the editor" shortcut={EDIT_SHORTCUT} onClick={edit} />
      </div>
      {error && (
        <Banner tone="danger" className={styles.note}>
          {error.message}
        </Banner>
      )}
      {file?.fromProject && (
        <Banner className={styles.note}>The worktree is gone. This is the file in your project.</Banner>
      )}
      <div ref={body} role="group" aria-label={`File ${shown}`} tabIndex={0} className={styles.body}>
        {file && (
          <Content
            sessionId={sessionId}
            content={file.content}
            target={target}
            asMarkdown={isMarkdown && view === 'preview'}
          />
        )}
      </div>
    </div>
  )
}

/** A read-only view of one file, which follows the file as it changes. */
export default function FilePane(props: { readonly paneId: string; readonly target: FileTarget }): ReactNode {
  return <Viewer key={props.target.path} {...props} />
}
