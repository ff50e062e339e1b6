import { execFile } from 'node:child_process'
import { readdir, readFile, readlink } from 'node:fs/promises'
import type { ProcessEntry } from './process-table.ts'

export interface ProcessDetails extends ProcessEntry {
  readonly command: string
  /** Holds each `NAME=value`, with spaces between them. */
  readonly environment: string
}

/** One of a process's files in /proc. It is empty once the process has ended. */
export const readOf = (pid: number, file: string): Promise<string> =>
  readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '')

/** ps and lsof fail when they find nothing, or when one of the processes has just ended. */
const outputOf = (command: string, args: string[]): Promise<string> =>
  new Promise((resolve) =>
    execFile(command, args, { timeout: 10_000, maxBuffer: 2 ** 27 }, (_, stdout) => resolve(stdout)),
  )

/** Lists all processes at once, and gives a function that finds one's columns. */
export async function psReader(flags: string, columns = 'command='): Promise<(pid: number) => string> {
  const listing = await outputOf('/bin/ps', [flags, '-o', `pid=,${columns}`])
  const lines = new Map(listing.matchAll(/^ *(\d+) (.*)$/gm).map(([, pid, rest]) => [Number(pid), rest]))
  return (pid) => lines.get(pid) ?? ''
}

/** Windows does not show another process's environment, so nothing is known there. */
export async function withDetails(entries: readonly ProcessEntry[]): Promise<ProcessDetails[]> {
  if (process.platform === 'win32') return []
  const [commandOf, environmentOf] =
    process.platform === 'linux'
      ? [(pid: number) => readOf(pid, 'cmdline'), (pid: number) => readOf(pid, 'environ')]
      : await Promise.all([psReader('-xww'), psReader('-xEww')])
  const spaced = (text: string): string => text.replaceAll('\0', ' ').trim()
  return Promise.all(
    entries.map(async (entry) => ({
      ...entry,
      command: spaced(await commandOf(entry.pid)),
      environment: spaced(await environmentOf(entry.pid)),
    })),
  )
}

/** The sockets that listen, in a table such as /proc/net/tcp. */
export const listenersIn = (table: string): { port: number; inode?: string }[] =>
  table.split('\n').flatMap((row) => {
    const [, local = '', , state, , , , , , inode] = row.trim().split(/ +/)
    return state === '0A' ? { port: Number.parseInt(local.slice(-4), 16), inode } : []
  })

/** A process's own `net` folder is read, since in a sandbox it has a network of its own. */
async function linuxPorts(pid: number): Promise<number[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => [])
  const open = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')))
  if (!open.some((name) => name.startsWith('socket:'))) return []
  const table = (await readOf(pid, 'net/tcp')) + (await readOf(pid, 'net/tcp6'))
  return listenersIn(table).flatMap(({ port, inode }) => (open.includes(`socket:[${inode}]`) ? port : []))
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
