// The recorded sessions by project, and by the privacy rules that cover them.
import { useMemo } from "preact/hooks";
import { locationKeyOf, projectFolderOf } from "../privacy/projects";
import type { Config } from "../settings/settings";
import { readConfig } from "../store/core/meta";
import type { Session } from "../transcript/session";
import { useLive } from "./live";
import { useSessions } from "./sessions";

export interface ProjectCounts {
  /** A repository's root, or a folder outside any. */
  directory: string;
  sessions: Session[];
  pending: number;
  bytes: number;
}

/** Sessions that have been in the same places, which every rule treats alike. The first stands for all. */
export type Alike = [Session, ...Session[]];

export interface Projects {
  config: Config;
  alike: Alike[];
  projects: ProjectCounts[];
}

function groupAlike(sessions: Session[]): Alike[] {
  const groups = new Map<string, Alike>();
  for (const session of sessions) {
    const key = locationKeyOf(session);
    if (!groups.get(key)?.push(session)) groups.set(key, [session]);
  }
  return [...groups.values()];
}

function byProject(alike: Alike[], config: Config): ProjectCounts[] {
  const projects = new Map<string, ProjectCounts>();
  for (const sessions of alike) {
    const directory = projectFolderOf(sessions[0], config);
    const project = projects.get(directory) ?? { directory, sessions: [], pending: 0, bytes: 0 };
    projects.set(directory, project);
    for (const session of sessions) {
      project.sessions.push(session);
      project.pending += session.counts.pending;
      project.bytes += session.counts.bytes;
    }
  }
  return [...projects.values()].sort((a, b) => a.directory.localeCompare(b.directory));
}

export function useProjects(): Projects | undefined {
  const [sessions, config] = [useSessions({ whole: true }), useLive(readConfig)];
  return useMemo(() => {
    if (!sessions || !config) return undefined;
    const alike = groupAlike(sessions);
    return { config, alike, projects: byProject(alike, config) };
  }, [sessions, config]);
}
