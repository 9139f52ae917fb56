// Preloaded into the CLI, this makes the mishap in MISHAP happen at an exact moment, so that no test has to race.
const fs = require('node:fs');

const NOBODY = 65534;
const { MISHAP, SOURCE } = process.env;

/** Runs `act` once, just after the first call of `fs[name]` that `when` accepts. */
function after(name, when, act) {
  const real = fs[name];
  fs[name] = (...args) => {
    const result = real(...args);
    if (when(...args)) {
      fs[name] = real;
      act();
    }
    return result;
  };
}

const opensSource = (path) => path === SOURCE;
const opensTemporary = (path) => String(path).endsWith('.tmp');
const rewriteSource = (edit) => fs.writeFileSync(SOURCE, edit(fs.readFileSync(SOURCE, 'utf8')));

const mishaps = {
  killed: () => after('writeFileSync', Number.isInteger, () => process.kill(process.pid, 'SIGKILL')),
  grows: () =>
    after('openSync', opensTemporary, () => rewriteSource((text) => `${text}{"type":"late"}\n{"to`)),
  shrinks: () => after('openSync', opensTemporary, () => fs.truncateSync(SOURCE, 100)),
  rewritten: () =>
    after('openSync', opensTemporary, () => rewriteSource((text) => text.replace('glob p', 'GLOB p'))),
  // No folder is read-only to root.
  unprivileged: () => after('openSync', opensSource, () => process.getuid() === 0 && process.setuid(NOBODY)),
  noLinks() {
    fs.linkSync = () => {
      throw Object.assign(new Error('operation not permitted'), { code: 'EPERM' });
    };
  },
};
mishaps[MISHAP]();
