// Loaded into Weft ahead of its own code. Each line on stdin moves its clock on by that many milliseconds.
import { createInterface } from 'node:readline'

const realNow = Date.now
let ahead = 0
Date.now = () => realNow() + ahead

delete process.env.NODE_OPTIONS
createInterface({ input: process.stdin }).on('line', (ms) => (ahead += Number(ms)))
