import { Agent, type AgentConfig, tool, type ToolContext } from '@strands-agents/sdk'
import { AnthropicModel } from '@strands-agents/sdk/models/anthropic'
import { onTestFinished } from 'vitest'
import { type AcpBridgeConfig, createAgentApp, SessionRegistry } from '../../../agents/bridge/index.ts'
import { connectTo } from '../../support/bridge-client.ts'
import { type Script, startMock, type Step } from '../../support/mock-model.ts'

export const never = new Promise<never>(() => {})

export const call = (name: string, args: object = {}) => ({ name, args })

/** A script that makes these calls in one answer, and then says "Done." */
export const calling = (...calls: ReturnType<typeof call>[]): Step[] => [{ calls }, { text: 'Done.' }]

/** Ordinary Strands agents, as a user of the bridge would write them, on a scripted model. */
export async function setUp(scripts: Record<string, Script> = {}) {
  const mock = await startMock({ dir: '/', scripts: { hi: [{ text: 'Hello.' }], ...scripts } })
  onTestFinished(() => mock.close())
  /** The names of the tools that really ran. */
  const ran: string[] = []

  const toolNamed = (name: string, work: (input: any, context: ToolContext) => any = () => `${name} ran`) =>
    tool({
      name,
      description: name,
      inputSchema: { type: 'object' },
      callback(input, context) {
        ran.push(name)
        return work(input, context)
      },
    })

  const agent = (config: AgentConfig = {}) =>
    new Agent({
      model: new AnthropicModel({
        modelId: 'mock',
        apiKey: 'dummy',
        maxTokens: 100,
        contextWindowLimit: 5000,
        clientConfig: { baseURL: mock.url, maxRetries: 0 },
      }),
      tools: [toolNamed('act'), toolNamed('read_file')],
      printer: false,
      ...config,
    })

  function app(config: Partial<AcpBridgeConfig> = {}) {
    const sessions = new SessionRegistry()
    onTestFinished(() => sessions.closeAll())
    return createAgentApp({ agentFactory: () => agent(), sessions, ...config })
  }

  /** A client with a session open. */
  async function start(config: Partial<AcpBridgeConfig> = {}, agentConfig?: AgentConfig) {
    const client = await connectTo(app({ agentFactory: () => agent(agentConfig), ...config }))
    await client.open()
    return client
  }

  return { mock, ran, toolNamed, agent, app, start, sent: () => mock.requests.at(-1)! }
}
