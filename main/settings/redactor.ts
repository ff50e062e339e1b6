export const BLANK = '[hidden]'

export const isSecretName = (name: string): boolean => /(^|[_-])(api)?(key|token|secret)$|^authorization$/i.test(name)

/** Fields that are sent back to name something, and that would name nothing with a part blanked. */
const isName = (field: string): boolean => /^(id|cwd|project|root|folder|paths?|absolute|branch)$|Ids?$/.test(field)

/** So few characters give no key away, and hiding them would damage ordinary words. */
export const HARMLESS_START = 3

/** What people enter for a server that wants no key, with the separators left out. */
const PLACEHOLDER =
  /^(sk|api)?(lmstudio|llamacpp|no(t|api|ne)?(key)?(needed|required|used)|(dummy|fake|placeholder)(api)?(key|value|token)?|your\w*key(here)?|changeme|x+|0+)$/

/** Blanking a word such as "ollama", a placeholder, or the path of a key file would damage ordinary text. */
const couldBeKey = (value: string): boolean =>
  value.length >= 8 &&
  !/^([a-z]{1,19}$|[/~.])/i.test(value) &&
  !PLACEHOLDER.test(value.toLowerCase().replace(/[-_. ]/g, ''))

/** Blanks the values of known keys in text. */
export class Redactor {
  readonly #known = new Set<string>()
  #publicNames: ReadonlySet<string> = new Set()
  #values: string[] = []

  add(value: string | undefined): void {
    if (value === undefined || !couldBeKey(value) || this.#known.has(value)) return
    // The log, an agent's traffic and a tool's result hold JSON, which escapes quotes and backslashes.
    this.#known.add(value).add(JSON.stringify(value).slice(1, -1))
    this.#update()
  }

  /** A key that is also the name of a model or an agent is on show already, so it is a placeholder. */
  setPublicNames(names: Iterable<string>): void {
    this.#publicNames = new Set(names)
    this.#update()
  }

  #update(): void {
    // Longest first, in case one key contains another.
    this.#values = [...this.#known.difference(this.#publicNames)].sort((a, b) => b.length - a.length)
  }

  addVariables(variables: Readonly<Record<string, string | undefined>> = {}): void {
    for (const [name, value] of Object.entries(variables))
      if (isSecretName(name)) this.add(value?.replace(/^Bearer /, ''))
  }

  text(text: string): string {
    return this.#values.reduce((blanked, value) => blanked.replaceAll(value, BLANK), text)
  }

  /** Blanks every string in plain data, apart from the fields that `spare` names. */
  data<T>(data: T, spare?: (field: string) => boolean): T {
    if (this.#values.length === 0) return data
    if (typeof data === 'string') return this.text(data) as T
    if (Array.isArray(data)) return data.map((item: unknown) => this.data(item, spare)) as T
    if (typeof data !== 'object' || data === null) return data
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [key, spare?.(key) ? value : this.data(value, spare)]),
    ) as T
  }

  /** Data as a window or a script gets it. */
  shown<T>(data: T): T {
    return this.data(data, isName)
  }

  /** How many characters at the end of streamed text could be the start of a key, and must wait for what follows. */
  undecidedTail(text: string): number {
    let longest = 0
    for (const value of this.#values) {
      let start = text.indexOf(value.charAt(0), Math.max(0, text.length - value.length + 1))
      while (start >= 0 && !value.startsWith(text.slice(start))) start = text.indexOf(value.charAt(0), start + 1)
      if (start >= 0) longest = Math.max(longest, text.length - start)
    }
    return longest
  }
}
