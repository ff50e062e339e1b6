import fc from 'fast-check'
import { Marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { markdownOptions, safeHref } from '../../../common/markdown/dialect.ts'
import { pieceLength } from '../../../common/growing-text.ts'
import { type Block, BlockSplitter } from '../../../common/markdown/block-splitter.ts'
import { parse } from '../../../common/markdown/parse.ts'
import { shownText } from '../../../main/history/search/shown-text.ts'
import { anticipate } from '../../../renderer/markdown/anticipate.ts'
import { createWriter, times } from '../../support/load-agent/writer.ts'

const marked = new Marked(markdownOptions)
const html = (source: string) => marked.parse(source, { async: false }).replaceAll(/\n+<\/code>/g, '</code>')
const split = (text: string) => new BlockSplitter().split(text, false)

function htmlByBlocks(text: string) {
  const { blocks, definitions } = split(text)
  const fenced = ({ source, language }: Block) => `~~~~~~~${language}\n${source}\n~~~~~~~`
  return blocks
    .map((block) => html(block.language === undefined ? `${definitions}\n\n${block.source}` : fenced(block)))
    .join('')
}

const snippets = [
  'Plain *words* here',
  'Title\n=====',
  '# Heading',
  '- one\n- two',
  '- loose\n\n- list',
  '1. first\n\n   more of it\n2. second',
  '1. run\n   ```sh\n   ls\n\n   pwd\n   ```\n2. done',
  '- ```js\n  a\n\n  b\n  ```',
  '> quoted\n> twice',
  '| a | b |\n|---|--:|\n| 1 | 2 |',
  '```ts\nconst a = 1\n\n# not a heading\n```',
  '````md\n```\ninner\n```\n````',
  '~~~\n```\n~~~',
  'Before\n```\nright after\n```\nand after',
  'Text\n\n    indented\n\n    code\n\nText',
  '---',
  '<pre>\n\nraw\n\n</pre>',
  'See [the docs][docs].',
  '[docs]: https://example.com/docs',
  '**Bold** start',
  '2024 was a year',
  '$$\na\n\n- b\n$$',
  'So:\n\\[\nx\n=\ny\n\\]',
  'Cited[^1]',
  '[^1]: A note',
]
const documents = fc.array(fc.constantFrom(...snippets), { maxLength: 8 }).map((parts) => parts.join('\n\n'))

describe('splitting into blocks', () => {
  test('changes nothing in what the Markdown means', () => {
    fc.assert(
      fc.property(documents, (text) => {
        expect(htmlByBlocks(text)).toBe(html(text))
      }),
      { seed: 1, numRuns: 400 },
    )
    const long = createWriter(3).markdown(40_000)
    expect(htmlByBlocks(long)).toBe(html(long))
  })

  test('gives the same blocks however the text arrives, and never touches a finished one', () => {
    const property = fc.property(documents, fc.integer({ min: 1, max: 9 }), (text, step) => {
      const splitter = new BlockSplitter()
      let finished: readonly Block[] = []
      for (let end = step; end < text.length; end += step) {
        const { blocks } = splitter.split(text.slice(0, end), true)
        expect(finished.every((block, at) => block === blocks[at])).toBe(true)
        finished = blocks.filter(({ growing }) => !growing)
      }
      expect(splitter.split(text, false)).toEqual(split(text))
    })
    fc.assert(property, { seed: 2, numRuns: 150 })
  })

  test('starts again when the text is replaced', () => {
    const splitter = new BlockSplitter()
    splitter.split('One\n\n```js\nopen', true)
    expect(splitter.split('Two', false)).toEqual(split('Two'))
  })

  test('reads Windows line ends', () => {
    expect(split('a\r\n\r\n```js\r\nb\r\n```\r\n').blocks).toEqual(split('a\n\n```js\nb\n```\n').blocks)
  })

  test.each(['word ', 'x', 'a😀'])('cuts a very long line of "%s" without losing or breaking a character', (unit) => {
    const line = unit.repeat(20_000)
    const sources = split(line).blocks.map(({ source }) => source)
    expect(sources.join('')).toBe(line)
    expect(sources.every((source) => source.length <= pieceLength && source.isWellFormed())).toBe(true)
  })

  test('keeps a very long table a table, and a very long list in its numbers', () => {
    const table = split(`| a | b |\n|---|---|\n${times(2000, (row) => `| ${row} | x |`).join('\n')}`).blocks
    const tables = table.map(({ source }) => parse(source)[0] as any)
    expect(tables.length).toBeGreaterThan(2)
    expect(tables.flatMap(({ rows }) => rows.map((row: any) => Number(row[0].text)))).toEqual(times(2000, Number))

    const lists = split(times(2000, (item) => `${item + 1}. item`).join('\n')).blocks.map(
      ({ source }) => parse(source)[0] as any,
    )
    expect(lists.length).toBeGreaterThan(2)
    expect(lists.flatMap(({ start, items }) => times(items.length, (at) => start + at - 1))).toEqual(
      times(2000, Number),
    )
  })

  test('keeps very long code inside a list whole', () => {
    const code = times(3000, (line) => `call(${line})`)
    const { blocks } = split(`1. Run:\n   \`\`\`js\n${code.map((line) => `   ${line}\n`).join('')}   \`\`\`\n2. Done`)
    expect(blocks).toMatchObject([
      { source: '1. Run:' },
      { source: code.join('\n'), language: 'js' },
      { source: '2. Done' },
    ])
  })
})

describe('text as models write it', () => {
  test.each([
    'Retry 2~3 times, 10~20 s',
    '约 2~3 次，10~20 秒',
    'It is 2*3*4, or a*b*c, or 2**8 + 3**2',
    'Edit __init__.py and __main__',
    'See C:\\Users\\_me\\.git\\(old)',
    'From $5 to $10, or $5-$10, or US$5 and 6$',
    'Set $HOME/$USER and $PATH:$GOPATH, or ${A}${B}',
    'Match [^a] and [^1]',
    'A Vec<T> and a <b>tag</b>',
  ])('loses nothing: %s', (text) => {
    expect(shownText(text)).toEqual({ text, sources: '' })
  })

  test.each([
    ['~~old~~ *new* **bold** _it_', '<del>old</del> <em>new</em> <strong>bold</strong> <em>it</em>'],
    ['这是**重要。**的', '这是<strong>重要。</strong>的'],
    ['**「設定」**を開く', '<strong>「設定」</strong>を開く'],
    ['见 https://example.com/a。然后', '见 <a href="https://example.com/a">https://example.com/a</a>。然后'],
    ['one<br>two', 'one<br>two'],
    ['\\[1\\] is cited', '[1] is cited'],
  ])('shows as meant: %s', (text, shown) => {
    expect(html(text)).toBe(`<p>${shown}</p>\n`)
  })

  test.each([
    ['Then\n\\[\na\n- b\n=\nc\n\\]\nholds', 'a\n- b\n=\nc'],
    ['Then\n\n$$\na_1 *b*\n\n+ c\n$$\n\nholds', 'a_1 *b*\n\n+ c'],
    ['- Then\n  $$\n  a\n  + b\n  $$\n- holds', 'a\n+ b'],
    ['Then $a_1 + b_2$ holds', 'a_1 + b_2'],
    ['Then \\(a^2\\) holds', 'a^2'],
  ])('keeps a formula whole: %j', (text, tex) => {
    expect(shownText(text)).toEqual({ text: expect.stringMatching(/^Then\s+holds$/), sources: tex })
  })

  test('shows a footnote with its mark', () => {
    expect(shownText('Cited[^a].\n\nMore.\n\n[^a]: Source').text).toMatch(/^Cited\[a\]\.\s+More\.\s+\[a\] Source$/)
  })
})

describe('text that is still arriving', () => {
  function shownAtEachStep(text: string) {
    const splitter = new BlockSplitter()
    return times(text.length, (at) =>
      splitter
        .split(text.slice(0, at + 1), true)
        .blocks.map(({ source, language, growing }) =>
          language === undefined ? html(growing ? anticipate(source) : source) : source,
        )
        .join(''),
    )
  }

  test.each([
    'Some **bold** and *slanted* and `code` and ~~gone~~ text',
    'A [link](https://example.com/page) in it',
    'Intro\n\n| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n',
    'Intro\n```ts\nlet a\n```\nAfter',
    '## Title\n\n- [x] done\n- [ ] open\n',
  ])('never shows its marks: %j', (text) => {
    for (const shown of shownAtEachStep(text))
      expect(shown.replaceAll(/<[^>]*>/g, '')).not.toMatch(/[*`~|#[\]]|example/)
  })

  test('does not make a heading of the line above a list', () => {
    for (const shown of shownAtEachStep('Steps\n- one\n- two')) expect(shown).not.toContain('<h2')
  })

  test('does not make a list of a formula', () => {
    for (const shown of shownAtEachStep('So\n$$\na\n- b\n$$\nEnd')) expect(shown).not.toContain('<li')
  })

  test('shows an answer that is only a number', () => {
    expect(anticipate('42')).toBe('42')
  })
})

test('quotes nested without end stay text', () => {
  const text = '> '.repeat(3000)
  expect(parse(text)).toMatchObject([{ type: 'paragraph', tokens: [{ text }] }])
})

test('hundreds of open marks stay text, and hundreds of closed ones do not', () => {
  const text = `${'*a '.repeat(1200)}${'b* '.repeat(1200)}c`
  expect(parse(text)[0]).toMatchObject({ tokens: [{ type: 'text', text }] })
  const closed = parse('**a:** (*b*), snake_case `*c` ~~d~~ '.repeat(200))
  expect(JSON.stringify(closed).match(/"type":"(strong|em|del)"/g)).toHaveLength(600)
})

test('the last line of a block with many marks is still mended', () => {
  const rows = '- **a** b\n'.repeat(100)
  expect(anticipate(`${rows}- **c`)).toBe(`${rows}- **c**`)
})

test('links lead to the web and to mail only', () => {
  const allowed = ['https://example.com', 'HTTP://example.com/a?b', 'mailto:a@example.com']
  const refused = [
    'javascript:alert(1)',
    ' javascript:alert(1)',
    'java\nscript:1',
    'data:text/html,a',
    'file:///etc/passwd',
    '//example.com',
    '#/settings',
    'src/a.ts',
    'http:a',
    'vscode://file/a',
  ]
  expect([...allowed, ...refused].filter(safeHref)).toEqual(allowed)
})
