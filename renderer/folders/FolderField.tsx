import { ChevronDown, Folder, FolderClock } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react'
import { shortPath, useHost, useSessions } from '../app/index.ts'
import { call, useCall } from '../connection/index.ts'
import { attempt, Button, IconButton, type Option, OptionList, TextField, useOptions } from '../ui/index.ts'
import styles from './FolderField.module.css'
import { recentProjects } from './recent-projects.ts'

interface FolderFieldProps {
  readonly value: string
  readonly onChange: (folder: string) => void
  readonly error?: string
}

/** A path, which can be typed with completion, taken from the recent projects, or picked on the desktop. */
export function FolderField({ value, onChange, error }: FolderFieldProps): ReactNode {
  const host = useHost()
  const recent = recentProjects(useSessions()).map(shortPath)
  const [input, setInput] = useState<HTMLInputElement | null>(null)
  const [list, setList] = useState<'recent' | 'matches'>()
  const onDisk = useCall('host.folders', list === 'matches' && value ? { prefix: value } : undefined).value ?? []

  const folders =
    list === 'matches'
      ? [...recent.filter((path) => path.toLowerCase().includes(value.toLowerCase())), ...onDisk.map(shortPath)]
      : list && recent
  const offered = [...new Set(folders)].filter((path) => list === 'recent' || path !== shortPath(value))
  const options = offered.map((path): Option => {
    const Icon = recent.includes(path) ? FolderClock : Folder
    return {
      key: path,
      content: (
        <>
          <Icon size={14} />
          <span className="truncate">{path}</span>
        </>
      ),
      pick() {
        onChange(path)
        setList(undefined)
      },
    }
  })
  const state = useOptions(options, value, -1)

  // The list is placed once, so it closes when its field moves.
  useEffect(() => {
    const close = (): void => setList(undefined)
    addEventListener('resize', close)
    return () => removeEventListener('resize', close)
  }, [])

  function onKeyDown(event: KeyboardEvent): void {
    const completion = offered[state.highlighted] ?? (list === 'matches' && offered.length === 1 && offered[0])
    if (event.key === 'Tab' && !event.shiftKey && completion) {
      event.preventDefault()
      onChange(completion + (host?.platform === 'win32' ? '\\' : '/'))
      setList('matches')
    } else if (event.key === 'Escape' && options.length > 0) {
      event.stopPropagation()
      setList(undefined)
    } else if (!state.handleKey(event) && event.key === 'ArrowDown') setList('recent')
  }

  async function browse(): Promise<void> {
    const folder = await call('host.pickFolder', {})
    if (folder) onChange(shortPath(folder))
  }

  const box = input?.getBoundingClientRect()
  return (
    <div className={styles.folder}>
      <div className={styles.path}>
        <TextField
          ref={setInput}
          label="Folder"
          placeholder="~/projects/my-app"
          mono
          value={value}
          error={error}
          onChange={(text) => {
            onChange(text)
            setList('matches')
          }}
          onKeyDown={onKeyDown}
          onBlur={() => setList(undefined)}
          {...state.fieldProps}
        />
        {recent.length > 0 && (
          <IconButton
            size="small"
            icon={ChevronDown}
            label="Recent projects"
            className={styles.recent}
            tabIndex={-1}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => {
              input?.focus()
              setList(list === 'recent' ? undefined : 'recent')
            }}
          />
        )}
      </div>
      {host?.kind === 'desktop' && (
        <Button className={styles.browse} onClick={() => attempt(browse)}>
          Browse…
        </Button>
      )}
      {box && (
        <OptionList
          floating
          label="Suggestions"
          state={state}
          className={styles.list}
          style={{
            top: box.bottom + 4,
            left: box.left,
            width: box.width,
            maxHeight: Math.min(240, innerHeight - box.bottom - 12),
          }}
        />
      )}
    </div>
  )
}
