import type { InitializeRequest } from '@agentclientprotocol/sdk'
import { Effect } from 'effect'
import { type ConnectError, HandshakeFailed, type RequestError } from './errors.ts'
import { describeExit, unavailable } from './process/agent-process.ts'
import { commandLine } from '../processes/system/command-line.ts'
import type { AcpProfile } from './profiles/profile.ts'
import type { ConnectAgentOptions } from './types/connection.ts'
import type { Json } from './wire/json.ts'
import type { Link } from './wire/link.ts'

const PROTOCOL_VERSION = 1

function initializeRequest({ dialect }: AcpProfile, options: ConnectAgentOptions): InitializeRequest {
  return {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: options.clientInfo,
    clientCapabilities: {
      fs: { readTextFile: options.fileSystem?.read ?? false, writeTextFile: options.fileSystem?.write ?? false },
      terminal: false,
      auth: { terminal: true },
      session: { compaction: {}, notices: {}, configOptions: { boolean: {} } },
      plan: {},
      subagents: {},
      elicitation: options.onQuestion && { form: {}, url: {} },
      _meta: { 'terminal-auth': true, ...dialect.clientMeta },
    },
    _meta: options.meta,
  }
}

/** Sends `initialize`, and succeeds with the agent's answer. */
export function handshake(
  link: Link,
  profile: AcpProfile,
  options: ConnectAgentOptions,
): Effect.Effect<Json, ConnectError> {
  const { agent, name } = profile
  const { process, limits } = link
  const advice = `Check that "${commandLine([profile.command, ...profile.args])}" runs in a terminal and speaks ACP on stdio.`
  const failed = (reason: HandshakeFailed['reason'], message: string): HandshakeFailed => {
    const { report, noise } = process
    return new HandshakeFailed({ ...report, stderr: report.stderr || noise, agent, reason, message })
  }
  const explain = (error: RequestError): ConnectError => {
    if (process.startError) return unavailable(profile, options.cwd, process.startError)
    if (error._tag === 'AcpTimeout')
      return failed('timeout', `${name} did not answer within ${error.timeoutMs / 1000} s. ${advice}`)
    if (error._tag === 'ConnectionClosed' && error.reason === 'exited') {
      return failed('exited', `${name} ${describeExit(error)} before it was ready. ${advice}`)
    }
    return failed('refused', `${name} could not start: ${error.message}`)
  }
  return link.request('initialize', initializeRequest(profile, options), limits.handshakeTimeoutMs).pipe(
    Effect.mapError(explain),
    Effect.filterOrFail(
      (result) => result.protocolVersion === PROTOCOL_VERSION,
      ({ protocolVersion }) =>
        failed(
          'unsupported-version',
          `${name} speaks ACP version ${JSON.stringify(protocolVersion) ?? 'unknown'}, and only version 1 is supported.`,
        ),
    ),
  )
}
