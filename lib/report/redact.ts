import { mapLeaves } from '../../arbitraries/values.js';
import type { Finding, ToolReport } from './report.js';

const REDACTED = '[redacted]';
const MIN_LENGTH = 6;
const SECRET_NAME =
  /key|token|secret|passw|credential|auth|cookie|session|dsn|private|(?:database|db|redis|mongo\w*)_ur[il]/i;
const SECRET_SHAPES = [
  /\b(?:sk|pk|rk)[-_][\w-]{16,}|\b(?:gh[pousr]_|github_pat_|glpat-|npm_|xox[abprs]-|AIza)[\w-]{16,}|\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{16,}/g,
  /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{12,}/g,
  /(?<=:\/\/[^\s/:@]{0,64}:)[^\s/@]+(?=@)/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^"]*/g,
  /(?<=(?:password|passwd|secret|api_?key|(?:access|auth|refresh|api)_?token)\\?["']?(?:: \\?["']|:\\?"|=))[^\s"'\\&]{4,}/gi,
];
const LIMITS = { message: 500, reply: 300, stderr: 1500 };

/** Takes secrets out of all that goes into a report, and then cuts it to size. */
export class Redactor {
  private readonly secrets: string[];

  constructor(given: readonly string[]) {
    const environment = Object.entries(process.env).flatMap(([name, value = '']) =>
      SECRET_NAME.test(name) && value.length >= 8 ? value : [],
    );
    const secrets = [...given, ...environment].filter((secret) => secret.length >= MIN_LENGTH);
    // A secret is also met as it looks inside a printed string.
    const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
    this.secrets = spellings.toSorted((a, b) => b.length - a.length);
  }

  text(text: string, limit = Infinity): string {
    const clean = SECRET_SHAPES.reduce(
      (rest, shape) => rest.replace(shape, REDACTED),
      this.withoutSecrets(text),
    );
    return clean.length > limit ? `${clean.slice(0, limit)}…` : clean;
  }

  finding(finding: Finding): Finding {
    const { message, replies, stderr, calls } = finding;
    return {
      ...finding,
      message: this.text(message, LIMITS.message),
      calls: calls.map((call) => ({ ...call, args: this.argumentsOf(call.args) })),
      replies: replies.map((reply) => ({ ...reply, text: this.text(reply.text, LIMITS.reply) })),
      ...(stderr && { stderr: this.text(stderr).slice(-LIMITS.stderr) }),
    };
  }

  toolReport(report: ToolReport): ToolReport {
    return JSON.parse(JSON.stringify(report), (key, value: unknown) => {
      return typeof value === 'string' && key !== 'name' && key !== 'status' ? this.text(value) : value;
    }) as ToolReport;
  }

  private withoutSecrets(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  }

  /** Only known secrets go: arguments must replay, and a generated one may well look like a token. */
  private argumentsOf(args: unknown): unknown {
    return mapLeaves(args, (value) => (typeof value === 'string' ? this.withoutSecrets(value) : value));
  }
}
