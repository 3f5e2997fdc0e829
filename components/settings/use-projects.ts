// The recorded sessions by project, and by the privacy rules that cover them.
import { useMemo } from "preact/hooks";
import { locationKeyOf, projectFolderOf } from "../../lib/privacy/projects";
import type { Config } from "../../lib/settings/settings";
import { readConfig } from "../../lib/store/core/meta";
import type { Session } from "../../lib/transcript/session";
import { useLive } from "../../lib/view/live";
import { useSessions } from "../../lib/view/sessions";

export interface ProjectCounts {
  /** A repository's root, or a folder outside any. */
  directory: string;
  sessions: Session[];
  pending: number;
  bytes: number;
}

/** Sessions that have been in the same folders. Every rule treats them alike, so the first represents all of them. */
export type SessionsInSameFolders = [Session, ...Session[]];

export interface Projects {
  config: Config;
  alike: SessionsInSameFolders[];
  projects: ProjectCounts[];
}

function groupAlike(sessions: Session[]): SessionsInSameFolders[] {
  const groups = new Map<string, SessionsInSameFolders>();
  for (const session of sessions) {
    const key = locationKeyOf(session);
    if (!groups.get(key)?.push(session)) groups.set(key, [session]);
  }
  return [...groups.values()];
}

function byProject(alike: SessionsInSameFolders[], config: Config): ProjectCounts[] {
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
