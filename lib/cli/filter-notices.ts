// What `winnow filter` tells the user, and when.

import { warnAll } from '../api/inputs.ts';
import type { RelayedRequest } from '../proxy/server.ts';
import { warn } from './output.ts';

export interface NoticeOptions {
  /** A child has the terminal, and a line of ours would land in its input box. */
  holdUntilEnd: boolean;
  allowBound: boolean;
  /** The command that starts this filter again, up to its `--`. */
  restart: string;
}

const USUAL_DETOURS =
  "ANTHROPIC_BASE_URL in one of its settings.json files wins over the filter's, and Bedrock, Vertex and Foundry do not use it";

export class Notices {
  private readonly options: NoticeOptions;
  private readonly held = new Map<string, number>();
  private readonly signedSessions = new Set<string>();
  private lastSession: string | undefined;
  private toldOfBinding = false;

  constructor(options: NoticeOptions) {
    this.options = options;
  }

  readonly warn = (message: string): void => {
    if (this.options.holdUntilEnd) this.held.set(message, (this.held.get(message) ?? 0) + 1);
    else warn(message);
  };

  readonly onMessage = ({ sessionId = 'ID', signed }: RelayedRequest): void => {
    this.lastSession = sessionId;
    if (signed) this.signedSessions.add(sessionId);
  };

  readonly onBound = (model: string): void => {
    if (this.toldOfBinding) return;
    this.toldOfBinding = true;
    if (!this.options.allowBound) {
      this.warn(
        `${model} binds thinking, so the filter makes no cuts in its requests. --allow-bound filters them too, but then ` +
          'resuming without the filter or its ledger silently costs all earlier reasoning.',
      );
    } else if (!this.options.holdUntilEnd) this.tellHowToResume(['ID']);
  };

  /** The way to resume comes last, below the client's own hint, which it corrects. */
  finish(detour: string | undefined): void {
    warnAll(
      { onWarning: warn },
      [...this.held].map(([message, times]) => (times > 1 ? `${message} (${times} times)` : message)),
    );
    if (this.lastSession === undefined) {
      const cause = detour ?? `if the client did talk to a model, it went another way. ${USUAL_DETOURS}`;
      warn(`no request came through, so nothing was filtered: ${cause}.`);
    } else if (this.signedSessions.size > 0) this.tellHowToResume([...this.signedSessions]);
    else if (this.options.allowBound) this.tellHowToResume([this.lastSession]);
  }

  private tellHowToResume(sessionIds: string[]): void {
    warn(
      'on a model that binds thinking, resuming without the filter silently costs all earlier reasoning. ' +
        'Resume a fork made by winnow prune, or resume through the filter:',
    );
    warnAll(
      { onWarning: warn },
      sessionIds.map((id) => `${this.options.restart} -- claude --resume ${id}`),
    );
  }
}
