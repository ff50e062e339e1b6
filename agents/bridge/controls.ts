import * as acp from '@agentclientprotocol/sdk'
import type { Mode, SelectOption, SessionConfig } from './config.ts'

const defaultModes: [Mode, Mode] = [
  { id: 'default', name: 'Default' },
  { id: 'plan', name: 'Plan', description: 'Reads and searches, and changes nothing.', readOnly: true },
]

/** A session's mode and other options. The mode is offered both as an ACP mode and as the config option `mode`. */
export class Controls {
  readonly #modes: Mode[]
  readonly #ownOptions: NonNullable<SessionConfig['options']>
  choices: Record<string, string>

  constructor({ modes, options = [] }: SessionConfig, choices: Record<string, string> = {}) {
    this.#modes = modes?.length ? modes : defaultModes
    this.#ownOptions = options
    this.choices = choices
  }

  get #options(): SelectOption[] {
    const own = typeof this.#ownOptions === 'function' ? this.#ownOptions(this.choices) : this.#ownOptions
    if (!this.#hasChoiceOfMode) return own
    const options = this.#modes.map(({ id, name, description }) => ({ value: id, name, description }))
    return [{ id: 'mode', name: 'Mode', category: 'mode', currentValue: this.#firstMode.id, options }, ...own]
  }

  get #firstMode(): Mode {
    return this.#modes[0] ?? defaultModes[0]
  }

  get #hasChoiceOfMode(): boolean {
    return this.#modes.length > 1
  }

  get mode(): Mode {
    return this.#modes.find(({ id }) => id === this.choices.mode) ?? this.#firstMode
  }

  get state(): { modes?: acp.SessionModeState; configOptions: acp.SessionConfigOption[] } {
    const availableModes = this.#modes.map(({ id, name, description }) => ({ id, name, description }))
    return {
      modes: this.#hasChoiceOfMode ? { currentModeId: this.mode.id, availableModes } : undefined,
      configOptions: this.#options.map((option) => ({
        ...option,
        type: 'select',
        currentValue: this.#valueOf(option),
      })),
    }
  }

  value(id: string): string | undefined {
    const option = this.#options.find((candidate) => candidate.id === id)
    return option && this.#valueOf(option)
  }

  choose(id: string, value: string): void {
    const values = this.#options.find((option) => option.id === id)?.options.map((choice) => choice.value)
    if (!values) throw acp.RequestError.invalidParams(undefined, `there is no option "${id}"`)
    if (!values.includes(value)) {
      throw acp.RequestError.invalidParams(undefined, `the ${id} can be ${values.join(', ')}, but not "${value}"`)
    }
    this.choices = { ...this.choices, [id]: value }
  }

  /** A stored choice may no longer be on offer. */
  #valueOf({ id, options, currentValue }: SelectOption): string {
    return options.find(({ value }) => value === this.choices[id])?.value ?? currentValue
  }
}
