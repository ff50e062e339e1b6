import sirv from 'sirv'
import { Installation } from '../../storage/installation.ts'
import { PAGE_HEADERS } from '../page-headers.ts'
import type { Routes } from './listen.ts'

export const pageFiles = (): Routes['file'] =>
  sirv(Installation.defaultValue().renderer, {
    setHeaders(response, path) {
      response.setHeaders(new Map(Object.entries(PAGE_HEADERS)))
      response.setHeader('cache-control', path.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-store')
    },
  })
