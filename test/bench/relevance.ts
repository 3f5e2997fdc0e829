// How often the search page has the right session among its first three results. See `test/relevance/README.md`.
import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { importStories } from "../demo/history.ts";
import { heldOutQuestions, idsByLabel, relevanceStories, tuningQuestions } from "../relevance/corpus.ts";
import { launch } from "../rig/browser.ts";
import { report } from "./report.ts";
import { indexed } from "./seed.ts";

/** The baseline: MiniSearch's BM25 over whole sessions, with stems, and with prompts weighted three times. */
function plainBm25(stories) {
  const index = new MiniSearch({ fields: ["prompts", "rest"], processTerm: (term) => stemmer(term) });
  for (const { id, label = id, title = "", turns, forkOf } of stories) {
    const all = [...(forkOf?.turns ?? []), ...turns];
    const rest = all.flatMap(({ steps }) => steps).flatMap(({ kind: _, ...texts }) => Object.values(texts));
    index.add({ id: label, prompts: [title, ...all.map(({ prompt }) => prompt)].join(" "), rest: rest.join(" ") });
  }
  return (question) => index.search(question, { boost: { prompts: 3 } }).map(({ id }) => id);
}

const sessionsShownFor = (page, question) =>
  page.evaluate(`new Promise((resolve) => {
    location.hash = "#/search?" + new URLSearchParams({ q: ${JSON.stringify(question)} });
    const idOf = (result) => decodeURIComponent(result.querySelector(".hits a").hash.split("/")[2]);
    const isDone = () => document.querySelector("h2")?.textContent.endsWith(${JSON.stringify(question)}) && document.querySelector("[data-searched='1']");
    const look = () => (isDone() ? resolve([...document.querySelectorAll(".results > li")].map(idOf)) : setTimeout(look, 10));
    look();
  })`);

const shareWithin = (count, places) => (100 * places.filter((at) => at >= 0 && at < count).length) / places.length;

export default async function run(browsers) {
  if (!browsers.includes("chromium")) return;
  const stories = relevanceStories();
  const ext = await launch("chromium");
  await importStories(ext, stories);
  await indexed(ext);
  const [ids, baseline] = [idsByLabel(stories, await ext.rows("sessions")), plainBm25(stories)];
  const page = await ext.open("sessions.html#/search");
  for (const [name, questions] of Object.entries({ "held-out": heldOutQuestions(), tuning: tuningQuestions() })) {
    const places = [];
    for (const { id, question } of questions)
      places.push((await sessionsShownFor(page, question)).indexOf(ids.get(id)));
    const theirs = questions.map(({ id, question }) => baseline(question).indexOf(id));
    report(
      "chromium",
      `${questions.length} ${name} questions on ${stories.length} sessions: in the first three`,
      shareWithin(3, places),
      { unit: "%", atLeast: name === "tuning" ? shareWithin(3, theirs) : 90 },
      `first: ${shareWithin(1, places)}%. Plain BM25: ${shareWithin(3, theirs)}%, first: ${shareWithin(1, theirs)}%`,
    );
  }
  await ext.close();
}
