// In a whole run the slowest files start first, so that no worker is left with one of them while the others stand idle.
// In watch mode those that failed start first, and then the quickest, so that an answer comes soon.
import { relative } from "node:path";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const SLOWEST = ["stays-awake", "chaos.test", "simulation", "following", "e2e/", "contract/"];

function rankByName({ moduleId }: TestSpecification): number {
  const rank = SLOWEST.findIndex((name) => moduleId.includes(name));
  return rank < 0 ? SLOWEST.length : rank;
}

export class FileOrder extends BaseSequencer {
  rankByLastRun({ project, moduleId }: TestSpecification): number {
    const last = this.ctx.cache.getFileTestResults(`${project.name}:${relative(this.ctx.config.root, moduleId)}`);
    return last?.failed ? -1 : (last?.duration ?? 0);
  }

  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = (file: TestSpecification): number =>
      this.ctx.config.watch ? this.rankByLastRun(file) : rankByName(file);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
