// Calls the built library on request, so that a property pays for one start and not for hundreds.
const winnow = require('../../dist/index.cjs');

process.on('message', async ({ name, options }) => {
  const warnings = [];
  let filesRead = 0;
  const listeners = { onWarning: (warning) => warnings.push(warning), onProgress: () => filesRead++ };
  const report = await winnow[name]([], { ...options, ...listeners }).catch(({ message }) => ({ message }));
  process.send({ output: JSON.stringify({ report, warnings }, null, 1), filesRead });
});
