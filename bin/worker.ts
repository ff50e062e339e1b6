import module from 'node:module'
import { serveWorker } from '../agents/worker/index.ts'
import type { WorkerConfig } from '../common/worker-config.ts'

// For Strands and the providers' clients, which load later.
module.enableCompileCache()

void serveWorker(({ weft }) => {
  if (!weft) throw new Error('Only Weft can start this program. Other clients use "weft agent ID".')
  return weft as WorkerConfig
}).then(() => process.exit(0))
