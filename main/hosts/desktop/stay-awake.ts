import { Effect, Stream } from 'effect'
import { powerMonitor, powerSaveBlocker } from 'electron'
import type { Task } from '../../../common/tasks.ts'
import { Tasks } from '../../tasks/index.ts'

const isAtWork = ({ state, next, check }: Task): boolean =>
  next !== 'answer' && (state === 'working' || state === 'landing' || check?.status === 'running')

const isParked = ({ waiting }: Task): boolean => waiting?.until !== undefined

/** Keeps the machine from sleeping while work goes on. A parked task may wait for hours, so it counts only on mains power. */
export const stayAwake = Effect.gen(function* () {
  let tasks: readonly Task[] = []
  let blocker: number | undefined

  function update(): void {
    if (tasks.some(isAtWork) || (tasks.some(isParked) && !powerMonitor.isOnBatteryPower())) {
      blocker ??= powerSaveBlocker.start('prevent-app-suspension')
    } else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker)
      blocker = undefined
    }
  }

  powerMonitor.on('on-ac', update).on('on-battery', update)
  yield* Stream.runForEach((yield* Tasks).watch, (latest) =>
    Effect.sync(() => {
      tasks = latest
      update()
    }),
  ).pipe(Effect.ignore({ log: 'Warn' }), Effect.forkScoped)
})
