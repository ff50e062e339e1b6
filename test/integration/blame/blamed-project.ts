import { join } from 'node:path'
import { type Part, Sequencer } from '../../../common/transcript/index.ts'
import { blameFile } from '../../../main/blame/index.ts'
import { Journal } from '../../../main/history/index.ts'
import { Tasks } from '../../../main/tasks/index.ts'
import { Workspace } from '../../../main/workspace/index.ts'
import { command, finish, prompt } from '../history/parts.ts'
import { Bench, type Session } from '../workspace/open-workspace.ts'

/** What an agent's calls say, for a test that makes their changes itself. */
export const ran = (line: string) => command(crypto.randomUUID(), line)

export function edited(path: string, oldText: string | null, newText: string): Part[] {
  const toolCallId = crypto.randomUUID()
  const detail = { kind: 'edit' as const, diffs: [{ path, oldText, newText }] }
  return [
    { type: 'tool-input-available', toolCallId, toolName: 'edit', detail },
    { type: 'tool-output-available', toolCallId },
  ]
}

/** A repository whose turns have both checkpoints and a transcript. */
export class BlamedProject extends Bench {
  async #append(session: Session, parts: Part[]) {
    const journal = await this.run(Journal)
    const sequencer = new Sequencer(await this.run(journal.position(session.id)))
    const entries = parts.map((part) => sequencer.place(part, Date.now()))
    await this.run(journal.append(session.id, entries))
    return entries[0]!.item
  }

  /** `work` changes files, and gives the calls that the transcript is to show for that. */
  async agentTurn(session: Session, work: () => Part[] | Promise<Part[]>, text = 'Do it') {
    const workspace = await this.run(Workspace)
    const item = await this.#append(session, [prompt(text)])
    await this.run(workspace.beforeTurn(session, { item, text }))
    const calls = await work()
    await this.run(workspace.afterTurn(session))
    await this.#append(session, [...calls, finish])
  }

  /** A turn that writes files by a command which does not show their text. */
  writes(session: Session, files: Record<string, string>) {
    return this.agentTurn(session, () => (session.files.write(files), ran('./generate')))
  }

  async land(session: Session) {
    return (await this.run(Tasks.use((tasks) => tasks.land([session.id], { message: 'Land' }))))[0]!
  }

  /** For each line of a file, the id of the session that wrote it, or null. */
  async blame(path: string, root = this.project.root) {
    const { authors, lines } = await this.run(blameFile(join(root, path)))
    return lines.map((author) => (author === null ? null : authors[author]!.sessionId))
  }
}
