// The policies that `replay` compares. A new policy is one file and one line here.

import type { Tier } from '../../rules/index.ts';
import { auto, AUTO_SELECTION, autoCuts } from './auto.ts';
import { masking, selfGc } from './baselines.ts';
import { filter } from './filter.ts';
import { inSequence, type Policy } from './policy.ts';
import { pruner, tierSelection } from './pruner.ts';

export interface PolicyEntry {
  id: string;
  policy: Policy;
  /** The options of `winnow filter`, or of `winnow prune`, that run it. A published baseline has neither. */
  filter?: string;
  prune?: string;
}

const tier = (name: Tier): Policy => pruner(tierSelection(name));
const tierCB = tier('CB');

export const POLICIES: readonly PolicyEntry[] = [
  { id: 'filter', policy: filter, filter: '' },
  { id: 'prune-C', policy: tier('C'), prune: '--tier C' },
  { id: 'prune-CB', policy: tierCB, prune: '' },
  { id: 'prune-CBA', policy: tier('CBA'), prune: '--tier CBA' },
  { id: 'filter+prune-CB', policy: inSequence(filter, tierCB), filter: '', prune: '' },
  { id: 'prune-auto', policy: autoCuts(AUTO_SELECTION, false), prune: '--policy auto' },
  { id: 'auto', policy: auto, filter: '--policy auto' },
  { id: 'mask-10', policy: masking },
  { id: 'self-gc', policy: selfGc },
];
