// Where requests go, and the way there.

import { Agent, EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { badUsage } from '../base/errors.ts';

export const DEFAULT_UPSTREAM = 'https://api.anthropic.com';

export const isLoopback = (hostname: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/i.test(hostname);

/** `--upstream`, else a base URL that is already set and is not this proxy, else Anthropic's API. */
export function chooseUpstream(
  option: string | undefined,
  baseUrl: string | undefined,
  ownPort: number,
): URL {
  const isSelf = ({ hostname, port }: URL): boolean => isLoopback(hostname) && port === String(ownPort);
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
    if (isSelf(url)) throw badUsage('--upstream names the filter itself');
    return url;
  }
  const inherited = baseUrl ? parse(baseUrl, 'ANTHROPIC_BASE_URL') : undefined;
  return inherited && !isSelf(inherited) ? inherited : new URL(DEFAULT_UPSTREAM);
}

/** No timeouts of ours: a model can be silent for minutes, and the client has its own. */
export function dispatcherFor(env: NodeJS.ProcessEnv): Dispatcher {
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const httpProxy = env.http_proxy || env.HTTP_PROXY;
  const httpsProxy = env.https_proxy || env.HTTPS_PROXY;
  if (!httpProxy && !httpsProxy) return new Agent(patient);
  return new EnvHttpProxyAgent({
    ...patient,
    httpProxy,
    httpsProxy,
    noProxy: env.no_proxy || env.NO_PROXY || '',
  });
}
