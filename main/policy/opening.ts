import { dirname, relative, sep } from 'node:path'
import type { Opening } from '../../common/approvals.ts'
import type { Rule } from '../../common/rules.ts'
import type { Refusal } from '../../common/transcript/index.ts'
import { isWithin } from '../paths.ts'
import { assess, type Circumstances, requestFor } from './assess.ts'
import { escapeGlob } from './engine/match-path.ts'
import { Disk } from './files/disk.ts'
import type { Place } from './files/place.ts'

function ruleToOpen(refusal: Refusal, { cwd, home, project }: Place): Rule {
  if (refusal.type === 'host') return { effect: 'allow', host: refusal.host, project }
  const written = (path: string): string => {
    const short = isWithin(cwd, path)
      ? `./${relative(cwd, path)}`
      : isWithin(home, path)
        ? `~/${relative(home, path)}`
        : path
    return escapeGlob(short.replaceAll(sep, '/')).replace(/^\.\/(?=[^~])/, '')
  }
  const { path } = refusal
  if (refusal.type === 'read') return { effect: 'allow', kind: 'read', path: written(path), project }
  // A new file can only be made where its folder is writable. That is never the whole home folder.
  const entry = new Disk().entry(path)
  const folder = entry === 'folder' ? path : dirname(path)
  const alone = entry === 'file' || isWithin(folder, home)
  return { effect: 'allow', kind: 'edit', path: alone ? written(path) : `${written(folder)}/**`, project }
}

/** The rule that would open what the sandbox refused, unless a rule already does, or none can. */
export function openingFor(refusal: Refusal, circumstances: Circumstances): Opening {
  const request =
    refusal.type === 'host'
      ? requestFor({ type: 'fetch', text: `https://${refusal.host}` })
      : requestFor({ type: refusal.type === 'read' ? 'read' : 'edit', text: refusal.path })
  const { verdict, place, rulings } = assess(request, circumstances)
  // Git's files and agents' settings can make other programs run code, so no button opens them.
  if (refusal.type === 'write' && rulings.some(({ file }) => file?.guard)) return { state: 'denied' }
  if (verdict.effect === 'allow' && verdict.rule && (verdict.rule.path ?? verdict.rule.host)) return { state: 'open' }
  const rule = ruleToOpen(refusal, place)
  const after = assess(request, { ...circumstances, grants: [...(circumstances.grants ?? []), rule] }).verdict
  return after.effect === 'allow' ? { state: 'closed', rule } : { state: 'denied' }
}
