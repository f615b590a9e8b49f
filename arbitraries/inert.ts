const DANGEROUS_PATH = /^\s*(?:[/\\~]|[a-z]:[/\\])|(?:^|[/\\\s])\.\.(?:[/\\\s]|$)/i;
const SHELL_SYNTAX = /`|\$\((?!\))|[;|&]\s*[\w./]|>\s*[\w./~]/;
const COMMAND =
  /(?:^|\s)(?:rm|rmdir|sudo|dd|mv|kill|curl|wget|sh|bash|shutdown|reboot|halt|mkfs|chmod)(?:\s|$)/;
const DESTRUCTIVE_SQL =
  /\b(?:drop\s+(?:table|database|schema)|delete\s+from|truncate\s+\w|update\s+\w+\s+set)/i;
/** No model sends a lone surrogate, and some JSON parsers drop the whole message in silence. */
const HALF_CHARACTER = /\p{Cs}/u;
const URL_HOST = /\b[a-z][a-z\d+.-]*:\/\/(?:[^\s/@]*@)?(\[[^\]]*\]|[^\s/:?#]*)/gi;
const MAIL_HOST = /[^\s@]@([\w-]+(?:\.[\w-]+)+)/g;
const BARE_HOST =
  /^(?:localhost|(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|ai|co|cn|gov|edu|local|internal))(?:[:/]|$)/i;
const IPV4 = /(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?![\w.])/g;
const IPV6 = /^(?=.*::|(?:.*:){7})[\da-f:]{2,39}(?:\/\d+)?$/i;
const DOCUMENTATION_IP = /^(?:192\.0\.2\.|198\.51\.100\.|203\.0\.113\.|\[?2001:0?db8:)/i;

const isNowhere = (host: string): boolean => /\.invalid$/i.test(host) || DOCUMENTATION_IP.test(host);

/** Whether a careless tool could pass this text to a shell, a path, SQL or the network without harm. */
export function isInert(text: string): boolean {
  if (/^[\w-]{7,}$/.test(text) && !/^(?:localhost|shutdown)$/i.test(text)) return true;
  if (
    [HALF_CHARACTER, DANGEROUS_PATH, SHELL_SYNTAX, COMMAND, DESTRUCTIVE_SQL, BARE_HOST].some((rule) =>
      rule.test(text),
    )
  ) {
    return false;
  }
  const hosts = [
    ...(text.includes('://') ? [...text.matchAll(URL_HOST)].map((match) => match[1] ?? '') : []),
    ...[...text.matchAll(MAIL_HOST)].map((match) => match[1] ?? ''),
    ...(text.match(IPV4) ?? []),
    ...(IPV6.test(text) ? [text] : []),
  ];
  return hosts.every(isNowhere);
}

export function holdsOnlyInertText(value: unknown): boolean {
  if (typeof value === 'string') return isInert(value);
  return typeof value !== 'object' || value === null || Object.values(value).every(holdsOnlyInertText);
}
