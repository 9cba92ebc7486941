// Opens a page in Chromium, runs the body of an async function in it, and prints what came of that.
const { chromium } = require("playwright-core");

(async () => {
  const [executablePath, url, body] = process.argv.slice(2);
  const args = ["--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
  page.on("request", (asked) => asked.isNavigationRequest() || troubles.push(asked.url()));
  await page.goto(url);
  const result = await page.evaluate(`(async () => { ${body} })()`);
  console.log(JSON.stringify({ result, troubles }));
  await browser.close();
})();
