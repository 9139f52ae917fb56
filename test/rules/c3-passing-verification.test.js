import { passingVerification } from '../../rules/c3-passing-verification.ts';
import { bash } from '../support/scripts.js';
import { marksOf, tool } from './support.js';

const markOf = (command) => marksOf(passingVerification, [bash(command)])[0];

test.each([
  ...[
    'npm test',
    'npm t',
    'pnpm build',
    'yarn lint',
    'bun run typecheck',
    'npm run check',
    'npm run test:unit',
  ],
  ...['pnpm --filter web test', 'yarn workspace web test', 'npm --prefix web run -s lint', 'yarn tsc'],
  ...[
    'pytest -q',
    'python3.12 -m pytest',
    'python -u -W error -m unittest',
    '.venv/bin/mypy .',
    'ruff check',
  ],
  ...['uv run --extra dev pytest', 'uv run python -m pytest', 'uv run .venv/bin/pytest', 'bundle exec rspec'],
  ...['go test ./...', 'go build', 'go vet', 'cargo +nightly clippy', 'cargo check', 'make -C lib -j4 test'],
  ...['make clean test', './gradlew clean build', 'mvn -q clean verify', 'node --import tsx --test'],
  ...[
    'tsc',
    'eslint .',
    'npx -y jest@30',
    'npx @biomejs/biome@2 check',
    'pnpm exec vitest run',
    'prettier --check .',
  ],
  ...[
    'cd web && npm test 2>&1 | tail -20',
    'CI=1 timeout 60 npm test',
    '(cd web; npm test)',
    'cd web\nnpm test',
  ],
  ...['npm.cmd test', './gradlew.bat build', 'uv.exe run pytest.exe', 'py -m pytest', 'cmd /c npm test'],
  ...['rtk cargo test', 'rtk test npm test', 'rtk err tsc', 'rtk lint', 'OUT=$(npm test); echo "$OUT"'],
])('marks %j', (command) => expect(markOf(command)).toBe(1));

test.each([
  ...[
    'echo npm test',
    'grep -r pytest .',
    'git commit -m "fix; npm test"',
    'cat jest.config.js',
    './run # npm test',
  ],
  ...['cat > notes <<EOF\nnpm test\nEOF', 'which tsc', 'command -v pytest', 'python script.py -m pytest'],
  ...[
    'npm install jest',
    'yarn add eslint',
    'npm run dev',
    'npm run',
    'uv add pytest',
    'make clean',
    'test -f x',
  ],
  ...['go run test', 'cargo run build', 'node app.js --test', 'bun build-index.ts', 'prettier --write .', ''],
  ...['tsc --version', 'yarn tsc --help', 'go test -bench=. ./...', 'go test -bench Parse', 'cargo bench'],
  ...['pytest --collect-only', 'npx jest --listTests', 'tsc --showConfig', 'eslint --print-config a.js'],
])('leaves %j', (command) => expect(markOf(command)).toBeNull());

test('leaves other tools that take a command', () => {
  expect(marksOf(passingVerification, [tool('Monitor', { command: 'npm test' })])).toEqual([null]);
});
