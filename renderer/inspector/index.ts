import { lazy } from 'react'

export const Inspector = lazy(() => import('./Inspector.tsx'))
