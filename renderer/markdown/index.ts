import { warmUp } from './warm-up.ts'

export { Markdown } from './Markdown.tsx'

setTimeout(warmUp, 400)
