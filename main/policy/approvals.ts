import { Context, Deferred, Effect, Layer, type Scope, type Stream } from 'effect'
import { CONNECT, type PendingRequest, subjectOf, type UserAnswer, WEFT_SERVER } from '../../common/approvals.ts'
import type { WeftError } from '../../common/errors.ts'
import { SessionStore } from '../history/index.ts'
import { SettingsFile } from '../settings/index.ts'
import { DataFolder } from '../storage/data-folder.ts'
import { Database } from '../storage/database.ts'
import type { Assessment } from './assess.ts'
import { allowedBefore, byPolicy, notAllowable } from './audit/conclusions.ts'
import { AUDIT_TOPIC, concludeEntry, type Conclusion, insertEntry } from './audit/rows.ts'
import { makeCards, type SessionCall } from './cards.ts'
import { changesFiles } from './engine/actions.ts'
import type { Enclosure } from './engine/enclosure.ts'
import { Disk } from './files/disk.ts'
import { placeOf, type Whereabouts } from './files/place.ts'
import { grantsOf } from './grants.ts'
import { type Restrictions, restrictionsOf } from './restrictions.ts'
import { TurnAnswers } from './turn-answers.ts'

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

const make = Effect.gen(function* () {
  const database = yield* Database
  const settings = yield* SettingsFile
  const sessions = yield* SessionStore
  const { root: dataFolder } = yield* DataFolder
  const cards = yield* makeCards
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
    const text = { ...reduced, ...conclusion, subject: subjectOf(call) }
    const entry = {
      at: Date.now(),
      sessionId: session.id,
      item,
      agent: session.agent,
      cwd: place.cwd,
      project: place.project,
      preset,
    }
    return database.transaction((sql) => insertEntry(sql, { ...sql.blank(text), ...entry }), AUDIT_TOPIC)
  }

  const conclude = (entryId: number, conclusion: Conclusion): Effect.Effect<void, WeftError> =>
    database.transaction((sql) => concludeEntry(sql, entryId, sql.blank(conclusion)), AUDIT_TOPIC)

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
    call.onWaiting?.(open.reason)
    const conclusion = yield* cards
      .ask(call, first, assessNow(call))
      .pipe(Effect.onInterrupt(() => Effect.ignore(conclude(entryId, { ...open, outcome: 'withdrawn' }))))
    yield* conclude(entryId, conclusion)
    return conclusion
  })

  const decide = Effect.fnUntraced(
    function* (call: PermissionCall): Effect.fn.Return<Decision, WeftError> {
      const first = yield* assessNow(call)
      const turn = turnOf(call.session.id)
      const connects = call.name === CONNECT
      const earlier = connects && turn.forConnection(first.reduced, first.verdict)
      if (earlier) return earlier

      const { effect, outcome, by = 'policy', reason, note } = yield* settle(call, first, turn)
      const decision = {
        allowed: outcome === 'allowed',
        by,
        reason,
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
      return flagged ? reason : undefined
    },
    Effect.catch(({ message }) => Effect.as(Effect.logWarning(message), undefined)),
  )

  return Approvals.of({
    decide,
    observe,
    answer: cards.answer,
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
    pending: cards.pending,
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
