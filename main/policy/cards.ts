import { randomUUID } from 'node:crypto'
import { Deferred, Effect, Stream, SubscriptionRef } from 'effect'
import type { PendingRequest, ToolRequest, UserAnswer } from '../../common/approvals.ts'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { Secrets, SettingsFile } from '../settings/index.ts'
import { Database } from '../storage/database.ts'
import type { Assessment } from './assess.ts'
import { byAnswer, byPolicy } from './audit/conclusions.ts'
import { leaves } from './engine/actions.ts'
import { addGrants, GRANTS_TOPIC } from './grants.ts'
import { addRules } from './rule-edits.ts'

export interface SessionCall extends ToolRequest {
  readonly session: SessionRecord
  /** Its host or tool needs no rule. */
  readonly expected?: boolean
  /** The call's index in the transcript. */
  readonly item: number
}

interface Waiting {
  readonly answered: Deferred.Deferred<UserAnswer | 'nobody'>
  readonly sessionId: string
  /** The user's answer is being saved. The log must name the user, and not the rule that the answer adds. */
  answering: boolean
}

/** The requests that wait for the user, and their answers. */
export const makeCards = Effect.gen(function* () {
  const database = yield* Database
  const settings = yield* SettingsFile
  const sessions = yield* SessionStore
  const { redactor } = yield* Secrets
  const pending = yield* SubscriptionRef.make<readonly PendingRequest[]>([])
  const waiting = new Map<string, Waiting>()

  function show(id: string, call: SessionCall, assessment: Assessment): Effect.Effect<void> {
    const { session, item, name, title, input, detail } = call
    const { verdict } = assessment
    const proposed = assessment.propose()
    // A rule that holds a key would put it in a plain file.
    const holdsKey = proposed.some(({ command = '' }) => redactor.text(command) !== command)
    const request = redactor.data({
      name,
      title,
      input,
      detail,
      outside: leaves(assessment.reduced),
      verdict,
      proposed: holdsKey ? [] : proposed,
    })
    // An approval never hides what will be written.
    const shown = { ...request, detail: { ...request.detail, ...(detail.diffs && { diffs: detail.diffs }) } }
    const { agent, cwd, project } = session
    return SubscriptionRef.update(pending, (all) => {
      const next = { ...shown, id, at: Date.now(), sessionId: session.id, agent, cwd, project, item }
      return all.some((each) => each.id === id)
        ? all.map((each) => (each.id === id ? { ...next, at: each.at } : each))
        : [...all, next]
    })
  }

  /** Waits for the user, or for a change of the rules or the preset that settles the request. */
  const ask = Effect.fnUntraced(function* (
    call: SessionCall,
    first: Assessment,
    assessAgain: Effect.Effect<Assessment, WeftError>,
  ) {
    const id = randomUUID()
    const wait: Waiting = {
      answered: yield* Deferred.make<UserAnswer | 'nobody'>(),
      sessionId: call.session.id,
      answering: false,
    }
    yield* Effect.acquireRelease(
      Effect.sync(() => waiting.set(id, wait)),
      () =>
        Effect.andThen(
          Effect.sync(() => waiting.delete(id)),
          SubscriptionRef.update(pending, (all) => all.filter((each) => each.id !== id)),
        ),
    )
    yield* show(id, call, first)
    let { verdict } = first

    const presets = sessions.watch(call.session.id).pipe(
      Stream.map(({ preset }) => preset),
      Stream.changes,
    )
    const causes: Stream.Stream<unknown, WeftError>[] = [settings.changes, presets, database.commits(GRANTS_TOPIC)]
    const settled = Stream.mergeAll(causes, { concurrency: 'unbounded' }).pipe(
      Stream.mapEffect(() => assessAgain),
      Stream.filter(() => !wait.answering),
      Stream.tap((now) => {
        if (now.verdict.effect !== 'ask' || JSON.stringify(now.verdict) === JSON.stringify(verdict)) return Effect.void
        verdict = now.verdict
        return show(id, call, now)
      }),
      Stream.filter((now) => now.verdict.effect !== 'ask'),
      Stream.runHead,
      Effect.flatMap((head) => (head._tag === 'Some' ? Effect.succeed(byPolicy(head.value.verdict)) : Effect.never)),
    )
    const answered = Effect.gen(function* () {
      const answer = yield* Deferred.await(wait.answered)
      // The rules or the disk may have changed an instant ago.
      const now = answer !== 'nobody' && answer.allow ? (yield* assessAgain).verdict : verdict
      return now.effect === 'deny' ? byPolicy(now) : byAnswer(verdict, answer)
    })
    return yield* Effect.raceFirst(answered, settled)
  }, Effect.scoped)

  const answer = Effect.fnUntraced(function* (requestId: string, given: UserAnswer | 'nobody') {
    const wait = waiting.get(requestId)
    const { scope, rules = [] } = (given !== 'nobody' && given.allow && given.remember) || {}
    // The user asked for the rule, even if the request has been withdrawn while they edited it.
    const saveAlways = scope === 'always' ? settings.update((current) => addRules(current, rules)) : Effect.void
    if (!wait || wait.answering) return yield* saveAlways
    wait.answering = true
    const save =
      scope === 'session'
        ? database.transaction((sql) => addGrants(sql, wait.sessionId, rules), GRANTS_TOPIC)
        : saveAlways
    yield* Effect.onError(save, () => Effect.sync(() => (wait.answering = false)))
    yield* Deferred.succeed(wait.answered, given)
  }, Effect.uninterruptible)

  return { ask, answer, pending: SubscriptionRef.changes(pending) }
})
