// What script adds to pages that read without it: live updates, local times and the choice of a theme.

import { morph } from "./morph.js";

const POLL_MS = 700;
const RETRY_MS = 2000;
const ANSWER_MS = 20000;
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const DAY = { month: "short", day: "numeric" };
const NEEDS_NO_YEAR_MS = 150 * 86400 * 1000;

const format = (options) => new Intl.DateTimeFormat(undefined, options);
const formsWith = (day) => ({
  second: format({ ...day, ...CLOCK, second: "2-digit" }),
  minute: format({ ...day, ...CLOCK }),
  clock: format(CLOCK),
  day: format(day),
});
const NEAR = formsWith(DAY);
const FAR = formsWith({ ...DAY, year: "numeric" });
const IN_FULL = format({ dateStyle: "full", timeStyle: "long" });

// A chart's <text> cannot hold a <time>, so it has data-time.
function showLocalTimes(root) {
  for (const element of root.querySelectorAll("[data-form]")) {
    const time = new Date(element.getAttribute("datetime") ?? element.dataset.time);
    if (isNaN(time)) continue;
    element.setAttribute("title", IN_FULL.format(time));
    const forms = Math.abs(time - Date.now()) < NEEDS_NO_YEAR_MS ? NEAR : FAR;
    if (element.dataset.form !== "title") element.textContent = forms[element.dataset.form].format(time);
  }
}

function showConnection(state) {
  for (const banner of document.querySelectorAll("#connection [data-when]")) {
    banner.hidden = banner.dataset.when !== state;
  }
}

// Returns the state of the connection. A page that cannot be renewed stays as it is, under a banner.
async function renew() {
  const headers = { "If-None-Match": `"${document.body.dataset.version}"` };
  // A login proxy answers with a redirect once its session has ended.
  const response = await fetch(location.href, { headers, redirect: "manual", signal: AbortSignal.timeout(ANSWER_MS) });
  if (response.status === 401 || response.type === "opaqueredirect") return "expired";
  if (response.status === 304) return "live";
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status >= 500 || !fresh.getElementById("main")) return "lost";
  // Only a new load brings the styles and scripts of the page that was waited for.
  if (response.status === 200 && document.body.dataset.version === "retry") {
    location.reload();
    return "leaving";
  }
  showLocalTimes(fresh);
  document.title = fresh.title;
  morph(document.body, fresh.body);
  return response.ok ? "live" : "refused";
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A tab that nobody sees asks for nothing.
export async function visible() {
  if (document.hidden) await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
}

async function stayCurrent() {
  let state = "live";
  while (document.body.dataset.version && state !== "leaving") {
    await pause(state === "live" ? POLL_MS : RETRY_MS);
    await visible();
    state = await renew().catch(() => "lost");
    showConnection(state);
  }
}

function offerThemes() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const usual = () => (system.matches ? "dark" : "light");
  const other = () => ((document.documentElement.dataset.theme || usual()) === "dark" ? "light" : "dark");
  const label = () => (button.querySelector("span").textContent = other() === "dark" ? "Dark theme" : "Light theme");
  button.addEventListener("click", () => {
    // To choose the system's theme is to follow the system again.
    const theme = other() === usual() ? "" : other();
    localStorage.setItem("theme", theme);
    document.documentElement.dataset.theme = theme;
    label();
  });
  system.addEventListener("change", label);
  label();
  button.hidden = false;
}

function closeMenus(event) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (event.key === "Escape") menu.querySelector("summary").focus();
    if (event.key === "Escape" || (event.type === "click" && !menu.contains(event.target))) menu.open = false;
  }
}

showLocalTimes(document);
offerThemes();
addEventListener("click", closeMenus);
addEventListener("keydown", closeMenus);
stayCurrent();
