// What counts as running tests, a build, a linter or a type checker, and what a failure looks like.
// Rule C3 takes such a run when it passed; guard G3 keeps it when it did not.

import { afterOptions, programName } from './shell-wrappers.ts';

const set = (names: string): Set<string> => new Set(names.split(' '));

const CHECKERS = set(
  'pytest py.test unittest tox nox tsc vue-tsc eslint jest vitest mocha ruff mypy pyright flake8 pylint ' +
    'golangci-lint staticcheck gotestsum rspec rubocop phpunit phpstan shellcheck stylelint oxlint ctest ' +
    'msbuild vstest.console invoke-pester invoke-scriptanalyzer',
);
/** Programs whose first argument says what they do. */
const DISPATCHERS = set(
  'npm pnpm yarn bun deno go cargo make just task mise turbo nx mix dotnet swift mvn mvnw gradle gradlew ' +
    'bazel rake biome next vite playwright',
);
const CHECK_TASK =
  /^(?:t|tests?|build|lint|type-?check|check|vet|clippy|nextest|compile|verify)(?:[:_-].*)?$/;
/** `bun build-index.ts` runs a file, not a task. */
const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
/** With these, the output is the answer that was wanted, not a verdict. */
const ASKS = /^--?(?:help|version|bench(?:=.*)?|list|listTests|collect-only|co|showConfig|print-config)$/;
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
  '-C -F -f -j -p --filter --prefix --cwd --dir --workspace --package --with --project --python --extra --group',
);
const PYTHON_VALUED = set('-W -X');
const NODE_VALUED = set('-r --require --import --loader --test-reporter');

/** The interpreter's own options: what follows the script's name belongs to the script. */
const leadingOptions = (words: string[], valued: ReadonlySet<string>): string[] =>
  words.slice(0, words.length - afterOptions(words, valued).length);

function checks([program = '', ...rest]: readonly string[]): boolean {
  // Behind a runner, it can still be `.venv/bin/pytest` or `@biomejs/biome@2`.
  const name = programName(program).replace(/@[^@]*$/, '');
  if (CHECKERS.has(name)) return true;
  if (/^py(?:thon[\d.]*)?$/.test(name))
    return leadingOptions(rest, PYTHON_VALUED).at(-1) === '-m' && checks(afterOptions(rest, PYTHON_VALUED));
  if (name === 'node') return leadingOptions(rest, NODE_VALUED).includes('--test');
  if (name === 'prettier' || name === 'black') return rest.includes('--check');

  const lead = RUNNERS.get(name);
  if (lead === undefined && !DISPATCHERS.has(name)) return false;
  const operands = afterOptions(rest, VALUED);
  if (lead === '') return checks(operands);
  const [first = ''] = operands;
  const tail = afterOptions(operands.slice(1), VALUED);
  if (lead !== undefined) return first === lead && checks(tail);
  if (first === 'exec' || first === 'dlx' || first === 'x') return checks(tail);
  if (first === 'clean') return checks([name, ...tail]);
  if (first === 'workspace') return checks([name, ...tail.slice(1)]);
  // `go run` and `cargo run` start a program, whatever its name.
  if (first === 'run' && (name === 'go' || name === 'cargo')) return false;
  const task = first === 'run' || first === 'run-script' ? (tail[0] ?? '') : first;
  return (CHECK_TASK.test(task) && !SCRIPT_FILE.test(task)) || CHECKERS.has(task);
}

export const isVerification = (words: readonly string[]): boolean =>
  checks(words) && !words.some((word) => ASKS.test(word));

// Generous on purpose: a false alarm only keeps a result.
const FAILURE = new RegExp(
  [
    /\b(?:FAIL(?:ED|URES?)?|ERRORS?|ELIFECYCLE|AssertionError|Traceback|DATA RACE)\b/,
    /\b[1-9]\d* (?:tests? |examples? |specs? )?(?:fail(?:ed|ing|ures?)|errors?|problems?|issues?|offenses?)\b/,
    /(?:\b[Ff]ail(?:ed|ures)|\bErrors|[#ℹ] fail):? +[1-9]/,
    /^[ \t]*(?:\[[\w:-]+\] +)?(?:\*\* \(|not ok\b|panic:|fatal\b|[\w.]*(?:[Ee]rror|Exception)\b|Failed\b|E {3}|npm (?:ERR!|error))/,
    /\berror(?: TS\d+|\[E\d+\])|[:)] (?:fatal )?error\b|^[ \t]+\d+:\d+ +error\b/,
    // A linter's finding, but not a C compiler's warning, which leaves the build passing.
    /\S\.\w{1,4}:\d+:\d+: (?!note: |warning: .{0,200}\[-W)/,
    // What is left of a failure when `head` cuts the summary off: a numbered case, pytest's progress, a panic.
    /^ {2,4}\d+\) \S|^(?:\S+\.py )?[.sx]*[FE][.sxFE]* +\[ *\d+%\]|' (?:\(\d+\) )?panicked at /,
    // The run never started, or never ended.
    /No module named|No such file or directory|Segmentation fault|\bERR_PNPM|\b(?:Killed|Terminated)(?:: \d+)?$|Command timed out/,
    /\b[Nn]o tests (?:found|ran)|[Cc]annot find module|undefined reference|No space left|Bus error|OOMKilled|[Oo]ut of memory/,
    // A program's complaint, after its name.
    /^[\w./-]{1,80}: .{0,200}?(?:not (?:found|met)|[Cc]an(?:not|'t) |[Cc]ould(?:n't| not) |[Uu]nable to |[Tt]imed out)|^curl: \(\d/,
    // Programs that are no checkers: scripts, git, the system and PowerShell.
    /\b(?:FATAL|PANIC|CRITICAL|CONFLICT|ENOENT|EACCES|ECONNREFUSED|EADDRINUSE|FullyQualifiedErrorId)\b/,
    /[a-z] failed(?:[:.,!]| with\b|$)|\b[Ff]ailed to |^(?:Fatal|Aborted|Aborting|Unhandled|Uncaught)\b|! \[(?:remote )?rejected\]/,
    /Permission denied|Access is denied|Connection refused|is not recognized as |^Line \|$|^[A-Z][a-z]+-[A-Z]\w+ ?: /,
    /\*\*\* \[|[✗✘✖✕×❌●] /,
    /\b(?:[Ee]xit(?:ed|ing)?|EXIT|rc)(?: with)?(?: code| status)?[:= ] ?[1-9]/,
    /\b(?:[Bb]uild|[Cc]ompilation|[Tt]ests?|[Cc]ommand|task) failed\b|command not found|[Ww]ould reformat|^Diff in |Code style issues/,
  ]
    .map((part) => part.source)
    .join('|'),
  'm',
);
// eslint-disable-next-line no-control-regex -- test runners colour their verdicts
const COLOUR = /\x1b\[[\d;]*m/g;

export const showsFailure = (output: string): boolean => FAILURE.test(output.replace(COLOUR, ''));
