/** How much of each kind a fold keeps. docs/fold.md explains them. */
export interface FoldBudgets {
  /** The log and the tail together. Where the other budgets would pass it, the history and then what steers give way. */
  totalTokens: number;
  tailTokens: number;
  /** The most replies in the tail. */
  tailTurns: number;
  /** The user's words. */
  userTokens: number;
  /** The plan, the task list, an earlier summary, memory files and skills. */
  steeringTokens: number;
  /** The list of changed files. */
  filesTokens: number;
  /** The list of background tasks that may still be running. */
  backgroundTokens: number;
  /** Quoted replies and reports, and the lines for calls. */
  historyTokens: number;
}

export const FOLD_BUDGETS: FoldBudgets = {
  totalTokens: 42_000,
  tailTokens: 18_000,
  tailTurns: 30,
  userTokens: 10_000,
  steeringTokens: 12_000,
  filesTokens: 1200,
  backgroundTokens: 600,
  historyTokens: 12_000,
};
