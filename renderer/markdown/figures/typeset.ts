import temml from 'temml'
import 'temml/dist/Temml-Local.css'

/** Fills `element` with MathML, or throws. Commands that link, load or style are off, and sizes and macros are bounded. */
export function typeset(tex: string, element: HTMLElement, displayMode: boolean): void {
  temml.render(tex, element, { displayMode, throwOnError: true, trust: false, maxSize: [20, 200], maxExpand: 1000 })
  // \label and \ref need no trust, and would put names and addresses of the agent's choosing in the page.
  for (const named of element.querySelectorAll('[id], [href]')) {
    named.removeAttribute('id')
    named.removeAttribute('href')
  }
}
