// Renders the toolbar icons from their drawing: npx tsx scripts/icons.ts
import { readFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { ensureBrowser } from "../test/rig/find-browser.ts";

const args = ["--disable-background-networking", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
const browser = await puppeteer.launch({ executablePath: await ensureBrowser("chromium"), args });
try {
  const page = await browser.newPage();
  await page.setContent(`<body style="margin:0;overflow:hidden">${readFileSync("docs/images/icon.svg", "utf8")}`);
  for (const size of [16, 32, 48, 96, 128]) {
    await page.setViewport({ width: size, height: size });
    await page.screenshot({ path: `public/icon/${size}.png`, omitBackground: true });
  }
} finally {
  await browser.close();
}
