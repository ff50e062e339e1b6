// `weft run` against acpx on one long answer. The CPU time is the client's own, without the agent's.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import envPaths from 'env-paths'
import { isIsolated, runIsolated } from '../agents/isolation.ts'
import { loadAgent } from '../support/load-agent.ts'
import { CLI, Weft } from '../support/weft.ts'
import { medians, report, seed } from './measure.ts'

const prefix = join(envPaths('weft-bench', { suffix: '' }).cache, 'acpx')
const acpx = join(prefix, 'node_modules/.bin/acpx')
if (!isIsolated()) {
  if (!existsSync(acpx))
    execFileSync('npm', ['install', '--prefix', prefix, '--ignore-scripts', 'acpx@0.19.1'], { stdio: ['ignore', 2, 2] })
  process.exit(runIsolated([process.execPath, import.meta.filename]))
}

await using weft = new Weft({ agents: { load: loadAgent } })
const figure = join(weft.scratch, 'cpu')
const meter = join(weft.scratch, 'meter.cjs')
writeFileSync(
  meter,
  `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(figure)}, JSON.stringify(process.cpuUsage())))`,
)

const cpuMs = (args: string[], chunks: number) => () => {
  const prompt = `stream chunks=${chunks} rate=0 seed=${seed}`
  const output = execFileSync(process.execPath, ['--require', meter, ...args, prompt], {
    cwd: weft.project,
    env: weft.env,
    maxBuffer: 2 ** 30,
    stdio: 'pipe',
  })
  if (!output.includes(`ENDSTREAM${chunks}S${seed}`)) throw new Error(`${args[0]} did not print the whole answer`)
  const { user, system } = JSON.parse(readFileSync(figure, 'utf8'))
  return (user + system) / 1000
}

const ours = [CLI, 'run', '--agent', 'load']
const theirs = [acpx, '--agent', [loadAgent.command, ...loadAgent.args].join(' '), '--format', 'quiet', 'exec']
const cpu = await medians(Number(process.env.ROUNDS ?? 5), {
  acpx: cpuMs(theirs, 200_000),
  weft: cpuMs(ours, 200_000),
  tenTimes: cpuMs(ours, 2_000_000),
  acpxShort: cpuMs(theirs, 10),
  weftShort: cpuMs(ours, 10),
})
report('acpx, 200,000 chunks: CPU', cpu.acpx, 'ms')
report('weft run, 200,000 chunks, journal included: CPU', cpu.weft, 'ms')
report('  against acpx', cpu.weft / cpu.acpx, 'x', 0.5)
report('weft run, 2,000,000 chunks: CPU against 200,000', cpu.tenTimes / cpu.weft, 'x', 10)
report('weft run, 10 chunks: CPU', cpu.weftShort, 'ms')
report('  against acpx', cpu.weftShort / cpu.acpxShort, 'x')
