const MINUTE = 60_000;

/**
 * Created once, because `toLocaleString` creates a new formatter whenever its options change, which is slow in a table.
 */
const [COUNT, CENTS, BELOW_A_CENT] = [
  new Intl.NumberFormat("en"),
  new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
  new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 4 }),
];

export const number = (n: number): string => COUNT.format(n);

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < MINUTE) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  if (ms < 120 * MINUTE) return `${Math.round(ms / MINUTE)} min`;
  return ms < 48 * 60 * MINUTE ? `${Math.round(ms / (60 * MINUTE))} h` : `${Math.round(ms / (1440 * MINUTE))} days`;
}

export const timeLeft = (ms: number): string => `about ${ms < MINUTE ? `${ms / 1000} s` : duration(ms)} left`;

/** The end of a sentence about work that is under way. */
export const withTimeLeft = (text: string, ms: number | undefined): string =>
  ms === undefined ? `${text}.` : `${text}, ${timeLeft(ms)}.`;

export const iso = (time: number): string => new Date(time).toISOString();

export const waited = (ms: number): string => (ms < MINUTE ? "under 1 min" : duration(ms));

export const ago = (time: number, now: number): string =>
  now - time < MINUTE ? "just now" : `${duration(now - time)} ago`;

const CLOCK = new Intl.DateTimeFormat(undefined, {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const clock = (time: number): string => CLOCK.format(time);
export const day = (time: number): string => DAY.format(time);
export const dateTime = (time: number): string => new Date(time).toLocaleString();

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** A relative time, or the date if it is more than a week ago. */
export const when = (time: number, now: number): string =>
  now - time < 7 * 1440 * MINUTE ? ago(time, now) : DATE.format(time);

const MONTH = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });

/** Like `when`, in the few characters that a list's column has room for. */
export function shortWhen(time: number, now: number): string {
  const minutes = Math.floor((now - time) / MINUTE);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes} min`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)} h`;
  return minutes < 300 * 1440 ? day(time) : MONTH.format(time);
}

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return "< $0.0001";
  return `$${(amount > 0 && amount < 0.01 ? BELOW_A_CENT : CENTS).format(amount)}`;
}

/** Shortens a path in the middle, so that the file's name stays visible. */
export function shortPath(path: string, maxLength = 60): string {
  if (path.length <= maxLength) return path;
  const name = path.match(/[\\/]?[^\\/]*$/)?.[0] ?? "";
  const end = Math.min(Math.max(name.length, maxLength >> 1), maxLength - 8);
  return `${path.slice(0, maxLength - end - 1)}…${path.slice(-end)}`.toWellFormed();
}

export function bytes(n: number): string {
  if (n < 1e6) return `${Math.ceil(n / 1000)} kB`;
  return n < 1e9 ? `${(n / 1e6).toFixed(1)} MB` : `${(n / 1e9).toFixed(2)} GB`;
}
