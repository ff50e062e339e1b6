// The tests start this agent hundreds of times, and without the cache most of each start goes to stripping types.
import { enableCompileCache } from 'node:module'

enableCompileCache()
await import('./main.ts')
