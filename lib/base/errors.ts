// Failures that a user can act on. Each is printed as one line, never as a stack trace.

export const EXIT = { done: 0, failed: 1, usage: 2, refused: 3 } as const;

export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode: number = EXIT.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

export const badUsage = (message: string): Failure => new Failure(message, EXIT.usage);

/** By shape, since each bundle has its own copy of the class. */
export const exitCodeOf = (error: unknown): number =>
  (error as Partial<Failure> | null)?.exitCode ?? EXIT.failed;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | null)?.code;
