import type { LiveSession } from './session.ts'

/** The live sessions by id. Apps that are given the same registry share them. */
export class SessionRegistry extends Map<string, LiveSession> {
  /** Cancels every turn and disconnects every MCP server. */
  async closeAll(): Promise<void> {
    const sessions = [...this.values()]
    this.clear()
    await Promise.all(sessions.map((session) => session.close()))
  }
}
