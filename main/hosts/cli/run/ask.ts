import { createInterface } from 'node:readline/promises'
import { setTimeout } from 'node:timers/promises'
import { Effect, Stream } from 'effect'
import { type PendingRequest, subjectOf, type UserAnswer } from '../../../../common/approvals.ts'
import { Approvals } from '../../../policy/index.ts'
import { SessionRunners } from '../../../sessions/index.ts'
import { printable, tell } from '../command.ts'

/** A terminal has no card to open, so a tool that names no file shows its input. */
const inFull = (request: PendingRequest): string =>
  subjectOf(request, `${request.name} ${JSON.stringify(request.input ?? '')}`)

const rulesOf = ({ proposed }: PendingRequest): string => proposed.map((rule) => JSON.stringify(rule)).join(', ')

async function describe(request: PendingRequest): Promise<string> {
  const { createPatch } = await import('diff')
  const patches = (request.detail.diffs ?? []).map(
    ({ path, oldText, newText }) =>
      createPatch(path, oldText ?? '', newText, '', '', { timeout: 1000 }) ?? `${path} becomes:\n${newText}`,
  )
  const always = request.proposed.length > 0 ? [`Always would add: ${rulesOf(request)}`] : []
  return printable(
    ['', ...patches, `${request.agent} asks: ${inFull(request)}`, request.verdict.reason, ...always].join('\n'),
  )
}

/** What was typed before a question appeared is no answer to it. Raw mode also releases a line that is not finished. */
async function discardTypedAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume()
  await setTimeout(50)
  // A busy process may reach the timer before it has read anything.
  await setTimeout(1)
  process.stdin.setRawMode(false).pause()
}

async function askOnTerminal(request: PendingRequest, signal: AbortSignal): Promise<UserAnswer> {
  const description = await describe(request)
  await discardTypedAhead()
  signal.throwIfAborted()
  console.error(description)
  const canRemember = request.proposed.length > 0
  // In line mode the terminal itself turns Ctrl+C into SIGINT.
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')))
  const question = terminal.question(`Allow? [y]es, ${canRemember ? '[a]lways, ' : ''}[N]o, or a note to the agent: `, {
    signal,
  })
  const reply = (await Promise.race([question, closed]).finally(() => terminal.close())).trim()
  if (/^y(es)?$/i.test(reply)) return { allow: true }
  if (canRemember && /^a(lways)?$/i.test(reply))
    return { allow: true, remember: { scope: 'always', rules: request.proposed } }
  return { allow: false, note: /^(no?|a(lways)?)?$/i.test(reply) ? undefined : reply }
}

const explainRejection = (request: PendingRequest): Effect.Effect<'nobody'> => {
  const remedy =
    request.proposed.length > 0
      ? `This in policy.rules of settings.json would allow it: ${rulesOf(request)}`
      : 'No rule can allow it.'
  return Effect.as(
    tell(printable(`There is no terminal to ask about: ${inFull(request)}\n  ${request.verdict.reason}\n  ${remedy}`)),
    'nobody',
  )
}

/** Puts each waiting request to the user, one at a time, until the scope closes. */
export const answerRequests = Effect.gen(function* () {
  const approvals = yield* Approvals
  const live = yield* SessionRunners
  // After Ctrl+D nothing more can be read.
  const interactive = (): boolean => process.stdin.isTTY && process.stderr.isTTY && process.stdin.readable

  const settle = (request: PendingRequest): Effect.Effect<void> =>
    (interactive() ? Effect.promise((signal) => askOnTerminal(request, signal)) : explainRejection(request)).pipe(
      Effect.flatMap((answer: UserAnswer | 'nobody') => approvals.answer(request.id, answer)),
      Effect.catch((error) => Effect.andThen(tell(error.message), settle(request))),
    )

  yield* approvals.pending.pipe(
    Stream.map(([oldest]) => oldest),
    Stream.changesWith((a, b) => a?.id === b?.id),
    Stream.switchMap((request) => (request ? Stream.fromEffect(settle(request)) : Stream.empty)),
    Stream.runDrain,
    Effect.forkScoped,
  )

  const declineForms = Effect.fnUntraced(function* (sessionId: string) {
    const session = live.find(sessionId)
    for (const { id, message } of session?.state.now.questions ?? []) {
      session?.questions.answer(id, undefined)
      yield* tell(printable(`Declined, since forms are answered in the window: ${message}`))
    }
  })
  yield* Effect.forkScoped(Stream.runForEach(yield* live.subscribe, declineForms))
})
