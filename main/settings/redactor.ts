export const BLANK = '[hidden]'

export const isSecretName = (name: string): boolean => /(^|[_-])(api)?(key|token|secret)$|^authorization$/i.test(name)

/** Blanking a placeholder such as "ollama", or the path of a key file, would damage ordinary text. */
const couldBeKey = (value: string): boolean => value.length >= 8 && !/^([a-z]{1,19}$|[/~.])/i.test(value)

/** Blanks the values of known keys in text. */
export class Redactor {
  #values: string[] = []

  add(value: string | undefined): void {
    if (value === undefined || !couldBeKey(value) || this.#values.includes(value)) return
    // Longest first, in case one key contains another.
    this.#values = [...this.#values, value].sort((a, b) => b.length - a.length)
  }

  addVariables(variables: Readonly<Record<string, string | undefined>> = {}): void {
    for (const [name, value] of Object.entries(variables))
      if (isSecretName(name)) this.add(value?.replace(/^Bearer /, ''))
  }

  text(text: string): string {
    return this.#values.reduce((blanked, value) => blanked.replaceAll(value, BLANK), text)
  }

  /** Blanks every string in plain data. */
  data<T>(data: T): T {
    if (this.#values.length === 0) return data
    if (typeof data === 'string') return this.text(data) as T
    if (Array.isArray(data)) return data.map((item: unknown) => this.data(item)) as T
    if (typeof data !== 'object' || data === null) return data
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.data(value)])) as T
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
