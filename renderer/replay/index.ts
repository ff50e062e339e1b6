import { lazy } from 'react'

export const Replay = lazy(() => import('./Replay.tsx'))
