// Lines that name a file in the home folder without naming the folder, and lines that two shells can read.

/** Runs `action` with the first of the program's places that has it. Git Bash's `$HOME` may be a home drive. */
export const inEitherHome = (path: string, action: (program: string) => string): string =>
  `for cairn_at in "$HOME" "$USERPROFILE"; do [ -x "$cairn_at/${path}" ] && ${action(`"$cairn_at/${path}"`)}; done`;

/**
 * Without `$`, `%` or quotes, it reads the same after another shell or an agent has expanded its own variables.
 * Windows PowerShell's `~` may be a home drive.
 */
export const powershellHomePath = (path: string): string => `(Join-Path (Get-Content Env:USERPROFILE) ${path})`;

/**
 * For cmd, without quotes. Replacing each space by a space changes nothing, but puts one into the word. So a program that
 * passes the word on quotes it, as the name of the home folder may need.
 */
export const cmdHomePath = (path: string): string => `%USERPROFILE: = %\\${path.replaceAll('/', '\\')}`;

/** To PowerShell the first half lies between `<#` and `#>`, a comment. To `sh` the second follows a `#`. */
export const shOrPowershell = (sh: string, powershell: string): string =>
  `echo \`# <#\` >/dev/null; ${sh}; exit 0 #> | Out-Null; ${powershell}`;

/** To cmd the first half, which must have no double quote, is quoted text. To PowerShell the second follows a `#`. */
export const powershellOrCmd = (powershell: string, cmd: string): string =>
  `echo '"' | Out-Null; ${powershell} # " >nul & ${cmd}`;
