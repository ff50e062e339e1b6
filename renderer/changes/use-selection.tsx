import { type ReactNode, useState } from 'react'
import { Button, Checkbox, plural } from '../ui/index.ts'
import styles from './changes.module.css'
import type { ListedFile } from './FileList.tsx'

interface Selection<File> {
  readonly chosen: readonly File[]
  readonly checkbox: (file: File) => ReactNode
  /** The count, and a button for all or none. */
  readonly summary: ReactNode
}

/** Which files a dialog acts on. Those that the user has not touched follow `byDefault`, also when the list is reloaded. */
export function useSelection<File extends ListedFile>(
  files: readonly File[],
  byDefault: (file: File) => boolean,
): Selection<File> {
  const [picked, setPicked] = useState<ReadonlyMap<string, boolean>>(new Map())
  const isChosen = (file: File): boolean => picked.get(file.path) ?? byDefault(file)
  const chosen = files.filter(isChosen)
  const all = chosen.length === files.length
  return {
    chosen,
    checkbox: (file) => (
      <Checkbox
        hideLabel
        label={file.path}
        checked={isChosen(file)}
        onChange={(on) => setPicked(new Map(picked).set(file.path, on))}
      />
    ),
    summary: files.length > 0 && (
      <>
        <span className={styles.quiet}>
          {chosen.length} of {plural(files.length, 'file')}
        </span>
        <Button
          size="small"
          variant="ghost"
          className={styles.aside}
          onClick={() => setPicked(new Map(files.map(({ path }) => [path, !all])))}
        >
          {all ? 'Select none' : 'Select all'}
        </Button>
      </>
    ),
  }
}

/** Files that are not the session's alone come first, so that they are never below the fold. */
export const othersFirst = <File extends ListedFile>(files: readonly File[] = []): File[] =>
  files.toSorted((a, b) => Number(a.author === 'session') - Number(b.author === 'session'))
