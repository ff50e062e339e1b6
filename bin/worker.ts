import { serveWorker } from '../agents/worker/index.ts'
import type { WorkerConfig } from '../common/worker-config.ts'

void serveWorker(({ weft }) => {
  if (!weft) throw new Error('Only Weft can start this program. Other clients use "weft agent ID".')
  return weft as WorkerConfig
}).then(() => process.exit(0))
