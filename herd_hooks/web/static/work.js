// The tasks as each host has stored them. They are read again whenever that host has news of one.

import { get } from "./api.js";
import { draw, isAway, keyOf, notify, state } from "./state.js";

const RECENT = 24 * 3600;
const AT_MOST_EVERY = 400;
const readers = new Map(); // by host: the reading under way, and the one that is to follow it
const stamps = new Map();

export const hasEndedBadly = (task) => ["failed", "dropped"].includes(task.outcome);
export const allTasks = () => [...state.tasks].flatMap(([host, { rows }]) => (isAway(host) ? [] : (rows ?? [])));
export const findTask = (task) => allTasks().find((each) => keyOf(each) === keyOf(task));

async function read(host) {
  const known = state.tasks;
  const reply = await get("tasks", { host, seconds: RECENT }).catch((error) => ({ error: error.message }));
  if (known !== state.tasks) return; // signed out meanwhile
  known.set(host, { error: reply.error, rows: reply.tasks?.map((task) => ({ ...task, host })) ?? known.get(host)?.rows });
  for (const task of allTasks().filter((each) => hasEndedBadly(each) && state.sentHere.delete(keyOf(each)))) {
    notify(`A task that you sent ${task.outcome === "failed" ? "has failed" : "was dropped"}: ${task.reason ?? "see Tasks"}`, "bad");
  }
  draw();
}

/** Resolves once a reading that began after this call has ended. */
export function loadTasks(host) {
  if (!readers.has(host)) readers.set(host, { pause: Promise.resolve() });
  const reader = readers.get(host);
  return (reader.next ??= reader.pause.then(() => {
    const reading = read(host);
    reader.next = null;
    reader.pause = Promise.all([reading, new Promise((resolve) => setTimeout(resolve, AT_MOST_EVERY))]);
    return reading;
  }));
}

/** Read the hosts whose part of the status has changed in a way that concerns tasks or, with `all`, every one. */
export function followTasks({ all = false } = {}) {
  const { hosts, panes, queue } = state.status;
  const names = [null, ...hosts.filter((host) => host.reachable).map((host) => host.name)];
  for (const host of state.tasks.keys()) if (!names.includes(host)) state.tasks.delete(host);
  for (const host of names) {
    const own = (list) => list.filter((each) => (each.host ?? null) === host);
    const stamp = JSON.stringify([own(queue).map((task) => [task.id, task.pane]), own(panes).map((pane) => [pane.pane, pane.state, pane.task, pane.usage?.cost])]);
    const hasChanged = stamps.get(host) !== stamp;
    stamps.set(host, stamp);
    if (all || hasChanged || !state.tasks.has(host)) loadTasks(host);
  }
}
