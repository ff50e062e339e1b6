export { type Errand, type ErrandBoundary, Sandbox } from './sandbox.ts'
