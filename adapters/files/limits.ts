const MEGABYTE = 1024 * 1024;

/** Each is far above real use. Past one, a reader refuses at once. docs/sites.md lists them. */
export const LIMITS = {
  textBytes: 256 * MEGABYTE,
  /** Of one proposal line. */
  lineCharacters: 1 << 20,
  documentBytes: 8 * MEGABYTE,
  nesting: 32,
  aliases: 100_000,
  /** Counted with every alias expanded. */
  values: 500_000,
  /** Of YAML: words, punctuation, spaces and line ends. The parser needs some 300 bytes for each. */
  tokens: 2_000_000,
  imageBytes: 256 * MEGABYTE,
  mapPixels: 64_000_000,
  /** Obstacles, zones, bays, cartons and operators, each. */
  items: 20_000,
  /** Cartons on one spot. The tallest racks have fewer levels. */
  pile: 100,
  robots: 1000,
  zoneSets: 100,
  /** In all obstacles and zones together. */
  sitePoints: 100_000,
} as const;

export function counted(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function megabytes(bytes: number): string {
  return `${counted(Math.round(bytes / MEGABYTE))} MB`;
}
