// Where requests go, and the way there.

import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { badUsage } from '../base/errors.ts';

export const DEFAULT_PORT = 8789;
const DEFAULT_UPSTREAM = 'https://api.anthropic.com';

const isLoopback = (hostname: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/i.test(hostname);

/** `--upstream`, else a base URL that is already set and is not this proxy, else Anthropic's API. */
export function chooseUpstream(
  option: string | undefined,
  baseUrl: string | undefined,
  ownPort: number,
): URL {
  const isAt = (url: URL, port: number): boolean => isLoopback(url.hostname) && url.port === String(port);
  const parse = (text: string, name: string): URL => {
    const url = URL.parse(text);
    // The text is left out of the message: it may hold a password.
    if (!url || !/^https?:$/.test(url.protocol)) throw badUsage(`${name} must be an http or https URL`);
    if (url.username || url.password || url.search)
      throw badUsage(`${name} cannot hold a user name, password or query`);
    return url;
  };
  if (option !== undefined) {
    const url = parse(option, '--upstream');
    if (isAt(url, ownPort)) throw badUsage('--upstream names the filter itself');
    return url;
  }
  const inherited = baseUrl ? parse(baseUrl, 'ANTHROPIC_BASE_URL') : undefined;
  // On a free port, the usual one is what an earlier filter told the user to export.
  return inherited && !isAt(inherited, ownPort || DEFAULT_PORT) ? inherited : new URL(DEFAULT_UPSTREAM);
}

/**
 * What the client needs in its environment. Behind any base URL it turns tool search off, which costs more than the
 * filter saves. But only Anthropic's own API is known to have tool search, and without it every request would fail.
 */
export function clientVariables(
  filterUrl: string,
  upstream: URL,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const toolSearch = env.ENABLE_TOOL_SEARCH || (upstream.origin === DEFAULT_UPSTREAM && 'true');
  return { ANTHROPIC_BASE_URL: filterUrl, ...(toolSearch && { ENABLE_TOOL_SEARCH: toolSearch }) };
}

/** As in curl, a proxy may be named without its scheme. */
function proxyIn(env: NodeJS.ProcessEnv, name: string): string {
  const value = env[name.toLowerCase()] || env[name];
  if (!value) return '';
  const url = value.includes('://') ? value : `http://${value}`;
  if (!URL.canParse(url)) throw badUsage(`${name} is not a URL`);
  return url;
}

export function dispatcherFor(env: NodeJS.ProcessEnv): Dispatcher {
  const httpProxy = proxyIn(env, 'HTTP_PROXY');
  const httpsProxy = proxyIn(env, 'HTTPS_PROXY');
  if (!httpProxy && !httpsProxy) return new Agent();
  return new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy: env.no_proxy || env.NO_PROXY || '' });
}
