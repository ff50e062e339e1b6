export type { Variables } from './login-shell.ts'
export { withoutModelKeys } from './model-keys.ts'
export { TerminalEnvironment } from './terminal-environment.ts'
