import type { BeforeToolCallEvent, JSONSchema, JSONValue } from '@strands-agents/sdk'

/** What other agents' tools call the same argument. Models that were trained on those fall back to their names. */
const SYNONYMS: Record<string, string> = {
  filepath: 'path',
  file: 'path',
  cmd: 'command',
  oldstr: 'oldstring',
  newstr: 'newstring',
  oldtext: 'oldstring',
  newtext: 'newstring',
  runinbackground: 'background',
}

const plainName = (name: string): string => name.toLowerCase().replace(/[_-]/g, '')

const isObject = (value: unknown): value is Record<string, JSONValue> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function hasType(value: unknown, type: JSONSchema['type']): boolean {
  if (type === 'array') return Array.isArray(value)
  if (type === 'object') return isObject(value)
  return typeof value === (type === 'integer' ? 'number' : type)
}

/** Reads "2", "True" or a list in a string as what the schema asks for. */
function fromText(text: string, type: JSONSchema['type']): JSONValue {
  try {
    const value = JSON.parse(type === 'boolean' ? text.toLowerCase() : text) as JSONValue
    return hasType(value, type) ? value : text
  } catch {
    return text
  }
}

function fitObject(given: Record<string, JSONValue>, { properties = {}, required = [] }: JSONSchema): JSONValue {
  const unused = Object.keys(properties).filter((name) => !Object.hasOwn(given, name))
  const nameFor = (key: string): string => {
    const meant = [plainName(key), SYNONYMS[plainName(key)]]
    return Object.hasOwn(properties, key) ? key : (unused.find((name) => meant.includes(plainName(name))) ?? key)
  }
  const entries = Object.entries(given).flatMap(([key, value]): [string, JSONValue][] => {
    const name = nameFor(key)
    const schema = Object.hasOwn(properties, name) ? properties[name] : undefined
    if (typeof schema !== 'object') return [[name, value]]
    // Many models send null for an argument that they mean to leave out.
    const isLeftOut = value === null && typeof schema.type === 'string' && !required.includes(name)
    return isLeftOut ? [] : [[name, fit(value, schema)]]
  })
  return Object.fromEntries(entries)
}

function fit(given: JSONValue, schema: JSONSchema): JSONValue {
  const { type, items } = schema
  if (type === 'string') return typeof given === 'number' ? String(given) : given
  const value = typeof given === 'string' ? fromText(given, type) : given
  if (type === 'array' && Array.isArray(value) && isObject(items)) return value.map((item) => fit(item, items))
  return type === 'object' && isObject(value) ? fitObject(value, schema) : value
}

/** Puts right an argument whose meaning is plain. It runs before the gate, so the policy judges what will really run. */
export function takePlainArguments({ tool, selectedTool, toolUse }: BeforeToolCallEvent): void {
  const schema = (selectedTool ?? tool)?.toolSpec.inputSchema
  if (schema) toolUse.input = fit(toolUse.input, schema)
}
