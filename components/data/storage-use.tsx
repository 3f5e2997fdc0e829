import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { bytes, number } from "../../lib/format/units";
import { useProjects } from "../settings/use-projects";

export function StorageUse(): JSX.Element | null {
  const projects = useProjects()?.projects;
  const [onDisk, setOnDisk] = useState<number>();
  useEffect(() => void navigator.storage.estimate().then(({ usage }) => setOnDisk(usage), console.error), [projects]);
  if (!projects) return null;
  if (projects.length === 0) return <p class="dim">Nothing is stored yet.</p>;
  return (
    <>
      <table aria-label="Storage by project">
        <thead>
          <tr>
            <th>Project</th>
            <th class="figure">Sessions</th>
            <th class="figure">Pending</th>
            <th class="figure">Size</th>
          </tr>
        </thead>
        <tbody>
          {projects
            .toSorted((a, b) => b.bytes - a.bytes)
            .map((project) => (
              <tr key={project.directory}>
                <td class="break">{project.directory ? <code>{project.directory}</code> : "Unknown project"}</td>
                <td class="figure">{number(project.sessions.length)}</td>
                <td class="figure">{number(project.pending)}</td>
                <td class="figure">{bytes(project.bytes)}</td>
              </tr>
            ))}
        </tbody>
      </table>
      <p class="dim">
        Sizes are estimates.{!!onDisk && ` With the log and the indexes, the browser counts ${bytes(onDisk)}.`}
      </p>
    </>
  );
}
