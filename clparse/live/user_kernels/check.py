"""Has the worker build and run one of the user's kernel files, and keeps what it learnt before any crash."""

from dataclasses import replace
from typing import Any

import msgspec

from clparse.live.user_kernels import KernelFile
from clparse.live.user_kernels.build_log import compiler_errors, shown_path
from clparse.live.user_kernels.sources import compilation_of
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Status, Validation
from clparse.model.errors import ClparseError
from clparse.model.programs import BUILD, LIMITS, CompilerError, KernelUse, Output, Program, digest_of_options
from clparse.model.properties.values import format_size


class UserKernelCheck:
    """Its files are read once, before any driver is asked."""

    def __init__(self, file: KernelFile, allocation_cap: int) -> None:
        self._file, self._compilation = file, compilation_of(file)
        self.folder = shown_path(file.path.parent)
        self._runs = {str(run): run for run in file.runs}
        for run in file.runs:
            if (largest := max((each.bytes for each in run.arguments), default=0)) > allocation_cap:
                raise ClparseError(
                    f"{file.path}: {run.kernel} has a buffer of {format_size(largest)}; raise --max-allocation"
                )

    def request(self, case: str) -> dict[str, Any]:
        return {"own": msgspec.to_builtins({"compilation": self._compilation, "run": self._runs.get(case)})}

    def validate(self, worker: WorkerProcess, job: dict[str, Any]) -> Validation:
        file = self._file
        program = Program(
            file=shown_path(file.path),
            source=self._compilation.digest,
            options=file.all_options,
            options_digest=digest_of_options(file.all_options),
            unfollowed=self._compilation.unfollowed,
        )
        if not job["known"].get("CL_DEVICE_COMPILER_AVAILABLE"):
            return Validation(
                status="unsupported", advertised=False, detail="the device has no compiler", program=program
            )
        status: Status = "pass"
        failures: dict[str, str] = {}
        for case in (BUILD, *self._runs):
            try:
                answer = worker.ask("own", **self.request(case), **job)
            except DriverFault as fault:
                status, answer = fault.status, {"failure": fault.detail}
            program = self._with(answer, case, program)
            if misfit := answer.get("misfit"):
                failures[LIMITS] = misfit
            if failure := answer.get("failure"):
                failures[case] = f"does not build: {program.errors[0]}" if program.errors else f"{case}: {failure}"
                if case == BUILD:
                    break
                # After a failed launch, some drivers fail everything else in the process.
                worker.close()
        return Validation(
            status="fail" if failures and status == "pass" else status,
            advertised=True,
            detail="; ".join(list(failures.values())[:3]),
            failures=failures or None,
            untested=[LIMITS, *self._runs] if BUILD in failures else None,
            program=program,
        )

    def _with(self, answer: dict[str, Any], case: str, program: Program) -> Program:
        if case != BUILD:
            return replace(
                program, runs=program.runs | {case: msgspec.convert(answer.get("outputs", []), list[Output])}
            )
        if "log" in answer:
            errors = compiler_errors(answer["log"], self._file.path, self._compilation)
            return replace(program, errors=errors or [CompilerError(file=program.file, text=answer["failure"])])
        kernels = msgspec.convert(answer.get("kernels", {}), dict[str, KernelUse])
        return replace(program, kernels=kernels, empty=msgspec.convert(answer.get("empty"), KernelUse | None))
