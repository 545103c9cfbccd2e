"""Has a worker build and run one of the user's kernel files, and keeps what it learnt before any crash."""

from dataclasses import replace
from typing import Any

from clparse.live.protocol import BuildUserFile, BuiltFile, DeviceUnderTest, LaunchUserKernel, Refused, Request
from clparse.live.user_kernels import KernelFile
from clparse.live.user_kernels.arguments import Argument
from clparse.live.user_kernels.build_log import compiler_errors, shown_path
from clparse.live.user_kernels.sources import compilation_of
from clparse.live.worker_process import DriverFault, WorkerProcess
from clparse.model import Status, Validation
from clparse.model.errors import ClparseError
from clparse.model.programs import BUILD, LIMITS, CompilerError, Output, Program, digest_of_options
from clparse.model.properties.values import format_size

_MOST_IN_DETAIL = 3


class UserKernelCheck:
    """The check of one file. The file and its headers are read once, before any driver is loaded."""

    def __init__(self, file: KernelFile, allocation_cap: int) -> None:
        self._file, self._compilation = file, compilation_of(file)
        self.folder = shown_path(file.path.parent)
        self._runs = {str(run): run for run in file.runs}
        for run in file.runs:
            largest = max((each.bytes for each in run.arguments if isinstance(each, Argument)), default=0)
            if largest > allocation_cap:
                raise ClparseError(
                    f"{file.path}: {run.kernel} has an argument of {format_size(largest)}; raise --max-allocation"
                )

    def request(self, device: DeviceUnderTest, case: str) -> BuildUserFile | LaunchUserKernel:
        """Return the request for the build, or for one of the runs."""
        if case == BUILD:
            return BuildUserFile(device, self._compilation)
        return LaunchUserKernel(device, self._compilation, self._runs[case])

    def validate(self, worker: WorkerProcess, device: DeviceUnderTest) -> Validation:
        """Build the file, launch each of its runs, and return the outcome."""
        program = Program(
            file=shown_path(self._file.path),
            source=self._compilation.digest,
            options=self._file.all_options,
            options_digest=digest_of_options(self._file.all_options),
            unfollowed=self._compilation.unfollowed,
        )
        if not device.properties.get("CL_DEVICE_COMPILER_AVAILABLE"):
            detail = "the device has no compiler"
            return Validation(status="unsupported", advertised=False, detail=detail, program=program)
        status: Status = "pass"
        failures: dict[str, str] = {}
        for case in (BUILD, *self._runs):
            answer: BuiltFile | list[Output] | Refused
            try:
                request: Request[Any] = self.request(device, case)
                answer = worker.ask(request)
            except DriverFault as fault:
                status, answer = fault.status, Refused(fault.detail)
            program = self._with(answer, case, program)
            if isinstance(answer, BuiltFile) and answer.excesses:
                failures[LIMITS] = "; ".join(answer.excesses)
            if isinstance(answer, Refused):
                failures[case] = (
                    f"does not build: {program.errors[0]}" if program.errors else f"{case}: {answer.reason}"
                )
                if case == BUILD:
                    break
                # After a failed launch, some drivers fail everything else in the process.
                worker.close()
        return Validation(
            status="fail" if failures and status == "pass" else status,
            advertised=True,
            detail="; ".join(list(failures.values())[:_MOST_IN_DETAIL]),
            failures=failures or None,
            untested=[LIMITS, *self._runs] if BUILD in failures else None,
            program=program,
        )

    def _with(self, answer: BuiltFile | list[Output] | Refused, case: str, program: Program) -> Program:
        """Add an answer to what the snapshot keeps of the file."""
        if isinstance(answer, BuiltFile):
            return replace(program, kernels=answer.kernels, empty=answer.empty)
        if isinstance(answer, list):
            return replace(program, runs=program.runs | {case: answer})
        if case != BUILD:
            return replace(program, runs=program.runs | {case: []})
        if answer.build_log is None:
            return program
        errors = compiler_errors(answer.build_log, self._file.path, self._compilation)
        return replace(program, errors=errors or [CompilerError(file=program.file, text=answer.reason)])
