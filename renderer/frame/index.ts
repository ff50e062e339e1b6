export { Frame } from './Frame.tsx'
export { startWindow } from './start.ts'
