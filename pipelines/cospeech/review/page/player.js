// The player. A browser cannot choose an audio track, and an edit is in no track yet. So the sound
// comes from the server a piece at a time and keeps the clock, and the muted picture follows it.

import { clamp } from "./chart.js";
import { ask } from "./server.js";

const START_S = 0.04; // the audio thread's notice
const FRAME_WAIT_S = 0.5; // the sound waits no longer for a slow seek
const DRIFT_S = 0.015;
const JUMP_S = 1; // a picture that is further off seeks, rather than catching up

const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

export class Player extends EventTarget {
  #video;
  #context;
  #sound;
  #track = "dub";
  #time = 0;
  // While playing: from and until, and zero, the context's time for the video's start.
  #run = null;

  constructor(video) {
    super();
    this.#video = video;
    video.addEventListener("loadedmetadata", () => (video.currentTime = this.currentTime));
    setInterval(() => this.#keepTime(), 50);
  }

  load(sound, duration, picture) {
    this.#sound = sound;
    this.duration = duration;
    // Made now, because opening the device is slow.
    this.#context ??= new AudioContext({ sampleRate: sound.rate_hz });
    if (this.#video.getAttribute("src") !== picture) this.#video.src = picture;
    this.track = this.#track;
  }

  get paused() {
    return !this.#run;
  }

  get currentTime() {
    const run = this.#run;
    if (run?.zero === undefined) return this.#time;
    const heard = this.#context.currentTime - (this.#context.outputLatency || 0);
    return clamp(heard - run.zero, run.from, run.until);
  }

  set currentTime(time) {
    const playing = !this.paused;
    this.pause();
    this.#time = clamp(time, 0, this.duration);
    this.#showFrame();
    this.#emit("seeking");
    if (playing) this.play();
  }

  get track() {
    return this.#track;
  }

  set track(name) {
    this.#track = name;
    if (this.#run) this.#feed(this.#run);
  }

  play(until = this.duration) {
    this.pause();
    if (this.#time >= this.duration) this.currentTime = 0;
    const seeked = new Promise((done) => {
      if (this.#video.seeking) this.#video.addEventListener("seeked", done, { once: true });
      else done();
    });
    const ready = Promise.all([this.#context.resume(), Promise.race([seeked, sleep(FRAME_WAIT_S)])]);
    this.#run = { from: this.#time, until: Math.min(until, this.duration), ready };
    this.#feed(this.#run);
    this.#emit("play");
  }

  pause() {
    if (!this.#run) return;
    this.#time = this.currentTime;
    this.#run.out?.disconnect();
    this.#run = null;
    this.#video.pause();
    this.#emit("pause");
  }

  #showFrame() {
    if (Math.abs(this.#video.currentTime - this.#time) > DRIFT_S) this.#video.currentTime = this.#time;
  }

  #emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  async #piece(start) {
    const get = () => ask(`sound/${this.#track}?start_s=${start.toFixed(3)}`);
    // An export replaces the video, which is then missing for an instant.
    const response = await get().catch(() => sleep(0.3).then(get));
    return this.#context.decodeAudioData(await response.arrayBuffer());
  }

  // Schedule the pieces from now on. An earlier feed plays until this one's first has come.
  async #feed(run) {
    const context = this.#context;
    const { rate_hz, piece_s } = this.#sound;
    const out = (run.newest = new GainNode(context));
    const current = () => this.#run === run && run.newest === out;
    try {
      const first = Number(this.currentTime.toFixed(3));
      for (let start = first; start < run.until && current(); start += piece_s) {
        const [buffer] = await Promise.all([this.#piece(start), run.ready]);
        if (!current()) return;
        // On a whole sample, or the pieces would be interpolated.
        run.zero ??= Math.round((context.currentTime + START_S - start) * rate_hz) / rate_hz;
        if (run.out !== out) {
          run.out?.disconnect();
          run.out = out;
          out.connect(context.destination);
          this.#emit("playing");
        }
        const source = new AudioBufferSourceNode(context, { buffer });
        const late = Math.max(0, context.currentTime - run.zero - start);
        source.connect(out);
        source.start(run.zero + start + late, late);
        source.stop(run.zero + run.until);
        this.#keepTime();
        await sleep(start - this.currentTime);
      }
    } catch (error) {
      if (!current()) return;
      this.pause();
      this.#emit("error", error.message);
    }
  }

  #keepTime() {
    if (this.#run?.zero === undefined) return;
    const [video, time] = [this.#video, this.currentTime];
    if (time >= this.#run.until) return this.pause();
    this.#emit("timeupdate");
    // A line may outlast the picture.
    if (video.seeking || document.hidden || !(time < video.duration - 0.1)) return;
    const ahead = video.currentTime - time;
    if (Math.abs(ahead) > JUMP_S || video.ended) video.currentTime = time;
    else video.playbackRate = Math.abs(ahead) < DRIFT_S ? 1 : clamp(1 - 3 * ahead, 0.5, 2);
    if (video.paused) video.play().catch(() => {}); // a pause may overtake it
  }
}
