import fc from 'fast-check'

/** Files of functions. A `}` and the blank line after it are their function's. Every other line is unique. */
export class Story {
  readonly #authors = new Map<string, string | null>()
  readonly #numbers: number[]

  constructor(seed: number) {
    this.#numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 5000 })
  }

  below = (limit: number) => this.#numbers.pop()! % limit
  pick = <T>(choices: readonly T[]) => choices[this.below(choices.length)]!

  #line(author: string | null, text: (n: number) => string) {
    const line = text(this.#authors.size)
    this.#authors.set(line, author)
    return line
  }

  #statement = (author: string | null) => this.#line(author, (n) => `  step(${n})`)

  newFunction(author: string | null) {
    const body = Array.from({ length: 2 + this.below(4) }, () => this.#statement(author))
    return [this.#line(author, (n) => `function f${n}() {`), ...body, '}', '', ''].join('\n')
  }

  change(text: string, author: string | null) {
    const functions = text.split(/(?<=}\n\n)/)
    for (let edits = 1 + this.below(3); edits > 0; edits--) {
      const at = this.below(functions.length)
      const kind = this.pick(['add', 'add', 'insert', 'replace', 'delete'] as const)
      const lines = functions[at]!.split('\n')
      if (kind === 'add') functions.splice(at + this.below(2), 0, this.newFunction(author))
      else if (kind === 'delete' && functions.length > 4) functions.splice(at, 1)
      else {
        lines.splice(1 + this.below(lines.length - 4), kind === 'replace' ? 1 : 0, this.#statement(author))
        functions[at] = lines.join('\n')
      }
    }
    return functions.join('')
  }

  truthOf(text: string) {
    let heading = ''
    return text
      .split('\n')
      .slice(0, -1)
      .map((line) => {
        if (line.startsWith('function')) heading = line
        return this.#authors.get(this.#authors.has(line) ? line : heading)!
      })
  }
}
