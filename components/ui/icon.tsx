import type { JSX } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

const PATHS = {
  ok: "M3 8.5l3.2 3.2L13 4.5",
  ring: RING,
  bug: "M5 6a3 3 0 0 1 6 0v4a3 3 0 0 1-6 0zM5 8H2M14 8h-3M5 5.5L3 4M11 5.5L13 4M5 10.5L3 12.5M11 10.5l2 2M8 7v6",
  pending: `${RING}M8 4.5V8l2.3 1.5`,
  local: "M2 9.5L4 3.5h8l2 6v3H2zM2 9.5h12",
  info: `${RING}M8 7.5v3.5M8 5v.1`,
  debug: "M8 7a1 1 0 1 0 0 2a1 1 0 0 0 0-2",
  warn: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  error: `${RING}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  off: `${RING}M3.7 12.3l8.6-8.6`,
  align: "M2 5h11l-2.5-2.5M14 11H3l2.5 2.5",
  settings: "M2 4.5h6M12 4.5h2M2 11.5h2M8 11.5h6M10 2.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4M6 9.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  close: "M4 4l8 8M12 4l-8 8",
  pause: "M5.5 3v10M10.5 3v10",
  open: "M9.5 2.5h4v4M13.5 2.5L7.5 8.5M6.5 3.5h-4v10h10v-4",
  send: "M8 13V3M3.5 7.5L8 3l4.5 4.5",
  left: "M10 3.5L5.5 8L10 12.5",
  terminal: "M2.5 4l4 4l-4 4M8.5 12.5h5",
  right: "M6 3.5L10.5 8L6 12.5",
  up: "M3.5 10L8 5.5L12.5 10",
  down: "M3.5 6L8 10.5L12.5 6",
  download: "M8 2v8M4.5 7L8 10.5L11.5 7M2.5 13.5h11",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.3 10.3L14 14",
  star: "M8 2l1.8 3.9l4.2.5l-3.1 2.9l.8 4.2L8 11.4l-3.7 2.1l.8-4.2L2 6.4l4.2-.5z",
  link: "M6.5 9.5l3-3M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1",
  retry: "M13.5 8a5.5 5.5 0 1 1-2-4.2M12 1.5v3H9",
  file: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3",
  list: "M2.5 4h11M2.5 8h11M2.5 12h11",
  live: "M1.5 8h3l2-4.5l3 9l2-4.5h3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, filled }: { name: IconName; filled?: boolean }): JSX.Element {
  return (
    <svg
      class="icon"
      width="14"
      height="14"
      viewBox="0 0 16 16"
      aria-hidden="true"
      fill={filled ? "currentColor" : "none"}
      stroke="currentColor"
      stroke-width="1.5"
      stroke-linecap="round"
      stroke-linejoin="round"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}
