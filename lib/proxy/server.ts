// The loopback relay. It stands in the user's credential path: it logs no header, and must not be what breaks a run.

import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { codeOf, Failure, messageOf } from '../base/errors.ts';
import { stringOf } from '../base/json.ts';
import { isSafeId } from '../base/paths.ts';
import type { Rewrite, Rewriter } from './rewriter.ts';

/** A request for a message that came through. */
export interface RelayedRequest {
  sessionId: string | undefined;
  /** Whether thinking may be signed over our edits to it. */
  signed: boolean;
}

export interface ProxyOptions {
  port: number;
  upstream: URL;
  dispatcher: Dispatcher;
  rewriter: Pick<Rewriter, 'rewrite'>;
  warn: (message: string) => void;
  onMessage?: (passage: RelayedRequest) => void;
}

export interface Proxy {
  url: string;
  close: () => Promise<void>;
}

/** The API's own limit. A longer body is relayed as it comes, for the API to refuse. */
const MAX_BODY_BYTES = 32 * 2 ** 20;
const HOP_BY_HOP =
  'connection keep-alive proxy-connection proxy-authorization proxy-authenticate te trailer transfer-encoding upgrade host expect'.split(
    ' ',
  );
const OWN_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = String(headers.connection ?? '')
    .toLowerCase()
    .split(/\s*,\s*/);
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name) && !named.includes(name)),
  );
}

function sendError(response: ServerResponse, status: number, type: string, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type, message: `winnow filter: ${message}` } }));
}

/** A web page can reach loopback, by name or through a rebound host; the client is neither. */
function refusalOf({ headers, url = '' }: IncomingMessage): string | undefined {
  if (!OWN_HOST.test(headers.host ?? '')) return 'the Host header is not this machine';
  if (headers.origin !== undefined) return 'requests from a browser are not relayed';
  return url.startsWith('/') ? undefined : 'a request cannot choose its upstream';
}

async function receive(request: IncomingMessage): Promise<Buffer | Readable> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_BODY_BYTES) break;
  }
  if (bytes <= MAX_BODY_BYTES) return Buffer.concat(chunks, bytes);
  return Readable.from(
    (async function* () {
      yield* chunks;
      yield* request;
    })(),
  );
}

type Send = (body: Buffer | Readable) => Promise<Dispatcher.ResponseData>;
type Answer = Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> & {
  body: Readable;
  onBroken?: () => void;
};

/** Our own trouble is reported, and the request goes on. */
function attempt<T>({ warn }: ProxyOptions, what: string, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    // A parser's message quotes the body.
    warn(`${what}: ${error instanceof SyntaxError ? 'it is not JSON' : messageOf(error)}`);
    return undefined;
  }
}

/** Sends the rewritten body, and after a 400 the original, once. */
async function sendRewritten(
  send: Send,
  rewrite: Rewrite,
  original: Buffer,
  options: ProxyOptions,
): Promise<Answer> {
  for (const warning of rewrite.warnings) options.warn(warning);
  const first = await send(rewrite.bytes ?? original);
  if (first.statusCode < 300) {
    rewrite.accepted(stringOf(first.headers['request-id']));
    return { ...first, onBroken: rewrite.broke };
  }
  if (first.statusCode !== 400 || !rewrite.bytes) return first;

  const refusal = await buffer(first.body);
  const second = await send(original);
  if (second.statusCode === 400 && rewrite.signed) {
    // The original fails on its signatures, which would hide the real fault and make the client drop its thinking.
    await second.body.dump();
    return { ...first, body: Readable.from([refusal]) };
  }
  const session = second.statusCode < 300 && attempt(options, 'the ledger was not written', rewrite.bypass);
  if (session)
    options.warn(
      `the API refused a rewritten request but took the original; session ${session} is left alone from now on`,
    );
  return second;
}

async function ask(request: IncomingMessage, signal: AbortSignal, options: ProxyOptions): Promise<Answer> {
  const { upstream, dispatcher, rewriter } = options;
  const { method = 'GET', url = '/' } = request;
  const send: Send = (body) => {
    const headers = endToEnd(request.headers);
    if (Buffer.isBuffer(body)) delete headers['content-length'];
    const path = upstream.pathname.replace(/\/$/, '') + url;
    // No timeouts of ours: a model can be silent for minutes, and the client has its own.
    const patience = { headersTimeout: 0, bodyTimeout: 0 };
    return dispatcher.request({ origin: upstream.origin, path, method, headers, body, signal, ...patience });
  };

  const original = await receive(request);
  if (method !== 'POST' || !/^\/v1\/messages(?:\?|$)/.test(url)) return send(original);
  const isReadable = Buffer.isBuffer(original) && !request.headers['content-encoding'];
  const rewrite = isReadable
    ? attempt(options, 'a request went out untouched', () => rewriter.rewrite(original, request.headers))
    : undefined;
  const sessionId = stringOf(request.headers['x-claude-code-session-id']) ?? '';
  options.onMessage?.({
    sessionId: isSafeId(sessionId) ? sessionId : undefined,
    signed: rewrite?.signed ?? false,
  });
  return isReadable && rewrite ? sendRewritten(send, rewrite, original, options) : send(original);
}

/** The API can still fail after its 200, by an error event or by hanging up. */
function watchStream(body: Readable, onBroken: () => void): void {
  let tail = '';
  body.once('error', onBroken).on('data', (chunk: Buffer) => {
    const text = tail + chunk.toString('latin1');
    if (/(?:^|\n)event: ?error/.test(text)) onBroken();
    tail = text.slice(-16);
  });
}

async function relay(
  request: IncomingMessage,
  response: ServerResponse,
  options: ProxyOptions,
): Promise<void> {
  const aborter = new AbortController();
  response.once('close', () => response.writableFinished || aborter.abort());
  const answer = await ask(request, aborter.signal, options);
  response.sendDate = false;
  response.writeHead(answer.statusCode, endToEnd(answer.headers));
  response.flushHeaders();
  const relayed = pipeline(answer.body, response);
  if (answer.onBroken) watchStream(answer.body, answer.onBroken);
  await relayed;
}

export async function startProxy(options: ProxyOptions): Promise<Proxy> {
  const server = createServer(
    { requestTimeout: 0, keepAliveTimeout: 0, noDelay: true },
    (request, response) => {
      const refusal = refusalOf(request);
      if (refusal) return sendError(response, 403, 'permission_error', refusal);
      relay(request, response, options).catch((error: unknown) => {
        // Once the reply has begun, only a broken connection tells the client that it is incomplete.
        if (response.headersSent || response.destroyed) response.destroy();
        else
          sendError(
            response,
            502,
            'api_error',
            `${options.upstream.origin} did not answer (${codeOf(error) ?? 'no connection'})`,
          );
      });
    },
  );
  try {
    await once(server.listen(options.port, '127.0.0.1'), 'listening');
  } catch (error) {
    const why = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
    throw new Failure(`port ${options.port} ${why}; choose another with --port`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      server.close().closeAllConnections();
      await options.dispatcher.destroy();
    },
  };
}
