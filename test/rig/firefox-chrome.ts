// What only Firefox's own privileged code can do.
import type { Browser } from "puppeteer-core";

/** Runs a script with the browser's own privileges. */
export async function inFirefoxChrome(browser: Browser, expression: string): Promise<unknown> {
  type Reply = {
    result: {
      contexts: { context: string }[];
      type: string;
      result?: { value: unknown };
      exceptionDetails?: { text: string };
    };
  };
  const connection: { send(method: string, params: object): Promise<Reply> } = Reflect.get(browser, "connection");
  const tree = await connection.send("browsingContext.getTree", { "moz:scope": "chrome" });
  const target = { context: tree.result.contexts[0]?.context };
  const { result } = await connection.send("script.evaluate", { expression, target, awaitPromise: true });
  if (result.exceptionDetails) throw new Error(result.exceptionDetails.text);
  return result.result?.value;
}

/**
 * Installs or updates an unsigned package permanently, as about:addons does. Only ESR and Developer Edition allow it.
 */
export async function installForGood(browser: Browser, file: string): Promise<void> {
  const script = `(async () => {
    Services.prefs.setBoolPref("xpinstall.signatures.required", false);
    const file = Cc["@mozilla.org/file/local;1"].createInstance(Ci.nsIFile);
    file.initWithPath(${JSON.stringify(file)});
    await (await AddonManager.getInstallForFile(file)).install();
  })()`;
  await inFirefoxChrome(browser, script);
}
