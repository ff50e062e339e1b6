import { FileDiff, SquareArrowOutUpRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { FileChange, ItemOf } from '../../../common/transcript/index.ts'
import { Diff } from '../../code/index.ts'
import { DiffStat, IconButton, plural } from '../../ui/index.ts'
import { Actions } from './Actions.tsx'
import { Fold, FoldLine } from './Fold.tsx'
import { useReader } from '../context.ts'
import { useIsSought, useSoughtNumber } from './fields.tsx'
import styles from './rows.module.css'
import { Some } from './Some.tsx'

const allLines = ['context', 'added', 'removed'] as const

function ChangedFile({
  file,
  at,
  alone,
}: {
  readonly file: FileChange
  readonly at: number
  readonly alone: boolean
}): ReactNode {
  const { path, from, status, binary, patch } = file
  const [open, setOpen] = useState(alone)
  const sought = useIsSought(`patch:${at}`)
  const [wasSought, setWasSought] = useState(false)
  if (sought !== wasSought) {
    setWasSought(sought)
    if (sought) setOpen(true)
  }
  const { openFile } = useReader()
  const name = <span data-field={`file:${at}`}>{from ? `${from} → ${path}` : path}</span>
  const aside = (
    <>
      {status !== 'modified' && status}
      <DiffStat added={file.added} removed={file.removed} />
      {status !== 'deleted' && (
        <IconButton
          size="small"
          icon={SquareArrowOutUpRight}
          label={`Open ${path}`}
          className={styles.atEnd}
          onClick={(event) => openFile({ path }, event.ctrlKey || event.metaKey)}
        />
      )}
    </>
  )
  return (
    <div className={styles.panel}>
      <div className={styles.fileLine}>
        <FoldLine label={name} aside={aside} open={open} onToggle={() => setOpen(!open)} />
      </div>
      {open &&
        (binary || patch === undefined ? (
          <p className={styles.panelBar}>
            {binary ? 'A binary file.' : 'No diff was kept here. See the Changes panel.'}
          </p>
        ) : (
          <div data-field={`patch:${at}`}>
            <Diff patch={patch} path={path} maxHeight={480} searched={sought ? allLines : undefined} />
          </div>
        ))}
    </div>
  )
}

/** What a turn really changed on disk. */
export function Changes({ item }: { readonly item: ItemOf<'changes'> }): ReactNode {
  const { files } = item
  const sought = useSoughtNumber('file', 'patch')
  const sum = (field: 'added' | 'removed'): number => files.reduce((total, file) => total + file[field], 0)
  const aside = (
    <>
      <DiffStat added={sum('added')} removed={sum('removed')} />
      <Actions item={item} />
    </>
  )
  return (
    <Fold
      index={item.index}
      icon={<FileDiff size={14} />}
      label={`${plural(files.length, 'file')} changed`}
      aside={aside}
    >
      <Some
        of={files}
        including={sought}
        draw={(file, at) => <ChangedFile key={at} at={at} file={file} alone={files.length === 1} />}
      />
    </Fold>
  )
}
