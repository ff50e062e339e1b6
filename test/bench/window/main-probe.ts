// Loaded into `weft serve` ahead of its own code. It answers each line on stdin with one line of figures on stdout.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { createInterface } from 'node:readline'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const delay = monitorEventLoopDelay({ resolution: 1 })

const questions = {
  cpuMs() {
    const { user, system } = process.cpuUsage()
    return (user + system) / 1000
  },
  heapMiB() {
    setFlagsFromString('--expose-gc')
    runInNewContext('gc')()
    const { heapUsed, external } = process.memoryUsage()
    return (heapUsed + external) / 2 ** 20
  },
  watchDelay: () => Number(delay.enable()),
  delayP99Ms: () => delay.percentile(99) / 1e6,
}
export type Question = keyof typeof questions

delete process.env.NODE_OPTIONS
createInterface({ input: process.stdin }).on('line', (question) => console.log(questions[question as Question]()))
