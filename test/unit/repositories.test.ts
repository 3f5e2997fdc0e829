// Projects that are reported by several agents, or by the companion.
import fc from "fast-check";
import { expect, test } from "vitest";
import { isChosenProject, keepsLocal, projectFolderOf } from "../../lib/privacy/projects.ts";
import { joinRepositories, mergeProjects } from "../../lib/transcript/project.ts";

const located = (root, origin, ...more) => ({ id: root, root, origin, folders: [root, ...more], located: true });
const sessionIn = (directory) => ({ directory, about: {} });

test("two repositories are one exactly if a chain of shared folders and origins leads from one to the other", () => {
  const told = fc.array(fc.tuple(fc.option(fc.integer({ min: 1, max: 8 }), { nil: undefined }), fc.nat(20)), {
    maxLength: 12,
  });
  const property = fc.property(told, (signs) => {
    const projects = signs.map(([origin, tree], i) => located(`/r${i}`, origin && `host/${origin}`, `/tree${tree}`));
    const touch = (a, b) => a.folders[1] === b.folders[1] || (!!a.origin && a.origin === b.origin);
    const firsts = projects.map((project) => {
      const reached = new Set([project]);
      for (const one of reached) for (const other of projects) if (touch(one, other)) reached.add(other);
      return projects.find((one) => reached.has(one)).root;
    });
    expect(joinRepositories(projects).map(({ root }) => root)).toEqual(firsts);
  });
  fc.assert(property);
});

test("a clone that gets another origin is another project, and no longer chosen, but stays local", () => {
  const fate = (projects) => {
    const asked = [sessionIn("/clone"), { projects }];
    return [projectFolderOf(...asked), isChosenProject(["/first"], ...asked), keepsLocal("/first", ...asked)];
  };
  const clones = mergeProjects([], [located("/first", "host/a"), located("/clone", "host/a")]);
  expect(fate(clones)).toEqual(["/first", true, true]);
  expect(fate(mergeProjects(clones, [located("/clone", "host/b")]))).toEqual(["/clone", false, true]);
});
