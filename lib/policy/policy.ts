import type { Edits } from './edits.ts';

/** Decides the turn in hand, `edits.turn`, from what came before it. */
export type Step = () => void;

/** When to cut. It is started once for each conversation, and stepped once for each request. */
export type Policy = (edits: Edits) => Step;

export const inSequence =
  (...policies: Policy[]): Policy =>
  (edits) => {
    const steps = policies.map((policy) => policy(edits));
    return () => {
      for (const step of steps) step();
    };
  };
