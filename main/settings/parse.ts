import { Result, Schema, SchemaIssue } from 'effect'
import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import { Rule } from '../../common/rules.ts'
import { Settings, type SettingsProblem, type SettingsState } from '../../common/settings.ts'

type Reading = Omit<SettingsState, 'file'>
type Section = Record<string, unknown>

interface Fault {
  readonly path: JSONPath
  readonly offset: number
  readonly message: string
}

export const unread: Reading = { settings: {}, problems: [], policyUnknown: true }

/** In these sections one bad entry does not take the others with it. */
const NAMED_ENTRIES = new Set<unknown>(['agents', 'models', 'mcpServers', 'projects'])

const strictly = { errors: 'all', onExcessProperty: 'error' } as const
const decodeSettings = Schema.decodeUnknownResult(Settings, strictly)
const decodeRule = Schema.decodeUnknownResult(Rule, strictly)
const listIssues = SchemaIssue.makeFormatterStandardSchemaV1()

const nameOf = (path: JSONPath): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index ? `.${step}` : step)).join('')

/** JSON keeps the last of two equal keys, which could silently drop a deny rule. */
function* repeatedKeys(node: Node, path: JSONPath = []): Generator<Fault> {
  const seen = new Set<string>()
  for (const [index, child] of (node.children ?? []).entries()) {
    if (node.type === 'array') {
      yield* repeatedKeys(child, [...path, index])
      continue
    }
    const [key, value] = child.children ?? []
    const name = String(key?.value)
    if (seen.has(name)) yield { path: [...path, name], offset: child.offset, message: 'is given twice' }
    seen.add(name)
    if (value) yield* repeatedKeys(value, [...path, name])
  }
}

function predicateFor(issue: string): string {
  if (/excess property|unexpected key/i.test(issue)) return 'is not a known field'
  return /^missing key/i.test(issue) ? 'is missing' : `is wrong: ${issue}`
}

function schemaFaults(tree: Node, value: unknown): Fault[] {
  const decoded = decodeSettings(value)
  if (Result.isSuccess(decoded)) return []
  return listIssues(decoded.failure.issue).issues.map((issue) => {
    const path = (issue.path ?? []) as JSONPath
    const node = findNodeAtLocation(tree, path) ?? findNodeAtLocation(tree, path.slice(0, -1)) ?? tree
    return { path, offset: node.offset, message: predicateFor(issue.message) }
  })
}

/** What can be kept of a faulty policy without allowing anything. */
function restrictionsOf(policy: unknown): Settings['policy'] {
  const { preset, rules } = (policy ?? {}) as Section
  const sound = (Array.isArray(rules) ? rules : []).flatMap((rule) =>
    Result.getOrElse(Result.map(decodeRule(rule), Array.of<Rule>), () => []),
  )
  return { ...(preset === 'read-only' && { preset }), rules: sound.filter((rule) => rule.effect !== 'allow') }
}

function restore(target: Section, key: string | number, earlier: Section | undefined): void {
  if (earlier && key in earlier) target[key] = earlier[key]
  else delete target[key]
}

function withLastGood(value: Section, faults: readonly Fault[], last: Reading): Omit<Reading, 'problems'> {
  const earlier: Section = last.settings
  const restrictions = restrictionsOf(value.policy)
  // An unknown key may be a misspelt "policy", or a part of it in the wrong place.
  const policyFaulty = faults.some(
    ({ path: [section = ''] }) =>
      /^(policy|preset|rules)$/.test(String(section)) || (!(section in Settings.fields) && !('policy' in value)),
  )
  for (const { path } of faults) {
    const [section = '', entry] = path
    if (NAMED_ENTRIES.has(section) && entry !== undefined && value[section])
      restore(value[section] as Section, entry, earlier[section] as Section)
    else restore(value, section, earlier)
  }
  const policyUnknown = policyFaulty && last.policyUnknown
  if (policyUnknown) value.policy = restrictions
  else if (policyFaulty) restore(value, 'policy', earlier)
  return { settings: value, policyUnknown }
}

/** Reads the text of a settings file. What is faulty in it keeps its value from `last`. */
export function parseSettings(text: string, last: Reading): Reading {
  const problem = (offset: number, message: string): SettingsProblem => ({
    line: text.slice(0, offset).split(/\r\n?|\n/).length,
    message,
  })
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase()
    const found = JSON.stringify(text.slice(errors[0].offset, errors[0].offset + Math.min(errors[0].length, 24)))
    return {
      ...last,
      problems: [
        problem(errors[0].offset, `This is not valid JSON: ${cause}${errors[0].length ? ` at ${found}` : ''}`),
      ],
    }
  }
  if (!tree) return { settings: {}, problems: [], policyUnknown: false }
  if (tree.type !== 'object')
    return { ...last, problems: [problem(tree.offset, 'The settings must be one object, in { }')] }

  const value: Section = structuredClone(getNodeValue(tree))
  if (typeof value.version === 'number' && value.version > 1) {
    return {
      ...last,
      problems: [
        problem(findNodeAtLocation(tree, ['version'])?.offset ?? 0, 'A newer version of Weft wrote this file'),
      ],
    }
  }
  const faults = [...repeatedKeys(tree), ...schemaFaults(tree, value)]
  const problems = faults.map(({ path, offset, message }) => problem(offset, `${nameOf(path)} ${message}`))
  return { ...withLastGood(value, faults, last), problems: problems.sort((a, b) => a.line - b.line) }
}
