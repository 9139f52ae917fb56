// V8's defaults suit a server that runs for days. These suit a command that runs for seconds.

/** Loaded late, since small runs do without it. */
const setFlag = (flag: string): void => process.getBuiltinModule('node:v8').setFlagsFromString(flag);

/** Optimising, with its default depth of inlining, takes a quarter of a long replay's processor time; this halves it. */
export function compileLess(): void {
  setFlag('--max-inlined-bytecode-size-cumulative=120');
}

/** By default the heap doubles between collections, which on a huge file is mostly records already digested. */
export function collectSooner(): void {
  setFlag('--heap-growing-percent=10');
}
