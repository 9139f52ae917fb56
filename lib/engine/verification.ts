// What counts as running tests, a build, a linter or a type checker, and what a failure looks like.
// Rule C3 takes such a run when it passed; guard G3 keeps it when it did not.

import { afterOptions } from './shell.ts';

const set = (names: string): Set<string> => new Set(names.split(' '));

const CHECKERS = set(
  'pytest py.test unittest tox nox tsc vue-tsc eslint jest vitest mocha ruff mypy pyright flake8 pylint ' +
    'golangci-lint staticcheck gotestsum rspec rubocop phpunit phpstan shellcheck stylelint oxlint ctest',
);
/** Programs whose first argument says what they do. */
const DISPATCHERS = set(
  'npm pnpm yarn bun deno go cargo make just task mise turbo nx mix dotnet swift mvn mvnw gradle gradlew ' +
    'bazel rake biome next vite playwright',
);
const CHECK_TASK =
  /^(?:t|tests?|build|lint|type-?check|check|vet|clippy|nextest|compile|verify)(?:[:_-].*)?$/;
/** Programs that run the rest of their arguments, and the word that they need first, if any. */
const RUNNERS = new Map([
  ['npx', ''],
  ['bunx', ''],
  ['pnpx', ''],
  ['uvx', ''],
  ['uv', 'run'],
  ['poetry', 'run'],
  ['pipenv', 'run'],
  ['bundle', 'exec'],
]);
const VALUED = set(
  '-C -F -f -j -p --filter --prefix --cwd --dir --workspace --package --with --project --python',
);

export function isVerification([program = '', ...rest]: readonly string[]): boolean {
  const name = program.replace(/@[^@/]*$/, '');
  if (CHECKERS.has(name)) return !rest.some((word) => word === '--version' || word === '--help');
  if (/^python[\d.]*$/.test(name)) return rest[0] === '-m' && isVerification(rest.slice(1));
  if (name === 'node') return rest.includes('--test');
  if (name === 'prettier' || name === 'black') return rest.includes('--check');

  const lead = RUNNERS.get(name);
  if (lead === undefined && !DISPATCHERS.has(name)) return false;
  const operands = afterOptions(rest, VALUED);
  if (lead === '') return isVerification(operands);
  const [first = ''] = operands;
  const tail = afterOptions(operands.slice(1), VALUED);
  if (lead !== undefined) return first === lead && isVerification(tail);
  if (first === 'exec' || first === 'dlx' || first === 'x') return isVerification(tail);
  // `go run` and `cargo run` start a program, whatever its name.
  if (first === 'run' && (name === 'go' || name === 'cargo')) return false;
  const task = first === 'run' || first === 'run-script' ? (tail[0] ?? '') : first;
  return CHECK_TASK.test(task) || CHECKERS.has(task);
}

// Generous on purpose: a false alarm only keeps a result.
const FAILURE = new RegExp(
  [
    /\b(?:FAIL(?:ED|URES?)?|ERRORS?|ELIFECYCLE|AssertionError|Traceback|DATA RACE)\b/,
    /\b[1-9]\d* (?:tests? |examples? |specs? )?(?:fail(?:ed|ing|ures?)|errors?|problems?|issues?|offenses?)\b/,
    /(?:\b[Ff]ail(?:ed|ures)|\bErrors|[#ℹ] fail):? +[1-9]/,
    /^[ \t]*(?:\[[\w:-]+\] +)?(?:\*\* \(|not ok\b|panic:|fatal\b|\w*(?:[Ee]rror|Exception)\b|Failed\b|E {3}|npm (?:ERR!|error))/,
    /\berror(?: TS\d+|\[E\d+\])|[:)] (?:fatal )?error\b|^[ \t]+\d+:\d+ +error\b/,
    /\S\.\w{1,4}:\d+:\d+: /,
    /\*\*\* \[|[✗✘✖✕×❌●] /,
    /\b(?:[Ee]xit(?:ed)?|EXIT)(?: with)?(?: code| status)?[:= ] ?[1-9]/,
    /\b(?:[Bb]uild|[Cc]ompilation|[Tt]ests?|[Cc]ommand|task) failed\b|command not found|[Ww]ould reformat|Code style issues/,
  ]
    .map((part) => part.source)
    .join('|'),
  'm',
);
// eslint-disable-next-line no-control-regex -- test runners colour their verdicts
const COLOUR = /\x1b\[[\d;]*m/g;

export const showsFailure = (output: string): boolean => FAILURE.test(output.replace(COLOUR, ''));
