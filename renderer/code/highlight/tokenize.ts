import { createHighlighterCoreSync } from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import { bundledLanguages } from 'shiki/langs'
import { EncodedTokenMetadata, type IGrammar, INITIAL, type StateStack } from 'shiki/textmate'
import { palette, type Runs } from './palette.ts'

/** Colours the lines of one piece of a document from line `from` on. With no lines, the document is forgotten. */
export interface TokenizeRequest {
  readonly document: number
  readonly language: string
  readonly piece: number
  readonly from: number
  readonly lines?: readonly string[]
}

/** Longer lines are data or minified code, on which a grammar can take minutes. */
const longestLine = 1000

// The theme's colours only number the palette.
const settings = Object.values(palette).map((scope, at) => ({ scope, settings: { foreground: `#00000${at}` } }))
const shiki = createHighlighterCoreSync({
  engine: createJavaScriptRegexEngine({ forgiving: true }),
  themes: [{ name: 'palette', fg: '#000000', bg: '#000000', settings }],
  langs: [],
})
const colors = Array.from(shiki.setTheme('palette').colorMap, (color) => Number(color?.at(-1) ?? 0))

const aliases = { h: 'c', cc: 'cpp', hpp: 'cpp', htm: 'html', svg: 'xml', patch: 'diff', golang: 'go' } as const
const loaders = new Map(Object.entries(bundledLanguages))
for (const [alias, name] of Object.entries(aliases)) loaders.set(alias, bundledLanguages[name])

const grammars = new Map<string, Promise<IGrammar | undefined>>()

async function loadGrammar(language: string): Promise<IGrammar | undefined> {
  const registrations = (await loaders.get(language)?.())?.default
  // The language itself comes last, after those that it embeds.
  const name = registrations?.at(-1)?.name
  if (!registrations || !name) return undefined
  shiki.loadLanguageSync(registrations)
  return shiki.getLanguage(name)
}

/** For each document, the grammar's state after each line of each piece. */
const documents = new Map<number, StateStack[][]>()

function runsOf(tokens: Uint32Array, length: number): Runs {
  const runs: number[] = []
  for (let at = 0; at < tokens.length; at += 2) {
    const color = colors[EncodedTokenMetadata.getForeground(tokens[at + 1] ?? 0)] ?? 0
    if (runs.at(-1) === color) runs.length -= 2
    runs.push(tokens[at + 2] ?? length, color)
  }
  return runs
}

/** Null for a language with no grammar. */
export async function tokenize({ document, language, piece, from, lines }: TokenizeRequest): Promise<Runs[] | null> {
  const pieces = documents.get(document) ?? []
  if (!lines) {
    documents.delete(document)
    return null
  }
  documents.set(document, pieces)
  const loading = grammars.get(language) ?? loadGrammar(language)
  grammars.set(language, loading)
  const grammar = await loading
  if (!grammar) return null

  const states = (pieces[piece] = pieces[piece]?.slice(0, from) ?? [])
  return lines.map((line) => {
    const state = states.at(-1) ?? pieces[piece - 1]?.at(-1) ?? INITIAL
    const text = line.replace(/\r?\n$/, '')
    const result = text.length > longestLine ? undefined : grammar.tokenizeLine2(text, state)
    states.push(result?.ruleStack ?? state)
    return result ? runsOf(result.tokens, text.length) : []
  })
}
