import { audit } from './initial/audit.ts'
import { journal } from './initial/journal.ts'
import { processes } from './initial/processes.ts'
import { sessions } from './initial/sessions.ts'
import { workspace } from './initial/workspace.ts'
import { parking } from './second/parking.ts'
import { blame } from './second/blame.ts'
import { history } from './second/history.ts'
import { reviews } from './second/reviews.ts'
import { tasks } from './second/tasks.ts'
import { delegation } from './second/delegation.ts'
import { turns } from './second/turns.ts'

/** Entry n takes the database from version n to n + 1. A released entry never changes. */
export const migrations: readonly string[] = [
  [sessions, journal, audit, workspace, processes].join(';\n'),
  [
    // One area a line.
    turns,
    delegation,
    parking,
    history,
    tasks,
    reviews,
    blame,
  ].join(';\n'),
]
