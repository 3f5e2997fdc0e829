// Reading the sessions page as a user does.
import type { KeyInput, Page } from "puppeteer-core";
import { control, press, texts } from "./page.ts";
import { until } from "./process.ts";

export const go = (page: Page, hash: string): Promise<void> => page.evaluate((to) => void (location.hash = to), hash);

export async function show(page: Page, id: string): Promise<void> {
  await go(page, `#/session/${id}`);
  await until(`the session ${id}`, () => page.$(`[data-session="${id}"]`));
}

/** Opens the details of the open session's memory. They stay open for other sessions in the same tab. */
export async function openDetails(page: Page): Promise<void> {
  await control(page, "Details", ".memory-bar");
  if (!(await page.$("[aria-label=Alignment]"))) await press(page, "Details", ".memory-bar");
}

/** Presses a key outside any field. */
export async function key(page: Page, pressed: KeyInput): Promise<void> {
  await page.evaluate("document.activeElement.blur()");
  await page.keyboard.press(pressed);
}

const scrollBy = (page: Page, pixels: number): Promise<unknown> =>
  page.evaluate(`document.querySelector(".transcript").scrollTop += ${pixels}`);

/** The ids of the messages on screen, and how far the first is from the top, in steps of 4 pixels. */
export const inView = (page: Page): Promise<{ ids: (string | undefined)[]; offset: number }> =>
  page.evaluate(() => {
    const { top = 0, bottom = 0 } = document.querySelector(".transcript")?.getBoundingClientRect() ?? {};
    const shown = [...document.querySelectorAll("article")].filter(
      (article) => article.getBoundingClientRect().bottom > top + 10 && article.getBoundingClientRect().top < bottom,
    );
    return {
      ids: shown.map((article) => article.dataset.messageId),
      offset: Math.round(((shown[0]?.getBoundingClientRect().top ?? top) - top) / 4),
    };
  });

/** More messages than the page renders for its first screen. */
const PAST_FIRST_SCREEN = 12;

/** Scrolls once the page has rendered all that it will, and gives what is in view once it has stored that place. */
export async function scrollToRest(page: Page, pixels: number): ReturnType<typeof inView> {
  await until("the rest of the messages", async () => (await texts(page, "article")).length >= PAST_FIRST_SCREEN);
  await scrollBy(page, pixels);
  await until("the place to be stored", () =>
    page.evaluate(() => {
      const article = document.querySelector<HTMLElement>(`[data-message-id="${history.state?.id}"]`);
      const scrolled = document.querySelector(".transcript")?.scrollTop ?? 0;
      return article && Math.abs(article.offsetTop - scrolled - history.state.offset) <= 1;
    }),
  );
  return inView(page);
}
