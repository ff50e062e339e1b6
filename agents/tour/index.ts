import { Agent, BeforeInvocationEvent } from '@strands-agents/sdk'
import { bindTools, type Workplace } from '../tools/index.ts'
import { writeMissingFiles } from './sample-project.ts'
import { TourModel } from './tour-model.ts'

/** A real agent with real tools, on a scripted model. `place` is the sample project, never a folder of the user's. */
export function createTour(place: Workplace): Agent {
  writeMissingFiles(place.cwd)
  const tools = bindTools(['read_file', 'write_file', 'edit', 'bash', 'plan'], place)
  const agent = new Agent({ model: new TourModel(place.cwd), tools, contextManager: false, printer: false })
  agent.addHook(BeforeInvocationEvent, () => writeMissingFiles(place.cwd))
  return agent
}
