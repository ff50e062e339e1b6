/** One end of a connection between a window and main: a MessagePort or a WebSocket. */
export interface Link<Outgoing, Incoming> {
  send(message: Outgoing): void
  listen(onMessage: (message: Incoming) => void, onClose: () => void): void
}

/** The window asks the preload for its port with this message, and gets the port with `PORT_GRANT`. */
export const PORT_REQUEST = 'weft:port-request'
export const PORT_GRANT = 'weft:port'
