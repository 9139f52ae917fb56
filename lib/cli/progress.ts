const LONG_RUN_BYTES = 50 * 2 ** 20;

export interface Progress {
  update: (bytesDone: number) => void;
  stop: () => void;
}

/** A bar on stderr, for a long run on a terminal. */
export async function startProgress(totalBytes: number): Promise<Progress> {
  if (!process.stderr.isTTY || totalBytes < LONG_RUN_BYTES)
    return { update: () => undefined, stop: () => undefined };
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const bar = new SingleBar(
    { format: 'Reading {bar} {percentage}%', clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  bar.start(totalBytes, 0);
  return { update: (bytesDone) => bar.update(bytesDone), stop: () => bar.stop() };
}
