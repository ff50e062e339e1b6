import { Bot, ChartColumn, ChevronDown, FileJson, History, SearchX } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef } from 'react'
import { openSession, openView } from '../../app/index.ts'
import {
  Banner,
  Button,
  EmptyState,
  isComposing,
  Menu,
  Page,
  plural,
  showDialog,
  Spinner,
  TextField,
} from '../../ui/index.ts'
import { moveAmongStops } from '../arrow-keys.ts'
import { AgentImportDialog } from '../transfer/AgentImportDialog.tsx'
import { importPickedFiles } from '../transfer/import-files.tsx'
import { filterOf, NO_FILTER, useChoices } from './choices.ts'
import { Filters } from './Filters.tsx'
import styles from './HistoryView.module.css'
import { ResultList } from './ResultList.tsx'
import { openHit } from './rows.tsx'
import { SavedWorkButton } from './SavedWork.tsx'
import { useResults } from './use-results.ts'

const importFromAgent = (): void => showDialog((close) => <AgentImportDialog onClose={close} />)

function NothingFound({ query, filtered }: { readonly query: string; readonly filtered: boolean }): ReactNode {
  if (query === '' && !filtered) {
    return (
      <EmptyState
        icon={History}
        title="No sessions yet"
        description="Every session is recorded here, to search, replay and export."
        actions={
          <Button icon={Bot} onClick={importFromAgent}>
            Import from an agent
          </Button>
        }
      />
    )
  }
  return (
    <EmptyState
      icon={SearchX}
      title={query ? 'Nothing matches' : 'No session fits these filters'}
      description={
        query && 'Every word must be in the same message or tool call. Try fewer words, or only their beginnings.'
      }
      actions={filtered && <Button onClick={() => useChoices.setState(NO_FILTER)}>Clear the filters</Button>}
    />
  )
}

export default function HistoryView({ query: given }: { readonly query?: string }): ReactNode {
  const choices = useChoices()
  const filter = filterOf(choices)
  const results = useResults(choices.query.trim(), filter)
  const { sessions, hits, busy, error } = results
  const field = useRef<HTMLInputElement>(null)

  useLayoutEffect(() => {
    if (given !== undefined) useChoices.setState({ query: given, ...NO_FILTER })
    field.current?.focus()
    field.current?.select()
  }, [given])

  function openFirst(): void {
    if (sessions[0]) openSession(sessions[0].id)
    else if (hits[0]) openHit(hits[0], results.query)
  }

  // An Enter that comes before the results waits for them, unless the query changes.
  const answered = results.query === choices.query.trim()
  const enteredFor = useRef<string>(undefined)
  useEffect(() => {
    const waiting = enteredFor.current === choices.query
    if (answered || !waiting) enteredFor.current = undefined
    if (answered && waiting) openFirst()
  })

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent)) return
    if (event.key === 'Escape' && choices.query !== '') {
      event.preventDefault()
      useChoices.setState({ query: '' })
    }
    if (event.key !== 'Enter') return
    event.preventDefault()
    if (answered) openFirst()
    else enteredFor.current = choices.query
  }

  const importMenu = (
    <Menu
      trigger={
        <Button>
          Import <ChevronDown size={14} />
        </Button>
      }
      items={[
        { label: 'From an agent…', icon: Bot, run: importFromAgent },
        { label: 'From a JSON export…', icon: FileJson, run: importPickedFiles },
      ]}
    />
  )

  return (
    <Page
      fill
      title="History"
      actions={
        <>
          <Button icon={ChartColumn} onClick={() => openView({ type: 'usage' })}>
            Usage
          </Button>
          <SavedWorkButton />
          {importMenu}
        </>
      }
    >
      <div className={styles.browser} onKeyDown={moveAmongStops}>
        <div className={styles.search}>
          <TextField
            ref={field}
            type="search"
            label="Search history"
            hideLabel
            placeholder="Search prompts, answers, commands, paths and output"
            data-stop
            value={choices.query}
            onChange={(query) => useChoices.setState({ query })}
            onKeyDown={onKeyDown}
          />
          {busy && <Spinner />}
        </div>
        <Filters />
        <p role="status" className="visually-hidden">
          {!busy && results.query && `${plural(hits.length, 'match', 'matches')} shown`}
        </p>
        {error ? (
          <Banner tone="danger">{error.message}</Banner>
        ) : sessions.length + hits.length > 0 ? (
          <ResultList key={results.request} {...results} />
        ) : (
          results.complete && <NothingFound query={results.query} filtered={Object.values(filter).some(Boolean)} />
        )}
      </div>
    </Page>
  )
}
