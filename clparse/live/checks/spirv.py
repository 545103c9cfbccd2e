"""The kernel of `compiler.cl` as a SPIR-V module, put together here so that no SPIR-V compiler is needed."""

import struct

_MAGIC = 0x07230203
_OPCODES = {
    "MemoryModel": 14,
    "EntryPoint": 15,
    "Capability": 17,
    "TypeVoid": 19,
    "TypeInt": 21,
    "TypeVector": 23,
    "TypePointer": 32,
    "TypeFunction": 33,
    "Constant": 43,
    "Function": 54,
    "FunctionParameter": 55,
    "FunctionEnd": 56,
    "Variable": 59,
    "Load": 61,
    "Store": 62,
    "InBoundsPtrAccessChain": 70,
    "Decorate": 71,
    "CompositeExtract": 81,
    "IAdd": 128,
    "IMul": 132,
    "Label": 248,
    "Return": 253,
}
# An operand is a number, a %name or a 'string'. What the numbers mean follows the semicolon.
_LISTING = """
Capability 4                       ; Addresses
Capability 6                       ; Kernel
Capability 5                       ; Linkage
{wide}Capability 11                ; Int64
MemoryModel {addressing} 2         ; Physical32 or Physical64, OpenCL
EntryPoint 6 %main 'test_il' %ids  ; Kernel
Decorate %ids 11 28                ; BuiltIn GlobalInvocationId
Decorate %ids 22                   ; Constant
Decorate %ids 41 '__spirv_BuiltInGlobalInvocationId' 1  ; LinkageAttributes Import
TypeVoid %void
TypeInt %int 32 0
{wide}TypeInt %long 64 0
TypeVector %size3 {size} 3
TypePointer %input 1 %size3        ; Input
TypePointer %global 5 %int         ; CrossWorkgroup
TypeFunction %signature %void %global %global
Constant %int %one 1
Constant %int %three 3
Variable %input %ids 1
Function %void %main 0 %signature
FunctionParameter %global %out
FunctionParameter %global %in
Label %entry
Load %size3 %id3 %ids
CompositeExtract {size} %id %id3 0
InBoundsPtrAccessChain %global %source %in %id
Load %int %x %source 2 4           ; Aligned
IMul %int %thrice %x %three
IAdd %int %result %thrice %one
InBoundsPtrAccessChain %global %target %out %id
Store %target %result 2 4
Return
FunctionEnd
"""


def thrice_plus_one_module(minor_version: int, address_bits: int) -> list[int]:
    """Return the words of the module, for SPIR-V 1.`minor_version` and the device's size of pointers."""
    is_wide = address_bits == 64
    listing = _LISTING.format(
        wide="" if is_wide else ";", addressing=2 if is_wide else 1, size="%long" if is_wide else "%int"
    )
    ids: dict[str, int] = {}

    def words_of(operand: str) -> tuple[int, ...]:
        if operand.startswith("'"):
            count = len(text := operand.strip("'").encode()) // 4 + 1
            return struct.unpack(f"<{count}I", text.ljust(4 * count, b"\0"))
        return (ids.setdefault(operand, len(ids) + 1) if operand.startswith("%") else int(operand),)

    body = []
    for name, *operands in filter(None, (line.partition(";")[0].split() for line in listing.splitlines())):
        words = [word for operand in operands for word in words_of(operand)]
        body += [(len(words) + 1) << 16 | _OPCODES[name], *words]
    return [_MAGIC, 1 << 16 | minor_version << 8, 0, len(ids) + 1, 0, *body]
