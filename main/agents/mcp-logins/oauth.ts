import { randomUUID } from 'node:crypto'
import { auth, extractWWWAuthenticateParams, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js'
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js'
import { type Listener, listenOnLoopback } from '../../http.ts'

const REQUEST_MS = 30_000

/** All that is kept of a login. It is good only for the server at `serverUrl`. */
export interface Login {
  readonly serverUrl: string
  readonly redirectUrl: string
  readonly resourceMetadataUrl?: string
  client?: OAuthClientInformationMixed
  tokens?: OAuthTokens
}

const fetchFn = (url: string | URL, init?: RequestInit): Promise<Response> =>
  fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) })

/** The SDK runs the protocol, and keeps what it learns in `login`. */
function providerFor(login: Login, state: string, onPage: (url: URL) => void): OAuthClientProvider {
  let verifier = ''
  return {
    redirectUrl: login.redirectUrl,
    clientMetadata: {
      client_name: 'Weft',
      redirect_uris: [login.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    state: () => state,
    clientInformation: () => login.client,
    saveClientInformation: (client) => void (login.client = client),
    tokens: () => login.tokens,
    saveTokens: (tokens) => void (login.tokens = tokens),
    codeVerifier: () => verifier,
    saveCodeVerifier: (given) => void (verifier = given),
    redirectToAuthorization: onPage,
    invalidateCredentials(scope) {
      if (scope === 'all' || scope === 'client') login.client = undefined
      if (scope === 'all' || scope === 'tokens') login.tokens = undefined
    },
  }
}

const optionsFor = ({ serverUrl, resourceMetadataUrl }: Login): Parameters<typeof auth>[1] => ({
  serverUrl,
  resourceMetadataUrl: resourceMetadataUrl ? new URL(resourceMetadataUrl) : undefined,
  fetchFn,
})

/** A server says where to log in, and for what, in its refusal of a request without a token. */
async function challengeOf(
  serverUrl: string,
  isSse: boolean,
): Promise<ReturnType<typeof extractWWWAuthenticateParams>> {
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
  const ping = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }) }
  const response = await fetchFn(serverUrl, { headers, ...(!isSse && ping) })
  await response.body?.cancel()
  return extractWWWAuthenticateParams(response)
}

interface Attempt {
  readonly serverUrl: string
  readonly isSse: boolean
  readonly signal: AbortSignal
  /** Gets the page that the user must open. */
  onPage(this: void, url: string): void
}

interface Callback extends Listener {
  readonly state: string
  /** The query with which the browser comes back. */
  readonly returned: Promise<URLSearchParams>
}

async function openCallback(signal: AbortSignal): Promise<Callback> {
  const state = randomUUID()
  const { promise: returned, resolve } = Promise.withResolvers<URLSearchParams>()
  signal.addEventListener('abort', () => resolve(new URLSearchParams()))
  const listener = await listenOnLoopback((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''))
    if (query.get('state') !== state) response.writeHead(400).end('This is not the login that Weft waits for.')
    else response.end('You can close this page and go back to Weft.', () => resolve(query))
  })
  return { ...listener, state, returned }
}

async function authorize({ serverUrl, isSse, signal, onPage }: Attempt, callback: Callback): Promise<Login> {
  const { resourceMetadataUrl, scope } = await challengeOf(serverUrl, isSse)
  const login: Login = {
    serverUrl,
    redirectUrl: `${callback.origin}/callback`,
    resourceMetadataUrl: resourceMetadataUrl?.href,
  }
  const provider = providerFor(login, callback.state, (page) => {
    // The server chooses this address, and the window opens it.
    if (page.protocol !== 'https:' && page.protocol !== 'http:') throw new Error('its login page is not a web address')
    onPage(page.href)
  })
  signal.throwIfAborted()
  await auth(provider, { ...optionsFor(login), scope })

  const query = await callback.returned
  const authorizationCode = query.get('code')
  if (!authorizationCode) throw new Error(query.get('error_description') ?? query.get('error') ?? 'no code came back')
  await auth(provider, { ...optionsFor(login), scope, authorizationCode })
  return login
}

/** Registers Weft with the server's authority, and waits until the user's browser comes back from it with a code. */
export async function logIn(attempt: Attempt): Promise<Login> {
  const callback = await openCallback(attempt.signal)
  return authorize(attempt, callback).finally(callback.close)
}

/** Gives the login with new tokens, or with none if the authority has withdrawn it. */
export async function refresh(stale: Login): Promise<Login> {
  const login = { ...stale, tokens: stale.tokens?.refresh_token ? stale.tokens : undefined }
  // Where the SDK would send the user to a page, nobody is there to go.
  if (login.tokens)
    await auth(
      providerFor(login, '', () => {}),
      optionsFor(login),
    )
  return login
}
