import type { Assignment, Command, Redirection, Word } from 'unbash'
import { anyCommand, type Arg, isAssignment } from '../engine/actions.ts'
import { type Context, either, excerpt, type Flow, type Line, spanOf, stay } from './line.ts'
import { isGlob } from './patterns.ts'
import { run, type WalkScript } from './run.ts'
import { expandText, expandWord, GAP, guessWord, PIPE, type Unresolved } from './words.ts'

/** Stands for the value of a variable prefix that is not known yet. No rule can spell it. */
const UNKNOWN_VALUE = '\0'

/** Records the files that a redirect opens. Gives the text that it feeds to the command, if any. */
export function redirect(line: Line, node: Redirection, context: Context): Arg | undefined {
  const span = spanOf(node, context)
  const variables = line.variablesIn(context)
  if (node.descriptor?.type === 'FileDescriptorVariable')
    line.add({ type: 'unknown', kind: 'execute', why: `It sets the variable ${node.descriptor.name}.`, span })

  if (node.type !== 'Redirect') {
    const text = node.type === 'HereDoc' ? node.body : { text: node.target?.value ?? '', parts: node.target?.parts }
    const value = expandText(text, variables)
    if (value === 'hidden') line.add({ type: 'unknown', kind: 'read', why: 'Its input holds a variable.', span })
    return typeof value === 'string' ? null : value[0]
  }

  const { operator, target } = node
  line.inEachFolder(context, (folder) => {
    const paths = target ? expandWord(target, folder, variables, line.scene) : 'hidden'
    line.spend(paths.length, context)
    const guesses = target && typeof paths === 'string' ? guessWord(target, folder, variables, line.scene) : []
    for (const path of typeof paths === 'string' ? [null, ...guesses.filter((guess) => guess !== GAP)] : paths) {
      if (operator.endsWith('&') && /^(\d+-?|-)$/.test(path ?? '')) continue
      if (path === PIPE && target?.parts?.[0]?.type === 'ProcessSubstitution') continue
      // The shell expands the file after >& a second time.
      if (operator === '>&' && /[$`*?[{~\\'"(]/.test(path ?? '$'))
        line.add({ ...anyCommand('The file after >& is not understood.'), span })
      const host = /^\/dev\/(?:tcp|udp)\/([^/]+)\//.exec(path ?? '')?.[1]
      if (host) line.add({ type: 'fetch', host: host.toLowerCase(), span })
      if (operator.startsWith('<')) line.file('read', path, folder, span)
      if (operator.includes('>')) line.file('edit', path, folder, span)
    }
  })
  return operator.startsWith('<') ? null : undefined
}

function assigned(line: Line, node: Assignment, context: Context): string {
  const { name, value, index, append } = node
  const text = value.type === 'Word' ? expandText({ ...value, text: value.value }, line.variablesIn(context)) : 'hidden'
  if (index) line.add({ ...anyCommand(`${excerpt(node.text)} may run a command.`), span: spanOf(node, context) })
  return `${name}${append ? '+' : ''}=${typeof text === 'string' ? UNKNOWN_VALUE : text[0]}`
}

const printsToFile = ({ name, redirects }: Command): boolean =>
  /^(echo|printf)$/.test(name?.text ?? '') &&
  redirects.some((each) => each.type === 'Redirect' && !each.descriptor && /^>>?$/.test(each.operator))

export function simpleCommand(line: Line, node: Command, context: Context, walkScript: WalkScript): Flow {
  line.spend(node.prefix.length + node.suffix.length, context)
  const inputs = node.redirects.map((each) => redirect(line, each, context)).filter((text) => text !== undefined)
  const prefixes = node.prefix.filter((each) => each.type === 'Assignment')
  const written: (Word | Assignment)[] = [...prefixes, ...(node.name ? [node.name] : []), ...node.args]
  const [first] = written
  if (!first) return stay(context)
  const span = spanOf({ pos: first.pos, end: written.at(-1)?.end ?? first.end }, context)

  const flows = line.inEachFolder(context, (folder) => {
    const expanded = written.map((word): string[] | Unresolved => {
      if (word.type === 'Assignment') return [assigned(line, word, context)]
      const values = expandWord(word, folder, line.variablesIn(context), line.scene)
      line.spend(typeof values === 'string' ? 1 : values.length / 2, context)
      if (word !== node.name || typeof values === 'string') return values
      // A quoted `A=1` is the name of a program, and no prefix. A glob that names no file yet may do so by then.
      const [program = ''] = values
      return isAssignment(program) || (isGlob(program) && !program.includes('/')) ? 'hidden' : values
    })
    const words = expanded.flatMap((values): Arg[] => (typeof values === 'string' ? [null] : values))
    if (words.some((word) => word?.endsWith(UNKNOWN_VALUE)))
      line.add({
        type: 'unknown',
        kind: 'read',
        why: 'The value of a variable is only known when the line runs.',
        span,
      })
    const harmless = /^(echo|exit)$/.test(node.name?.text ?? '') && !expanded.includes('hidden')
    const input = inputs.length === 1 ? inputs[0] : null
    const verbatim =
      printsToFile(node) &&
      node.args.every((word, at) => words[prefixes.length + 1 + at] === (word.type === 'Word' && word.value))
    const invocation = { words, folder, span, input, harmless, verbatim, redirected: node.redirects.length > 0 }
    const variables = line.variablesIn(context)
    const flow = run(line, invocation, context, walkScript)
    if (words.includes(null) && !harmless) {
      const guessed = written.flatMap((word, at) => {
        const values = expanded[at] ?? []
        if (typeof values !== 'string') return values
        return word.type === 'Word' ? guessWord(word, folder, variables, line.scene) : []
      })
      run(line, { ...invocation, words: guessed }, { ...context, implied: true }, walkScript)
    }
    return flow
  })
  return either(...flows)
}
