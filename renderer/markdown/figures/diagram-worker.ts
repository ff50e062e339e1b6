import { renderMermaidSVG } from 'beautiful-mermaid'
import { answerCalls } from '../../code/worker-calls.ts'

// Without a document, the layout engine takes a worker for its own and seizes its messages. The library that starts it
// also assigns to `self`, which a worker does not allow.
Object.defineProperties(globalThis, { document: { value: {} }, self: { value: globalThis, writable: true } })

/** An image follows the colour scheme of the page that shows it, so one drawing serves both themes. */
const colors = {
  bg: 'light-dark(#ffffff, #18191d)',
  fg: 'light-dark(#1b1c21, #e7e8ec)',
  border: 'light-dark(#8b8e98, #70737e)',
  muted: 'light-dark(#4f525c, #b0b3bd)',
}

answerCalls((source: string) => {
  const svg = renderMermaidSVG(source, { ...colors, transparent: true, padding: 8 })
  if (!svg.includes('<text')) throw new Error('The diagram is empty.')
  return svg.replaceAll(/@import url\('[^']*'\);/g, '').replace('<style>', '<style>:root { color-scheme: light dark }')
})
