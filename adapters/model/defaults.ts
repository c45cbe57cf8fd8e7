/** What one task may spend, unless the caller says otherwise. */
export const MODEL_DEFAULTS = {
  steps: 40,
  seconds: 600,
  tokens: 300_000,
  /** Ollama's, which silently drops the oldest messages of a longer conversation. */
  context: 4096,
  timeout: 60,
  replyTokens: 4096,
  retries: 2,
  images: 'auto',
} as const;

export const IMAGE_MODES = ['auto', 'on', 'off'] as const;
export type ImageMode = (typeof IMAGE_MODES)[number];
