export { checkAgent, CHECKS_AT_ONCE } from './check.ts'
export { installAgent, uninstallAgent } from './install.ts'
export { logIn, type LoginHost } from './login.ts'
export { logOut } from './logout.ts'
