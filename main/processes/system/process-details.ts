import { execFile } from 'node:child_process'
import { readdir, readFile, readlink } from 'node:fs/promises'

export interface ProcessDetails {
  readonly command: string
  /** Holds each `NAME=value`. How they are separated differs between systems. */
  readonly environment: string
}

const readOf = (pid: number, file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '')

/** ps and lsof fail when they find nothing, or when one of the processes has just ended. */
const outputOf = (command: string, args: string[]): Promise<string> =>
  new Promise((resolve) => execFile(command, args, { timeout: 10_000 }, (_, stdout) => resolve(stdout)))

/** Windows does not show another process's environment, so nothing is known there. */
export async function detailsOf(pid: number): Promise<ProcessDetails> {
  if (process.platform === 'win32') return { command: '', environment: '' }
  const ps = (flags: string): Promise<string> => outputOf('/bin/ps', [flags, '-o', 'command=', '-p', String(pid)])
  const [command, environment] = await Promise.all(
    process.platform === 'linux' ? [readOf(pid, 'cmdline'), readOf(pid, 'environ')] : [ps('-ww'), ps('-Eww')],
  )
  return { command: command.replaceAll('\0', ' ').trim(), environment }
}

/** A process's own `net` folder is read, since in a sandbox it has a network of its own. */
async function linuxPorts(pid: number): Promise<number[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => [])
  const open = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')))
  if (!open.some((name) => name.startsWith('socket:'))) return []
  const table = (await readOf(pid, 'net/tcp')) + (await readOf(pid, 'net/tcp6'))
  return table.split('\n').flatMap((row) => {
    const [, local = '', , state, , , , , , inode] = row.trim().split(/ +/)
    const listens = state === '0A' && open.includes(`socket:[${inode}]`)
    return listens ? [Number.parseInt(local.slice(-4), 16)] : []
  })
}

async function lsofPorts(pids: readonly number[]): Promise<number[]> {
  const listing = await outputOf('/usr/sbin/lsof', ['-nP', '-a', '-iTCP', '-sTCP:LISTEN', '-Fn', '-p', pids.join()])
  return [...listing.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port))
}

/** The TCP ports on which any of these processes listens, in order. */
export async function portsOf(pids: readonly number[]): Promise<number[]> {
  const ports = process.platform === 'linux' ? (await Promise.all(pids.map(linuxPorts))).flat() : await lsofPorts(pids)
  return [...new Set(ports)].sort((a, b) => a - b)
}
