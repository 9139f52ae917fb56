// Files to a tally, reading only those that the cache does not hold. They are tallied in the order given, so
// neither the cache nor the number of threads changes a figure.

import { Cache, type Sections } from '../cache/cache.ts';
import { DamagedCache } from '../cache/shard.ts';
import { actionsIn } from '../ledger/actions.ts';
import type { Found } from '../transcript/locate.ts';
import { unpack } from './packed.ts';
import type { RowSettings } from './reading.ts';
import type { Runner } from './runner.ts';
import { tallyOf, type Scope, type Tally } from './tally.ts';
import { readAll } from './threads.ts';

interface Replayed {
  tally: Tally;
  problems: string[];
}

export async function replayFiles(
  files: readonly Found[],
  settings: RowSettings,
  scope: Scope,
  runner: Runner,
): Promise<Replayed> {
  const { ledger, ...rest } = settings;
  // The evidence quotes words from results, which the cache must not hold.
  const cache = settings.explain ? undefined : Cache.open(runner, rest, actionsIn(ledger));

  const attempt = async (): Promise<Replayed> => {
    const sections = new Map<Found, Sections | undefined>(files.map((file) => [file, cache?.get(file)]));
    const missing = files.filter((file) => !sections.get(file));
    await readAll(missing, settings, runner, (file, reading) => {
      if (reading.ledgerUse) cache?.set(file, reading.sections, reading.ledgerUse);
      sections.set(file, (place) => reading.sections[place]!);
    });
    const outcomes = files.map((file) => unpack(sections.get(file)!));
    const read = outcomes.filter((outcome) => 'summary' in outcome);
    const problems = outcomes.filter((outcome) => 'message' in outcome);
    const passedOver = read.length === 0 ? problems.filter(({ isPassedOver }) => isPassedOver) : [];
    return {
      tally: tallyOf(read, scope),
      problems: [...problems.filter(({ isPassedOver }) => !isPassedOver), ...passedOver].map(
        ({ message }) => message,
      ),
    };
  };

  try {
    return await attempt();
  } catch (error) {
    if (!(cache && error instanceof DamagedCache)) throw error;
    cache.isSuspect = true;
    return await attempt();
  } finally {
    cache?.close();
  }
}
