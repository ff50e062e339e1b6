import type { Answer, QuestionField } from '../../common/sessions.ts'
import type { PatternCheck } from './pattern-worker.ts'

const PATIENCE_MS = 1000

/**
 * The problems, by field name, of answers that do not match their pattern. An agent's pattern may run for years, so it
 * runs in a worker that is ended. What was not checked by then is left for the agent to judge.
 */
export function mismatches(
  fields: readonly QuestionField[],
  values: Readonly<Record<string, Answer>>,
): Promise<ReadonlyMap<string, string>> {
  const problems = new Map<string, string>()
  const checks = fields.flatMap((field): PatternCheck[] => {
    const text = values[field.name]
    return field.type === 'string' && field.pattern && typeof text === 'string'
      ? [{ name: field.name, pattern: field.pattern, text }]
      : []
  })
  if (checks.length === 0) return Promise.resolve(problems)

  return new Promise((resolve) => {
    const worker = new Worker(new URL('./pattern-worker.ts', import.meta.url), { type: 'module', name: 'patterns' })
    let timer: ReturnType<typeof setTimeout> | undefined
    function finish(): void {
      clearTimeout(timer)
      worker.terminate()
      resolve(problems)
    }
    worker.onerror = finish
    worker.onmessage = ({ data }: MessageEvent<'started' | PatternCheck | 'done'>) => {
      if (data === 'started') timer = setTimeout(finish, PATIENCE_MS)
      else if (data === 'done') finish()
      else problems.set(data.name, `This must match the pattern ${data.pattern.slice(0, 200)}`)
    }
    worker.postMessage(checks)
  })
}
