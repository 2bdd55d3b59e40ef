// Follows a job's log: asks for what comes after the cursor, and adds it.

import { pause, visible } from "./console.js";
import { morph } from "./morph.js";

const POLL_MS = 800;
const RETRY_MS = 3000;
const ANSWER_MS = 20000;
const NEAR_PIXELS = 8;

// Looked up each time, since a live update may add or remove the log.
const part = (name, root = document) => root.getElementById(`log-${name}`);
const isAtEnd = (lines) => lines.scrollHeight - lines.scrollTop - lines.clientHeight < NEAR_PIXELS;

function goToEnd() {
  part("lines")?.scrollTo({ top: part("lines").scrollHeight });
}

function append(view, fresh) {
  const lines = part("lines");
  const wasAtEnd = isAtEnd(lines);
  lines.append(...fresh);
  const [top, height] = [lines.scrollTop, lines.scrollHeight];
  let characters = lines.textContent.length;
  // With room beyond one answer, so that a full one keeps the note at its top.
  let excess = lines.childElementCount - 2 * view.dataset.mostLines;
  while (excess-- > 0 || characters > 2 * view.dataset.mostCharacters) {
    characters -= lines.firstChild.textContent.length;
    lines.firstChild.remove();
  }
  if (wasAtEnd) goToEnd();
  else if (lines.scrollHeight !== height) lines.scrollTop = top - (height - lines.scrollHeight);
}

// What fails here fails for the page as well, and its banner says so.
async function poll(view) {
  const response = await fetch(view.dataset.next, { redirect: "manual", signal: AbortSignal.timeout(ANSWER_MS) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || !part("view", fresh) || !view.isConnected) return false;
  if (part("lines", fresh).hasChildNodes()) append(view, part("lines", fresh).children);
  morph(part("state"), part("state", fresh));
  view.dataset.next = part("view", fresh).dataset.next;
  return true;
}

async function follow() {
  for (let isWell = true; ; ) {
    await pause(isWell ? POLL_MS : RETRY_MS);
    await visible();
    isWell = !part("view") || (await poll(part("view")).catch(() => false));
  }
}

function offerTheEnd(event) {
  if (event.target === part("lines")) part("end").hidden = isAtEnd(event.target);
}

function takeTheOffer(event) {
  if (event.target !== part("end")) return;
  part("lines").focus({ preventScroll: true });
  goToEnd();
}

addEventListener("scroll", offerTheEnd, { capture: true });
addEventListener("click", takeTheOffer);
goToEnd();
follow();
