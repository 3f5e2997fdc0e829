// Which memory server an address leads to. A server is known by the id that it holds, and not by its address.

import { serverKey } from "./address";
import type { Config, Connection } from "./settings";

const AS = " as ";

/** The user that the server took us for. */
export const userOf = ({ destination }: Connection): string => destination.slice(destination.indexOf(AS) + AS.length);

export const describeConnection = (connection: Connection): string => connection.url + AS + userOf(connection);

/** Two installs may have given one server two names. */
export const isSameServer = (one: Connection, other: Connection): boolean =>
  one.destination === other.destination || (!!one.serverId && one.serverId === other.serverId);

/** The latest first. */
export const knownConnections = ({ connection, former = [] }: Config): Connection[] =>
  connection ? [connection, ...former] : former;

/** The name under which a server's receipts are kept: that of an earlier connection, if it is the same server. */
export function destinationFor(config: Config, url: string, user: string, serverId: string | undefined): string {
  const known = knownConnections(config).filter((connection) => userOf(connection) === user);
  const same =
    known.find((connection) => serverId && connection.serverId === serverId) ??
    known.find((connection) => serverKey(connection.url) === serverKey(url));
  if (same) return same.destination;
  // A server that has moved away keeps the name that this address gave it.
  const isTaken = known.some(({ destination }) => destination === url + AS + user);
  return url + (isTaken ? `#${known.length}` : "") + AS + user;
}

/** The first of each server, less those of `connection`'s. */
export const besides = (connection: Connection | null, others: Connection[]): Connection[] =>
  others.filter(
    ({ destination }, i) =>
      destination !== connection?.destination && others.findIndex((other) => other.destination === destination) === i,
  );

/** With null, disconnects. */
export const withConnection = (config: Config, connection: Connection | null): Config => ({
  ...config,
  connection,
  former: besides(connection, knownConnections(config)),
});
