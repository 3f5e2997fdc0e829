// Works out which memory server an address leads to. A server is identified by the id in its lease file, not by its
// address.

import { serverKey } from "./address";
import type { Config, Connection } from "./settings";

const AS = " as ";

/** The user that the server identified us as. */
export const userOf = ({ destination }: Connection): string => destination.slice(destination.indexOf(AS) + AS.length);

export const describeConnection = (connection: Connection): string => connection.url + AS + userOf(connection);

/** Two installs may have given the same server different `destination` names. */
export const isSameServer = (one: Connection, other: Connection): boolean =>
  one.destination === other.destination || (!!one.serverId && one.serverId === other.serverId);

/** Most recent first. */
export const knownConnections = ({ connection, former = [] }: Config): Connection[] =>
  connection ? [connection, ...former] : former;

/**
 * The name under which a server's receipts are stored. An earlier connection's name is reused if it is the same server.
 */
export function destinationFor(config: Config, url: string, user: string, serverId: string | undefined): string {
  const known = knownConnections(config).filter((connection) => userOf(connection) === user);
  const same =
    known.find((connection) => serverId && connection.serverId === serverId) ??
    known.find((connection) => serverKey(connection.url) === serverKey(url));
  if (same) return same.destination;
  // A server that has moved to another address keeps the name that it got from this one.
  const isTaken = known.some(({ destination }) => destination === url + AS + user);
  return url + (isTaken ? `#${known.length}` : "") + AS + user;
}

/** The first connection to each server, except `connection`'s server. */
export const otherConnections = (connection: Connection | null, others: Connection[]): Connection[] =>
  others.filter(
    ({ destination }, i) =>
      destination !== connection?.destination && others.findIndex((other) => other.destination === destination) === i,
  );

/** With null, disconnects. */
export const withConnection = (config: Config, connection: Connection | null): Config => ({
  ...config,
  connection,
  former: otherConnections(connection, knownConnections(config)),
});
