import type { ArithmeticExpression, ParsedScript, Word, WordPart } from 'unbash'
import type { Scene } from '../files/locate.ts'
import { expandBraces, expandGlob, isGlob, protect, unprotect } from './patterns.ts'

/** What a process substitution leaves in a command's arguments. */
export const PIPE = '/dev/fd/63'

/** Stands for an unknown part of a word in a guess. */
export const GAP = '…'

/**
 * Why a word has no value yet. `output` is made by the line itself, whose commands are judged, so it is harmless to
 * print. `hidden` may hold or do anything.
 */
export type Unresolved = 'output' | 'hidden'

/** The variables of the `for` loops around a word. Null stands for `output`. */
export type Variables = ReadonlyMap<string, string | null>

/** `name` is that of the variable whose value is missing. */
type Piece = string | { readonly unresolved: Unresolved; readonly name?: string }

const OUTPUT = { unresolved: 'output' } as const
const HIDDEN = { unresolved: 'hidden' } as const

/** A name in arithmetic is evaluated as an expression, which can run commands. */
export function isConstant(expression: ArithmeticExpression | undefined): boolean {
  if (expression?.type === 'ArithmeticWord') return /^\d+$/.test(expression.value)
  if (expression?.type === 'ArithmeticBinary') return isConstant(expression.left) && isConstant(expression.right)
  if (expression?.type === 'ArithmeticUnary') return isConstant(expression.operand)
  return expression?.type === 'ArithmeticGroup' && isConstant(expression.expression)
}

/** The text of `$(cat <<'EOF' … EOF)`, which is how agents write a commit message. */
function hereText(script: ParsedScript | undefined): string | undefined {
  const command = script?.commands.length === 1 ? script.commands[0]?.command : undefined
  if (command?.type !== 'Command' || command.name?.text !== 'cat' || command.prefix.length > 0) return undefined
  const [input, ...others] = command.suffix
  if (input?.type !== 'HereDoc' || others.length > 0 || input.operator !== '<<' || input.descriptor) return undefined
  return input.delimiter?.quoted || !/[$`\\]/.test(input.body.text)
    ? input.body.text.replace(/(?<!\n)\n+$/, '')
    : undefined
}

function variable(name: string, quoted: boolean, variables: Variables): Piece {
  const value = /^[?$#!]$/.test(name) ? null : variables.get(name)
  if (value === undefined) return { ...HIDDEN, name }
  return value === null || (!quoted && /^$|[\s*?[(\\]/.test(value)) ? OUTPUT : protect(value)
}

const unquoted = (text: string): string => text.replace(/\\./gs, (escape) => (escape === '\\\n' ? '' : escape))

function pieces(parts: readonly WordPart[], quoted: boolean, variables: Variables): Piece[] {
  return parts.flatMap((part): Piece | Piece[] => {
    switch (part.type) {
      case 'Literal':
        return quoted ? protect(part.value) : unquoted(part.text)
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return protect(part.value)
      case 'DoubleQuoted':
      case 'LocaleString':
        return pieces(part.parts, true, variables)
      case 'Glob':
        return part.parts ? ['[', ...pieces(part.parts, false, variables), ']'] : part.text
      case 'BraceExpansion':
        return part.parts ? ['{', ...pieces(part.parts, false, variables), '}'] : unquoted(part.text)
      case 'SimpleExpansion':
        return variable(part.text.slice(1), quoted, variables)
      case 'ParameterExpansion':
        if (/^\$\{PIPESTATUS\[(\d+|[@*])\]\}$/.test(part.text)) return OUTPUT
        return part.operation || part.index || part.prefix ? HIDDEN : variable(part.parameter, quoted, variables)
      case 'CommandExpansion': {
        // `${ …; }` runs in the shell itself, and can change it.
        if (part.text.startsWith('${')) return HIDDEN
        if (part.text === '$(pwd)') return { ...OUTPUT, name: 'PWD' }
        const text = quoted ? hereText(part.script) : undefined
        return text === undefined ? OUTPUT : protect(text)
      }
      case 'ArithmeticExpansion':
        return isConstant(part.expression) ? OUTPUT : HIDDEN
      case 'ProcessSubstitution':
        return PIPE
      case 'ExtendedGlob':
        return HIDDEN
    }
  })
}

function joined(all: readonly Piece[]): Piece {
  const missing = all.filter((piece) => typeof piece !== 'string')
  const known = all.filter((piece) => typeof piece === 'string')
  return missing.find(({ unresolved }) => unresolved === 'hidden') ?? missing[0] ?? known.join('')
}

/** The value of text that is neither split nor globbed, such as a here-document. */
export function expandText(
  { text, parts }: { readonly text: string; readonly parts?: readonly WordPart[] | undefined },
  variables: Variables,
): [string] | Unresolved {
  const pattern = parts ? joined(pieces(parts, true, variables)) : protect(text)
  return typeof pattern === 'string' ? [unprotect(pattern)] : pattern.unresolved
}

/** The arguments that a word becomes in `folder`. */
export function expandWord(word: Word, folder: string, variables: Variables, scene: Scene): string[] | Unresolved {
  const pattern = word.parts ? joined(pieces(word.parts, false, variables)) : unquoted(word.text)
  return typeof pattern === 'string' ? expandPattern(pattern, folder, scene) : pattern.unresolved
}

/** What an unresolved word most likely becomes. What is known of `$DIR/.env` is enough to protect the file. */
export function guessWord(word: Word, folder: string, variables: Variables, scene: Scene): string[] {
  const usual = (name?: string): string => (name === 'HOME' ? scene.place.home : name === 'PWD' ? folder : GAP)
  const pattern = pieces(word.parts ?? [], false, variables)
    .map((piece) => (typeof piece === 'string' ? piece : protect(usual(piece.name))))
    .join('')
  const values = expandPattern(pattern || GAP, folder, scene)
  return typeof values === 'string' ? [GAP] : values
}

/** Braces, then `~`, then globs. */
function expandPattern(pattern: string, folder: string, scene: Scene): string[] | Unresolved {
  const values: string[] = []
  const choices = expandBraces(pattern)
  if (!choices) return 'hidden'
  for (const choice of choices) {
    // Another user's home, or in zsh the path of a program.
    if (/^~[^/]|^=\w/.test(choice)) return 'hidden'
    const path = choice.replace(/^~/, () => protect(scene.place.home))
    const found = isGlob(path) ? expandGlob(path, folder, scene.disk) : [unprotect(path)]
    if (!found) return 'hidden'
    values.push(...found)
  }
  return values
}
