// Two Wefts speak HTTP/2 over the input and output of one `ssh`. That gives a stream to each window and each forwarded
// connection, needs one login and no open port, and leaves no token to keep on the far machine.
import type { Settings } from 'node:http2'
import type { Duplex } from 'node:stream'

/** Begins the last line before HTTP/2 does. The user's shell may print anything ahead of it. */
export const GREETING = 'weft-remote-version '

/** The reason in the GOAWAY of a Weft that the user has stopped, and that no window may start again. */
export const STOPPED = 'stopped'

/** The default of 64 KiB would hold a stream to about a megabyte a second across an ocean. */
export const WINDOW_BYTES = 4 * 2 ** 20
export const SETTINGS: Settings = { initialWindowSize: WINDOW_BYTES }

/** In the data folder, which only its owner can enter and no confined agent can see. */
export const SOCKET_NAME = 'remote.sock'

/** Joins two connections, until either fails or both have ended. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.on('error', () => to.destroy()).on('close', () => (from.readableEnded ? to.end() : to.destroy()))
    from.pipe(to)
  }
}
