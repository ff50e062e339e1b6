import type { FromServerEncoded } from 'effect/rpc/RpcMessage'
import type { Calls } from '../../common/contract/index.ts'
import type { Redactor } from '../settings/index.ts'

/** The calls whose results reach the window as they are. */
const VERBATIM: ReadonlySet<string> = new Set<Calls['_tag']>([
  // The journal was blanked as it was written.
  'journal.output',
  'journal.page',
  'journal.watch',
  // A request is blanked as its card is made. Its diffs are not, since an approval never hides what will be written.
  'policy.pending',
  // A terminal is the user's own, and its screen is drawn by position.
  'terminal.watch',
  // What the window stored is the user's own typing.
  'view.read',
  'view.watch',
])

/** Blanks keys in all that main sends to one window, so that no handler has to. */
export class KeyBlanker {
  readonly #redactor: Redactor
  readonly #verbatim = new Set<string>()

  constructor(redactor: Redactor) {
    this.#redactor = redactor
  }

  noteRequest(id: string | number, tag: string): void {
    if (VERBATIM.has(tag)) this.#verbatim.add(String(id))
  }

  blank(message: FromServerEncoded): FromServerEncoded {
    const id = 'requestId' in message ? String(message.requestId) : ''
    const verbatim = message._tag === 'Exit' ? this.#verbatim.delete(id) : this.#verbatim.has(id)
    return verbatim ? message : this.#redactor.shown(message)
  }
}
