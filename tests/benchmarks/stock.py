"""The stock chain: MediaPipe's full model on every frame, kokoro-onnx in fp32, then ffmpeg.

Usage: stock.py VIDEO SCRIPT.srt OUT.mp4 KOKORO.onnx VOICES.npz VOICE [POSE.task]

Without POSE.task it is stock Kokoro alone, which imports nothing of MediaPipe's.
Every library has its default settings.
"""

import subprocess
import sys

from stopwatch import timed


@timed("pose")
def track(video, model):
    import cv2
    import mediapipe as mp
    from mediapipe.tasks.python import BaseOptions, vision

    options = vision.PoseLandmarkerOptions(
        BaseOptions(model_asset_path=model), running_mode=vision.RunningMode.VIDEO
    )
    capture = cv2.VideoCapture(video)
    fps, poses = capture.get(cv2.CAP_PROP_FPS), []
    with vision.PoseLandmarker.create_from_options(options) as landmarker:
        while (frame := capture.read()[1]) is not None:
            image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
            found = landmarker.detect_for_video(image, round(1000 * len(poses) / fps))
            poses.append([(pose[15].x, pose[16].x) for pose in found.pose_landmarks])


@timed("speak")
def speak(script, model, voices, voice, path):
    import numpy as np
    import pysubs2
    import soundfile
    from kokoro_onnx import SAMPLE_RATE, Kokoro

    kokoro, cues = Kokoro(model, voices), pysubs2.load(script)
    sound = np.zeros(cues[-1].end * SAMPLE_RATE // 1000, np.float32)
    for cue in cues:
        wave = np.ravel(kokoro.create(cue.plaintext, voice)[0])
        start = cue.start * SAMPLE_RATE // 1000
        if (over := start + len(wave) - len(sound)) > 0:
            sound = np.pad(sound, (0, over))
        sound[start : start + len(wave)] += wave
    soundfile.write(path, sound, SAMPLE_RATE)


@timed("assemble")
def mux(video, sound, out):
    command = ["ffmpeg", "-v", "error", "-y", "-i", video, "-i", sound]
    subprocess.run([*command, "-map", "0:v", "-map", "1:a", "-c:v", "copy", out], check=True)


if __name__ == "__main__":
    video, script, out, model, voices, voice, *pose = sys.argv[1:]
    if pose:
        track(video, *pose)
    speak(script, model, voices, voice, f"{out}.wav")
    mux(video, f"{out}.wav", out)
