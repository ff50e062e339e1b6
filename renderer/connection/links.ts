import type { FromClientEncoded, FromServerEncoded } from 'effect/rpc/RpcMessage'
import { type Link, PORT_GRANT, PORT_REQUEST } from '../../common/link.ts'

export interface MainLink extends Link<FromClientEncoded, FromServerEncoded> {
  /** Set for a link that can die without closing. It gives the link up. */
  readonly abandon?: () => void
}

function openPort(): Promise<MainLink> {
  return new Promise((resolve) => {
    window.addEventListener('message', function onGrant({ source, data, ports: [port] }) {
      if (source !== window || data !== PORT_GRANT || !port) return
      window.removeEventListener('message', onGrant)
      resolve({
        // Main reads JSON, which has no undefined.
        send: (message) => port.postMessage(JSON.parse(JSON.stringify(message))),
        // The port closes only with the window itself.
        listen: (onMessage) => (port.onmessage = (event) => onMessage(event.data)),
      })
    })
    window.postMessage(PORT_REQUEST)
  })
}

function openSocket(): Promise<MainLink> {
  const socket = new WebSocket(`ws://${location.host}/rpc${location.search}`)
  return new Promise((resolve, reject) => {
    socket.onclose = () => reject(new Error('Weft cannot be reached'))
    socket.onopen = () =>
      resolve({
        send: (message) => socket.send(JSON.stringify(message)),
        listen(onMessage, onClose) {
          socket.onmessage = (event) => onMessage(JSON.parse(event.data))
          socket.onclose = onClose
        },
        abandon() {
          // A dead socket would not finish closing for minutes.
          socket.onmessage = socket.onclose = null
          socket.close()
        },
      })
  })
}

/** A page that talks to main over a WebSocket has its token in the address. */
export const overSocket = new URLSearchParams(location.search).has('token')

export const openLink = overSocket ? openSocket : openPort
