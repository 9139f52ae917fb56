// The advice of `replay`, in words. `Verdict` is also the shape of its JSON.

import { sumOf } from '../base/lists.ts';
import { advised, aimOf, WORTHWHILE_SHARE, type Choice } from '../replay/advice.ts';
import { command, note, section, text, type Section } from './document.ts';
import { counted, percent, usd, whole } from './format.ts';

export interface Step {
  id: string;
  netAfterRefetchUsd: number;
  netAfterRefetchShare: number;
  /** What to do, and then how it works and what it risks. */
  title: string;
  detail: string;
  /** The id of a better step that goes after the same tokens. Without one, it adds to the steps before it. */
  insteadOf: string | null;
  /** All of that, in one paragraph. */
  text: string;
  commands: string[];
}

/** The steps; or one entry, without an id, which says that there are none. */
export type Verdict = (Step | Pick<Step, 'text' | 'commands'>)[];

type Wording = Pick<Step, 'title' | 'detail' | 'commands'>;
type Of<Kind> = Extract<Choice, { kind: Kind }>;

/** The most that fits on a line of an 80-column report. */
const COMMAND_COLUMNS = 75;
const IN_SETTINGS = 'In ~/.claude/settings.json:';

const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

function policyWording({ entry, row }: Of<'policy'>): Wording {
  const { filter, prune, plugin, setting } = entry.runWith;
  const { touchedShare, thinkingUsd, netAfterRefetchUsd } = row;
  const risk = entry.isHarmUpperBound
    ? `Risk: up to ${percent(touchedShare)} of requests used text that a summary may lose.`
    : `Risk: ${percent(touchedShare)} of requests used text that it removes, which the model has to look up.`;
  const part = thinkingUsd >= netAfterRefetchUsd ? 'All' : usd(thinkingUsd);
  return {
    title: entry.advice!.action,
    detail: words(
      entry.advice!.how,
      risk,
      thinkingUsd >= netAfterRefetchUsd / 100 &&
        `${part} of the saving is earlier thinking, whose loss is not measured.`,
      setting && IN_SETTINGS,
    ),
    commands: [
      setting,
      plugin !== undefined && words('winnow plugin install', plugin),
      filter !== undefined && words('WINNOW_FILTER=1 winnow filter', filter, '-- claude'),
      prune !== undefined && words('winnow prune latest', prune),
    ].filter((line) => typeof line === 'string'),
  };
}

function ttlWording({ row: { thread, ttl, setting } }: Of<'ttl'>): Wording {
  const [lifetime, risk] =
    ttl === '1h'
      ? ['an hour', 'writing to it costs more, so it loses if you stop pausing for over 5 minutes']
      : ['5 minutes', 'each pause of over 5 minutes then pays to write the context again'];
  return {
    title: `Keep ${thread === 'main' ? 'the' : "subagents'"} cache for ${lifetime}`,
    detail: `Nothing is removed. Risk: ${risk}. ${IN_SETTINGS}`,
    commands: [`"${setting}": "${ttl}"`],
  };
}

function hideWording({ projects }: Of<'hide'>, replayAgain: string | undefined): Wording {
  const count = sumOf(projects, ({ items }) => items.filter(({ settings }) => settings).length);
  const { settings, settingsFile } = projects[0]!;
  const fits = (line: string): boolean => line.length <= COMMAND_COLUMNS;
  const [where, line] =
    projects.length === 1 && fits(JSON.stringify(settings))
      ? [`In the project's ${settingsFile}:`, JSON.stringify(settings)]
      : replayAgain !== undefined && fits(`${replayAgain} --unused`)
        ? ['This prints the settings:', `${replayAgain} --unused`]
        : ['For the settings, run this again with:', '--unused'];
  return {
    title: 'Hide unused skills and tools',
    detail: `${whole(count)} went unused in ${counted(projects.length, 'project')}. Risk: the model can no longer use them there. ${where}`,
    commands: [line],
  };
}

const savingText = (step: Pick<Step, 'netAfterRefetchUsd' | 'netAfterRefetchShare'>): string =>
  `saves ${usd(step.netAfterRefetchUsd)} (${percent(step.netAfterRefetchShare)})`;

/** `replayAgain` is the command that replays the same requests, where that is known. */
export function verdictOf(
  choices: readonly Choice[],
  billUsd: number,
  replayAgain: string | undefined,
): Verdict {
  if (billUsd === 0)
    return [{ text: 'Nothing here could be priced, so there is nothing to advise.', commands: [] }];
  const steps = advised(choices).map((choice, index, all): Step => {
    const { id, netAfterRefetchUsd, netAfterRefetchShare } = choice;
    const { title, detail, commands } =
      choice.kind === 'policy'
        ? policyWording(choice)
        : choice.kind === 'ttl'
          ? ttlWording(choice)
          : hideWording(choice, replayAgain);
    const rival = all.slice(0, index).find((other) => aimOf(other) === aimOf(choice));
    const overlap = rival
      ? `This is an alternative to ${rival.id}: the savings overlap.`
      : index > 0 && `This can be added to ${all[0]!.id}, though the savings overlap a little.`;
    const text = words(`${title}: ${savingText(choice)}.`, overlap, detail);
    const insteadOf = rival?.id ?? null;
    return { id, netAfterRefetchUsd, netAfterRefetchShare, title, detail, insteadOf, text, commands };
  });
  const nothing = `Nothing is worth doing: no option that works on your models reliably saves ${percent(WORTHWHILE_SHARE, 0)} of this bill.`;
  return steps.length > 0 ? steps : [{ text: nothing, commands: [] }];
}

export const stepsIn = (verdict: Verdict): Step[] => verdict.filter((entry) => 'id' in entry);

function overlapIn(steps: readonly Step[]): string {
  const rivals = steps.filter(
    (step) => step.insteadOf ?? steps.some(({ insteadOf }) => insteadOf === step.id),
  );
  if (rivals.length === 0) return 'These can be combined, though their savings overlap a little.';
  if (rivals.length === steps.length) return 'These are alternatives, whose savings overlap: choose one.';
  const numberOf = (step: Step): number => steps.indexOf(step) + 1;
  const other = steps.find((step) => !rivals.includes(step))!;
  return `The savings of ${rivals.map(numberOf).join(' and ')} overlap, so choose one. You can add ${numberOf(other)} to either.`;
}

export function adviceSection(verdict: Verdict): Section {
  const steps = stepsIn(verdict);
  if (steps.length === 0) return section('What to do', text(verdict[0]!.text));
  return section(
    steps.length > 1 ? 'What to do, best first' : 'What to do',
    {
      kind: 'steps',
      steps: steps.map((step) => ({
        title: `${step.insteadOf ? 'Or: ' : ''}${step.title} (${step.id})`,
        figure: savingText(step),
        blocks: [text(step.detail), ...step.commands.map(command)],
      })),
    },
    steps.length > 1 && note(overlapIn(steps)),
  );
}
