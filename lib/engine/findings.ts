import { findingOf } from '../report/finding.js';
import type { Finding } from '../report/report.js';
import { confirm, type Suspect } from './confirm.js';
import type { Fault, Judge } from './judge.js';
import type { Session, Trace } from './session.js';
import type { Prepared } from './subject.js';

const MAX_PER_INVARIANT = 8;
const MAX_FLAKY_TRIES = 3;

/** One tool's findings, and the decision which further violations are worth looking into. */
export class Findings {
  readonly notes = new Set<string>();
  private readonly byId = new Map<string, Finding>();
  private readonly failedTries = new Map<string, number>();
  /** Valid input makes the better example, so these are looked into once more if it shows them too. */
  private readonly shownOnInvalidInput = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly toolNamed: (name: string) => Prepared,
    private readonly onFinding: (finding: Finding) => void,
  ) {}

  get all(): Finding[] {
    return [...this.byId.values()];
  }

  isNews(judge: Judge, { id, severity }: Fault, trace: Trace): boolean {
    const isValidInput = trace.steps.at(-1)!.verdict.valid;
    const known = this.byId.get(id);
    if ((this.failedTries.get(`${id} ${trace.isOnUsedState}`) ?? 0) >= MAX_FLAKY_TRIES) return false;
    if (known?.severity === severity && isValidInput && this.shownOnInvalidInput.delete(id)) return true;
    if (known) return known.flaky === true || (known.severity === 'warning' && severity === 'error');
    const { name } = judge.invariant;
    const hasRoom =
      this.all.filter((other) => other.invariant === name && other.severity === severity).length <
      MAX_PER_INVARIANT;
    if (!hasRoom) this.notes.add(`Only the first ${MAX_PER_INVARIANT} ${name} ${severity}s are listed.`);
    return hasRoom;
  }

  async investigate(suspect: Suspect): Promise<void> {
    const { judge, settleMs } = suspect;
    const { calls, trace, isFlaky, fault } = await confirm(suspect, this.session, this.toolNamed);
    const key = `${fault.id} ${suspect.trace.isOnUsedState}`;
    if (isFlaky) this.failedTries.set(key, (this.failedTries.get(key) ?? 0) + 1);
    // What showed only on used state was a hint, not a fault. A crash is worth a warning either way.
    const wasHint = suspect.trace.isOnUsedState && !trace.steps.at(-1)!.outcome.crash;
    if (isFlaky && (wasHint || this.byId.has(fault.id))) return;
    if (trace.steps.at(-1)!.verdict.valid) this.shownOnInvalidInput.delete(fault.id);
    else this.shownOnInvalidInput.add(fault.id);
    this.add(
      judge,
      findingOf(judge.survey.tool.name, judge.invariant, fault, {
        calls,
        steps: trace.steps,
        isFlaky,
        settleMs,
      }),
    );
  }

  /** For a fault that needs no call. */
  addWithoutCalls(judge: Judge, fault: Fault): void {
    if (!this.byId.has(fault.id)) this.add(judge, findingOf(judge.survey.tool.name, judge.invariant, fault));
  }

  private add(judge: Judge, finding: Finding): void {
    this.byId.set(finding.id, finding);
    if (finding.severity === 'error') judge.reported.add(finding.id);
    this.onFinding(finding);
  }
}
