import { Effect, Layer } from 'effect'
import { ToolEndpoint } from '../agents/index.ts'
import { Installation } from '../storage/installation.ts'
import type { CallServices } from './call.ts'

/** Weft's own tools for agents. They and the MCP library are loaded when the first agent connects. */
export const ToolsLayer = Layer.effectDiscard(
  Effect.gen(function* () {
    const services = yield* Effect.context<CallServices>()
    const { version } = yield* Installation
    const endpoint = yield* ToolEndpoint
    endpoint.serve(async (sessionId) => (await import('./server.ts')).openTools(sessionId, version, services))
  }),
)
