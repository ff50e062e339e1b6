import { Layers } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Routine } from '../../../common/transcript/routine.ts'
import { plural } from '../../ui/index.ts'
import { useReader } from '../context.ts'
import { FoldLine, LastLine } from './Fold.tsx'
import styles from './rows.module.css'

/** Read 6 files, ran 4 commands */
function describe({ read = 0, search = 0, execute = 0, fetch = 0, think = 0, other = 0 }: Routine['counts']): string {
  const words = [
    read > 0 && `read ${plural(read, 'file')}`,
    search > 0 && `made ${plural(search, 'search', 'searches')}`,
    execute > 0 && `ran ${plural(execute, 'command')}`,
    fetch > 0 && `fetched ${plural(fetch, 'page')}`,
    think + other > 0 && `made ${plural(think + other, read + search + execute + fetch > 0 ? 'other call' : 'call')}`,
  ]
    .filter(Boolean)
    .join(', ')
  return words.charAt(0).toUpperCase() + words.slice(1)
}

/** The one line that stands for a finished turn's routine calls. */
export function RoutineLine({ routine, open }: { readonly routine: Routine; readonly open: boolean }): ReactNode {
  const reader = useReader()
  const { counts, failed, last } = routine
  const label = (
    <>
      {describe(counts)}
      {failed > 0 && (
        <>
          , <span className={styles.failed}>{failed.toLocaleString('en')} failed</span>
        </>
      )}
    </>
  )
  return (
    <>
      <FoldLine icon={<Layers size={14} />} label={label} open={open} onToggle={() => reader.unfold(routine, !open)} />
      {!open && last?.line && <LastLine command={last.command} line={last.line} />}
    </>
  )
}
