"""Times Antumbra and Bevy in turn on the same glTF scenes, and prints Bevy's frame time over ours.

Neither is anti-aliased. Otherwise Antumbra runs with its defaults, and Bevy with the fastest
settings found for it: its 8-tap Gaussian filter, deferred shading, and no GPU-driven drawing on a
software driver. Use a quiet machine, and the same driver for both.

`drift` is the mean difference, in percent, between the shadows of our last timed frame and a
fresh render of the same moment: speed must not come from stale or coarser shadows.

Scenes whose names end alike after a hyphen, such as `hall-props` and `yard-props`, are summed up
together.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

FRAMES_PER_SECOND = 60
LAVAPIPE_ALLOCATION_BYTES = 2 << 30


class Timing(NamedTuple):
    median_ms: float
    p95_ms: float


class Result(NamedTuple):
    ours: Timing
    bevy: Timing
    drift_percent: float


def count_point_lights(scene: Path) -> int:
    data = scene.read_bytes()
    if data.startswith(b"glTF"):  # The JSON chunk follows the header and its own length and type.
        data = data[20 : 20 + int.from_bytes(data[12:16], "little")]
    gltf = json.loads(data)
    lights, *nodes = (item.get("extensions", {}).get("KHR_lights_punctual") for item in [gltf, *gltf.get("nodes", [])])
    return sum(lights["lights"][node["light"]]["type"] == "point" for node in nodes if node)


def bevy_options(scene: Path, gpu: bool) -> list[str]:
    options = ["--filter", "gaussian", "--deferred"]
    if gpu:
        return options
    options += ["--draws", "direct", "--cpu-clusters"]
    # Bevy keeps all cube maps in one allocation, at four bytes a texel.
    faces, side = 6 * count_point_lights(scene), 1024
    while faces * side * side * 4 > LAVAPIPE_ALLOCATION_BYTES:
        side //= 2
    return options if side == 1024 else [*options, "--map-size", str(side)]


def drift_percent(timed: Path, fresh: Path) -> float:
    """The mean difference between two 16-bit shadow views."""
    first, second = (np.asarray(Image.open(path), dtype=np.float64) / 65535 for path in (timed, fresh))
    return 100 * float(np.abs(first - second).mean())


def race(antumbra: str, bevy: str, scene: Path, size: str, rounds: int, gpu: bool) -> Result:
    """Keeps each side's best round."""
    frames = 180 if gpu else 30
    # Bevy does the same work in every frame, so a few of its slow ones are enough.
    bevy_frames = frames if gpu else 5
    with tempfile.TemporaryDirectory() as scratch:
        report, timed, fresh = (Path(scratch, name) for name in ("report.json", "timed.png", "fresh.png"))

        def call(program: str, command: str, *options: object) -> None:
            arguments = [program, command, str(scene), "--size", size, *map(str, options)]
            subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)

        def bench(program: str, count: int, *options: object) -> Timing:
            call(program, "bench", "--frames", count, "--animate", "--json", report, *options)
            frame_ms = json.loads(report.read_text())["frame_ms"]
            return Timing(frame_ms["median"], frame_ms["p95"])

        ours, theirs = [], []
        for _ in range(rounds):
            ours.append(bench(antumbra, frames, "--antialias", "off", "--save-mask", timed))
            theirs.append(bench(bevy, bevy_frames, *bevy_options(scene, gpu)))
        call(antumbra, "render", "--time", frames / FRAMES_PER_SECOND, "--show", "shadow", "-o", fresh)
        return Result(min(ours), min(theirs), drift_percent(timed, fresh))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("antumbra", help="a release build of antumbra")
    parser.add_argument("bevy_peer", help="a release build of bench/bevy")
    parser.add_argument("scenes", nargs="+", type=Path, help="glTF files, each with a camera and lights")
    parser.add_argument("--size", default="1280x720", metavar="WxH", help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=2, help="default: %(default)s")
    parser.add_argument("--gpu", action="store_true", help="use the settings and frame counts for a real GPU")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    ratios: dict[str, list[float]] = {}
    for scene in args.scenes:
        try:
            ours, bevy, drift = race(args.antumbra, args.bevy_peer, scene, args.size, args.rounds, args.gpu)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{scene}: {error}")
        ratio = bevy.median_ms / ours.median_ms
        ratios.setdefault(scene.stem.rsplit("-", 1)[-1], []).append(ratio)
        print(
            f"{scene.stem:20} antumbra {ours.median_ms:8.2f} ms  bevy {bevy.median_ms:8.2f} ms  {ratio:5.2f}x"
            f"  p95/median {ours.p95_ms / ours.median_ms:.2f}  drift {drift:.3f}",
            flush=True,
        )
    for kind, group in ratios.items():
        print(f"{kind}: geometric mean {statistics.geometric_mean(group):.2f}x, worst {min(group):.2f}x")


if __name__ == "__main__":
    main()
