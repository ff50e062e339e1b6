import { type For, forEachChild, parse, type ParsedScript, type SyntaxNode, type TestCommand } from 'unbash'
import { type Action, anyCommand, type Arg } from '../engine/actions.ts'
import type { Scene } from '../files/locate.ts'
import { redirect, simpleCommand } from './commands.ts'
import { type Context, either, type Flow, Line, spanOf, stay, TooComplex, union } from './line.ts'
import { run } from './run.ts'
import { expandText, expandWord, isConstant } from './words.ts'

const MAX_LENGTH = 256 * 1024
const MAX_ROUNDS = 200
/** Loop variables that neither a shell nor the programs that it starts pay attention to. */
const PLAIN_VARIABLE = /^(?!(cd|f|man|module_)?path$|.*_proxy$|npm_)([a-z_][a-z\d_]*|[A-Z])$/

/** A branch that seems never to be taken is judged all the same. */
const from = (folders: readonly string[], context: Context): Context =>
  folders.length > 0 ? { ...context, folders } : context

const after = ({ ok, failed }: Flow, context: Context): Context => from(union(ok, failed), context)

function sequence(line: Line, nodes: readonly SyntaxNode[], context: Context): Flow {
  return nodes.reduce((flow, node) => walk(line, node, after(flow, context)), stay(context))
}

/** Walks the substitutions in a node. */
function descend(line: Line, node: SyntaxNode, context: Context): Flow {
  forEachChild(node, (child) => void walk(line, child, context))
  return stay(context)
}

function script(line: Line, node: ParsedScript, context: Context): Flow {
  const [error] = node.errors ?? []
  if (error) line.add({ ...anyCommand(`The line cannot be parsed: ${error.message}.`), span: spanOf(node, context) })
  return sequence(line, node.commands, context)
}

const walkScript = (line: Line, source: string, context: Context): Flow => {
  line.spend(source.length / 100, context)
  return script(line, parse(source), context)
}

/** A body that may run any number of times, so a `cd` in it may lead anywhere. */
function repeated(line: Line, node: SyntaxNode, parts: readonly SyntaxNode[], context: Context): Flow {
  const { folders } = after(sequence(line, parts, context), context)
  if (folders.some((folder) => !context.folders.includes(folder)))
    line.unresolved('The loop changes folder.', spanOf(node, context))
  return either(stay(context), { ok: folders, failed: folders })
}

function forLoop(line: Line, node: For, context: Context): Flow {
  const name = node.name.value
  const span = spanOf(node, context)
  for (const word of node.wordlist ?? []) walk(line, word, context)
  if (!PLAIN_VARIABLE.test(name))
    line.add({ type: 'unknown', kind: 'execute', why: `It sets the variable ${name}.`, span })

  const lists = context.folders.flatMap(
    (folder) =>
      node.wordlist?.map((word) => expandWord(word, folder, line.variablesIn(context), line.scene)) ?? [
        'hidden' as const,
      ],
  )
  if (lists.includes('hidden')) line.unresolved('What the loop goes through is only known when the line runs.', span)
  const values = lists.flatMap((list): Arg[] => (typeof list === 'string' ? [null] : list))
  // The loop around this one would go on with the value that this one leaves behind.
  line.reassigned ||= context.variables.has(name)
  const bound = (value: Arg): Context => ({ ...context, variables: new Map(context.variables).set(name, value) })
  if (values.length === 0 || values.length > MAX_ROUNDS || values.includes(null) || context.folders.length > 1)
    return repeated(line, node, [node.body], bound(null))
  return either(
    stay(context),
    values.reduce((flow, value) => walk(line, node.body, after(flow, bound(value))), stay(context)),
  )
}

/** `[[ … ]]` is judged as the command `test`. */
function condition(line: Line, node: TestCommand, context: Context): Flow {
  descend(line, node, context)
  const span = spanOf(node, context)
  const words: Arg[] = ['test']
  const collect = (part: SyntaxNode): void => {
    // These evaluate their operands as arithmetic.
    if (
      part.type === 'TestBinary' &&
      /^-(eq|ne|[lg][te])$/.test(part.operator) &&
      !/^[\d$?]+$/.test(part.left.text + part.right.text)
    )
      line.add({ ...anyCommand('Arithmetic on a variable may run a command.'), span })
    if (part.type !== 'Word') return forEachChild(part, collect)
    const value = expandText({ ...part, text: part.value }, line.variablesIn(context))
    words.push(typeof value === 'string' ? null : value[0])
  }
  collect(node)
  for (const folder of context.folders) run(line, { words, folder, span }, context, walkScript)
  return stay(context)
}

