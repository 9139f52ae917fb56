// V8's defaults suit a server that runs for days. These suit a command that runs for seconds.

/** A global, since each bundle has its own copy of this module. */
const OWNED = 'winnowOwnsProcess';

/** The flags hold for the whole process, so a script that imports the library keeps its own. */
export function ownProcess(): void {
  Reflect.set(globalThis, OWNED, true);
}

let compilesLess = false;

/** The modules are loaded late, since small runs do without them. */
function setFlag(flag: string): void {
  const threads = process.getBuiltinModule('node:worker_threads');
  if (!(OWNED in globalThis) && !threads.getEnvironmentData(OWNED)) return;
  // Workers that start from now on are told too.
  threads.setEnvironmentData(OWNED, true);
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}

/**
 * By default, optimising takes a third of the processor time of reading a transcript. Much of that is done twice, since it
 * starts before the code has met the rarer kinds of record. So this starts it later, and inlines less.
 */
export function compileLess(): void {
  if (compilesLess) return;
  compilesLess = true;
  setFlag('--max-inlined-bytecode-size-cumulative=120');
  // Later versions have a quicker compiler for the first attempt, and complain of flags that they do not know.
  if (process.versions.node.startsWith('20.'))
    setFlag('--interrupt-budget=700000 --no-turbo-loop-peeling --no-turbo-inline-array-builtins');
}

/**
 * By default the heap doubles between collections, which on a huge file is mostly records already digested. Each
 * collection costs as much as the heap is large, so it is held tightest only near its peak.
 */
export function collectSooner(hold: 'loose' | 'tight'): void {
  setFlag(`--heap-growing-percent=${hold === 'tight' ? 4 : 30}`);
}
