import * as z from 'zod'
import { defineTool } from './define.ts'
import { isBinary } from './files.ts'
import { cut } from './limits.ts'

const MAX_REDIRECTS = 10
const MAX_BYTES = 4 * 1024 * 1024
const TIMEOUT_MS = 30_000

function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new Error(`${text} is not an http or https address.`)
  return url
}

async function readStart(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk)
    if ((size += chunk.length) > MAX_BYTES) break
  }
  return Buffer.concat(chunks)
}

async function textOf(response: Response, offset: number): Promise<string> {
  const type = response.headers.get('content-type') ?? 'unknown type'
  const bytes = await readStart(response)
  if (isBinary(bytes) || /^(image\/(?!svg)|audio\/|video\/|application\/pdf)/.test(type))
    return `[This is binary content (${type}). It is not shown.]`
  let text = new TextDecoder().decode(bytes)
  if (type.includes('html')) {
    const { convert } = await import('html-to-text')
    const selectors = ['img', 'svg', 'nav'].map((selector) => ({ selector, format: 'skip' }))
    const headings = [1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } }))
    text = convert(text, { wordwrap: false, limits: { maxDepth: 200 }, selectors: [...selectors, ...headings] })
  }
  if (bytes.length > MAX_BYTES) text += '\n[Cut: only the first 4 MB were fetched.]'
  return cut(text.slice(offset), 'Fetch it again with a larger offset.').trim() || '[The response is empty.]'
}

export const fetchUrl = defineTool({
  name: 'fetch',
  description: 'Gets an http or https address and returns its text. A web page comes without its markup.',
  input: z.object({ url: z.string(), offset: z.number().min(0).optional().describe('How many characters to skip.') }),
  describe: ({ url }) => ({ kind: 'fetch', title: `Fetch ${webAddress(url).href}` }),
  async run({ url: address, offset = 0 }, { session }, { cancelSignal, toolUse }) {
    let url = webAddress(address)
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const signal = AbortSignal.any([cancelSignal, AbortSignal.timeout(TIMEOUT_MS)])
      const response = await fetch(url, { redirect: 'manual', signal }).catch((error: Error) => {
        throw new Error(`${url.host} could not be reached: ${((error.cause as Error | undefined) ?? error).message}`)
      })
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location')
      if (!location) {
        const text = await textOf(response, offset)
        if (!response.ok)
          throw new Error(`${url.href} answered with status ${response.status}.\n${text.slice(0, 2000)}`)
        return text
      }
      await response.body?.cancel()
      const next = webAddress(location, url)
      if (next.host !== url.host) {
        await session.askAgain(toolUse.toolUseId, {
          title: `Fetch ${next.href} (redirected from ${url.host})`,
          rawInput: { url: next.href },
        })
      }
      url = next
    }
    throw new Error(`${address} redirects more than ${MAX_REDIRECTS} times.`)
  },
})
