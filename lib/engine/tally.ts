import type { Step } from '../invariant.js';
import { withoutEcho } from '../outcome/crashes.js';
import { shorten } from '../report/print-value.js';

const MAX_MESSAGES = 200;
const BLOCKED_IN_A_ROW = 25;

/** What became of one tool's calls. */
export class Tally {
  calls = 0;
  reached = 0;
  succeeded = 0;
  private blocked = 0;
  private blockedInARow = 0;
  private blockedBecause = '';
  private readonly errors = new Map<string, { count: number; message: string }>();

  count({ outcome, verdict, args }: Step): void {
    this.calls++;
    if (outcome.reached !== false) this.reached++;
    if (outcome.kind === 'ok') {
      this.succeeded++;
      this.blockedInARow = 0;
    } else if (outcome.kind === 'blocked') {
      this.blocked++;
      this.blockedInARow++;
      this.blockedBecause = outcome.message ?? '';
    } else if (this.succeeded === 0) {
      const message = shorten(outcome.message ?? '', 200);
      const key = withoutEcho(message, args)
        .replace(/\d+|"[^"]*"|'[^']*'/g, '')
        .slice(0, 40);
      const entry = this.errors.get(key) ?? { count: 0, message };
      // What the tool says to valid input tells the user more than its many rejections of invalid input.
      entry.count += !verdict.valid ? 0.001 : outcome.badOutput ? 1000 : 1;
      if (this.errors.size < MAX_MESSAGES) this.errors.set(key, entry);
    }
  }

  /** Whether calls are only being blocked, so that more would show nothing. */
  isShutOut(): boolean {
    return this.blockedInARow >= BLOCKED_IN_A_ROW * (this.succeeded > 0 ? 4 : 1);
  }

  whyUntested(): string | undefined {
    if (this.succeeded > 0) return undefined;
    if (this.blocked > 0) return `could not test: ${this.blockedBecause}`;
    const [commonest] = [...this.errors.values()].toSorted((a, b) => b.count - a.count);
    const quote = commonest ? `; its commonest error was "${commonest.message}"` : '';
    return `no call succeeded${quote}. Supply a working call in \`examples\`, or a world with records`;
  }

  notes(): string[] {
    return this.blocked > 0 && this.succeeded > 0
      ? [`${this.blocked} calls could not be tested: ${this.blockedBecause}.`]
      : [];
  }
}
