import { ipcMain, MessageChannelMain, type MessagePortMain } from 'electron'
import { PORT_GRANT, PORT_REQUEST } from '../../../common/link.ts'
import type { WindowLink } from '../rpc-server.ts'
import { isAppUrl } from './app-scheme.ts'

const linkTo = (port: MessagePortMain): WindowLink => ({
  send: (message) => port.postMessage(message),
  listen(onMessage, onClose) {
    port.on('message', ({ data }) => onMessage(data))
    port.on('close', onClose)
    port.start()
  },
})

/** Gives a port to each page of the app that asks. Its messages wait in the port until the services are ready. */
export function grantPorts(connected: Promise<(link: WindowLink) => void>): void {
  ipcMain.on(PORT_REQUEST, ({ sender, senderFrame }) => {
    if (senderFrame !== sender.mainFrame || !isAppUrl(senderFrame.url)) return
    const { port1, port2 } = new MessageChannelMain()
    sender.postMessage(PORT_GRANT, null, [port2])
    void connected.then((connect) => connect(linkTo(port1)))
  })
}
