import { showsFailure } from '../../lib/engine/verification.ts';

const within = (line) => showsFailure(`running\n${line}\ndone\n`);

test.each([
  ...[
    'FAIL src/a.test.js',
    'Tests:       1 failed, 9 passed',
    '  ● adds',
    '  2 failing',
    '  1) adds up',
    'not ok 3 - adds',
  ],
  ...[
    'ℹ fail 2',
    ' × adds',
    '\x1b[31m1\x1b[39m failed',
    '\x1b[41mFAIL\x1b[0m',
    'npm error Missing script: "test"',
  ],
  ...[
    "a.ts(1,2): error TS2304: Cannot find name 'x'",
    '  3:7  error  x is unused',
    '✖ 2 problems',
    ' ERR_PNPM_NO_SCRIPT',
  ],
  ...[
    'FAILED a.py::test_x',
    'E   assert 1 == 2',
    'Traceback (most recent call last):',
    'tests/a.py ..F.s    [ 40%]',
  ],
  ...['a.py:3: error: Bad type', 'a.py:1:8: F401 unused', 'Found 3 errors.', 'Would reformat: a.py'],
  ...[
    '--- FAIL: TestX (0.00s)',
    'panic: oh no',
    'vet: a.go:3:2: undefined: x',
    'a.sh:1:2: warning: Quote this [SC2046]',
  ],
  ...[
    'error[E0425]: cannot find value',
    "thread 'adds' panicked at src/a.rs:3:5:",
    "thread 'adds' (41) panicked at x",
  ],
  ...[
    'make: *** [test] Error 1',
    'a.c:1:2: error: expected ;',
    'Tests run: 5, Failures: 1',
    '9 examples, 1 failure',
  ],
  ...['** (Mix) Could not start', '[lint] TypeError: x', 'exit status 2', 'exit=1', 'Build failed'],
  ...[
    'sh: jest: command not found',
    'python: No module named pytest',
    'Killed',
    'Terminated: 15',
    'Segmentation fault',
  ],
  ...['sh: 1: jest: not found', 'ld: symbol(s) not found', 'remote: Repository not found.', 'rc=1'],
  ...[
    'No tests found, exiting with code 1',
    'Jest: "global" coverage threshold for lines (90%) not met: 80%',
  ],
  ...['java.lang.NullPointerException', 'No space left on device', "curl: (7) Couldn't connect to server"],
  ...['Diff in /a/src/main.rs:3:', "a.c:(.text+0x5): undefined reference to `x'", 'mv: cannot stat x'],
])('%j is a failure', (line) => expect(within(line)).toBe(true));

test.each([
  ...[
    'PASS src/errors.test.js',
    'Tests: 0 failed, 10 passed',
    '  ✓ reports an error',
    'ℹ fail 0',
    'Found 0 errors.',
  ],
  ...[
    'tests/a.py ...s.    [100%]',
    '--- PASS: TestServerError (0.00s)',
    'ok  \tshop/errors\t0.1s',
    '0 issues.',
  ],
  ...[
    'test result: ok. 4 passed; 0 failed',
    'Tests run: 5, Failures: 0, Errors: 0',
    '9 examples, 0 failures',
    'exit=0',
  ],
  ...['  ✓ cannot log in twice', '  ✓ says that the page is not found', 'rc=0'],
  ...['a.c:3:1: warning: unused variable [-Wunused]', 'a.c:2:1: note: declared here'],
])('%j is not', (line) => expect(within(line)).toBe(false));

// Each would hang if its cost were quadratic.
test.each(['a', ' ', '\n', '1', '.', 'F', 'a.py', '[a', 'a: ', '\x1b[1', 'a.c:1:1: warning: [-W '])(
  'reads a megabyte of %j',
  (piece) => {
    expect(showsFailure(piece.repeat(2 ** 20 / piece.length))).toBe(false);
  },
);
