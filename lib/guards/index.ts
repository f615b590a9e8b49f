export { checkedResult, jsonSafe } from './results.js';
export { ToolError } from './tool-error.js';
export { withRetries, type RetryOptions } from './with-retries.js';
export { withTimeout } from './with-timeout.js';
