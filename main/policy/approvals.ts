import { randomUUID } from 'node:crypto'
import { Context, Deferred, Effect, Layer, type Scope, Stream, SubscriptionRef } from 'effect'
import {
  CONNECT,
  type PendingRequest,
  subjectOf,
  type ToolRequest,
  type UserAnswer,
  type Verdict,
  WEFT_SERVER,
} from '../../common/approvals.ts'
import type { WeftError } from '../../common/errors.ts'
import type { SessionRecord } from '../../common/sessions.ts'
import { SessionStore } from '../history/index.ts'
import { Secrets, SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { Database } from '../storage/database.ts'
import type { Assessment } from './assess.ts'
import { AUDIT_TOPIC, concludeEntry, type Conclusion, insertEntry } from './audit/rows.ts'
import { changesFiles, leaves } from './engine/actions.ts'
import type { Enclosure } from './engine/enclosure.ts'
import { Disk } from './files/disk.ts'
import { placeOf, type Whereabouts } from './files/place.ts'
import { addGrants, GRANTS_TOPIC, grantsOf } from './grants.ts'
import { type Restrictions, restrictionsOf } from './restrictions.ts'
import { addRules } from './rule-edits.ts'
import { TurnAnswers } from './turn-answers.ts'

export interface SessionCall extends ToolRequest {
  readonly session: SessionRecord
  readonly toolCallId?: string
  /** Its host or tool needs no rule. */
  readonly expected?: boolean
  /** The call's index in the transcript. */
  readonly item: number
}

interface PermissionCall extends SessionCall {
  /** Whether the agent offers to allow this call alone. A lasting grant would hide later calls from the policy. */
  readonly allowsOnce: boolean
  readonly onWaiting?: (reason: string) => void
}

export interface Decision {
  readonly allowed: boolean
  readonly by: 'policy' | 'user'
  /** One sentence, for the transcript and for the agent. */
  readonly reason: string
  readonly note?: string
  /** A rule or the preset denies it, as opposed to a rejection for want of a way to allow it. */
  readonly denied?: boolean
}

interface Waiting {
  readonly answered: Deferred.Deferred<UserAnswer | 'nobody'>
  readonly sessionId: string
  /** The user's answer is being saved, and its new rule must not take the credit. */
  answering: boolean
}

const byPolicy = ({ effect, reason, rule }: Verdict): Conclusion => ({
  effect,
  reason,
  rule,
  outcome: effect === 'allow' ? 'allowed' : 'rejected',
  by: 'policy',
})

const notAllowable = ({ effect }: Verdict): Conclusion => ({
  effect,
  reason: 'The agent offered no way to allow this call alone.',
  outcome: 'rejected',
  by: 'policy',
})

const allowedBefore = ({ effect }: Verdict): Conclusion => ({
  effect,
  reason: 'You had just allowed this command, and the agent tried it in the sandbox first.',
  outcome: 'allowed',
  by: 'user',
})

/** An answer about a host holds for the rest of the turn, unless the rules now say otherwise. */
const stillHolds = ({ allowed, by, denied }: Decision, { effect }: Verdict): boolean =>
  effect === 'ask' ? by === 'user' || !(allowed || denied) : effect === 'allow' ? allowed : Boolean(denied)

function byAnswer({ effect, reason, rule }: Verdict, answer: UserAnswer | 'nobody'): Conclusion {
  if (answer === 'nobody')
    return { effect, rule, reason: `${reason} Nobody was there to approve it.`, outcome: 'rejected', by: 'policy' }
  if (answer.allow) return { effect, reason, rule, outcome: 'allowed', by: 'user' }
  return { effect, reason, rule, outcome: 'rejected', by: 'user', note: answer.note?.trim() || undefined }
}

const make = Effect.gen(function* () {
  const database = yield* Database
  const settings = yield* SettingsFile
  const sessions = yield* SessionStore
  const { redactor } = yield* Secrets
  const { root: dataFolder } = yield* DataFolder
  const pending = yield* SubscriptionRef.make<readonly PendingRequest[]>([])
  const waiting = new Map<string, Waiting>()
  const enclosures = new Map<string, Enclosure>()
  const turns = new Map<string, TurnAnswers>()

  function turnOf(sessionId: string): TurnAnswers {
    const turn = turns.get(sessionId) ?? new TurnAnswers()
    turns.set(sessionId, turn)
    return turn
  }

  /** By the rules, grants and preset as they are now. */
  const assessNow = Effect.fnUntraced(function* (call: SessionCall) {
    const { assessWithGit } = yield* Effect.promise(() => import('./assess.ts'))
    const session = yield* sessions.get(call.session.id)
    const grants = yield* database.read((sql) => grantsOf(sql, session.id))
    const enclosure = enclosures.get(session.id)
    const state = yield* settings.current
    return yield* assessWithGit(call, { state, dataFolder, session, grants, enclosure, expected: call.expected })
  })

  const log = (
    call: SessionCall,
    { place, preset, reduced }: Assessment,
    conclusion: Conclusion,
  ): Effect.Effect<number, WeftError> => {
    const { session, item } = call
    const text = redactor.data({ ...reduced, ...conclusion, subject: subjectOf(call) })
    const entry = {
      ...text,
      at: Date.now(),
      sessionId: session.id,
      item,
      agent: session.agent,
      cwd: place.cwd,
      project: place.project,
      preset,
    }
    return database.transaction((sql) => insertEntry(sql, entry), AUDIT_TOPIC)
  }

  const conclude = (entryId: number, conclusion: Conclusion): Effect.Effect<void, WeftError> =>
    database.transaction((sql) => concludeEntry(sql, entryId, redactor.data(conclusion)), AUDIT_TOPIC)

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
    const { agent, cwd, project } = session
    return SubscriptionRef.update(pending, (all) => {
      const next = { ...request, id, at: Date.now(), sessionId: session.id, agent, cwd, project, item }
      return all.some((each) => each.id === id)
        ? all.map((each) => (each.id === id ? { ...next, at: each.at } : each))
        : [...all, next]
    })
  }

  /** Waits for the user, or for a change of the rules or the preset that settles the request. */
  const ask = Effect.fnUntraced(function* (call: SessionCall, first: Assessment) {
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
      Stream.mapEffect(() => assessNow(call)),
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
      const now = answer !== 'nobody' && answer.allow ? (yield* assessNow(call)).verdict : verdict
      return now.effect === 'deny' ? byPolicy(now) : byAnswer(verdict, answer)
    })
    return yield* Effect.raceFirst(answered, settled)
  }, Effect.scoped)

  /** Comes to a conclusion, with the user if need be, and logs it. */
  const settle = Effect.fnUntraced(function* (call: PermissionCall, first: Assessment, turn: TurnAnswers) {
    const { verdict } = first
    const logged = (conclusion: Conclusion): Effect.Effect<Conclusion, WeftError> =>
      Effect.as(log(call, first, conclusion), conclusion)
    if (!call.allowsOnce && verdict.effect !== 'deny') return yield* logged(notAllowable(verdict))
    if (verdict.effect !== 'ask') return yield* logged(byPolicy(verdict))
    if (call.outside && turn.allowedInside(call)) return yield* logged(allowedBefore(verdict))

    const open: Conclusion = { ...byPolicy(verdict), outcome: 'unanswered', by: undefined }
    const entryId = yield* log(call, first, open)
    call.onWaiting?.(redactor.text(open.reason))
    const conclusion = yield* ask(call, first).pipe(
      Effect.onInterrupt(() => Effect.ignore(conclude(entryId, { ...open, outcome: 'withdrawn' }))),
    )
    yield* conclude(entryId, conclusion)
    return conclusion
  })

  const decide = Effect.fnUntraced(
    function* (call: PermissionCall): Effect.fn.Return<Decision, WeftError> {
      const first = yield* assessNow(call)
      const turn = turnOf(call.session.id)
      const connects = call.name === CONNECT
      const earlier = connects ? turn.forConnection(first.reduced) : undefined
      if (earlier && stillHolds(earlier, first.verdict)) return earlier

      const { effect, outcome, by = 'policy', reason, note } = yield* settle(call, first, turn)
      const decision = {
        allowed: outcome === 'allowed',
        by,
        reason: redactor.text(reason),
        note,
        denied: effect === 'deny',
      }
      if (connects) turn.noteConnection(first.reduced, decision)
      else turn.noteCall(call, first.reduced, decision)
      return decision
    },
    Effect.catch(({ message }) =>
      Effect.succeed<Decision>({
        allowed: false,
        by: 'policy',
        reason: `The request could not be written to the audit log. ${message}`,
      }),
    ),
  )

  const observe = Effect.fnUntraced(
    function* (call: SessionCall) {
      // Weft's own server has logged it.
      if (call.detail.mcp?.server === WEFT_SERVER) return undefined
      const assessment = yield* assessNow(call)
      const { effect, reason, rule } = assessment.verdict
      // Agents look around with commands, so the read-only preset alone flags nothing but changes.
      const changes = assessment.reduced.actions.some((action) => action.type === 'file' && changesFiles(action.kind))
      const flagged = effect === 'deny' && (rule !== undefined || changes)
      yield* log(call, assessment, { effect, reason, rule, outcome: flagged ? 'flagged' : 'unasked' })
      return flagged ? redactor.text(reason) : undefined
    },
    Effect.catch(({ message }) => Effect.as(Effect.logWarning(message), undefined)),
  )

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

  return Approvals.of({
    decide,
    observe,
    answer,
    enclose: (sessionId, enclosure) =>
      Effect.acquireRelease(
        Effect.sync(() => void enclosures.set(sessionId, enclosure)),
        () => Effect.sync(() => enclosures.get(sessionId) === enclosure && enclosures.delete(sessionId)),
      ),
    endTurn(sessionId) {
      Deferred.doneUnsafe(turnOf(sessionId).ended, Effect.void)
      turns.delete(sessionId)
    },
    turnEnded: (sessionId) => Effect.suspend(() => Deferred.await(turnOf(sessionId).ended)),
    pending: SubscriptionRef.changes(pending),
    restrictions: (session) =>
      Effect.map(settings.current, (state) =>
        restrictionsOf(state.settings.policy?.rules ?? [], session.agent, placeOf(session, dataFolder, new Disk())),
      ),
  })
})

