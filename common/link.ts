/** One end of a connection between a window and main: a MessagePort or a WebSocket. */
export interface Link<Outgoing, Incoming> {
  send(message: Outgoing): void
  listen(onMessage: (message: Incoming) => void, onClose: () => void): void
}

/** The window asks the preload for its port with this message, and gets the port with `PORT_GRANT`. */
export const PORT_REQUEST = 'weft:port-request'
export const PORT_GRANT = 'weft:port'

/** The event by which a native menu reaches a window on another machine, which has no port. */
export const MENU_COMMAND = 'weft:menu-command'

/** What the local end of a link to another machine tells its window. */
export interface LinkAnswer {
  /** Why the link is down. */
  readonly problem?: string
  /** The local port that leads to the one that was asked for. */
  readonly port?: number
}
