"""The messages between clparse and its worker process, one line of JSON each.

The parent sends a `Request`. The worker answers with any number of `Progress` messages, and then one `Ending`.
"""

import json
from typing import Any, ClassVar, Generic, TypeVar, get_args

import msgspec
from msgspec import Struct

from clparse.live.user_kernels import Compilation, Run
from clparse.model import ImageFormats, Validation
from clparse.model.defects import Grade
from clparse.model.programs import KernelUse, Output
from clparse.model.properties import Value

Answer = TypeVar("Answer")


class Place(Struct, frozen=True):
    """A platform's position in the loader's list, and perhaps a device's in the platform's."""

    platform: int
    device: int | None = None


class DeviceUnderTest(Struct, frozen=True):
    """All that a worker needs to test a device, even if it has just replaced one that crashed."""

    place: Place
    properties: dict[str, Value]
    allocation_cap: int


class Refused(Struct, tag=True, frozen=True):
    """The answer where a build or a call failed, and the driver lives on. `build_log` is set only for a build."""

    reason: str
    build_log: str | None = None


class Request(Struct, Generic[Answer], tag=True, frozen=True):
    """A task for the worker. The type in brackets is that of its answer."""

    # For a task that comes before any check: how to name it, if the user's own limit may have stopped it.
    set_up_step: ClassVar[str] = ""

    def read_answer(self, data: Any) -> Answer:
        """Convert the JSON of `Done` to the type of this request's answer."""
        (answer_type,) = get_args(type(self).__orig_bases__[0])  # type: ignore[attr-defined]
        answer: Answer = msgspec.convert(data, answer_type)
        return answer


class FindLoader(Request[str | None], frozen=True):
    """Return the ICD loader's file, on Linux."""

    set_up_step = "finding the loader"


class CountPlatforms(Request[int], frozen=True):
    """Load the drivers, and count their platforms."""

    set_up_step = "loading the drivers"


class QueryLoader(Request[dict[str, str]], frozen=True):
    """Return the loader's own properties."""

    set_up_step = "asking the loader"


class CountDevices(Request[int], frozen=True):
    """Count a platform's devices."""

    set_up_step = "listing the devices"
    place: Place


class QueryProperties(Request[None], frozen=True):
    """Send each property of a platform or a device, apart from those that are `known` or to `skip`."""

    set_up_step = "asking for properties"
    place: Place
    known: dict[str, Value]
    skip: list[str]


class ImportPackages(Request[None], frozen=True):
    """Import numpy and pyopencl ahead of their use. The driver must be loaded first: see `loader`."""


class DeviceRequest(Request[Answer], frozen=True):
    """A task that needs a context on a device, and so pyopencl."""

    device: DeviceUnderTest


class OpenDevice(DeviceRequest[None], frozen=True):
    """Create the context, and do no more."""


class BuildTestKernel(DeviceRequest[int | Refused], frozen=True):
    """Build a small kernel, and return its preferred work-group multiple, as clinfo does."""

    set_up_step = "building a test kernel"


class ListImageFormats(DeviceRequest[list[ImageFormats] | Refused], frozen=True):
    """Return the image formats for each kind of image and access."""

    set_up_step = "listing the image formats"


class RunCheck(DeviceRequest[Validation], frozen=True):
    """Run a check, or some `cases` of a sweep. The checks in `shared_with` take their kernels from one program."""

    check: str
    cases: tuple[str, ...] = ()
    shared_with: tuple[str, ...] = ()


class BuiltFile(Struct, tag=True, frozen=True):
    """What each kernel of a user's file uses, what an empty kernel does, and which limits of the device they exceed."""

    kernels: dict[str, KernelUse]
    empty: KernelUse | None
    excesses: list[str]


class BuildUserFile(DeviceRequest[BuiltFile | Refused], frozen=True):
    """Build one of the user's files."""

    compilation: Compilation


class LaunchUserKernel(DeviceRequest[list[Output] | Refused], frozen=True):
    """Launch one run of a user's file, and return a summary of each buffer and image."""

    compilation: Compilation
    run: Run


Recordable = RunCheck | BuildUserFile | LaunchUserKernel


class RecordSteps(DeviceRequest[Refused | None], frozen=True):
    """Repeat a request, and write its calls to `file` in C, as far as the failure of `feature`."""

    request: Recordable
    feature: str | None
    file: str


class Rates(Struct, frozen=True):
    """GFLOPS and GB/s by name, and whether the host's clock timed them in place of the device's."""

    rates: dict[str, float]
    by_host: bool = False


class Measure(DeviceRequest[Rates], frozen=True):
    """Run the benchmark."""


AnyRequest = (
    FindLoader | CountPlatforms | QueryLoader | CountDevices | QueryProperties | ImportPackages
    | OpenDevice | BuildTestKernel | ListImageFormats | Recordable | RecordSteps | Measure
)  # fmt: skip


class Message(Struct, tag=True, frozen=True):
    """Anything that the worker sends."""


class Importing(Message, frozen=True):
    """The worker imports Python packages until it sends `Ready`. That time is not the driver's."""


class Ready(Message, frozen=True):
    """The worker's imports are done."""


class Asking(Message, frozen=True):
    """The worker is about to query this property, so a crash belongs to it."""

    name: str


class Queried(Message, frozen=True):
    """A property's value."""

    name: str
    value: Value


class QueryFailed(Message, frozen=True):
    """The driver answered a query with an error."""

    name: str
    error: str


class Part(Message, frozen=True):
    """What a check tests from here on, and the grade of a wrong result in it. A check yields it, too."""

    feature: str
    grade: Grade = "ordinary"


class Done(Message, frozen=True):
    """The request's answer."""

    answer: Any


class DriverError(Message, frozen=True):
    """A call failed that the request cannot do without."""

    text: str


class Bug(Message, frozen=True):
    """An exception in clparse or a Python package, which says nothing about the driver."""

    text: str


Progress = Asking | Queried | QueryFailed | Part
Ending = Done | DriverError | Bug
AnyMessage = Importing | Ready | Progress | Ending


def encode(message: Struct) -> bytes:
    """Return a message as a line. Unlike msgspec's, this JSON can hold infinities, and paths that are not UTF-8."""
    return json.dumps(msgspec.to_builtins(message)).encode() + b"\n"


def decode_request(line: bytes) -> AnyRequest:
    """Read a line that the parent sent."""
    request: AnyRequest = msgspec.convert(json.loads(line), AnyRequest)
    return request


def decode_message(line: bytes) -> AnyMessage:
    """Read a line that the worker sent."""
    message: AnyMessage = msgspec.convert(json.loads(line), AnyMessage)
    return message
