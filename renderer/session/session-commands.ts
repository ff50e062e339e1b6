import type { SessionSummary } from '../../common/sessions.ts'
import {
  activeSessionId,
  type Behaviour,
  type Behaviours,
  getPane,
  getSession,
  isRunning,
  renameSession,
  setPane,
  type SidePanel,
  toggleSidePanel,
} from '../app/index.ts'
import { call } from '../connection/index.ts'
import { toast } from '../ui/index.ts'

export const activeSession = (): SessionSummary | undefined => getSession(activeSessionId() ?? '')

function forActiveSession(
  action: (session: SessionSummary) => unknown,
  applies?: (session: SessionSummary) => boolean,
): Behaviour {
  return {
    enabled() {
      const session = activeSession()
      return session !== undefined && (applies?.(session) ?? true)
    },
    run() {
      const session = activeSession()
      return session && action(session)
    },
  }
}

const toggle = (side: SidePanel): Behaviour => forActiveSession(({ id }) => toggleSidePanel(id, side))

async function stopAll(): Promise<void> {
  await call('sessions.stopAll', {})
  toast('Every agent has been stopped.')
}

export const sessionCommands = {
  'session.compose': forActiveSession(({ id }) => setPane(id, { replay: false, wantsFocus: true })),
  'session.find': forActiveSession(({ id }) => setPane(id, { replay: false, find: (getPane(id).find ?? 0) + 1 })),
  'session.replay': forActiveSession(({ id }) => {
    const replay = !getPane(id).replay
    setPane(id, { replay, wantsFocus: !replay })
  }),
  'session.rename': forActiveSession(renameSession),
  'session.stop': forActiveSession(
    ({ id }) => call('sessions.stop', { sessionId: id }),
    (session) => isRunning(session) && !session.elsewhere,
  ),
  'session.stopAll': { run: stopAll },
  'side.changes': toggle('changes'),
  'side.outline': toggle('outline'),
  'side.summary': toggle('summary'),
  'side.inspector': toggle('inspector'),
} satisfies Partial<Behaviours>
