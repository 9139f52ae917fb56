// How each shell's scripts fall into words. Every pattern is sticky: it is tried at one place only.

export interface Syntax {
  /**
   * What can stand between words: space, a comment, the `marker` that will end a here-document and its `quote`,
   * a `redirection` with the `stream` that it joins, or the `end` of a command.
   */
  gap: RegExp;
  /** A piece of a word, outside and inside double quotes. A group, if one matches, is its text. */
  bare: RegExp;
  quoted: RegExp;
  /** Opens commands within a word, outside double quotes. Inside them only `$(` does. */
  opener: RegExp;
}

const anyOf = (...parts: RegExp[]): RegExp => new RegExp(parts.map(({ source }) => source).join('|'), 'y');

const REDIRECTION = /(?<redirection>[\d&*]?>>?|<<<|<)(?!\()(?<stream>&[\d-]+)?/;
const ARITHMETIC = /\$\(\([^()]*\)\)/;
const DOLLAR = /\$(?!\()/;

export const BASH: Syntax = {
  gap: anyOf(
    /[^\S\n]+|\\\r?\n|#.*/,
    // `1<<20` is a shift.
    /<<-?[ \t]*(?<quote>\\?['"]?)(?<marker>[A-Za-z_][\w.-]*)['"]?/,
    REDIRECTION,
    /(?<end>[;&|()\n])/,
  ),
  bare: anyOf(/[^\s;&|()<>'"\\$`]+|'([^']*)'|\\./, ARITHMETIC, DOLLAR),
  quoted: anyOf(/[^"\\$`]+|\\(["$`])|\\[^]/, ARITHMETIC, DOLLAR),
  opener: /[$<>]\(/y,
};

/** The backtick escapes, the backslash does not, and brackets around a command give its output. */
export const POWERSHELL: Syntax = {
  gap: anyOf(/[^\S\n]+|`\r?\n|<#[^]*?(?:#>|$)|#.*/, REDIRECTION, /(?<end>&&|[;|){}\n])/),
  bare: anyOf(
    /@'([^]*?)(?:\n'@|$)|@"([^]*?)(?:\n"@|$)/,
    /[^\s;&|(){}<>'"`$@]+|'([^']*)'|`.|\$\{[^{}]*\}|@(?!\()|&/,
    DOLLAR,
  ),
  quoted: anyOf(/[^"`$]+|`([^])/, DOLLAR),
  opener: /[$@]?\(/y,
};

/** Only PowerShell's: in other shells people alias `gp` to `git push`. */
export const POWERSHELL_ALIASES = new Map(
  Object.entries({
    gci: 'get-childitem',
    gc: 'get-content',
    type: 'get-content',
    sls: 'select-string',
    gi: 'get-item',
    gp: 'get-itemproperty',
    gl: 'get-location',
    gcm: 'get-command',
    rvpa: 'resolve-path',
    sl: 'set-location',
    select: 'select-object',
    group: 'group-object',
    measure: 'measure-object',
    foreach: 'foreach-object',
    '%': 'foreach-object',
    '?': 'where-object',
    ft: 'format-table',
    fl: 'format-list',
    write: 'write-output',
  }),
);
