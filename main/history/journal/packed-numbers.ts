import { constants, deflateRawSync, inflateRawSync } from 'node:zlib'

/** Fewer bytes gain nothing from compression. */
const DEFLATE_FROM = 48
const [PLAIN, DEFLATED] = [0, 1]

/** Whole numbers as zigzag varints, deflated when that helps. The first byte says which. Arithmetic, as times exceed 32 bits. */
export function pack(numbers: readonly number[]): Uint8Array {
  const bytes = [PLAIN]
  for (const number of numbers) {
    let rest = number < 0 ? -2 * number - 1 : 2 * number
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128))
    bytes.push(rest)
  }
  const plain = Uint8Array.from(bytes)
  if (plain.length < DEFLATE_FROM) return plain
  return Buffer.concat([Uint8Array.of(DEFLATED), deflateRawSync(plain.subarray(1), { strategy: constants.Z_RLE })])
}

export function unpack(packed: Uint8Array): number[] {
  const numbers: number[] = []
  let [zigzag, scale] = [0, 1]
  for (const byte of packed[0] === PLAIN ? packed.subarray(1) : inflateRawSync(packed.subarray(1))) {
    zigzag += (byte % 128) * scale
    scale *= 128
    if (byte >= 128) continue
    numbers.push(zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2)
    zigzag = 0
    scale = 1
  }
  return numbers
}
