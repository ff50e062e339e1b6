export type { Access, Boundary, Grant, PrivateNetwork } from './boundary.ts'
