// The controls under the picture.

import { $, clock } from "./chart.js";
import { Player } from "./player.js";

const MARGIN_S = 0.1; // heard on each side of a line

const video = document.querySelector("video");
export const player = new Player(video);

export function loadPlayer(state) {
  $("original").disabled = !state.sound.original;
  $("original").title = state.sound.original ? "" : "The video has no sound of its own";
  player.load(state.sound, state.timeline.duration, `video?export=${state.exports}`);
  showTime();
}

export const togglePlay = () => (player.paused ? player.play() : player.pause());
export const switchTrack = () => $(player.track === "dub" ? "original" : "dub").click();

const heardSpan = (line) => (player.track === "dub" ? line : line.cue);

export function cue(line) {
  player.pause();
  player.currentTime = heardSpan(line).start_s - MARGIN_S;
}

export function hear(line) {
  cue(line);
  player.play(heardSpan(line).end_s + MARGIN_S);
}

function showTime() {
  $("clock").textContent = `${clock(player.currentTime, 1)} / ${clock(player.duration, 1)}`;
}

for (const event of ["play", "pause"]) {
  player.addEventListener(event, () => ($("play").textContent = player.paused ? "Play" : "Pause"));
}
for (const event of ["timeupdate", "seeking", "pause"]) player.addEventListener(event, showTime);
for (const track of ["original", "dub"]) $(track).onchange = () => (player.track = track);
$("play").onclick = video.onclick = togglePlay;
video.onerror = video.onloadedmetadata = () => ($("unplayable").hidden = video.videoWidth > 0);
