"""What a worker process does. Each imports the GPU's libraries itself, so that the parent never holds a context."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from .job import FORMS, Job
from .launcher import Arguments, load_launcher
from .memory import Bytes, Memory
from .pool import Result, failure


def guarded(work: Callable[..., Result], *arguments: Any) -> Result:
    from . import device

    try:
        return work(*arguments)
    except Exception as error:
        return failure(error) | {"fatal": not device.is_healthy()}


def describe() -> Result:
    from . import device

    return {"status": "ok", "machine": device.describe()}


def refusal_fault(launch: Callable[[], None], message: str) -> str:
    try:
        launch()
    except ValueError as error:
        return "" if message in str(error) else f"the launcher said '{error}', with no word of '{message}'"
    return "the launcher did not raise ValueError"


def check(folder: Path, form: str) -> Result:
    from . import device

    job = Job.load(folder)
    memory = Memory(job, folder)
    launcher = load_launcher(folder / f"{form}.py")
    faults: list[str] = []
    results: dict[str, dict[str, Bytes]] = {}
    for library in (device.Torch(), device.Cupy()):
        if job.stream:
            arguments = device.launch_on_stream(launcher, job, memory, library)
        else:
            arguments = Arguments(job, memory, library)
            if not job.raises:
                arguments.bind(launcher)()
            elif fault := refusal_fault(arguments.bind(launcher), job.raises):
                faults.append(f"{library.name}: {fault}")
        results[library.name] = arguments.download()

    wanted = memory.allocations if job.raises else device.Original(job, folder, memory).result()
    if (folder / "expected").is_dir():
        results["original"], wanted = wanted, memory.updated_from(folder / "expected")
    for side, got in results.items():
        faults += [f"{side}: {difference}" for difference in memory.differences(wanted, got)]
    return {
        "status": "differs" if faults else "ok",
        "detail": "; ".join(faults),
        "reached": job.reached[form],
        "wrote": not memory.is_unchanged(wanted),
    }


def measure(folder: Path) -> Result:
    from . import device

    job = Job.load(folder)
    memory = Memory(job, folder)
    launches = {"original": device.Original(job, folder, memory).launch}
    arguments = Arguments(job, memory, device.Cupy())
    for form in FORMS:
        launches[form] = arguments.bind(load_launcher(folder / f"{form}.py"))
    return {"status": "ok", "times": device.time_in_turns(launches), "reached": job.reached["lifted"]}
