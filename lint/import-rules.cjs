// Who may import what. `npm run check` runs dependency-cruiser with these rules.

/** Regular expressions for folders, lowest layer first. A folder may import only itself and the layers before it. */
const LAYERS = [
  ["lib/transcript"],
  ["lib/connection", "lib/format", "lib/query"],
  ["lib/sources", "lib/destinations"],
  ["lib/settings"],
  ["lib/privacy"],
  ["lib/log"],
  ["lib/(usage|[^/]+/model)"],
  ["lib/status"],
  ["lib/store"],
  ["lib/jobs"],
  ["lib/recording", "lib/delivery", "lib/search", "lib/activity"],
  ["lib/memories"],
  ["lib/withdrawal", "lib/recall"],
  ["lib/data"],
  ["lib/service"],
  ["lib/platform", "lib/view"],
  ["components"],
  ["entrypoints"],
];

const MODEL = "^lib/[^/]+/model/";
const inside = (folder) => `^${folder}/`;

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((folder) => ({
    name: "layers",
    comment: `${folder} may import only the layers before it in lint/import-rules.cjs.`,
    // A feature's model/ folder is in a lower layer than the rest of the feature.
    from: { path: inside(folder), ...(!folder.includes("model") && { pathNot: MODEL }) },
    to: { pathNot: ["node_modules/", ...[folder, ...LAYERS.slice(0, index).flat()].map(inside)] },
  })),
);

const ADAPTER = "^lib/(sources/(?!http/|jsonl/|import/)[^/]+|destinations/[^/]+)/";
const REGISTRY = "^lib/(sources/(registry|agents)|destinations/registry)\\.ts$";

const rules = [
  ...layerRules,
  { name: "no-circular", from: {}, to: { circular: true } },
  { name: "no-unresolved", from: {}, to: { couldNotResolve: true } },
  {
    name: "only-the-store-imports-dexie",
    from: { pathNot: "^lib/store/" },
    to: { path: "node_modules/dexie/" },
  },
  {
    name: "only-the-platform-imports-browser-apis",
    from: { path: "^(lib|components)/", pathNot: "^lib/platform/" },
    to: { path: "node_modules/wxt/" },
  },
  {
    name: "only-a-registry-imports-an-adapter",
    from: { pathNot: [ADAPTER, REGISTRY] },
    to: { path: ADAPTER },
  },
  {
    name: "adapters-do-not-import-each-other",
    from: { path: ADAPTER },
    to: { path: ADAPTER, pathNot: "^lib/$1/" },
  },
  {
    name: "pages-do-not-write",
    comment: "A page reads the store, and sends a command to change it.",
    from: { path: "^(components|lib/view)/" },
    to: {
      path: "^lib/(store/(edit|data)|jobs|recording|delivery|memories|withdrawal|recall|data|service)/",
      pathNot: MODEL,
      dependencyTypesNot: ["type-only"],
    },
  },
  {
    name: "companion-shares-only-the-protocol",
    from: { path: "^companion/" },
    to: {
      path: "^(lib|components)/",
      pathNot:
        "^lib/(connection/(failure|fields|\\w+-protocol)|transcript/(hash|brief-file)|sources/jsonl/(companion-protocol|paths|reader))\\.ts$",
    },
  },
  {
    name: "companion-opens-no-port",
    comment: "Only the two ends of the socket may import `net`.",
    from: { path: "^companion/", pathNot: "^companion/(socket|command/extension)\\.ts$" },
    to: { path: "^(net|https?|http2|dgram|tls)$" },
  },
  {
    name: "the-build-runs-without-the-tests",
    from: { path: "^(companion/|wxt\\.config\\.ts|scripts/(build|zip|tools|build-companion|package|prepare)\\.ts)" },
    to: { path: "^test/" },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules|^test/" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
