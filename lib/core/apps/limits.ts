/** Every size limit of apps. */
export const limits = {
  /** Rules of one app that run. Later ones are counted in the overflow row. */
  rules: 200,
  /** Unique and Exists in checks of one dataset that run. Each is a join, and a query takes only so many. */
  lookups: 40,
  treeDepth: 6,
  treeChecks: 50,
  parameterLength: 1000,
  sqlLength: 100_000,
  widgets: 30,
  definitionBytes: 4 << 20,
  cellLength: 10_000,
  resultBytes: 32 << 20,
  queryRows: { usual: 10_000, most: 50_000 },
  querySeconds: { usual: 30, most: 300 },
  readSeconds: 120,
  snapshotSeconds: 900,
  /** A snapshot keeps this many of a dataset's first rows, and besides them of its failing rows. */
  keptRows: { RUN: 1000, VERSION: 20_000 },
  keptFailingRows: 10_000,
  keptBytes: 16 << 20,
  /** Rows of a summarised widget. */
  groups: 1000,
} as const;
