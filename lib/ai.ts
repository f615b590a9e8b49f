export { fromAiTools } from './adapters/ai.js';
export { probeAiTool, probeWorkflowTool } from './boundary/ai.js';
export type { ProbeOptions, ProbeReport } from './boundary/probe.js';
