// Enters payments into Django's admin as a developer would script it, checks
// each save, and prints how long the rows took.
const { chromium } = require("playwright-core");

async function main([site, username, password, payments]) {
  const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH });
  const page = await browser.newPage();
  const form = site + "/admin/office/payment/add/";
  await page.goto(form);
  await page.fill("#id_username", username);
  await page.fill("#id_password", password);
  await page.click("[type=submit]");
  await page.waitForURL(form);

  const started = performance.now();
  for (const payment of JSON.parse(payments)) {
    await page.goto(form);
    await page.fill("#id_number", payment.Number);
    await page.fill("#id_payee", payment.Payee);
    await page.fill("#id_due", payment.Due);
    await page.fill("#id_amount", payment.Amount);
    await page.click("[name=_save]");
    const message = await page.textContent(".messagelist .success, .errornote");
    if (!message.includes(payment.Number)) throw new Error(message);
  }
  console.log(`${performance.now() - started}ms`);
  await browser.close();
}

main(process.argv.slice(2));
