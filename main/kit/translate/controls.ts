import type { Choice, ConfigOption, SessionControls } from '../../../common/transcript/index.ts'
import type { AcpProfile } from '../profiles/profile.ts'
import { at, defined, type Json, number, object, objects, string } from '../wire/json.ts'

const CONTROLS_UPDATES: ReadonlySet<unknown> = new Set([
  'available_commands_update',
  'current_mode_update',
  'config_option_update',
  'session_info_update',
  'usage_update',
])

export const isControlsUpdate = (update: Json): boolean => CONTROLS_UPDATES.has(update.sessionUpdate)

function choicesIn(list: unknown, key: string, group?: string): Choice[] {
  return objects(list).flatMap((item) => {
    const value = string(item[key])
    if (value === undefined) return choicesIn(item.options, key, string(item.name))
    // The list is flat, and two groups may well offer a model of the same name.
    const name = [group, string(item.name) ?? value].filter(Boolean).join(' / ')
    return [defined({ value, name, description: string(item.description) })]
  })
}

function configOptionsIn(list: unknown): ConfigOption[] {
  return objects(list).flatMap(
    ({ id, name, description, category, type, currentValue: value, options }): ConfigOption[] => {
      if (typeof id !== 'string') return []
      const implied = id === 'mode' || id === 'model' ? id : undefined
      const option = defined({
        id,
        name: string(name) ?? id,
        description: string(description),
        category: string(category) ?? implied,
      })
      if (type === 'boolean' && typeof value === 'boolean') return [{ ...option, type, value }]
      return type === 'select' && typeof value === 'string'
        ? [{ ...option, type, value, choices: choicesIn(options, 'value') }]
        : []
    },
  )
}

function olderOption(id: string, name: string, current: unknown, choices: Choice[]): ConfigOption[] {
  return choices.length > 0 ? [{ id, name, category: id, type: 'select', value: string(current) ?? '', choices }] : []
}

function contextOf({ used, size, cost }: Json, earlier: SessionControls['context']): SessionControls['context'] {
  const [amount, currency] = [number(at(cost, 'amount')), string(at(cost, 'currency'))]
  return defined({
    used: number(used) ?? 0,
    size: number(size) ?? 0,
    cost: amount !== undefined && currency !== undefined ? { amount, currency } : earlier?.cost,
  })
}

export const offers = (option: ConfigOption, value: string | boolean): boolean =>
  option.type === 'boolean' ? typeof value === 'boolean' : option.choices.some((choice) => choice.value === value)

/** A session's controls. Agents offer modes and models as config options, as ACP's older lists, or as both. */
export class Controls {
  current: SessionControls = {}
  readonly #profile: AcpProfile
  #config: ConfigOption[] = []
  #older: ConfigOption[] = []

  constructor(profile: AcpProfile) {
    this.#profile = profile
  }

  get mode(): ConfigOption | undefined {
    return this.current.options?.find(({ category }) => category === 'mode')
  }

  /** The name of what keeps the agent from asking, if anything does. */
  get looseMode(): string | undefined {
    const { askingModes, dialect } = this.#profile
    const { mode } = this
    if (mode?.type === 'select' && askingModes.length > 0 && !askingModes.includes(mode.value)) {
      return mode.choices.find(({ value }) => value === mode.value)?.name ?? mode.value
    }
    return this.current.options?.find(({ id, value }) => (dialect.askingOptions?.[id] ?? value) !== value)?.name
  }

  option(id: string): ConfigOption | undefined {
    return this.current.options?.find((option) => option.id === id)
  }

  /** The request that sets an option. */
  requestFor(option: ConfigOption, value: string | boolean): [method: string, params: Json] {
    const older = this.#older.find(({ category }) => category === option.category)
    if (older?.id === 'mode' && option === this.mode && offers(older, value))
      return ['session/set_mode', { modeId: value }]
    if (older && !this.#config.includes(option)) return ['session/set_model', { modelId: value }]
    return [
      'session/set_config_option',
      { configId: option.id, value, ...(option.type === 'boolean' && { type: 'boolean' }) },
    ]
  }

  /** Takes what the answer that opened the session says. */
  open({ modes, models, configOptions }: Json): void {
    this.#older = [
      ...olderOption('mode', 'Mode', at(modes, 'currentModeId'), choicesIn(at(modes, 'availableModes'), 'id')),
      ...olderOption(
        'model',
        'Model',
        at(models, 'currentModelId'),
        choicesIn(at(models, 'availableModels'), 'modelId'),
      ),
    ]
    if (Array.isArray(configOptions)) this.#config = configOptionsIn(configOptions)
    if (this.#older.length + this.#config.length > 0) this.#change(this.#options())
  }

  /** Takes the answer to the request that set an option, and returns what changed. */
  confirm(id: string, value: string | boolean, { configOptions }: Json): SessionControls {
    if (Array.isArray(configOptions)) this.#config = configOptionsIn(configOptions)
    else this.#setValue(id, value)
    return this.#change(this.#options())
  }

  /** Returns what changed, or undefined when the update says nothing. */
  apply(update: Json): SessionControls | undefined {
    switch (update.sessionUpdate) {
      case 'available_commands_update': {
        const commands = objects(update.availableCommands).flatMap(({ name, description, input }) =>
          typeof name === 'string'
            ? [defined({ name, description: string(description) ?? '', hint: string(object(input).hint) })]
            : [],
        )
        return this.#change({ commands })
      }
      case 'current_mode_update': {
        const value = string(update.currentModeId)
        if (value === undefined) return undefined
        if (!this.mode) this.#older.unshift(...olderOption('mode', 'Mode', value, [{ value, name: value }]))
        return this.confirm(this.mode?.id ?? 'mode', value, {})
      }
      case 'config_option_update':
        this.#config = configOptionsIn(update.configOptions)
        return this.#change(this.#options())
      case 'session_info_update':
        return typeof update.title === 'string' && update.title ? this.#change({ title: update.title }) : undefined
      default:
        return this.#change({ context: contextOf(update, this.current.context) })
    }
  }

  #setValue(id: string, value: string | boolean): void {
    const set = (option: ConfigOption): ConfigOption =>
      option.id === id ? ({ ...option, value } as ConfigOption) : option
    this.#config = this.#config.map(set)
    this.#older = this.#older.map(set)
  }

  #options(): SessionControls {
    const missing = this.#older.filter((older) => !this.#config.some(({ category }) => category === older.category))
    return { options: [...missing, ...this.#config] }
  }

  #change(changed: SessionControls): SessionControls {
    this.current = { ...this.current, ...changed }
    return changed
  }
}
