import { Code } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { callsTo, CodeBlock, pieceLength } from '../../code/index.ts'
import { IconButton } from '../../ui/index.ts'
import styles from './figures.module.css'

const drawInWorker = callsTo<string, string>(
  () => new Worker(new URL('./diagram-worker.ts', import.meta.url), { type: 'module', name: 'diagrams' }),
)

/** The latest drawings by their source, so that a row which comes back has its height at once. Null: it cannot be drawn. */
const recent = new Map<string, string | null>()
const recentCount = 32

async function draw(source: string): Promise<string | null> {
  const svg = source.length > pieceLength ? undefined : await drawInWorker(source).catch(() => undefined)
  const image = svg ? `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` : null
  recent.set(source, image)
  const [oldest = ''] = recent.keys()
  if (recent.size > recentCount) recent.delete(oldest)
  return image
}

/** A Mermaid diagram. It is shown as an image, in which a browser runs no script and loads nothing. */
export function Diagram({ source }: { readonly source: string }): ReactNode {
  const [image, setImage] = useState(() => recent.get(source))
  const [showsSource, setShowsSource] = useState(false)
  useEffect(() => {
    if (image === undefined) void draw(source).then(setImage)
  }, [source, image])

  return (
    <div data-unread className={styles.diagram}>
      {image && (
        <div role="group" aria-label="Diagram" tabIndex={0} className={styles.drawing}>
          <img src={image} alt="A drawing of the Mermaid source" onError={() => setImage(null)} />
        </div>
      )}
      {image && (
        <IconButton
          size="small"
          icon={Code}
          label="Source of the diagram"
          aria-pressed={showsSource}
          className={styles.source}
          onClick={() => setShowsSource(!showsSource)}
        />
      )}
      {(!image || showsSource) && <CodeBlock code={source} />}
      {image === null && <p className={styles.note}>Weft cannot draw this diagram.</p>}
    </div>
  )
}
