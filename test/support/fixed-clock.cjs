// Preloaded into the CLI, so that it sees the time of a played session.
Date.now = () => Number(process.env.FIXED_NOW);
