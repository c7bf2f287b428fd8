"""Replays a capture with RenderDoc's own module: replay.py CAPTURE FOLDER.

Writes replay.json (label paths, resource names, shaders' source files) and the final "display" image as display.rgba.
"""

import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# It has no type stubs.
rd: Any = importlib.import_module("renderdoc")
Action = Any


def walk(actions: list[Action], path: list[str]) -> Iterator[tuple[list[str], Action]]:
    """Each command, with the labels that it lies inside."""
    for action in actions:
        if action.flags & rd.ActionFlags.PushMarker:
            yield from walk(action.children, [*path, action.customName])
        else:
            yield path, action


def main(capture_path: str, folder: Path) -> None:
    rd.InitialiseReplay(rd.GlobalEnvironment(), [])
    capture = rd.OpenCaptureFile()
    opened = capture.OpenFile(capture_path, "", None)
    if not opened.OK():
        sys.exit(opened.Message())
    replayed, controller = capture.OpenCapture(rd.ReplayOptions(), None)
    if not replayed.OK():
        sys.exit(replayed.Message())

    commands = list(walk(controller.GetRootActions(), []))
    work = rd.ActionFlags.Drawcall | rd.ActionFlags.Dispatch | rd.ActionFlags.Copy
    names = {resource.resourceId: resource.name for resource in controller.GetResources()}
    shaders = [resource.resourceId for resource in controller.GetResources() if resource.type == rd.ResourceType.Shader]
    reflections = [
        controller.GetShader(rd.ResourceId.Null(), shader, controller.GetShaderEntryPoints(shader)[0])
        for shader in shaders
    ]
    report = {
        "labels": sorted({"/".join(path) for path, action in commands if action.flags & work}),
        "textures": [names[texture.resourceId] for texture in controller.GetTextures()],
        "buffers": [names[buffer.resourceId] for buffer in controller.GetBuffers()],
        "sources": {file.filename: file.contents for shader in reflections for file in shader.debugInfo.files},
    }
    (folder / "replay.json").write_text(json.dumps(report))

    controller.SetFrameEvent(commands[-1][1].eventId, True)
    (display,) = (texture for texture in controller.GetTextures() if names[texture.resourceId] == "display")
    (folder / "display.rgba").write_bytes(controller.GetTextureData(display.resourceId, rd.Subresource()))
    controller.Shutdown()
    capture.Shutdown()
    rd.ShutdownReplay()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
