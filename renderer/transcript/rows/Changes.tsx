import { FileDiff, SquareArrowOutUpRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { FileChange, ItemOf } from '../../../common/transcript/index.ts'
import { Diff } from '../../code/index.ts'
import { DiffStat, IconButton, plural } from '../../ui/index.ts'
import { Actions } from './Actions.tsx'
import { Fold, FoldLine } from './Fold.tsx'
import { useOpenPath } from './PathLink.tsx'
import styles from './rows.module.css'
import { Some } from './Some.tsx'

function ChangedFile({ file, alone }: { readonly file: FileChange; readonly alone: boolean }): ReactNode {
  const { path, from, status, binary, patch } = file
  const [open, setOpen] = useState(alone)
  const openPath = useOpenPath()
  const aside = (
    <>
      {status !== 'modified' && status}
      <DiffStat added={file.added} removed={file.removed} />
      {status !== 'deleted' && (
        <IconButton
          size="small"
          icon={SquareArrowOutUpRight}
          label="Open in the editor"
          className={styles.atEnd}
          onClick={() => openPath(path)}
        />
      )}
    </>
  )
  return (
    <div className={styles.panel}>
      <div className={styles.fileLine}>
        <FoldLine label={from ? `${from} → ${path}` : path} aside={aside} open={open} onToggle={() => setOpen(!open)} />
      </div>
      {open &&
        (binary || patch === undefined ? (
          <p className={styles.panelBar}>
            {binary ? 'A binary file.' : 'No diff was kept here. See the Changes panel.'}
          </p>
        ) : (
          <Diff patch={patch} path={path} maxHeight={480} />
        ))}
    </div>
  )
}

/** What a turn really changed on disk. */
export function Changes({ item }: { readonly item: ItemOf<'changes'> }): ReactNode {
  const { files } = item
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
      <Some of={files} draw={(file, key) => <ChangedFile key={key} file={file} alone={files.length === 1} />} />
    </Fold>
  )
}
