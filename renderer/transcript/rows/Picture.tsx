import { ImageOff } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { useNear, useTurn } from '../../code/index.ts'
import { cx, Dialog, showDialog } from '../../ui/index.ts'
import styles from './Attachments.module.css'

interface PictureProps {
  readonly data: string
  readonly mimeType: string
  readonly small: boolean
}

/** An image that came with its data. Its address is never fetched, and its height is fixed, so loading moves nothing. */
export function Picture({ data, mimeType, small }: PictureProps): ReactNode {
  const element = useRef<HTMLButtonElement>(null)
  // Reading an image's data blocks the window for a moment.
  const shown = useTurn(useNear(element))
  const [broken, setBroken] = useState(false)
  if (broken || !data || !/^image\/[\w.+-]+$/.test(mimeType)) {
    return (
      <span className={styles.chip}>
        <ImageOff size={13} /> An image that cannot be shown
      </span>
    )
  }

  const src = `data:${mimeType};base64,${data}`
  const enlarge = (): void =>
    showDialog((close) => (
      <Dialog title="Image" size="large" onClose={close}>
        <img src={src} alt="At full size" className={styles.enlarged} />
      </Dialog>
    ))
  return (
    <button
      ref={element}
      type="button"
      aria-label="Enlarge image"
      className={cx(styles.picture, small && styles.small)}
      onClick={enlarge}
    >
      {shown && <img src={src} alt="Attachment" decoding="async" onError={() => setBroken(true)} />}
    </button>
  )
}
