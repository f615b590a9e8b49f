import { cpus } from 'node:os';

export function printTable(rows: Record<string, string | number>[]): void {
  const columns = Object.keys(rows[0] ?? {});
  const lines = [
    columns,
    columns.map(() => '---'),
    ...rows.map((row) => columns.map((column) => row[column])),
  ];
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}

export function printMachine(): void {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`);
}

export async function medianMs(task: () => unknown, repeats = 7): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < repeats; round++) {
    const start = performance.now();
    await task();
    times.push(performance.now() - start);
  }
  return times.toSorted((a, b) => a - b)[repeats >> 1]!;
}

export const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(2)}%`;
