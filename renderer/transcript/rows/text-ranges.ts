import { type Sought, spansIn } from '../../../common/search-text.ts'

const blocks = /^(DIV|P|H\d|UL|OL|LI|PRE|BLOCKQUOTE|TD|TH|BR|HR)$/
const unread = '.visually-hidden, [data-unread], [data-kind=note]'

/** The text that `root` shows, with a line break between blocks, and where each text node starts in it. */
function readText(root: Element, skip: string): { text: string; nodes: { node: Text; start: number }[] } {
  const nodes: { node: Text; start: number }[] = []
  let text = ''
  // Code and output have line breaks of their own, and their blocks are only pieces.
  function read(node: Node, verbatim: boolean): void {
    if (node instanceof Text) {
      nodes.push({ node, start: text.length })
      text += node.data
    } else if (node instanceof Element) {
      const skipped = node.matches(skip)
      const edge = skipped || (!verbatim && blocks.test(node.tagName)) ? '\n' : ''
      text += edge
      if (!skipped) for (const child of node.childNodes) read(child, verbatim || node.tagName === 'PRE')
      text += edge
    }
  }
  read(root, false)
  return { text, nodes }
}

interface Choice {
  readonly first: number
  readonly count: number
  /** A selector of further elements to leave out. */
  readonly skip?: string
}

/** Some of the matches in an element's text, each of which may reach across elements. */
export function rangesOf(root: Element, sought: Sought, { first, count, skip }: Choice): Range[] {
  const { text, nodes } = readText(root, skip ? `${unread}, ${skip}` : unread)
  const startOf = (at: number): number => nodes[at]?.start ?? Infinity
  let from = 0
  return spansIn(text, sought)
    .slice(first, first + count)
    .flatMap(([start, end]) => {
      while (startOf(from + 1) <= start) from++
      let to = from
      while (startOf(to + 1) < end) to++
      const [head, tail] = [nodes[from], nodes[to]]
      if (!head || !tail) return []
      const range = new Range()
      range.setStart(head.node, Math.min(head.node.length, Math.max(0, start - head.start)))
      range.setEnd(tail.node, Math.min(tail.node.length, Math.max(0, end - tail.start)))
      return range
    })
}
