/** How a history is read. None of this changes a figure. */
export interface Runner {
  /** How many threads read. Without it, one a core for a large input. */
  workers?: number;
  /** False neither reads nor writes `~/.winnow/cache`. */
  cache?: boolean;
  /** Counts only the transcripts that have to be read. */
  onProgress?: (bytesDone: number, totalBytes: number) => void;
}