function walk(line: Line, node: SyntaxNode, outer: Context): Flow {
  const context = { ...outer, depth: outer.depth + 1 }
  line.spend(0.1, context)
  const span = spanOf(node, context)
  switch (node.type) {
    case 'Script':
      return script(line, node, context)
    case 'CompoundList':
      return sequence(line, node.commands, context)
    case 'Statement': {
      const flow = walk(line, node.command, context)
      return node.background ? stay(context) : flow
    }
    case 'AndOr':
      return node.commands.reduce((flow, command, index) => {
        const and = node.operators[index - 1] !== '||'
        const next = walk(line, command, from(and ? flow.ok : flow.failed, context))
        return index === 0 ? next : either(next, and ? { ok: [], failed: flow.failed } : { ok: flow.ok, failed: [] })
      }, stay(context))
    case 'Pipeline': {
      // zsh runs the last command of a pipeline in the shell itself, and bash does not.
      const last = node.commands.map((command) => walk(line, command, context)).at(-1) ?? stay(context)
      return stay(after(node.commands.length > 1 ? either(last, stay(context)) : last, context))
    }
    case 'Command':
      descend(line, node, context)
      return simpleCommand(line, node, context, walkScript)
    case 'Redirected':
      for (const each of node.redirects) {
        descend(line, each, context)
        redirect(line, each, context)
      }
      return either(walk(line, node.command, context), { ok: [], failed: context.folders })
    case 'BraceGroup':
      return walk(line, node.body, context)
    case 'If': {
      let rest = context
      const branches = [node, ...node.elif].map(({ clause, then }) => {
        const flow = walk(line, clause, rest)
        rest = from(flow.failed, context)
        return walk(line, then, from(flow.ok, context))
      })
      return either(...branches, node.else ? walk(line, node.else, rest) : stay(rest))
    }
    case 'Case':
      if (
        [node.word, ...node.items.flatMap(({ pattern }) => pattern)].some(
          (word) => expandText(word, line.variablesIn(context)) === 'hidden',
        )
      )
        line.add({ type: 'unknown', kind: 'read', why: 'It depends on a variable.', span })
      walk(line, node.word, context)
      return node.items.reduce((flow, item) => {
        for (const word of item.pattern) walk(line, word, context)
        return stay(after(either(flow, walk(line, item.body, after(flow, context))), context))
      }, stay(context))
    case 'For':
      return forLoop(line, node, context)
    case 'While':
      return repeated(line, node, [node.clause, node.body], context)
    case 'TestCommand':
      return condition(line, node, context)
    case 'ArithmeticCommand':
      if (!isConstant(node.expression)) line.unresolved('Arithmetic can set variables.', span, 'execute')
      return descend(line, node, context)
    case 'ArithmeticFor':
    case 'Select':
    case 'Coproc':
    case 'Function':
      line.unresolved(
        'It defines a function or sets variables, which can change what later commands do.',
        span,
        'execute',
      )
      line.reassigned = true
      return descend(line, node, context)
    case 'CommandExpansion':
    case 'ProcessSubstitution':
    case 'ArithmeticCommandExpansion':
      if (!node.script) line.add({ ...anyCommand('A substitution cannot be parsed.'), span })
      else walk(line, node.script, node.script.source === undefined ? context : { ...context, span })
      return stay(context)
    default:
      return descend(line, node, context)
  }
}

/** Everything that a shell line would do if it ran in `folder`. */
export function shellActions(source: string, folder: string, scene: Scene): Action[] {
  if (source.length > MAX_LENGTH) return [anyCommand('The line is too long to be judged.')]
  const line = new Line(scene)
  if (/[^\P{Cc}\n\t]/u.test(source)) line.add(anyCommand('The line holds a control character.'))
  try {
    script(line, parse(source), { folders: [folder], variables: new Map(), depth: 0 })
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error
    line.add(anyCommand('The line has too many parts to be judged.'))
  }
  return line.actions
}
