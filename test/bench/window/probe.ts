/** Runs in the page before its own scripts, the same for Weft and the baselines. It is idle until it is armed. */
export function installProbe() {
  const afterPaint = (done: () => void) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel()
      port1.onmessage = done
      port2.postMessage(0)
    })

  /** The last text of the first log, at a cost that does not grow with the page. */
  function tailOfLog() {
    const log = document.querySelector('[role=log], #log')
    if (!log) return ''
    let last: Node = log
    while (last.lastChild) last = last.lastChild
    const walker = document.createTreeWalker(log, NodeFilter.SHOW_TEXT)
    walker.currentNode = last
    let tail = last.nodeValue?.slice(-400) ?? ''
    for (let left = 60; left > 0 && walker.previousNode(); left--)
      tail = walker.currentNode.nodeValue!.slice(-400) + tail
    return tail
  }

  function onChange(callback: (stop: () => void) => void) {
    const observer = new MutationObserver(() => callback(() => observer.disconnect()))
    observer.observe(document, { subtree: true, childList: true, characterData: true })
  }

  const probe = {
    /** Only tasks of 50 ms and more are reported. */
    longTasks: [] as number[],
    /** Only key presses that take 16 ms and more are reported. */
    slowKeys: [] as number[],
    /** For each stamp in the text, how long after it reached the page, and after the agent sent it, it was painted. */
    delays: [] as { sinceArrival: number; sinceSent: number }[],
    painted: Promise.resolve(0),
    usable: new Promise<number>((resolve) =>
      onChange((stop) => {
        const buttons = [...document.querySelectorAll('button')]
        if (
          !location.pathname.endsWith('.html') &&
          !buttons.some((button) => button.textContent.includes('New session'))
        )
          return
        stop()
        afterPaint(() => resolve(Date.now()))
      }),
    ),

    /** The clock starts at the next Enter or press of the mouse, and stops after the first frame that has `word`. */
    arm(word: string) {
      let start: number | undefined
      probe.longTasks = []
      probe.slowKeys = []
      const armed = new AbortController()
      const options = { capture: true, signal: armed.signal }
      addEventListener('pointerdown', ({ timeStamp }) => (start ??= timeStamp), options)
      addEventListener('keydown', ({ key, timeStamp }) => key === 'Enter' && (start ??= timeStamp), options)
      probe.painted = new Promise((resolve) =>
        onChange((stop) => {
          if (!tailOfLog().includes(word)) return
          stop()
          armed.abort()
          afterPaint(() => resolve(performance.now() - start!))
        }),
      )
    },

    followStamps() {
      const arrivals = new Map<string, number>()
      for (const socket of sockets) {
        socket.addEventListener('message', ({ data, timeStamp }) => {
          for (const stamp of String(data).match(/@\d{13}@/g) ?? []) arrivals.set(stamp, timeStamp)
        })
      }
      onChange(() => {
        for (const stamp of tailOfLog().match(/@\d{13}@/g) ?? []) {
          const arrival = arrivals.get(stamp)
          if (arrival === undefined) continue
          arrivals.delete(stamp)
          afterPaint(() =>
            probe.delays.push({
              sinceArrival: performance.now() - arrival,
              sinceSent: Date.now() - Number(stamp.slice(1, -1)),
            }),
          )
        }
      })
    },
  }

  const sockets: WebSocket[] = []
  window.WebSocket = class extends WebSocket {
    constructor(...options: ConstructorParameters<typeof WebSocket>) {
      super(...options)
      sockets.push(this)
    }
  }
  const observe = (options: object, onEntry: (entry: PerformanceEntry) => unknown) =>
    new PerformanceObserver((list) => list.getEntries().forEach(onEntry)).observe(options)
  observe({ type: 'longtask' }, ({ duration }) => probe.longTasks.push(duration))
  observe(
    { type: 'event', durationThreshold: 16 },
    ({ name, duration }) => name === 'keydown' && probe.slowKeys.push(duration),
  )
  return Object.assign(window, { probe }).probe
}

declare global {
  const probe: ReturnType<typeof installProbe>
}
