const LONG_RUN_BYTES = 50 * 2 ** 20;

export interface Progress {
  update: (bytesDone: number, totalBytes: number) => void;
  stop: () => void;
}

/** A bar on stderr, for a long run on a terminal. It goes when the work is done. */
export async function progressBar(): Promise<Progress> {
  if (!process.stderr.isTTY) return { update: () => undefined, stop: () => undefined };
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const bar = new SingleBar(
    { format: 'Reading {bar} {percentage}%', clearOnComplete: true, stopOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  let started = false;
  return {
    update(bytesDone, totalBytes) {
      if (totalBytes < LONG_RUN_BYTES) return;
      if (!started) bar.start(totalBytes, 0);
      started = true;
      bar.update(bytesDone);
    },
    stop: () => bar.stop(),
  };
}
