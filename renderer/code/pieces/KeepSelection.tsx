import { Component, createRef, type ReactNode } from 'react'

// Asking for the selection forces a layout, so it is asked for only when it changes.
let selecting = false
document.addEventListener('selectionchange', ({ target }) => {
  selecting = target === document && document.getSelection()?.isCollapsed === false
})

export const hasSelection = (): boolean => selecting

/** One end of the selection. `characters` is its place in the text of the root, when it is in there. */
interface End {
  readonly node: Node
  readonly offset: number
  readonly characters?: number
}

function describe(root: Node, node: Node, offset: number): End {
  if (!root.contains(node)) return { node, offset }
  const before = new Range()
  before.setStart(root, 0)
  before.setEnd(node, offset)
  return { node, offset, characters: before.toString().length }
}

function locate(root: Node, { node, offset, characters }: End): [Node, number] {
  if (characters === undefined) return node.isConnected ? [node, offset] : [root, 0]
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  let left = characters
  for (let text = walker.nextNode(); text instanceof Text; text = walker.nextNode()) {
    if (left < text.length || (left === text.length && offset > 0)) return [text, left]
    left -= text.length
  }
  return [root, root.childNodes.length]
}

interface Props {
  readonly className?: string
  readonly children: ReactNode
}

/** Replacing a text node's content drops a selection in it. This puts the selection back on the same characters. */
export class KeepSelection extends Component<Props> {
  readonly #root = createRef<HTMLDivElement>()

  override getSnapshotBeforeUpdate(): [End, End] | null {
    const root = this.#root.current
    const selection = selecting ? document.getSelection() : null
    if (!root || !selection?.anchorNode || !selection.focusNode) return null
    if (!root.contains(selection.anchorNode) && !root.contains(selection.focusNode)) return null
    return [
      describe(root, selection.anchorNode, selection.anchorOffset),
      describe(root, selection.focusNode, selection.focusOffset),
    ]
  }

  override componentDidUpdate(_props: Props, _state: unknown, ends: [End, End] | null): void {
    const root = this.#root.current
    if (root && ends) document.getSelection()?.setBaseAndExtent(...locate(root, ends[0]), ...locate(root, ends[1]))
  }

  override render(): ReactNode {
    return <div ref={this.#root} {...this.props} />
  }
}