export class Approvals extends Context.Service<
  Approvals,
  {
    /** Judges a request, asks the user if need be, and logs the result before it returns. Interrupt it to withdraw. */
    decide(call: PermissionCall): Effect.Effect<Decision>
    /** Logs a call that ran without asking. Gives the reason when a rule would have denied it. */
    observe(call: SessionCall): Effect.Effect<string | undefined>
    /** The waiting requests of all sessions, oldest first: now, and after each change. */
    readonly pending: Stream.Stream<readonly PendingRequest[]>
    /** Only the first answer counts. `nobody` rejects it because there is no one to ask. */
    answer(requestId: string, answer: UserAnswer | 'nobody'): Effect.Effect<void, WeftError>
    /** See `SandboxPolicy.enclose`. */
    enclose(sessionId: string, enclosure: Enclosure): Effect.Effect<void, never, Scope.Scope>
    /** Forgets the answers that hold for one turn, such as Allow on a host's card. */
    endTurn(sessionId: string): void
    /** Waits for the next `endTurn`. */
    turnEnded(sessionId: string): Effect.Effect<void>
    restrictions(session: Whereabouts & { readonly agent: string }): Effect.Effect<Restrictions>
  }
>()('weft/Approvals') {
  static readonly layer = Layer.effect(Approvals, make)
}
