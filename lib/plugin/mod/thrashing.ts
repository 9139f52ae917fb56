// A context that is full again just after a fold needs the client's summary, which is smaller. If that went on, the
// client would abort the turn.

const RAPID_REQUESTS = 2;

/** For each thread that was folded because it was full: its requests since. The main thread is ''. */
const requestsSince = new Map<string, number>();

export const noteFullFold = (agentId = ''): void => void requestsSince.set(agentId, 0);

export function noteRequest(agentId = ''): void {
  const requests = requestsSince.get(agentId) ?? Infinity;
  if (requests < RAPID_REQUESTS) requestsSince.set(agentId, requests + 1);
  else requestsSince.delete(agentId);
}

export const wouldThrash = (agentId = ''): boolean => requestsSince.has(agentId);
