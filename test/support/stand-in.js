// The proxy cuts only what it finds in a transcript, and a played session writes its own only at the end. Until the
// proxy closes, the results that are sent to it stand in a project of their own.
import fs from 'node:fs';
import { join } from 'node:path';

const folders = new Map();

/** Returns the function that removes them again. */
export function standInTranscripts(url, config) {
  const folder = join(config, 'projects', `stand-in-${new URL(url).port}`);
  folders.set(url, folder);
  return () => {
    folders.delete(url);
    fs.rmSync(folder, { recursive: true, force: true });
  };
}

export function saveResults(url, sessionId, { messages }) {
  const folder = folders.get(url);
  if (!folder) return;
  const lines = messages.map((message) => `${JSON.stringify({ type: message.role, sessionId, message })}\n`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, `${sessionId}.jsonl`), lines.join(''));
}
