import { relative } from 'node:path'
import { CONNECT, type Finding, type Verdict } from '../../../common/approvals.ts'
import { quoteWord } from '../../../common/command-pattern.ts'
import { type Preset, ruleSubject } from '../../../common/rules.ts'
import { isWithin } from '../../paths.ts'
import { excerpt } from '../shell/line.ts'
import { changesFiles, leaves, type Reduced } from './actions.ts'
import { type Ruling, strictest } from './ruling.ts'

const MAX_FINDINGS = 50
const VERBS = { allow: 'allows', ask: 'asks about', deny: 'denies' }

interface Setting {
  readonly cwd: string
  readonly preset: Preset
}

const shortPath = (path: string, cwd: string): string => (isWithin(cwd, path) ? relative(cwd, path) || '.' : path)

/** What a ruling is about, to follow a verb: "running `npm test`". */
function subjectOf({ action, file, host }: Ruling, request: Reduced, cwd: string): string {
  if (host) return `${request.tool === CONNECT ? 'connecting to' : 'fetching from'} ${host}`
  if (file) {
    const reads = action.type === 'file' ? !changesFiles(action.kind) : action.type === 'run' && action.readsOnly
    const verb = reads ? 'reading' : action.type === 'file' ? 'changing' : 'using'
    return `${verb} \`${shortPath(file.path, cwd)}\`${file.outside ? ' outside the project' : ''}`
  }
  if (action.type === 'unknown') return 'what it cannot judge'
  if (action.type !== 'run') return `the tool \`${excerpt(request.tool)}\``
  const words = action.words.slice(0, 20).map((word) => (word === null ? '…' : quoteWord(word.replaceAll('\0', '…'))))
  return `running \`${excerpt(words.join(' '))}\`${leaves(request) ? ' outside the sandbox' : ''}`
}

function reasonOf(ruling: Ruling, request: Reduced, { cwd, preset }: Setting): string {
  const { effect, basis, action, file } = ruling
  const subject = subjectOf(ruling, request, cwd)
  const rule = ruling.rule && `${ruling.rule.effect} rule \`${ruleSubject(ruling.rule)}\``
  const why = action.type === 'unknown' ? `${action.why} ` : ''
  switch (basis) {
    case 'rule':
      return `The rule \`${ruling.rule && ruleSubject(ruling.rule)}\` ${VERBS[effect]} ${why ? 'this' : subject}.`
    case 'preset':
      return effect === 'ask' ? `No rule allows ${subject}.` : `${why}The ${preset} preset ${VERBS[effect]} ${subject}.`
    case 'protected':
      return `\`${file && shortPath(file.path, cwd)}\` is protected: ${file?.guard === 'secret' ? 'it may hold secrets' : 'changing it can grant more power'}.`
    case 'unknown':
      return rule ? `${why}The ${rule} could apply.` : why.trim()
    case 'holds':
      return `The folder \`${file && shortPath(file.path, cwd)}\` holds files that the ${rule} covers.`
    case 'tracked':
      return `Git holds files that the ${rule} covers, and this command could ${file?.tracked === 'shown' ? 'show' : 'overwrite'} them.`
    case 'ceiling':
      return `The read-only preset ${VERBS[effect]} ${subject}, despite the ${rule}.`
    case 'unsure':
      return 'The policy in settings.json cannot be read, so everything asks.'
    case 'expected':
      return ruling.host ? `The project is set up for ${ruling.host}.` : `Weft needs no approval for ${subject}.`
    case 'thought':
      return 'Thinking is always allowed.'
  }
}

/** The verdict on a request, in words. */
export function explain(rulings: readonly Ruling[], request: Reduced, setting: Setting): Verdict {
  const findingOf = (ruling: Ruling): Finding => ({
    effect: ruling.effect,
    reason: reasonOf(ruling, request, setting),
    ...(ruling.rule && { rule: ruling.rule }),
    ...(ruling.action.span && { span: ruling.action.span }),
  })
  const decisive = strictest(rulings)
  if (!decisive) return { effect: 'ask', reason: 'The request is not understood.', findings: [] }
  const { span: _, ...verdict } = findingOf(decisive)
  const shown = rulings.length > MAX_FINDINGS ? rulings.filter(({ effect }) => effect === decisive.effect) : rulings
  const findings = shown.slice(0, MAX_FINDINGS).map(findingOf)
  return {
    ...verdict,
    findings: [...new Map(findings.map((each) => [`${each.span?.[0]} ${each.reason}`, each])).values()],
  }
}
