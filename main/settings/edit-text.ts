import { isDeepStrictEqual } from 'node:util'
import { Predicate } from 'effect'
import {
  applyEdits,
  createScanner,
  type Edit,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  parseTree,
} from 'jsonc-parser'

// jsonc-parser's own `modify` deletes the comments beside what it removes, and appends between a value and its comment.

/** Sets the value at `path`, or removes it when there is none. A last step of -1 appends to an array. */
export interface SettingsEdit {
  readonly path: Readonly<JSONPath>
  readonly value?: unknown
}

/** Changes the file's text directly, for what a path and a value cannot say. */
export type TextEdit = (text: string) => string

const endOf = (node: Node): number => node.offset + node.length
const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset) + 1
const indentOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '

function commaAfter(text: string, node: Node): Edit | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  const offset = scanner.getTokenOffset()
  return text[offset] === ',' ? { offset, length: 1, content: '' } : undefined
}

function remove(text: string, node: Node): string {
  const member = node.parent?.type === 'property' ? node.parent : node
  const siblings = member.parent?.children ?? []
  const previous = siblings[siblings.indexOf(member) - 1]
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous))
  const edited = applyEdits(text, [
    { offset: member.offset, length: member.length, content: '' },
    ...(comma ? [comma] : []),
  ])
  const start = lineStart(edited, member.offset - (comma && comma.offset < member.offset ? 2 : 1))
  return edited.slice(0, start) + edited.slice(start).replace(/^[ \t]*\r?\n/, '')
}

function append(text: string, parent: Node, last: Node, key: string | number, value: unknown): string {
  const label = parent.type === 'object' ? `${JSON.stringify(key)}: ` : ''
  const beforeClose = text.slice(0, endOf(parent) - 1)
  if (!beforeClose.slice(endOf(last)).includes('\n')) {
    return applyEdits(text, [{ offset: endOf(last), length: 0, content: `, ${label}${JSON.stringify(value)}` }])
  }
  const newline =
    (text.includes('\r\n') ? '\r\n' : '\n') + (/^[ \t]*/.exec(text.slice(lineStart(text, last.offset)))?.[0] ?? '')
  const member = newline + label + JSON.stringify(value, null, indentOf(text)).replaceAll('\n', newline)
  const offset = beforeClose.trimEnd().length
  if (commaAfter(text, last)) return applyEdits(text, [{ offset, length: 0, content: `${member},` }])
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), offset)}${member}${text.slice(offset)}`
}

/** The text of a JSON file after one edit, with every comment outside the changed values where it was. */
export function editText(text: string, edit: SettingsEdit | TextEdit): string {
  if (typeof edit === 'function') return edit(text)
  const { path, value } = edit
  const tree = parseTree(text, [], { allowTrailingComma: true })
  const nodeAt = (steps: Readonly<JSONPath>): Node | undefined =>
    !tree || steps.at(-1) === -1 ? undefined : findNodeAtLocation(tree, [...steps])
  const node = nodeAt(path)
  if (value === undefined) return node ? remove(text, node) : text

  const saved: unknown = node && structuredClone(getNodeValue(node))
  if (isDeepStrictEqual(saved, value)) return text
  if (Predicate.isObject(saved) && Predicate.isObject(value)) {
    return Object.keys({ ...saved, ...value }).reduce(
      (edited, key) => editText(edited, { path: [...path, key], value: value[key] }),
      text,
    )
  }

  const key = path.at(-1)
  if (!node && key !== undefined) {
    const parent = nodeAt(path.slice(0, -1))
    const last = parent?.children?.at(-1)
    if (!parent)
      return editText(text, { path: path.slice(0, -1), value: typeof key === 'number' ? [value] : { [key]: value } })
    if (last) return append(text, parent, last, key, value)
  }
  const indent = indentOf(text)
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.includes('\t') ? 4 : indent.length }
  return applyEdits(text, modify(text, [...path], value, { formattingOptions }))
}
