import { AfterToolCallEvent, BeforeToolCallEvent, type Plugin } from '@strands-agents/sdk'
import { keepCallsInOrder } from './call-order.ts'
import { cutLongResult } from './long-results.ts'
import { noticeLoops } from './loops.ts'
import { takePlainArguments } from './plain-arguments.ts'
import { settleMessages } from './settled-messages.ts'

/** How every bundled agent makes its calls, those of MCP tools included. */
export const toolCalls: Plugin = {
  name: 'weft:tool-calls',
  initAgent(agent) {
    agent.addHook(BeforeToolCallEvent, takePlainArguments)
    agent.addHook(AfterToolCallEvent, cutLongResult)
    keepCallsInOrder(agent)
    noticeLoops(agent)
    settleMessages(agent)
  },
}
