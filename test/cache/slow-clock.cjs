// Preloaded. Time stands still, for files too, but for a jump of ten seconds at each real moment in $HOME/ticks.
const fs = require('node:fs');

const { statSync } = fs;
const realNow = Date.now;
const START = Number(process.env.START_AT ?? Date.UTC(2026, 11, 20));

function slow(time) {
  const ticks = fs.readFileSync(`${process.env.HOME}/ticks`, 'utf8').split('\n').filter(Boolean);
  return START + 10_000 * ticks.filter((tick) => Number(tick) <= time).length;
}

Date.now = () => slow(realNow());
fs.statSync = (path, options) => {
  const stats = statSync(path, options);
  // The ledger is watched by the real clock, as its reader would be between two runs of the command.
  if (!stats || !path.includes('projects')) return stats;
  return Object.assign(stats, { mtimeMs: slow(stats.mtimeMs), ctimeMs: slow(stats.ctimeMs) });
};
