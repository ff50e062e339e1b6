// How long a verdict takes among 1,000 rules, and a preview over 100,000 logged requests.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import type { ToolRequest } from '../../common/approvals.ts'
import type { Rule } from '../../common/rules.ts'
import { assess, requestFor } from '../../main/policy/assess.ts'
import { preview } from '../../main/policy/audit/hindsight.ts'
import { insertEntry } from '../../main/policy/audit/rows.ts'
import { openPolicy } from '../integration/policy/open-policy.ts'
import { elapsedMs, medians, percentile, median, report, seed } from './measure.ts'

const LOGGED = 100_000

const rules = Array.from({ length: 1000 }, (_, n): Rule => {
  const effect = n % 3 === 0 ? 'deny' : 'allow'
  const subjects = [
    { command: `tool${n} run *` },
    { command: `git sub${n} *` },
    { path: `area${n}/**/*.ts` },
    { host: `*.site${n}.org` },
  ]
  return { effect, ...subjects[n % subjects.length] }
})
const command = (text: string) => requestFor({ type: 'command', text })
/** No two are alike, so nothing can be remembered from one to the next. */
const requestAt = (n: number): ToolRequest =>
  [
    command(`cd web && npm test -- case${n + seed} 2>&1 | tail -20`),
    command(`git commit -m "Change ${n + seed}"`),
    requestFor({ type: 'read', text: `src/module${n + seed}/index.ts` }),
    requestFor({ type: 'edit', text: `area${n % 1000}/file${n + seed}.ts` }),
    requestFor({ type: 'fetch', text: `https://docs.site${n % 1000}.org/${n + seed}` }),
  ][n % 5]!

await using policy = await openPolicy()
policy.weft.writeFiles({ 'web/package.json': '{}', 'src/main.ts': '', '.git/config': '' })
const { session, database, run } = policy
const circumstances = {
  state: { settings: { policy: { rules } }, policyUnknown: false },
  dataFolder: policy.weft.data,
  session,
}

const times: number[] = []
for (let first = 0; first < LOGGED; first += 1000) {
  const entries = Array.from({ length: 1000 }, (_, offset) => {
    const start = performance.now()
    const { verdict, reduced, preset } = assess(requestAt(first + offset), circumstances)
    times.push(performance.now() - start)
    const about = {
      at: Date.now(),
      sessionId: session.id,
      item: 0,
      agent: session.agent,
      cwd: session.cwd,
      project: session.project,
    }
    return {
      ...about,
      ...reduced,
      ...verdict,
      preset,
      subject: `request ${first + offset}`,
      outcome: 'allowed' as const,
    }
  })
  await run(database.transaction((sql) => entries.forEach((entry) => insertEntry(sql, entry))))
}
report('A verdict with 1,000 rules, median', median(times)!, 'ms', 1)
report('A verdict with 1,000 rules, 99th percentile', percentile(times, 0.99)!, 'ms', 1)

const { first } = await medians(9, {
  first() {
    const state = { settings: { policy: { rules: structuredClone(rules) } }, policyUnknown: false }
    return elapsedMs(() => assess(requestAt(0), { ...circumstances, state }))
  },
})
report('The first verdict after the rules have changed', first, 'ms')

const hostile = {
  'A 1 MB command': `echo ${'a '.repeat(2 ** 19)}`,
  'A 250 kB command of 80,000 parts': 'ls;'.repeat(80_000),
  'A command of 60 very long paths': `cat ${Array.from({ length: 60 }, (_, n) => `a=${n}/${'a/'.repeat(2000)}`).join(' ')}`,
  'A command nested 5,000 deep': `echo ${'$(echo '.repeat(5000)}a${')'.repeat(5000)}`,
}
for (const [name, text] of Object.entries(hostile)) {
  const { time } = await medians(5, { time: () => elapsedMs(() => assess(command(text), circumstances)) })
  report(`${name} (${assess(command(text), circumstances).verdict.effect})`, time, 'ms')
}

const pauses = monitorEventLoopDelay({ resolution: 1 })
pauses.enable()
const previews = await medians(3, {
  'no request': () => elapsedMs(() => run(preview(database, rules, [{ effect: 'deny', command: 'cargo publish *' }]))),
  'every fifth request': () =>
    elapsedMs(() => run(preview(database, rules, [{ effect: 'deny', command: 'git commit *' }]))),
  'every fifth request, by allowing': () =>
    elapsedMs(() => run(preview(database, rules, [{ effect: 'allow', command: 'git commit *' }]))),
  'most requests': () => elapsedMs(() => run(preview(database, rules, [{ effect: 'deny', path: '**' }]))),
})
for (const [changed, time] of Object.entries(previews))
  report(`A preview over 100,000 requests that changes ${changed}`, time, 'ms', 1000)
report('The longest pause of the main process during a preview', pauses.max / 1e6, 'ms')
