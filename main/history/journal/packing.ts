import { constants, deflateRawSync, inflateRawSync, type ZlibOptions } from 'node:zlib'

/** Less than this gains too little from compression. Much more text is one huge part, which would stall its commit. */
const DEFLATE = { numbersFrom: 48, textFrom: 256, textUpTo: 1024 * 1024 }
const [PLAIN, DEFLATED] = [0, 1]

/** For a short input, allocating zlib's default buffer costs more than the work itself. */
const bufferFor = ({ length }: ArrayLike<unknown>): ZlibOptions => ({ chunkSize: Math.min(4 * length + 64, 65_536) })
const inflate = (bytes: Uint8Array): Buffer => inflateRawSync(bytes, bufferFor(bytes))

/** Text as it is, or as deflated UTF-8. It must be well formed, as JSON is. */
export const packText = (text: string): string | Uint8Array =>
  text.length < DEFLATE.textFrom || text.length > DEFLATE.textUpTo
    ? text
    : deflateRawSync(text, { ...bufferFor(text), level: constants.Z_BEST_SPEED })

export const unpackText = (packed: string | Uint8Array): string =>
  typeof packed === 'string' ? packed : inflate(packed).toString()

/** Whole numbers as zigzag varints, deflated when that helps. The first byte says which. Arithmetic, as times exceed 32 bits. */
export function packNumbers(numbers: readonly number[]): Uint8Array {
  const bytes = [PLAIN]
  for (const number of numbers) {
    let rest = number < 0 ? -2 * number - 1 : 2 * number
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128))
    bytes.push(rest)
  }
  const plain = Uint8Array.from(bytes)
  if (plain.length < DEFLATE.numbersFrom) return plain
  const deflated = deflateRawSync(plain.subarray(1), { ...bufferFor(plain), strategy: constants.Z_RLE })
  return Buffer.concat([Uint8Array.of(DEFLATED), deflated])
}

export function unpackNumbers(packed: Uint8Array): number[] {
  const numbers: number[] = []
  let [zigzag, scale] = [0, 1]
  for (const byte of packed[0] === PLAIN ? packed.subarray(1) : inflate(packed.subarray(1))) {
    zigzag += (byte % 128) * scale
    scale *= 128
    if (byte >= 128) continue
    numbers.push(zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2)
    zigzag = 0
    scale = 1
  }
  return numbers
}
