// What the client, the mod and the command line call the plugin and its parts.

export const PLUGIN = 'winnow';
export const MARKETPLACE = 'winnow';
export const PLUGIN_ID = `${PLUGIN}@${MARKETPLACE}`;

export const FOLD_COMMAND = 'winnow-fold';
export const UNFOLD_COMMAND = 'winnow-unfold';

/** The key in the plugin's store under which the mod notes that the client keeps compactions from it. */
export const HIDDEN_KEY = 'hookHidden';
