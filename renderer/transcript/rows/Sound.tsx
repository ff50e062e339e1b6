import { VolumeOff } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { audioTypeOf } from '../../../common/transcript/index.ts'
import { useNear, useTurn } from '../../code/index.ts'
import styles from './Attachments.module.css'

interface SoundProps {
  readonly data: string
  readonly mimeType: string
  readonly name?: string
}

/** Audio that came with its data. It plays only when the user starts it. */
export function Sound({ data, mimeType, name }: SoundProps): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  // Reading the data blocks the window for a moment. Once read it stays, so that scrolling does not end the sound.
  const due = useTurn(useNear(element))
  const [broken, setBroken] = useState(false)
  const type = audioTypeOf(mimeType)
  if (broken || !data || !type) {
    return (
      <span className={styles.chip}>
        <VolumeOff size={13} /> Audio that cannot be played
      </span>
    )
  }
  return (
    <div ref={element} className={styles.sound}>
      <audio
        controls
        preload="metadata"
        aria-label={name ?? 'Audio'}
        src={due ? `data:${type};base64,${data}` : undefined}
        onError={() => setBroken(true)}
      />
      {name && <span className="truncate">{name}</span>}
    </div>
  )
}
